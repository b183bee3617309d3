package published

import (
	"fmt"
	"slices"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
)

// A Plane is the two axes of a frontier. Each is a metric, or "conc" or "gpus".
type Plane struct {
	X, Y           string
	LowerX, LowerY bool // whether less is better
}

// A Drawing is points on a plane, without the outliers.
type Drawing struct {
	Plane
	Points []*domain.Point // sorted; an XY's Index is its place here
	All    []analysis.XY
	Best   analysis.Frontier
}

// Draw places points whose kinks have been labelled, and finds their frontier.
func (plane Plane) Draw(points []*domain.Point) Drawing {
	d := Drawing{Plane: plane, Points: slices.DeleteFunc(slices.Clone(points), func(p *domain.Point) bool {
		return slices.ContainsFunc(p.Flags, func(f domain.Flag) bool { return f.Label == domain.Outlier })
	})}
	slices.SortFunc(d.Points, func(a, b *domain.Point) int {
		if order := a.Compare(b); order != 0 {
			return order
		}
		return b.Run.CompareRank(a.Run)
	})
	for i, p := range d.Points {
		d.All = append(d.All, analysis.XY{X: coordinate(p, plane.X), Y: coordinate(p, plane.Y), Index: i})
	}
	d.Best = analysis.ParetoBy(d.All, plane.LowerX, plane.LowerY)
	return d
}

// coordinate is 0, which no frontier uses, for a metric that the point lacks.
func coordinate(p *domain.Point, axis string) float64 {
	switch axis {
	case "conc":
		return float64(p.Conc)
	case "gpus":
		return float64(p.Config.GPUs)
	}
	value, _ := p.Metrics.Get(axis)
	return value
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
