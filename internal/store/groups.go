package store

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// A Grouping sums up the selected results that share the values of some attributes.
type Grouping struct {
	Selection
	By      []Attribute
	Metrics []GroupMetric
	// Members asks for the ids of each group's results, and Sample for that of one.
	Members, Sample bool
	// Limit is the most groups to return, in no order.
	Limit int
}

// A GroupMetric asks for a metric's count, minimum, mean and maximum, and for what costs more.
type GroupMetric struct {
	Name             string
	Median, Extremes bool
}

// A ResultGroup is the results that share Values.
type ResultGroup struct {
	Values            []*string // as text, in the order of By
	Count             int
	FirstDay, LastDay time.Time
	Stats             []MetricStats // in the order of Metrics
	MemberIDs         []int64
	SampleID          int64
}

// MetricStats sums up a metric over the results that have it. With none, the figures are nil and the ids 0.
type MetricStats struct {
	Count                  int
	Min, Median, Mean, Max *float64
	MinID, MaxID           int64
}

// Groups computes a grouping in one statement.
func (s *Snapshot) Groups(ctx context.Context, g Grouping) ([]*ResultGroup, error) {
	var a args
	from, c := g.source(&a)
	inputs, keys := []string{`p.id, p.run_id, p.position, r.day`}, []string{}
	for i, by := range g.By {
		inputs, keys = append(inputs, fmt.Sprintf(`%s key%d`, by.sql(), i)), append(keys, fmt.Sprint("key", i))
	}
	outputs := []string{`ARRAY[` + strings.Join(mapped(keys, func(key string) string { return key + "::text" }), ", ") + `]::text[]`,
		`count(*), min(day), max(day)`, ifAsked(g.Members, `array_agg(id)`, `NULL::bigint[]`),
		ifAsked(g.Sample, `(max(ARRAY[run_id, position, id]))[3]`, `0`)}
	for i, m := range g.Metrics {
		inputs = append(inputs, fmt.Sprintf(`%s value%d`, a.measure(m.Name), i))
		outputs = append(outputs, m.outputs(fmt.Sprint("value", i)))
	}
	// OFFSET 0 has each value looked up once, and not by every aggregate of it.
	sql := `SELECT ` + strings.Join(outputs, ", ") + ` FROM (SELECT ` + strings.Join(inputs, ", ") + ` FROM ` + from + ` WHERE ` + c.String() + ` OFFSET 0) results
		GROUP BY (` + strings.Join(keys, ", ") + `) HAVING count(*) > 0` + a.bind(` LIMIT ?`, g.Limit)
	groups, err := collect(ctx, s, func(group *ResultGroup) []any {
		fields := []any{&group.Values, &group.Count, &group.FirstDay, &group.LastDay, &group.MemberIDs, &group.SampleID}
		group.Stats = make([]MetricStats, len(g.Metrics))
		for i := range group.Stats {
			m := &group.Stats[i]
			fields = append(fields, &m.Count, &m.Min, &m.Max, &m.Mean, &m.Median, nullInt64(&m.MinID), nullInt64(&m.MaxID))
		}
		return fields
	}, sql, a.plannedAnew()...)
	return groups, wrap(err, "grouping results")
}

// outputs lists the aggregates of a column. The median sorts each group by itself, which spares sorting all rows by their keys.
// Ids are below 2^53, so a double holds them, and of equal values the run with the higher id wins.
func (m GroupMetric) outputs(column string) string {
	return fmt.Sprintf(`count(%[1]s), min(%[1]s), max(%[1]s), sum(%[1]s) / count(%[1]s), `+
		ifAsked(m.Median, `(SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY v) FROM unnest(array_agg(%[1]s)) v), `, `NULL::float8, `)+
		ifAsked(m.Extremes, `(min(ARRAY[%[1]s, -run_id, position, id]) FILTER (WHERE %[1]s IS NOT NULL))[4]::bigint,
			(min(ARRAY[-%[1]s, -run_id, position, id]) FILTER (WHERE %[1]s IS NOT NULL))[4]::bigint`, `0, 0`), column)
}

func ifAsked(asked bool, sql, otherwise string) string {
	if asked {
		return sql
	}
	return otherwise
}
