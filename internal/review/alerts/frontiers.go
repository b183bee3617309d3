package alerts

import (
	"math"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
)

// fallenFrontiers opens an alert for a run that changed every layout of a curve, so that no line compares, and lowered its frontier.
func fallenFrontiers(findings []*domain.Finding) (alerts []domain.Alert) {
	for at, f := range findings {
		if f.FrontierFall == nil {
			continue
		}
		alert := newAlert(f, domain.Regression)
		alert.Text = f.FrontierFall.Text
		for _, line := range f.Lines {
			alert.ConfigKeys = withKey(alert.ConfigKeys, line.ConfigKey)
		}
		if !f.Withdrawn {
			alert.Resolution, alert.ResolvedBy = frontierOutcome(f, findings[at+1:])
		}
		alerts = append(alerts, alert)
	}
	return alerts
}

// frontierOutcome asks a recovery to come at least half of the way, and within the band of frontiers.
func frontierOutcome(fallen *domain.Finding, later []*domain.Finding) (resolution string, by int64) {
	before := frontierOf(fallen.FrontierFall.From)
	fall := analysis.CompareFrontiers(before, frontierOf(fallen.Frontier))
	for _, f := range later {
		if f.Withdrawn || f.Inherits || len(f.Frontier) < 2 {
			continue
		}
		change := analysis.CompareFrontiers(before, frontierOf(f.Frontier))
		if change.Points == 0 {
			return domain.Replaced, f.RunID
		}
		if change.Verdict != analysis.Regressed && logOf(change.TypicalPct) >= logOf(fall.TypicalPct)/2 {
			return domain.Recovered, f.RunID
		}
	}
	return "", 0
}

// deepestFallPct keeps a log ratio finite.
const deepestFallPct = -99.9

func logOf(pct float64) float64 { return math.Log1p(max(pct, deepestFallPct) / 100) }

func frontierOf(outline domain.Outline) (frontier analysis.Frontier) {
	for _, p := range outline {
		frontier = append(frontier, analysis.XY{X: p[0], Y: p[1]})
	}
	return frontier
}

func outlineOf(frontier analysis.Frontier) (outline domain.Outline) {
	for _, p := range frontier {
		outline = append(outline, [2]float64{p.X, p.Y})
	}
	return outline
}
