package review

import (
	"cmp"
	"slices"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
)

// medianLatencies are judged along each line, beside throughput.
var medianLatencies = []string{"median_ttft", "median_tpot", "median_itl", "median_e2el"}

// lineFlags are the dips and spikes of both sides, each judged within its line.
type lineFlags struct {
	baseline []domain.Flag
	latest   analysis.Outliers
}

func (m *lineMatch) findFlags() lineFlags {
	baseline := flagBaseline(m.baselinePoints())
	// The baseline is the new side's previous run.
	return lineFlags{baseline, analysis.FindOutliers(analysis.Samples(slices.Concat(m.Points, m.inherited)), baseline)}
}

func compareLine(m *lineMatch, flags lineFlags, noise *analysis.Noise, brief bool) LineComparison {
	line := LineComparison{ConfigKey: m.ConfigKey, Label: m.Shape.LabelOn(m.Curve), Status: m.status,
		Topology: view.TopologyOf(m.Shape.Topology), GPUs: m.Shape.GPUs,
		SpecMethod: m.Shape.SpecMethod, Disagg: m.Shape.Disagg, OffloadMode: m.Shape.OffloadMode, Latencies: map[string]Movement{}}
	line.Image, line.BaselineImage = view.FirstImage(m.Points), view.FirstImage(m.baselinePoints())
	line.Saturated, line.SaturatedAfter = flags.latest.SaturatedAfter != 0, flags.latest.SaturatedAfter
	bands := analysis.DefaultBand
	if len(m.Points) > 0 {
		bands = noise.Bands(m.Points[0].Config)
	}

	var shared []int
	for _, p := range m.pairs {
		if p.status == Matched {
			shared = append(shared, p.conc())
		}
	}
	selection := analysis.Select(shared, flags.baseline, flags.latest.Flags)
	var used []pair
	for _, p := range m.pairs {
		point := comparePoint(p, flags)
		point.Excluded = p.status == Matched && slices.Contains(selection.Excluded, p.conc())
		if p.status == Matched && !point.Excluded {
			used = append(used, p)
		}
		if !brief || point.Excluded { // The summary quotes an excluded point's change.
			point.Metrics = compareMetrics(p, bands)
		}
		line.Points = append(line.Points, point)
	}

	line.Movement = movement(used, domain.Throughput, bands(domain.Throughput))
	if m.status == New {
		line.Verdict, line.Reason = NoBaseline, "No baseline: the line is new."
	}
	for _, metric := range medianLatencies {
		if moved := movement(used, metric, bands(metric)); moved.Verdict != analysis.NotComparable {
			line.Latencies[metric] = moved
		}
	}
	line.Summary = line.Sentences().String()
	return line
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
	return analysis.FindOutliers(analysis.Samples(points), kinks).Flags
}

func movement(used []pair, metric string, band analysis.Band) Movement {
	pairs := make([]analysis.Pair, len(used))
	for i, p := range used {
		pairs[i].Baseline, _ = p.baseline.Metrics.Get(metric)
		pairs[i].New, _ = p.latest.Metrics.Get(metric)
	}
	s := analysis.Summarize(pairs, band)
	moved := Movement{Verdict: s.Verdict, Band: band.Width, BandSource: band.Source, BandRepeats: band.Repeats, Reason: explainMovement(s, band), severe: s.Severe, ComparedPoints: s.Points}
	if s.Points > 0 {
		moved.TypicalPct, moved.MinPct, moved.MaxPct = &s.TypicalPct, &s.MinPct, &s.MaxPct
	}
	return moved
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

func compareMetrics(p pair, bands func(string) analysis.Band) map[string]MetricChange {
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
		if change.Baseline != nil {
			band := bands(name)
			if verdict, delta := analysis.ComparePoint(*change.Baseline, *change.New, band); verdict != analysis.NotComparable {
				change.Verdict, change.DeltaPct, change.Reason = verdict, &delta, explainChange(verdict, delta, band)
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
