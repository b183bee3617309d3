package review

import (
	"context"
	"slices"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
)

func (in *Input) compareCurve(ctx context.Context, curve domain.Curve, own domain.Layer, recent [][]*domain.Point) (CurveComparison, error) {
	c := CurveComparison{Curve: view.CurveOf(curve), Label: curve.Label(), Verdict: NoBaseline}
	var before, inherited []*domain.Point
	if baseline := in.Baselines[curve]; len(baseline) > 0 {
		c.Baseline, before = baselineOf(baseline.Winner()), baseline.Points()
		inherited = append(domain.Stack{own}, baseline...).Points()[len(own.Points):]
	}
	c.Coverage = Coverage{Baseline: len(before), New: len(own.Points) + len(inherited), Inherited: len(inherited)}
	for _, p := range own.Points {
		c.Coverage.Held += countIf(p.Held)
	}

	earlier := pastOf(before, recent, in.betweenSides || in.Choice.picked())
	var verdicts []analysis.Verdict
	var oldSide, newSide []*domain.Point
	for _, match := range matchLines(own.Points, before, inherited) {
		if !match.concerns(in.ConfigKey) {
			continue
		}
		c.work.judgeWork(match)
		c.invalidPower += withInvalidPower(match.pairs)
		c.lostLatency += withLostLatency(match.pairs)
		flags := match.findFlags()
		line, err := compareLine(ctx, match, flags, earlier, in.brief)
		if err != nil {
			return CurveComparison{}, err
		}
		c.Lines, verdicts = append(c.Lines, line), append(verdicts, line.Verdict)
		oldSide = appendTrusted(oldSide, match.baselinePoints(), flags.baseline)
		newSide = appendTrusted(newSide, slices.Concat(match.Points, match.inherited), flags.latest.Flags)
	}
	if c.Baseline != nil {
		c.Frontier = compareFrontiers(oldSide, newSide)
		if c.Verdict = analysis.Combine(verdicts); c.Verdict == analysis.NotComparable {
			c.Verdict = c.Frontier.Verdict
		}
	}
	c.Summary = c.Sentence().String()
	return c, nil
}

// concerns reports whether a line belongs to a config key, or to any when the key is empty.
func (m *lineMatch) concerns(key string) bool {
	return key == "" || m.ConfigKey == key || slices.ContainsFunc(m.Points, func(p *domain.Point) bool { return p.Key.Fits(key) })
}
