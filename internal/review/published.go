package review

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// A CurveChange is one curve on the new side of ComparePublished, against the other side.
type CurveChange struct {
	CurveComparison
	Run *Baseline `json:"run" doc:"The run that decides the curve on the new side"`
}

// ComparePublished compares the curves of a set between any two runs, days or
// images. A zero Choice is now. It leaves out the curves that the new side lacks,
// and those that one and the same run decides on both sides. Points have their
// Metrics only withMetrics.
func ComparePublished(ctx context.Context, s *store.Snapshot, set store.CurveSet, baseline, latest Choice, withMetrics bool) ([]CurveChange, error) {
	for _, side := range []Choice{baseline, latest} {
		if err := errors.Join(side.Check(), side.checkExists(ctx, s)); err != nil {
			return nil, err
		}
	}
	set, err := withoutUntouched(ctx, s, set, baseline, latest)
	if err != nil {
		return nil, err
	}
	after, err := latest.stacks(ctx, s, set, nil)
	if err != nil {
		return nil, err
	}
	set.Curves = slices.SortedFunc(maps.Keys(after), domain.Curve.Compare)
	if len(set.Curves) == 0 {
		return nil, nil
	}
	before, err := baseline.stacks(ctx, s, set, nil)
	if err != nil {
		return nil, err
	}
	changed := slices.DeleteFunc(set.Curves, func(curve domain.Curve) bool {
		old := before[curve]
		return len(old) > 0 && old.Winner().RunID == after[curve].Winner().RunID && baseline.Attempt == latest.Attempt && baseline.Image == latest.Image
	})
	// Each curve learns its bands from the runs before its own, whatever else is selected.
	winner := func(curve domain.Curve) *domain.Run { return after[curve].Winner() }
	in := &Input{Baselines: before, History: historyOf(s, winner, false), betweenSides: true,
		ConfigKey: set.ConfigKey, brief: !withMetrics, JobFiles: s.JobFiles}
	compared, err := in.compareCurves(ctx, changed, func(curve domain.Curve) domain.Layer {
		// An official run's points include what it inherits already.
		run := winner(curve)
		return domain.Layer{Run: &domain.Run{AppendOnly: run.AppendOnly && run.Status != domain.Official}, Points: after[curve].Points()}
	})
	if err != nil {
		return nil, err
	}
	if err := in.explain(ctx, compared); err != nil {
		return nil, err
	}
	var changes []CurveChange
	for i, c := range compared {
		if len(c.Lines) > 0 {
			c.judge()
			changes = append(changes, CurveChange{CurveComparison: c, Run: baselineOf(winner(changed[i]))})
		}
	}
	return changes, nil
}

// withoutUntouched spares reading the points of curves that no run has touched between two days.
func withoutUntouched(ctx context.Context, s *store.Snapshot, set store.CurveSet, baseline, latest Choice) (store.CurveSet, error) {
	if baseline.RunID != 0 || latest.RunID != 0 || baseline.Image != "" || latest.Image != "" {
		return set, nil
	}
	before, err := s.Standings(ctx, set, baseline.moment(nil))
	if err != nil {
		return set, err
	}
	winners := map[domain.Curve]int64{}
	for _, standing := range before {
		winners[standing.Curve] = standing.RunID
	}
	after, err := s.Standings(ctx, set, latest.moment(nil))
	set.Curves = []domain.Curve{}
	for _, standing := range after {
		if winners[standing.Curve] != standing.RunID {
			set.Curves = append(set.Curves, standing.Curve)
		}
	}
	return set, err
}
