package published

import (
	"fmt"
	"slices"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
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
	all := plane.Place(sorted)
	return Drawing{Plane: plane, Points: sorted, All: all, Best: plane.Best(all)}
}

// Read reads a frontier that is not empty, and returns the points that the value rests on.
func (d Drawing) Read(x float64) (*Reading, []analysis.XY) {
	reading, inRange := d.Best.At(x)
	r := &Reading{X: x, Evidence: []string{}}
	if !inRange {
		r.Reason = fmt.Sprintf("Not measured: the frontier covers %.4g to %.4g, and nothing is extrapolated.", d.Best[0].X, d.Best[len(d.Best)-1].X)
		return r, nil
	}
	r.Y, r.Interpolated, r.Reason = &reading.Y, reading.Interpolated(), "Measured."
	for _, xy := range reading.Evidence {
		r.Evidence = append(r.Evidence, view.ID(d.Points[xy.Index].ID))
	}
	if r.Interpolated {
		r.Reason = fmt.Sprintf("Interpolated between the points at %.4g and %.4g.", reading.Evidence[0].X, reading.Evidence[1].X)
	}
	return r, reading.Evidence
}
