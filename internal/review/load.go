package review

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// A Request asks for a run's comparison. Only RunID is needed.
type Request struct {
	RunID    int64
	Attempt  int // 0 for the one that the run is read as
	Baseline Choice
	// ConfigKey narrows the comparison, and its gate, to one recipe.
	ConfigKey string
	// Brief leaves out the points' Metrics, which are most of the memory, until PointComparison.Whole is called.
	Brief bool
}

// CompareRun compares a stored run, or for a merge run its source.
func CompareRun(ctx context.Context, s *store.Snapshot, r Request) (*Comparison, error) {
	run, err := s.MeasuringRun(ctx, r.RunID)
	if err != nil {
		return nil, s.ExplainAbsence(ctx, r.RunID, err)
	}
	in, err := loadInput(ctx, s, run, r)
	if err != nil {
		return nil, err
	}
	in.JobFiles = s.JobFiles
	return in.compareWith(ctx, s)
}

// loadInput reads a stored run's own side.
func loadInput(ctx context.Context, s *store.Snapshot, run *domain.Run, r Request) (*Input, error) {
	attempts, err := s.Attempts(ctx, run.RunID)
	if err != nil {
		return nil, err
	}
	in, err := newInput(run, attempts, r)
	if err != nil {
		return nil, err
	}
	if in.Points, in.Evals, err = s.Results(ctx, run.RunID, in.Run.Attempt); err != nil {
		return nil, err
	}
	return in, s.LoadGPUUse(ctx, run.RunID, in.Points)
}

// CompareUnstored compares a run that is not in the warehouse. It disregards the request's RunID.
func CompareUnstored(ctx context.Context, s *store.Snapshot, d domain.Derived, r Request) (*Comparison, error) {
	in, err := unstoredInput(d, r)
	if err != nil {
		return nil, err
	}
	in.JobFiles = s.JobFiles
	return in.compareWith(ctx, s)
}

func unstoredInput(d domain.Derived, r Request) (*Input, error) {
	attempts := make([]*domain.Attempt, len(d.Attempts))
	for i := range d.Attempts {
		attempts[i] = &d.Attempts[i]
	}
	in, err := newInput(d.Run, attempts, r)
	if err != nil {
		return nil, err
	}
	hidden := func(r *domain.Result) bool { return r.Withdrawn || !slices.Contains(r.VisibleIn, in.Run.Attempt) }
	in.Points = slices.DeleteFunc(slices.Clone(d.Points), func(p *domain.Point) bool { return hidden(&p.Result) })
	in.Evals = slices.DeleteFunc(slices.Clone(d.Evals), func(e *domain.Eval) bool { return hidden(&e.Result) })
	return in, nil
}

// newInput reads a run through the attempt that is asked for.
func newInput(stored *domain.Run, attempts []*domain.Attempt, r Request) (*Input, error) {
	attempt, err := domain.PickAttempt(attempts, stored.RunID, cmp.Or(r.Attempt, stored.Attempt))
	if err != nil {
		return nil, err
	}
	run := *stored
	if attempt.Attempt != stored.Attempt {
		run.Attempt, run.Progress, run.Conclusion = attempt.Attempt, attempt.Progress, attempt.Conclusion
		if run.MergeRunID == 0 {
			run.AppendOnly = attempt.Changelog.AppendOnly()
		}
		if attempt.Withdrawn {
			run.Status = domain.Withdrawn
		}
	}
	return &Input{Run: &run, Attempt: r.Attempt, Choice: r.Baseline, ConfigKey: r.ConfigKey, brief: r.Brief,
		CommitThresholds: attempt.Thresholds, Rejections: attempt.Rejections, Shortfalls: attempt.Shortfalls}, r.Baseline.Check()
}

func (in *Input) compareWith(ctx context.Context, s *store.Snapshot) (*Comparison, error) {
	err := in.narrow()
	if err == nil { // A mistyped baseline must not pass as a curve that has none.
		err = in.Choice.checkExists(ctx, s)
	}
	if err == nil {
		err = in.loadCurves(ctx, s)
	}
	if err == nil {
		err = in.loadEvals(ctx, s)
	}
	if err != nil {
		return nil, err
	}
	return Compare(ctx, in)
}

// narrow keeps whole curves, since a key's lines are matched beside their siblings.
func (in *Input) narrow() error {
	if in.ConfigKey == "" {
		return nil
	}
	keys, curves := map[string]bool{}, map[domain.Curve]bool{}
	for _, p := range in.Points {
		if keys[p.Key.Name] = true; p.Key.Fits(in.ConfigKey) {
			curves[p.Curve()] = true
		}
	}
	for _, e := range in.Evals {
		keys[e.Key.Name] = true
	}
	in.Points = slices.DeleteFunc(in.Points, func(p *domain.Point) bool { return !curves[p.Curve()] })
	in.Evals = slices.DeleteFunc(in.Evals, func(e *domain.Eval) bool { return !e.Key.Fits(in.ConfigKey) })
	if len(in.Points)+len(in.Evals) > 0 {
		return nil
	}
	known := slices.Sorted(maps.Keys(keys))
	near := domain.Near(in.ConfigKey, known)
	if len(near) == 0 && len(known) <= 3 {
		near = known
	}
	return domain.NotFoundf("the run has no result with the config key %q%s", in.ConfigKey, domain.DidYouMean(near))
}

func (in *Input) loadCurves(ctx context.Context, s *store.Snapshot) (err error) {
	if len(in.Points) == 0 {
		return nil
	}
	own := store.CurveSet{Curves: slices.Collect(maps.Keys(domain.ByCurve(in.Points)))}
	if in.Baselines, err = in.Choice.stacks(ctx, s, own, in.Run); err != nil {
		return err
	}
	in.History = historyOf(s, func(domain.Curve) *domain.Run { return in.Run }, in.Choice.Current)
	if in.Run.Status == domain.Unofficial && in.Choice == (Choice{}) {
		in.PublishedNow, err = s.Standings(ctx, own, store.Moment{})
	}
	if err != nil || in.gateOnly {
		return err
	}
	var related store.CurveSet
	for _, p := range in.Points {
		related.PublishedFor = append(related.PublishedFor, p.Key.Name)
	}
	related.PublishedFor = slices.Compact(slices.Sorted(slices.Values(related.PublishedFor)))
	in.Published, err = s.Standings(ctx, related, store.Moment{Before: in.Run})
	return err
}

func (in *Input) loadEvals(ctx context.Context, s *store.Snapshot) (err error) {
	if len(in.Evals) == 0 {
		return nil
	}
	if in.BaselineEvals, err = in.Choice.evals(ctx, s, in.Run, in.Evals); err != nil {
		return err
	}
	if len(in.BaselineEvals) > 0 {
		if in.Answers, err = s.Answers(ctx, slices.Concat(in.Evals, in.BaselineEvals)); err != nil {
			return err
		}
	}
	in.Thresholds, err = s.Thresholds(ctx, in.Run)
	return err
}
