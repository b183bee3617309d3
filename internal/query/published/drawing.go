package published

import (
	"slices"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/metric"
)

// A Drawing is points on a plane.
type Drawing struct {
	analysis.Plane
	Points []*domain.Point // sorted; an XY's Index is its place here
	All    []analysis.XY   // those that the plane admits
	Best   analysis.Frontier
}

// Draw places points whose kinks have been labelled, and finds their frontier.
func Draw(plane analysis.Plane, points []*domain.Point) Drawing {
	sorted := slices.SortedFunc(slices.Values(points), func(a, b *domain.Point) int {
		if order := a.Compare(b); order != 0 {
			return order
		}
		return b.Run.CompareRank(a.Run)
	})
	plane.AllGPUs = true
	all := plane.Place(sorted)
	return Drawing{Plane: plane, Points: sorted, All: all, Best: plane.Best(all)}
}

// Basis says which GPUs a rate on the axes counts, or is empty if neither is a rate per GPU.
func (d Drawing) Basis() string {
	if !metric.Of(d.X).IsRatePerGPU() && !metric.Of(d.Y).IsRatePerGPU() {
		return ""
	}
	return "Rates per GPU count all GPUs of a deployment, prefill and decode alike."
}
