package resolve

import (
	"context"
	"slices"

	"github.com/inferencex/ixw/graph/internal/refusal"
	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/metric"
	"github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/query/published"
	"github.com/inferencex/ixw/internal/store"
)

// Axes are the two metrics of a frontier.
type Axes struct {
	X, Y             string
	BetterX, BetterY *string
}

func (a Axes) plane(n *query.Names) (analysis.Plane, error) {
	plane := analysis.PlaneOf(a.X, a.Y)
	if a.BetterX != nil {
		plane.LowerX = *a.BetterX == metric.Lower
	}
	if a.BetterY != nil {
		plane.LowerY = *a.BetterY == metric.Lower
	}
	if err := n.CheckMeasure(plane.X, false); err != nil {
		return plane, err
	}
	return plane, n.CheckMeasure(plane.Y, false)
}

// frontiers draws one for each group that has a point on both axes. Models and workloads are never mixed.
func (r *request) frontiers(ctx context.Context, filter Filter, axes Axes, dimensions []string) ([]*Frontier, error) {
	n, err := r.names(ctx)
	if err != nil {
		return nil, err
	}
	plane, err := axes.plane(n)
	if err != nil {
		return nil, err
	}
	apart := []store.Attribute{store.ByModel, store.ByISL, store.ByOSL}
	models := field[[]string](filter, "model")
	if len(models) == 1 && len(query.Spell(n.Catalog, store.ByModel, models[0])) > 1 {
		apart = apart[1:] // The keys of one display name are one model.
	}
	by := distinct(append(apart, attributesOf(dimensions)...))
	groups, err := r.groups(ctx, filter, store.Grouping{By: by, Members: true})
	if err != nil {
		return nil, err
	}
	points, err := r.pointsByID(ctx, slices.Concat(mapped(groups, func(g *store.ResultGroup) []int64 { return g.MemberIDs })...))
	if err != nil {
		return nil, err
	}
	frontiers := kept(mapped(groups, func(g *store.ResultGroup) *Frontier {
		members := mapped(g.MemberIDs, func(id int64) *domain.Point { return points[id] })
		return &Frontier{shared: shared{by, g.Values}, drawn: published.Draw(plane, members)}
	}), func(f *Frontier) bool { return len(f.drawn.Best) > 0 })
	if len(frontiers) == 0 && len(groups) > 0 {
		return nil, refusal.New(refusal.BadArgument, "axes: none of these %d points has both %s and %s; `points { nodes { metrics { name } } }` lists what they have",
			len(points), axes.X, axes.Y)
	}
	return frontiers, nil
}

// Frontiers lists frontiers.
func (Root) Frontiers(ctx context.Context, filter Filter, axes Axes, groupBy []string, first int, after *string) (*FrontierConnection, error) {
	return read(ctx, func(r *request) (*FrontierConnection, error) {
		frontiers, err := r.frontiers(ctx, filter, axes, groupBy)
		if err != nil {
			return nil, err
		}
		return paged(frontiers, window{first, after}, func(f *Frontier) string { return f.shared.key() }, (*Frontier).copy)
	})
}

// Ranking reads frontiers at one x.
func (Root) Ranking(ctx context.Context, at float64, filter Filter, axes Axes, groupBy []string, first int, after *string) (*ReadingConnection, error) {
	return read(ctx, func(r *request) (*ReadingConnection, error) {
		frontiers, err := r.frontiers(ctx, filter, axes, groupBy)
		if err != nil {
			return nil, err
		}
		readings := mapped(frontiers, func(f *Frontier) *Reading { return f.read(at) })
		slices.SortStableFunc(readings, func(a, b *Reading) int { return published.CompareFigures(a.Y, b.Y, a.of.drawn.LowerY) })
		return paged(readings, window{first, after}, func(r *Reading) string { return r.of.shared.key() }, func(r *Reading) *Reading { return r })
	})
}

// A Frontier is the points of a group that no other beats on both axes.
type Frontier struct {
	inBatch[*Frontier]
	shared shared
	drawn  published.Drawing
}

// copy returns the same frontier, free to join a batch.
func (f *Frontier) copy() *Frontier { return &Frontier{shared: f.shared, drawn: f.drawn} }

func (f *Frontier) pointAt(xy analysis.XY) *FrontierPoint {
	return &FrontierPoint{X: xy.X, Y: xy.Y, stored: f.drawn.Points[xy.Index]}
}

func (f *Frontier) read(x float64) *Reading {
	reading := f.drawn.Read(x)
	return &Reading{X: x, Y: reading.Y, Interpolated: reading.Interpolated, Note: reading.Reason, of: f, around: reading.Around}
}

// Group is what its points share.
func (f *Frontier) Group(ctx context.Context) (*Group, error) {
	return child(ctx, f, func(f *Frontier) *Group { return newGroup(f.shared) })
}

// Points lists the points that make it.
func (f *Frontier) Points(ctx context.Context) ([]*FrontierPoint, error) {
	return children(ctx, f, func(f *Frontier) []*FrontierPoint { return mapped(f.drawn.Best, f.pointAt) })
}

// At reads it.
func (f *Frontier) At(ctx context.Context, x float64) (*Reading, error) {
	return child(ctx, f, func(f *Frontier) *Reading { return f.read(x) })
}

// A FrontierPoint is a point with its place on two axes.
type FrontierPoint struct {
	inBatch[*FrontierPoint]
	X, Y   float64
	stored *domain.Point
}

// Point is the measurement.
func (p *FrontierPoint) Point(ctx context.Context) (*Point, error) {
	return link(ctx, p, func(p *FrontierPoint) *domain.Point { return p.stored }, newPoint)
}

// A Reading is a frontier's value at some x.
type Reading struct {
	inBatch[*Reading]
	X            float64
	Y            *float64
	Interpolated bool
	Note         string

	of     *Frontier
	around []analysis.XY
}

// Group is what the frontier's points share.
func (r *Reading) Group(ctx context.Context) (*Group, error) {
	return child(ctx, r, func(r *Reading) *Group { return newGroup(r.of.shared) })
}

// Evidence lists the points that it rests on.
func (r *Reading) Evidence(ctx context.Context) ([]*FrontierPoint, error) {
	return children(ctx, r, func(r *Reading) []*FrontierPoint { return mapped(r.around, r.of.pointAt) })
}

// Cost prices the value.
func (r *Reading) Cost(ctx context.Context, tier string, prices []*Price) (*Cost, error) {
	if y := r.of.drawn.Y; !metric.Of(y).IsRatePerGPU() {
		return nil, refusal.New(refusal.BadArgument, "`cost` needs a y metric in %s, such as %s, and not %s", metric.Of(domain.Throughput).StoredUnit, domain.Throughput, y)
	}
	points := mapped(r.around, func(xy analysis.XY) *domain.Point { return r.of.drawn.Points[xy.Index] })
	hardware := distinct(mapped(points, func(p *domain.Point) string { return p.Config.Hardware }))
	if r.Y == nil || slices.ContainsFunc(points, func(p *domain.Point) bool { return p.Config.Disagg && metric.Of(r.of.drawn.Y).OverOnePool() }) {
		return nil, nil
	}
	return costOf(ctx, hardware[0], *r.Y, tier, prices)
}
