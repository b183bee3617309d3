package review

import (
	"slices"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
)

var (
	usualPlane  = analysis.PlaneOf(domain.Interactivity, domain.Throughput)
	outputPlane = analysis.PlaneOf(domain.Interactivity, analysis.OutputThroughput)
)

// appendTrusted adds a line's points, without its outliers, to one side of a frontier comparison.
func appendTrusted(side, points []*domain.Point, flags []domain.Flag) []*domain.Point {
	for _, p := range points {
		if usualPlane.Admits(p.Conc, analysis.FlagsAt(flags, p.Conc)) {
			side = append(side, p)
		}
	}
	return side
}

func frontierOf(plane analysis.Plane, side []*domain.Point) analysis.Frontier {
	places := make([]analysis.XY, len(side))
	for i, p := range side {
		places[i] = plane.At(p, i)
	}
	return plane.Best(places)
}

// compareFrontiers gives no figures for a change that no measured point bears out, since it is made of interpolation.
func compareFrontiers(oldSide, newSide []*domain.Point) *FrontierComparison {
	before, after := frontierOf(usualPlane, oldSide), frontierOf(usualPlane, newSide)
	change := analysis.CompareFrontiers(before, after)
	f := &FrontierComparison{Verdict: change.Verdict, before: before, after: after}
	if change.Points > 0 {
		f.Overlap = []float64{change.From, change.To}
	}
	f.otherLengths = len(oldSide) > 0 && len(newSide) > 0 && busiestOf(oldSide, newSide).hasOtherLengths()
	switch {
	case f.otherLengths, f.Verdict == analysis.Regressed && !before.Outdoes(after), f.Verdict == analysis.Improved && !after.Outdoes(before):
		f.Verdict = analysis.NotComparable
	case change.Points > 0:
		f.TypicalPct, f.MinPct, f.MaxPct = &change.TypicalPct, &change.MinPct, &change.MaxPct
		f.allowForOtherWork(oldSide, newSide)
	}
	f.Summary = f.Sentence().String()
	return f
}

// busiestOf pairs the points whose lengths best stand for their sides'.
func busiestOf(oldSide, newSide []*domain.Point) pair {
	byConc := func(a, b *domain.Point) int { return a.Conc - b.Conc }
	return pair{baseline: slices.MaxFunc(oldSide, byConc), latest: slices.MaxFunc(newSide, byConc)}
}
