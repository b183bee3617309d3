package review

import (
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/view"
)

// medianLatencies are judged along each line, beside throughput.
var medianLatencies = []string{"median_ttft", "median_tpot", "median_itl", "median_e2el"}

func compareLine(m *lineMatch) LineComparison {
	line := LineComparison{ConfigKey: m.ConfigKey, Label: shapeLabel(m.Shape, m.Curve), Status: m.status,
		Topology: view.TopologyOf(m.Shape.Topology), GPUs: m.Shape.GPUs,
		SpecMethod: m.Shape.SpecMethod, Disagg: m.Shape.Disagg, OffloadMode: m.Shape.OffloadMode, Latencies: map[string]Movement{}}

	baseline := m.baselinePoints()
	line.Image, line.BaselineImage = firstImage(m.Points), firstImage(baseline)
	baselineFlags := flagBaseline(baseline)
	// The baseline is the new side's previous run.
	outliers := analysis.FindOutliers(analysis.Samples(slices.Concat(m.Points, m.inherited)), baselineFlags)
	line.Saturated = outliers.SaturatedAfter != 0

	var shared []int
	for _, p := range m.pairs {
		if p.status == Matched {
			shared = append(shared, p.conc())
		}
	}
	selection := analysis.Select(shared, baselineFlags, outliers.Flags)
	var used []pair
	for _, p := range m.pairs {
		point := comparePoint(p, outliers.Flags, baselineFlags)
		point.Excluded = p.status == Matched && slices.Contains(selection.Excluded, p.conc())
		if p.status == Matched && !point.Excluded {
			used = append(used, p)
		}
		line.Points = append(line.Points, point)
	}

	line.Movement = movement(used, domain.Throughput)
	if m.status == New {
		line.Verdict = NoBaseline
	}
	for _, metric := range medianLatencies {
		if moved := movement(used, metric); moved.Verdict != analysis.NotComparable {
			line.Latencies[metric] = moved
		}
	}
	line.Summary = summarizeLine(line, len(used), outliers.SaturatedAfter)
	return line
}

// shapeLabel names the serving too where the curve does not.
func shapeLabel(shape domain.Shape, curve domain.Curve) string {
	if !curve.Agentic() {
		return shape.Label()
	}
	return strings.Join(append([]string{shape.Label()}, shape.Words()...), ", ")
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

func firstImage(points []*domain.Point) *view.Image {
	for _, p := range points {
		if p.Image.Ref != "" {
			return view.ImageOf(p.Image)
		}
	}
	return nil
}

func movement(used []pair, metric string) Movement {
	pairs := make([]analysis.Pair, len(used))
	for i, p := range used {
		pairs[i].Baseline, _ = p.baseline.Metrics.Get(metric)
		pairs[i].New, _ = p.latest.Metrics.Get(metric)
	}
	band := analysis.DefaultBand(metric)
	s := analysis.Summarize(pairs, band)
	moved := Movement{Verdict: s.Verdict, Band: band.Width, BandSource: band.Source, severe: s.Severe}
	if s.Points > 0 {
		moved.TypicalPct, moved.MinPct, moved.MaxPct = &s.TypicalPct, &s.MinPct, &s.MaxPct
	}
	return moved
}

func comparePoint(p pair, flags, baselineFlags []domain.Flag) PointComparison {
	point := PointComparison{Conc: p.conc(), Status: p.status, Flags: []domain.Flag{}, BaselineFlags: []domain.Flag{}, Metrics: map[string]MetricChange{}}
	if old := p.baseline; old != nil {
		point.BaselineID, point.BaselineFlags = view.OptionalID(old.ID), view.List(analysis.FlagsAt(baselineFlags, old.Conc))
		for i, name := range old.Metrics.Names {
			point.Metrics[name] = MetricChange{Baseline: &old.Metrics.Values[i], Verdict: analysis.NotComparable}
		}
	}
	if p.latest == nil {
		return point
	}
	point.ID, point.Runner, point.Flags = view.OptionalID(p.latest.ID), &p.latest.Runner, view.List(analysis.FlagsAt(flags, p.latest.Conc))
	for i, name := range p.latest.Metrics.Names {
		change := point.Metrics[name]
		change.New, change.Verdict = &p.latest.Metrics.Values[i], analysis.NotComparable
		if change.Baseline != nil {
			if verdict, delta := analysis.ComparePoint(*change.Baseline, *change.New, analysis.DefaultBand(name)); verdict != analysis.NotComparable {
				change.Verdict, change.DeltaPct = verdict, &delta
			}
		}
		point.Metrics[name] = change
	}
	return point
}
