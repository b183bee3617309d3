package review

import (
	"cmp"
	"context"
	"slices"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
)

// lineFlags are the dips and spikes of both sides, each judged within its line.
type lineFlags struct {
	baseline []domain.Flag
	latest   analysis.Outliers
}

func (m *lineMatch) findFlags() lineFlags {
	baseline := flagBaseline(m.baselinePoints())
	// The baseline is the new side's previous run.
	return lineFlags{baseline, analysis.OutliersOf(slices.Concat(m.Points, m.inherited), baseline)}
}

func compareLine(ctx context.Context, m *lineMatch, flags lineFlags, earlier past, brief bool) (LineComparison, error) {
	line := LineComparison{ConfigKey: m.ConfigKey, Label: m.Label(), Status: m.status,
		Topology: view.TopologyOf(m.Shape.Topology), GPUs: m.Shape.GPUs,
		SpecMethod: m.Shape.SpecMethod, Disagg: m.Shape.Disagg, OffloadMode: m.Shape.OffloadMode, pairs: m.pairs}
	line.Image, line.BaselineImage = view.FirstImage(m.Points), view.FirstImage(m.baselinePoints())
	line.Datasets, line.BaselineDatasets = datasetsOf(m.Points), datasetsOf(m.baselinePoints())
	line.Saturated, line.SaturatedAfter = flags.latest.SaturatedAfter != 0, flags.latest.SaturatedAfter

	judge := newLineJudge(m, flags, earlier)
	line.Movement = judge.movement(domain.Throughput)
	line.Latencies, line.Tails = judge.latencies(), judge.tails()
	if m.status == New {
		line.Verdict, line.Reason = NoBaseline, "No baseline: the line is new."
	}
	for _, p := range m.pairs {
		if err := ctx.Err(); err != nil {
			return LineComparison{}, err
		}
		point := comparePoint(p, flags)
		point.Excluded = judge.excludes(p)
		if !brief || point.Excluded { // The summary quotes an excluded point's change.
			point.Metrics = compareMetrics(p, judge.band)
		} else {
			point.metricsLater = func() map[string]MetricChange { return compareMetrics(p, judge.band) }
		}
		line.Points = append(line.Points, point)
	}
	line.Summary = line.Sentences().String()
	return line, nil
}

func datasetsOf(points []*domain.Point) []string {
	var names []string
	for _, p := range points {
		if p.Dataset != "" {
			names = append(names, p.Dataset)
		}
	}
	return domain.Distinct(names)
}

// baselinePoints returns the line that the baseline's outliers are judged in:
// at a matched concurrency the very point matched, and elsewhere all counterparts'.
func (m *lineMatch) baselinePoints() []*domain.Point {
	var points []*domain.Point
	matched := map[int]bool{}
	for _, p := range m.pairs {
		if p.status == Matched {
			points, matched[p.conc()] = append(points, p.baseline), true
		}
	}
	for _, old := range m.counterparts {
		for _, p := range old.Points {
			if !matched[p.Conc] {
				points = append(points, p)
			}
		}
	}
	return points
}

// flagBaseline takes the labels from the points' own flags, which know the run before the baseline.
func flagBaseline(points []*domain.Point) []domain.Flag {
	var kinks []domain.Flag
	for _, p := range points {
		for _, flag := range p.Flags {
			if flag.Label == domain.StableKink {
				kinks = append(kinks, flag)
			}
		}
	}
	return analysis.OutliersOf(points, kinks).Flags
}

func comparePoint(p pair, flags lineFlags) PointComparison {
	point := PointComparison{Conc: p.conc(), Status: p.status, Flags: []domain.Flag{}, BaselineFlags: []domain.Flag{}}
	if old := p.baseline; old != nil {
		point.BaselineID, point.BaselineFlags = view.OptionalID(old.ID), flagsOf(old, flags.baseline)
	}
	if p.latest != nil {
		point.ID, point.Runner, point.Flags = view.OptionalID(p.latest.ID), &p.latest.Runner, flagsOf(p.latest, flags.latest.Flags)
	}
	return point
}

// Whole returns the point with its Metrics, also in a Brief comparison. It serves one goroutine.
func (p PointComparison) Whole() PointComparison {
	if p.metricsLater != nil {
		p.Metrics = p.metricsLater()
	}
	return p
}

func compareMetrics(p pair, bands func(string) namedBand) map[string]MetricChange {
	metrics := make(map[string]MetricChange, len(cmp.Or(p.latest, p.baseline).Metrics.Names))
	if old := p.baseline; old != nil {
		for i, name := range old.Metrics.Names {
			metrics[name] = MetricChange{Baseline: &old.Metrics.Values[i], Verdict: analysis.NotComparable}
		}
	}
	if p.latest == nil {
		return metrics
	}
	for i, name := range p.latest.Metrics.Names {
		change := metrics[name]
		change.New, change.Verdict = &p.latest.Metrics.Values[i], analysis.NotComparable
		if change.Baseline != nil && !domain.DescribesRepeats(name) {
			band := bands(name)
			if verdict, delta := analysis.ComparePoint(*change.Baseline, *change.New, band.Band); verdict != analysis.NotComparable {
				change.Verdict, change.DeltaPct, change.Reason = verdict, &delta, explainChange(verdict, delta, band.name)
			}
		}
		metrics[name] = change
	}
	return metrics
}

// flagsOf joins what this comparison finds in a point's line to the point's stored flags of other kinds.
func flagsOf(p *domain.Point, inLine []domain.Flag) []domain.Flag {
	flags := view.List(analysis.FlagsAt(inLine, p.Conc))
	for _, flag := range p.Flags {
		if !flag.BreaksShape() {
			flags = append(flags, flag)
		}
	}
	return flags
}
