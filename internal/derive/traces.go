package derive

import "github.com/inferencex/ixw/internal/domain"

// addTraceMetrics comes last, since rows are matched and told apart by their own values. A row's own value also wins.
func addTraceMetrics(points []*domain.Point, traced map[int64]domain.Metrics) {
	for _, p := range points {
		if fromTrace, found := traced[p.ID]; found {
			fromTrace.Labels = p.Metrics.Labels
			p.Metrics = fromTrace.With(p.Metrics)
		}
	}
}
