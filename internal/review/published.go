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
	// Bands come from before the first of the runs being judged.
	var points []*domain.Point
	first := after[set.Curves[0]].Winner()
	for _, stack := range after {
		points = append(points, stack.Points()...)
		if run := stack.Winner(); run.CreatedAt.Before(first.CreatedAt) || run.CreatedAt.Equal(first.CreatedAt) && run.RunID < first.RunID {
			first = run
		}
	}
	noise, err := s.Noise(ctx, configsOf(points), first)
	if err != nil {
		return nil, err
	}
	in := &Input{Baselines: before, Noise: noise, ConfigKey: set.ConfigKey, brief: !withMetrics}
	var changes []CurveChange
	for _, curve := range set.Curves {
		run := after[curve].Winner()
		if old := before[curve]; len(old) > 0 && old.Winner().RunID == run.RunID && baseline.Image == latest.Image {
			continue
		}
		// An official run's points include what it inherits already.
		layer := domain.Layer{Run: &domain.Run{AppendOnly: run.AppendOnly && run.Status != domain.Official}, Points: after[curve].Points()}
		if compared := in.compareCurve(curve, layer); len(compared.Lines) > 0 {
			compared.judge()
			changes = append(changes, CurveChange{compared, baselineOf(run)})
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
