package review

import (
	"context"
	"slices"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// A History reads the points of some curves' recent runs, run by run and oldest first.
type History func(context.Context, []domain.Curve) (map[domain.Curve][][]*domain.Point, error)

// historyOf lets each curve see what was published before the run that is judged on it, or else all but that run.
func historyOf(s *store.Snapshot, judged func(domain.Curve) *domain.Run, untilNow bool) History {
	return func(ctx context.Context, curves []domain.Curve) (map[domain.Curve][][]*domain.Point, error) {
		cutoffs := make([]store.Cutoff, len(curves))
		for i, curve := range curves {
			run := judged(curve)
			cutoffs[i] = store.Cutoff{Curve: curve, RunID: run.RunID}
			if !untilNow {
				cutoffs[i].At = run.CreatedAt
			}
		}
		return s.Recent(ctx, cutoffs)
	}
}

// batchPoints bounds the memory of a comparison: history is read for about this many baseline points at a time.
const batchPoints = 1000

// compareCurves compares each curve's layer with its baseline, in order.
func (in *Input) compareCurves(ctx context.Context, curves []domain.Curve, own func(domain.Curve) domain.Layer) ([]CurveComparison, error) {
	compared := make([]CurveComparison, 0, len(curves))
	for len(compared) < len(curves) {
		batch := in.nextBatch(curves[len(compared):])
		var recent map[domain.Curve][][]*domain.Point
		if in.History != nil {
			var err error
			recent, err = in.History(ctx, batch)
			if err != nil {
				return nil, err
			}
		}
		for _, curve := range batch {
			c, err := in.compareCurve(ctx, curve, own(curve), recent[curve])
			if err != nil {
				return nil, err
			}
			compared = append(compared, c)
		}
	}
	return compared, nil
}

func (in *Input) nextBatch(curves []domain.Curve) []domain.Curve {
	points := 0
	for i, curve := range curves {
		if points >= batchPoints {
			return curves[:i]
		}
		for _, layer := range in.Baselines[curve] {
			points += len(layer.Points)
		}
	}
	return curves
}

// A past follows the points of a curve's baseline back through its recent runs.
type past struct {
	runs   int
	trails map[*domain.Point][]*domain.Point // for each run, oldest first, the same point or nil
	chosen bool                              // someone picked the baseline
}

// pastOf matches points as lines are matched: by shape and concurrency, and between several that fit, by config key.
func pastOf(baseline []*domain.Point, runs [][]*domain.Point, chosen bool) past {
	type place struct{ shape, conc int }
	type named struct {
		place
		key string
	}
	p := past{runs: len(runs), trails: map[*domain.Point][]*domain.Point{}, chosen: chosen}
	var shapes domain.ShapeNumbers
	byPlace, byName := map[place][]*domain.Point{}, map[named]*domain.Point{}
	for _, point := range baseline {
		at := place{shape: shapes.Of(point), conc: point.Conc}
		byPlace[at] = append(byPlace[at], point)
		byName[named{place: at, key: point.Key.Name}] = point
		p.trails[point] = make([]*domain.Point, len(runs))
	}
	for i, run := range runs {
		fitting := make(map[*domain.Point][]*domain.Point, len(run))
		for _, earlier := range run {
			at := place{shape: shapes.Of(earlier), conc: earlier.Conc}
			if only := byPlace[at]; len(only) == 1 {
				fitting[only[0]] = append(fitting[only[0]], earlier)
			} else if point := byName[named{place: at, key: earlier.Key.Name}]; point != nil {
				fitting[point] = append(fitting[point], earlier)
			}
		}
		for point, candidates := range fitting {
			if len(candidates) > 1 {
				candidates = withKey(candidates, point.Key.Name)
			}
			if len(candidates) == 1 {
				p.trails[point][i] = candidates[0]
			}
		}
	}
	return p
}

// of returns one metric of a line's matched points in each run.
func (p past) of(matched []pair, metric string) []analysis.PastRun {
	runs := make([]analysis.PastRun, p.runs)
	values := make([]float64, p.runs*len(matched))
	for i := range runs {
		runs[i].Values = values[i*len(matched) : (i+1)*len(matched)]
	}
	finder := domain.MetricFinder{Name: metric}
	for j, m := range matched {
		var previous *domain.Point
		for i, earlier := range p.trails[m.baseline] {
			if earlier == nil {
				continue
			}
			runs[i].Values[j], _ = finder.In(earlier.Metrics)
			runs[i].NewImage = runs[i].NewImage || previous != nil && imageChanged(previous, earlier)
			previous = earlier
		}
	}
	return runs
}

func imageChanged(a, b *domain.Point) bool {
	return a.Image.Canonical != "" && b.Image.Canonical != "" && a.Image.Canonical != b.Image.Canonical
}

func withKey(points []*domain.Point, key string) []*domain.Point {
	return slices.DeleteFunc(slices.Clone(points), func(p *domain.Point) bool { return p.Key.Name != key })
}
