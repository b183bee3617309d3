package store

import (
	"context"
	"time"
)

// A JobGrouping sums up the job counts of official runs. Zero fields match everything.
type JobGrouping struct {
	By       []string // of hardware, cluster and month
	Hardware []string
	From, To time.Time // days, both included
}

// A JobGroup is the jobs that share what is not nil. It has at least one.
type JobGroup struct {
	Hardware, Cluster, Month   *string
	RunCount, Succeeded, Total int
}

// JobGroups returns the groups in the order of their values.
func (s *Snapshot) JobGroups(ctx context.Context, g JobGrouping) ([]*JobGroup, error) {
	var a args
	keys := a.bind(`
		CASE WHEN 'hardware' = ANY(?) THEN j.hardware END COLLATE "C",
		CASE WHEN 'cluster' = ANY(?) THEN j.cluster END COLLATE "C",
		CASE WHEN 'month' = ANY(?) THEN `+ByMonth.sql()+` END`, g.By, g.By, g.By)
	c := where(&a).
		when(true, `j.total > 0`).
		when(g.Hardware != nil, `j.hardware = ANY(?)`, g.Hardware).
		when(!g.From.IsZero(), `r.day >= ?`, g.From).
		when(!g.To.IsZero(), `r.day <= ?`, g.To)
	groups, err := collect(ctx, s, func(g *JobGroup) []any {
		return []any{&g.Hardware, &g.Cluster, &g.Month, &g.RunCount, &g.Succeeded, &g.Total}
	}, `SELECT `+keys+`, count(DISTINCT run_id), sum(j.succeeded)::bigint, sum(j.total)::bigint
		FROM cluster_jobs j JOIN runs r USING (run_id) WHERE `+c.String()+` GROUP BY 1, 2, 3 ORDER BY 1, 2, 3`, a...)
	return groups, wrap(err, "grouping job counts")
}
