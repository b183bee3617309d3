package resolve

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/inferencex/ixw/graph/internal/refusal"
	"github.com/inferencex/ixw/internal/domain/metric"
	"github.com/inferencex/ixw/internal/query/published"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

// An AggregateOrder sorts aggregates.
type AggregateOrder struct {
	By, Direction string
	Metric        *string
}

// wantedMetrics is the statistics that one statement is to compute.
type wantedMetrics []store.GroupMetric

func (w wantedMetrics) index(name string) int {
	return slices.IndexFunc(w, func(m store.GroupMetric) bool { return m.Name == name })
}

func (w *wantedMetrics) add(name, statistic string) {
	if w.index(name) < 0 {
		*w = append(*w, store.GroupMetric{Name: name})
	}
	m := &(*w)[w.index(name)]
	m.Median = m.Median || statistic == "median"
	m.Extremes = m.Extremes || statistic == "minPoint" || statistic == "maxPoint"
}

// lookAhead adds what the query's stats fields will ask for.
func (w *wantedMetrics) lookAhead(op *graphql.OperationContext, selections ast.SelectionSet) {
	for _, field := range graphql.CollectFields(op, selections, nil) {
		switch field.Name {
		case "nodes", "edges", "node":
			w.lookAhead(op, field.Selections)
		case "stats":
			name := fmt.Sprint(field.ArgumentMap(op.Variables)["metric"])
			w.add(name, "")
			for _, statistic := range graphql.CollectFields(op, field.Selections, nil) {
				w.add(name, statistic.Name)
			}
		}
	}
}

// Aggregates sums up groups of points.
func (Root) Aggregates(ctx context.Context, filter Filter, groupBy []string, orderBy *AggregateOrder, first int, after *string) (*AggregateConnection, error) {
	var wanted wantedMetrics
	wanted.lookAhead(graphql.GetOperationContext(ctx), graphql.GetFieldContext(ctx).Field.Selections)
	if order := orZero(orderBy); order.Metric != nil {
		wanted.add(*order.Metric, order.By)
	} else if orderBy != nil && order.By != "count" && order.By != "last_date" {
		return nil, refusal.New(refusal.BadArgument, "orderBy: `%s` needs a metric", order.By)
	}
	return read(ctx, func(r *request) (*AggregateConnection, error) {
		n, err := r.names(ctx)
		if err != nil {
			return nil, err
		}
		for _, m := range wanted {
			if err := n.CheckMeasure(m.Name, false); err != nil {
				return nil, err
			}
		}
		by := attributesOf(groupBy)
		groups, err := r.groups(ctx, filter, store.Grouping{By: by, Metrics: wanted})
		if err != nil {
			return nil, err
		}
		if orderBy != nil {
			orderBy.sort(groups, wanted)
		}
		key := func(g *store.ResultGroup) string { return shared{by, g.Values}.key() }
		return paged(groups, window{first, after}, key, func(g *store.ResultGroup) *Aggregate {
			return &Aggregate{Count: g.Count, FirstDate: g.FirstDay.Format(time.DateOnly), LastDate: g.LastDay.Format(time.DateOnly),
				shared: shared{by, g.Values}, wanted: wanted, figures: g.Stats}
		})
	})
}

func (o *AggregateOrder) sort(groups []*store.ResultGroup, wanted wantedMetrics) {
	figure := func(g *store.ResultGroup) *float64 {
		stats := store.MetricStats{Count: g.Count}
		if o.Metric != nil {
			stats = g.Stats[wanted.index(*o.Metric)]
		}
		switch o.By {
		case "min":
			return stats.Min
		case "median":
			return stats.Median
		case "mean":
			return stats.Mean
		case "max":
			return stats.Max
		case "last_date":
			return new(float64(g.LastDay.Unix()))
		}
		return new(float64(stats.Count))
	}
	slices.SortStableFunc(groups, func(a, b *store.ResultGroup) int {
		return published.CompareFigures(figure(a), figure(b), o.Direction == ascending)
	})
}

// An Aggregate is one group, summed up.
type Aggregate struct {
	inBatch[*Aggregate]
	Count               int
	FirstDate, LastDate string

	shared  shared
	wanted  wantedMetrics
	figures []store.MetricStats // in the order of wanted
}

// Group is what its points share.
func (a *Aggregate) Group(ctx context.Context) (*Group, error) {
	return child(ctx, a, func(a *Aggregate) *Group { return newGroup(a.shared) })
}

// Stats is one metric over the group.
func (a *Aggregate) Stats(ctx context.Context, metric string) (*Stats, error) {
	return child(ctx, a, func(a *Aggregate) *Stats {
		return &Stats{MetricStats: a.figures[a.wanted.index(metric)], Unit: storedUnit(metric)}
	})
}

func storedUnit(name string) *string { return view.Optional(metric.Of(name).StoredUnit) }

// Stats is one metric over a group.
type Stats struct {
	inBatch[*Stats]
	store.MetricStats
	Unit *string
}

// MinPoint has the least value.
func (s *Stats) MinPoint(ctx context.Context) (*Point, error) {
	return load(ctx, s, func(s *Stats) int64 { return s.MinID }, (*request).points)
}

// MaxPoint has the greatest value.
func (s *Stats) MaxPoint(ctx context.Context) (*Point, error) {
	return load(ctx, s, func(s *Stats) int64 { return s.MaxID }, (*request).points)
}
