package resolve

import (
	"context"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/review"
)

// A Comparison is a run against its baseline.
type Comparison struct {
	Run                  RunRef
	BaselineChoice, Gate string
	Headline, Parameters string
	Reasons              []*Reason
	Notes                []*Note
	Curves               []*CurveComparison
	Evals                []*EvalComparison
}

func newComparison(c *review.Comparison) *Comparison {
	return &Comparison{Run: c.Run, BaselineChoice: c.BaselineChoice, Gate: c.Gate,
		Headline: c.Headline, Parameters: c.Parameters, Notes: mapped(c.Notes, newNote),
		Reasons: mapped(c.Reasons, func(r review.Reason) *Reason { return &Reason{*newNote(r.Note), r.Gate, r.Cause} }),
		Curves:  together(c.Curves, func(curve review.CurveComparison) *CurveComparison { return newCurveComparison(curve, c.Run.ID) }),
		Evals:   together(c.Evals, func(e review.EvalComparison) *EvalComparison { return &EvalComparison{EvalComparison: e} })}
}

// A Note is a remark on a comparison.
type Note struct {
	Code, Text                                  string
	Curve, Line, ConfigKey, Task, Metric, RunID *string
	Conc, Count                                 *int
	Gap                                         *bool
	Words                                       Words
}

func newNote(n review.Note) *Note {
	text := view.Optional[string]
	return &Note{n.Code, n.Text, text(n.Curve), text(n.Line), text(n.ConfigKey), text(n.Task), text(n.Metric), text(n.RunID),
		view.Optional(n.Conc), view.Optional(n.Count), view.Optional(n.Gap), Words{En: n.Words.English, Zh: n.Words.Chinese}}
}

// Words is one text in both languages.
type Words struct{ En, Zh string }

// A Reason is a Note that sets the gate.
type Reason struct {
	Note
	Gate  string
	Cause int
}

// A CurveComparison is one curve against its baseline.
type CurveComparison struct {
	inBatch[*CurveComparison]
	review.CurveComparison
	runID int64
}

func newCurveComparison(c review.CurveComparison, runID string) *CurveComparison {
	return &CurveComparison{CurveComparison: c, runID: numberOf(&runID)}
}

// Lines lists its lines.
func (c *CurveComparison) Lines(ctx context.Context) ([]*LineComparison, error) {
	return children(ctx, c, func(c *CurveComparison) []*LineComparison {
		return mapped(c.CurveComparison.Lines, func(l review.LineComparison) *LineComparison { return &LineComparison{LineComparison: l} })
	})
}

// Curve is the curve.
func (c *CurveComparison) Curve(ctx context.Context) (*Curve, error) {
	return link(ctx, c, func(c *CurveComparison) domain.Curve { return curveNamed(c.CurveComparison.Curve) }, newCurve)
}

// Run is the run on the new side.
func (c *CurveComparison) Run(ctx context.Context) (*Run, error) {
	return load(ctx, c, func(c *CurveComparison) int64 { return c.runID }, (*request).runs)
}

// BaselineRun is the run on the other.
func (c *CurveComparison) BaselineRun(ctx context.Context) (*Run, error) {
	return load(ctx, c, func(c *CurveComparison) int64 { return numberOf(new(orZero(c.Baseline).RunID)) }, (*request).runs)
}

// An EvalComparison is one eval against its threshold and its baseline.
type EvalComparison struct {
	inBatch[*EvalComparison]
	review.EvalComparison
}

// Eval is the eval.
func (e *EvalComparison) Eval(ctx context.Context) (*Eval, error) {
	return load(ctx, e, func(e *EvalComparison) int64 { return numberOf(&e.ID) }, (*request).evals)
}

// BaselineEval is its baseline.
func (e *EvalComparison) BaselineEval(ctx context.Context) (*Eval, error) {
	return load(ctx, e, func(e *EvalComparison) int64 { return numberOf(e.BaselineID) }, (*request).evals)
}
