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
	"github.com/inferencex/ixw/internal/query/view"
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

// subjectOf returns the attributes that keep models and workloads apart.
func subjectOf(n *query.Names, filter Filter) []store.Attribute {
	models := field[[]string](filter, "model")
	if len(models) == 1 && len(query.Spell(n.Catalog, store.ByModel, models[0])) > 1 {
		return []store.Attribute{store.ByISL, store.ByOSL} // The keys of one display name are one model.
	}
	return []store.Attribute{store.ByModel, store.ByISL, store.ByOSL}
}

// planeAndGrouping returns the axes of frontiers, and the attributes that tell them apart. Models and workloads are never mixed.
func (r *request) planeAndGrouping(ctx context.Context, filter Filter, axes Axes, dimensions []string) (analysis.Plane, []store.Attribute, error) {
	n, err := r.names(ctx)
	if err != nil {
		return analysis.Plane{}, nil, err
	}
	plane, err := axes.plane(n)
	return plane, domain.Distinct(append(subjectOf(n, filter), attributesOf(dimensions)...)), err
}

// frontiers draws one for each group that has a point on both axes.
func (r *request) frontiers(ctx context.Context, filter Filter, axes Axes, dimensions []string) ([]*Frontier, error) {
	plane, by, err := r.planeAndGrouping(ctx, filter, axes, dimensions)
	if err != nil {
		return nil, err
	}
	groups, err := r.groups(ctx, filter, store.Grouping{By: by, Members: true})
	if err != nil {
		return nil, err
	}
	points, err := r.pointsByID(ctx, membersOf(groups))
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
		subject := len(subjectOf(r.known, filter))
		for _, rivals := range grouped(readings, func(r *Reading) string { return r.of.shared.first(subject).key() }) {
			published.Rank(rivals, func(r *Reading) *published.Reading { return r.Reading }, rivals[0].of.drawn.LowerY)
		}
		slices.SortStableFunc(readings, func(a, b *Reading) int {
			return published.CompareFigures(a.Figure(), b.Figure(), a.of.drawn.LowerY)
		})
		return paged(readings, window{first, after}, func(r *Reading) string { return r.of.shared.key() }, func(r *Reading) *Reading { return r })
	})
}

// A Frontier is the points of a group that no other beats on both axes.
type Frontier struct {
	inBatch[*Frontier]
	shared shared
	drawn  published.Drawing
	brief  bool // its points have only what a published.Past keeps
}

// copy returns the same frontier, free to join a batch.
func (f *Frontier) copy() *Frontier { return &Frontier{shared: f.shared, drawn: f.drawn} }

func (f *Frontier) pointAt(xy analysis.XY) *FrontierPoint {
	return &FrontierPoint{X: xy.X, Y: xy.Y, stored: f.drawn.Points[xy.Index], brief: f.brief}
}

func (f *Frontier) read(x float64) *Reading { return &Reading{Reading: f.drawn.Read(x), of: f} }

// Basis says which GPUs its rates count.
func (f *Frontier) Basis() *string { return view.Optional(f.drawn.Basis()) }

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
	brief  bool
}

// Point is the measurement.
func (p *FrontierPoint) Point(ctx context.Context) (*Point, error) {
	if p.brief {
		return load(ctx, p, func(p *FrontierPoint) int64 { return p.stored.ID }, (*request).points)
	}
	return link(ctx, p, func(p *FrontierPoint) *domain.Point { return p.stored }, newPoint)
}
