package derive

import (
	"maps"

	"github.com/inferencex/ixw/internal/domain"
)

// addTraceMetrics comes last, since rows are matched and told apart by their own values. A row's own value also wins.
func addTraceMetrics(points []*domain.Point, in Input) {
	copied := map[domain.Source]domain.Metrics{}
	for _, attempt := range in.Attempts {
		for _, a := range attempt.Artifacts {
			maps.Copy(copied, a.TraceMetrics)
		}
	}
	for _, p := range points {
		fromTrace, found := in.TraceMetrics[p.ID]
		if !found && p.Workload.Agentic() {
			fromTrace, found = copied[p.Source]
		}
		if found {
			fromTrace.Labels = p.Metrics.Labels
			p.Metrics = fromTrace.With(p.Metrics)
		}
	}
}
