package resolve

import (
	"cmp"
	"context"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

// An Eval is one accuracy measurement.
type Eval struct {
	inBatch[*Eval]
	Result
	Conc                  *int
	Task, ScoreName, Gate string
	Score, Threshold      float64
	SE                    *float64
	Marginal              *bool

	stored *domain.Eval
}

func newEval(e store.ListedEval) *Eval {
	v := view.EvalOf(e)
	return &Eval{Result: resultOf(&e.Result), Conc: v.Conc, Task: v.Task, ScoreName: v.Metric, Gate: v.Gate,
		Score: v.Score, Threshold: v.Threshold, SE: v.SE, Marginal: v.Marginal, stored: e.Eval}
}

var evalKind = resultKind[*Eval]{evals: true, present: inOrder((*request).evals)}

// admitEvals counts evals that have been read, and gives them their thresholds.
func (r *request) admitEvals(ctx context.Context, evals []*domain.Eval, readErr error) ([]store.ListedEval, error) {
	if err := cmp.Or(readErr, r.spend(len(evals))); err != nil {
		return nil, err
	}
	return r.snapshot.WithThresholds(ctx, evals)
}

func (r *request) evals(ctx context.Context, ids []int64) (map[int64]*Eval, error) {
	evals, err := r.snapshot.EvalsByID(ctx, ids)
	listed, err := r.admitEvals(ctx, evals, err)
	return presentAll(indexed(listed, func(e store.ListedEval) int64 { return e.ID }), newEval), err
}

// Run is the run that measured it.
func (e *Eval) Run(ctx context.Context) (*Run, error) {
	return link(ctx, e, func(e *Eval) *domain.Run { return e.stored.Run }, newRun)
}

// Config is what was measured.
func (e *Eval) Config(ctx context.Context) (*Config, error) {
	return link(ctx, e, func(e *Eval) domain.Config { return e.stored.Config }, newConfig)
}

// Curve is the curve that it checks.
func (e *Eval) Curve(ctx context.Context) (*Curve, error) {
	return link(ctx, e, func(e *Eval) domain.Curve { return e.stored.Curve() }, newCurve)
}

// Points lists the points of its deployment.
func (e *Eval) Points(ctx context.Context) ([]*Point, error) {
	key := func(e *Eval) deployment { return deploymentOf(&e.stored.Result, e.stored.Curve()) }
	return load(ctx, e, key, func(r *request, ctx context.Context, all []deployment) (map[deployment][]*Point, error) {
		points, err := r.pointsOn(ctx, all)
		return presentLists(points, func(points []*domain.Point) []*Point { return mapped(points, newPoint) }), err
	})
}
