package review

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// CompareRun compares a stored run, or for a merge run its source. Attempt 0 is the one that the run is read as.
func CompareRun(ctx context.Context, s *store.Snapshot, runID int64, attempt int) (*Comparison, error) {
	in, err := loadRun(ctx, s, runID, attempt)
	if err == nil {
		err = in.loadCurves(ctx, s)
	}
	if err == nil {
		in.BaselineEvals, err = s.EvalsBefore(ctx, in.Run, in.Evals)
	}
	if err == nil {
		in.Thresholds, err = s.Thresholds(ctx, in.Run)
	}
	if err != nil {
		return nil, err
	}
	return Compare(in), nil
}

func loadRun(ctx context.Context, s *store.Snapshot, runID int64, number int) (*Input, error) {
	stored, err := s.MeasuringRun(ctx, runID)
	if err != nil {
		return nil, s.ExplainAbsence(ctx, runID, err)
	}
	attempts, err := s.Attempts(ctx, stored.RunID)
	if err != nil {
		return nil, err
	}
	attempt, err := domain.PickAttempt(attempts, stored.RunID, cmp.Or(number, stored.Attempt))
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
	in := &Input{Run: &run, CommitThresholds: attempt.Thresholds, Rejections: attempt.Rejections, Failures: attempt.Report.Failed}
	in.Points, in.Evals, err = s.Results(ctx, run.RunID, run.Attempt)
	return in, err
}

func (in *Input) loadCurves(ctx context.Context, s *store.Snapshot) (err error) {
	if len(in.Points) == 0 {
		return nil
	}
	own := store.CurveSet{Curves: slices.Collect(maps.Keys(domain.ByCurve(in.Points)))}
	atCreation := store.Moment{Before: in.Run}
	if in.Baselines, err = s.Stacks(ctx, own, atCreation); err != nil {
		return err
	}
	var baselinePoints []*domain.Point
	for _, stack := range in.Baselines {
		baselinePoints = append(baselinePoints, stack.Points()...)
	}
	if err := s.LabelKinks(ctx, baselinePoints); err != nil {
		return err
	}

	var models store.CurveSet
	for _, curve := range own.Curves {
		models.Models = append(models.Models, curve.Model)
	}
	if in.Published, err = s.Standings(ctx, models, atCreation); err != nil || in.Run.Status != domain.Unofficial {
		return err
	}
	in.PublishedNow, err = s.Standings(ctx, own, store.Moment{})
	return err
}
