package pages

import (
	"context"

	"github.com/inferencex/ixw/internal/analysis"
	reads "github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/query/runners"
)

const runnersPath = "/runners"

type runnersBody struct {
	Runners, Slow []*runners.Runner
	Data          []link
}

func runnersPage(ctx context.Context, r *request) (*page, error) {
	if err := r.takeNoFilters("from", "to"); err != nil {
		return nil, err
	}
	q := r.Query
	filter, err := reads.Parse(reads.Runners, q.values)
	if err != nil {
		return nil, err
	}
	found, err := runners.List(ctx, r.snapshot, filter)
	body := &runnersBody{Runners: found, Data: []link{q.file("json"), q.file("csv")}}
	for _, runner := range found {
		if runner.Verdict == analysis.Slow {
			body.Slow = append(body.Slow, runner)
		}
	}
	return &page{template: "runners", Title: "Clusters and nodes", Body: body,
		table: func() *table { return runnersTable(found) }, json: map[string]any{"items": found}}, err
}

func runnersTable(found []*runners.Runner) *table {
	t := &table{name: "runners", header: []string{"kind", "name", "cluster", "hardware", "jobs_succeeded", "jobs_total",
		"results", "compared", "runs", "typical_pct", "verdict"}}
	for _, r := range found {
		jobs := valueOf(r.Jobs)
		t.add(r.Kind, r.Name, r.Cluster, r.Hardware, jobs.Succeeded, jobs.Total, r.Results, r.Compared, r.Runs, r.TypicalPct, string(r.Verdict))
	}
	return t
}
