package resolve

import (
	"context"
	"slices"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

// A Curve is the points that a newer run replaces as a whole.
type Curve struct {
	inBatch[*Curve]
	view.Curve
	Label string

	stored domain.Curve
}

func newCurve(c domain.Curve) *Curve {
	return &Curve{Curve: view.CurveOf(c), Label: c.Label(), stored: c}
}

func curveID(c domain.Curve) string { return view.ID(store.CurveKey(c)) }

// curveNamed is the reverse of view.CurveOf.
func curveNamed(v view.Curve) domain.Curve {
	c := domain.Curve{Model: v.Model, Hardware: v.Hardware, Framework: v.Framework, Precision: v.Precision,
		Workload: domain.Workload{ISL: orZero(v.ISL), OSL: orZero(v.OSL)}}
	if !c.Agentic() {
		c.Serving = domain.Serving{SpecMethod: orZero(v.SpecMethod), Disagg: orZero(v.Disagg), OffloadMode: orZero(v.OffloadMode)}
	}
	return c
}

func (r *request) curvesByKey(ctx context.Context, keys []int64) (map[int64]domain.Curve, error) {
	return r.snapshot.CurvesByKey(ctx, keys)
}

func (c *Curve) key() domain.Curve { return c.stored }

// ID is a hash of its fields.
func (c *Curve) ID() string { return curveID(c.stored) }

// Run is the run that decides it.
func (c *Curve) Run(ctx context.Context, asOf *string) (*Run, error) {
	return load(ctx, c, (*Curve).key, func(r *request, ctx context.Context, curves []domain.Curve) (map[domain.Curve]*Run, error) {
		standings, err := r.snapshot.Standings(ctx, store.CurveSet{Curves: curves}, store.Moment{Day: day(asOf)})
		if err != nil {
			return nil, err
		}
		runs, err := r.runs(ctx, mapped(standings, func(s domain.Standing) int64 { return s.RunID }))
		winners := map[domain.Curve]*Run{}
		for _, s := range standings {
			winners[s.Curve] = runs[s.RunID]
		}
		return winners, err
	})
}

// Lines lists its published lines.
func (c *Curve) Lines(ctx context.Context, asOf *string) ([]*Line, error) {
	return load(ctx, c, (*Curve).key, func(r *request, ctx context.Context, curves []domain.Curve) (map[domain.Curve][]*Line, error) {
		stacks, err := r.snapshot.Stacks(ctx, store.CurveSet{Curves: curves}, store.Moment{Day: day(asOf)})
		var all []*domain.Point
		lines := presentLists(stacks, func(stack domain.Stack) []*Line {
			all = append(all, stack.Points()...)
			return slices.Concat(mapped(domain.NewStack(stack.Points()), func(layer domain.Layer) []*Line { return linesOf(layer.Points) })...)
		})
		return lines, r.admit(ctx, all, err)
	})
}

var ofCurve = ownership[*Curve, int64]{by: store.ByCurve, key: func(c *Curve) int64 { return store.CurveKey(c.stored) }}

// Points lists its points.
func (c *Curve) Points(ctx context.Context, filter Filter, orderBy *ResultOrder, first int, after *string) (*PointConnection, error) {
	return listOwned(ctx, c, ofCurve, pointKind, resultList{filter, orderBy, window{first, after}})
}

// Evals lists its evals.
func (c *Curve) Evals(ctx context.Context, filter Filter, orderBy *ResultOrder, first int, after *string) (*EvalConnection, error) {
	return listOwned(ctx, c, ofCurve, evalKind, resultList{filter, orderBy, window{first, after}})
}
