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

	curve domain.Curve
}

// A ChangedCurve is as much of a CurveChange as a list needs to filter and order it.
type ChangedCurve struct {
	Curve domain.Curve
	urgency
}

// PublishedChanges are the curves that differ between two sides.
type PublishedChanges struct {
	WorstFirst []ChangedCurve

	snapshot         *store.Snapshot
	set              store.CurveSet
	baseline, latest Choice
	withMetrics      bool
	// whole is kept where all curves were compared at once.
	whole []CurveChange
}

// curvesAtOnce bounds the memory of a comparison of all that is published.
const curvesAtOnce = 100

// ComparePublished compares the curves of a set between any two runs, days or
// images. A zero Choice is now. It leaves out the curves that the new side lacks,
// and those that one and the same run decides on both sides. Points have their
// Metrics only withMetrics.
func ComparePublished(ctx context.Context, s *store.Snapshot, set store.CurveSet, baseline, latest Choice, withMetrics bool) (*PublishedChanges, error) {
	for _, side := range []Choice{baseline, latest} {
		if err := errors.Join(side.Check(), side.checkExists(ctx, s)); err != nil {
			return nil, err
		}
	}
	p := &PublishedChanges{snapshot: s, set: set, baseline: baseline, latest: latest, withMetrics: withMetrics}
	batches, err := p.batches(ctx)
	if err != nil {
		return nil, err
	}
	isOnly := len(batches) == 1
	for _, curves := range batches {
		changes, err := p.compare(ctx, curves, isOnly)
		if err != nil {
			return nil, err
		}
		if isOnly {
			p.whole = changes
		}
		for _, c := range changes {
			p.WorstFirst = append(p.WorstFirst, ChangedCurve{Curve: c.curve, urgency: c.urgency()})
		}
	}
	slices.SortStableFunc(p.WorstFirst, func(a, b ChangedCurve) int { return a.compare(b.urgency) })
	return p, nil
}

// Of returns the changes of some of the curves.
func (p *PublishedChanges) Of(ctx context.Context, wanted []ChangedCurve) (map[domain.Curve]CurveChange, error) {
	changes := p.whole
	if changes == nil && len(wanted) > 0 {
		var curves []domain.Curve
		for _, c := range wanted {
			curves = append(curves, c.Curve)
		}
		var err error
		changes, err = p.compare(ctx, curves, true)
		if err != nil {
			return nil, err
		}
	}
	byCurve := map[domain.Curve]CurveChange{}
	for _, c := range changes {
		byCurve[c.curve] = c
	}
	return byCurve, nil
}

// compare leaves out the metrics and the explanations unless inFull. Neither changes a verdict.
func (p *PublishedChanges) compare(ctx context.Context, curves []domain.Curve, inFull bool) ([]CurveChange, error) {
	s, set, baseline, latest := p.snapshot, p.set, p.baseline, p.latest
	set.Curves = curves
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
		ConfigKey: set.ConfigKey, brief: !p.withMetrics || !inFull}
	if inFull {
		in.JobFiles = s.JobFiles
	}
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
			changes = append(changes, CurveChange{CurveComparison: c, Run: baselineOf(winner(changed[i])), curve: changed[i]})
		}
	}
	return changes, nil
}

// batches spares reading the points of curves that no run has touched between two days.
// A run or an image is read whole, so it makes one batch.
func (p *PublishedChanges) batches(ctx context.Context) ([][]domain.Curve, error) {
	if p.baseline.RunID != 0 || p.latest.RunID != 0 || p.baseline.Image != "" || p.latest.Image != "" {
		return [][]domain.Curve{p.set.Curves}, nil
	}
	before, err := p.snapshot.Standings(ctx, p.set, p.baseline.moment(nil))
	if err != nil {
		return nil, err
	}
	winners := map[domain.Curve]int64{}
	for _, standing := range before {
		winners[standing.Curve] = standing.RunID
	}
	after, err := p.snapshot.Standings(ctx, p.set, p.latest.moment(nil))
	var touched []domain.Curve
	for _, standing := range after {
		if winners[standing.Curve] != standing.RunID {
			touched = append(touched, standing.Curve)
		}
	}
	return slices.Collect(slices.Chunk(touched, curvesAtOnce)), err
}
