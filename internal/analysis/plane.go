package analysis

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/metric"
)

// A Plane is the two axes of a frontier, and decides which points may stand on one. An axis is a metric or a size.
type Plane struct {
	X, Y           string
	LowerX, LowerY bool // whether less is better
	// KeepOutliers is for the feed that must give the dashboard's numbers, flagged spikes and all.
	KeepOutliers bool
	// AllGPUs puts every rate per GPU on one basis. See OverAllGPUs.
	AllGPUs bool
}

// PlaneOf faces two axes as the table of metrics says. Empty ones are interactivity and throughput.
func PlaneOf(x, y string) Plane {
	x = cmp.Or(strings.TrimSpace(x), domain.Interactivity)
	y = cmp.Or(strings.TrimSpace(y), domain.Throughput)
	return Plane{X: x, Y: y, LowerX: metric.Of(x).LowerIsBetter(), LowerY: metric.Of(y).LowerIsBetter()}
}

// Admits reports whether the point at a concurrency may stand on a frontier, given its own flags or those of its line.
func (plane Plane) Admits(conc int, flags []domain.Flag) bool {
	return plane.KeepOutliers || !slices.ContainsFunc(flags, func(f domain.Flag) bool { return f.Conc == conc && f.Label == domain.Outlier })
}

// Place returns where the admitted points lie, judged by their own flags. An XY's Index is its point's.
func (plane Plane) Place(points []*domain.Point) (places []XY) {
	for i, p := range points {
		if plane.Admits(p.Conc, p.Flags) {
			places = append(places, plane.At(p, i))
		}
	}
	return places
}

// At returns where a point lies.
func (plane Plane) At(p *domain.Point, index int) XY {
	if plane.AllGPUs {
		return XY{X: OverAllGPUs(p, plane.X), Y: OverAllGPUs(p, plane.Y), Index: index}
	}
	return XY{X: coordinate(p, plane.X), Y: coordinate(p, plane.Y), Index: index}
}

// coordinate is 0, which no frontier uses, for a metric that the point lacks.
func coordinate(p *domain.Point, axis string) float64 {
	switch axis {
	case metric.Concurrency:
		return float64(p.Conc)
	case metric.GPUs:
		return float64(p.Config.GPUs)
	}
	value, _ := p.Metrics.Get(axis)
	return value
}

// Best returns the places that no other beats on both axes. Of equal ones the first stays.
func (plane Plane) Best(places []XY) Frontier { return ParetoBy(places, plane.LowerX, plane.LowerY) }

// Bound returns a frontier's point with the best Y, if even that has a better X than x. It could do no worse at x.
func (plane Plane) Bound(f Frontier, x float64) (XY, bool) {
	if len(f) == 0 {
		return XY{}, false
	}
	if plane.LowerX {
		last := f[len(f)-1]
		return last, last.X < x
	}
	return f[0], f[0].X > x
}
