package alerts

import (
	"fmt"
	"slices"

	"github.com/inferencex/ixw/internal/domain"
)

// Of works out a curve's alerts from its findings, which are in the order of publication.
//
// A withdrawn run keeps the alerts that it opened, as resolved ones, and has no bearing on any other.
func Of(curve domain.Curve, findings []*domain.Finding) []domain.Alert {
	return slices.Concat(regressions(findings), fallenFrontiers(findings), lostCurves(curve, findings), failedEvals(findings))
}

func newAlert(f *domain.Finding, kind string) domain.Alert {
	alert := domain.Alert{RunID: f.RunID, Kind: kind}
	if f.Withdrawn {
		alert.Resolution = domain.RunWithdrawn
	}
	return alert
}

// A loss is an alert that a curve shrank, with the curve before and after.
type loss struct {
	alert         int
	before, after *domain.Finding
}

// lostCurves opens an alert when a run leaves a curve much smaller than it found it, and resolves it once the curve is back.
func lostCurves(curve domain.Curve, findings []*domain.Finding) (alerts []domain.Alert) {
	var standing []loss
	var previous *domain.Finding
	for _, f := range findings {
		if f.Points == 0 {
			continue
		}
		repeated := slices.ContainsFunc(standing, func(l loss) bool { return l.after.Points <= f.Points })
		if previous != nil && !f.Inherits && isMuchSmaller(previous, f) && !repeated {
			alert := newAlert(f, domain.LostCurve)
			alert.Text = fmt.Sprintf("%s: the published curve went from %d points to %d.", curve.Label(), previous.Points, f.Points)
			for _, line := range slices.Concat(linesGone(previous, f), previous.Lines) {
				alert.ConfigKeys = withKey(alert.ConfigKeys, line.ConfigKey)
			}
			if !f.Withdrawn {
				standing = append(standing, loss{alert: len(alerts), before: previous, after: f})
			}
			alerts = append(alerts, alert)
		}
		if f.Withdrawn {
			continue
		}
		standing = slices.DeleteFunc(standing, func(l loss) bool {
			back := f.Points > l.after.Points && !isMuchSmaller(l.before, f)
			if back {
				alerts[l.alert].Resolution, alerts[l.alert].ResolvedBy = domain.Recovered, f.RunID
			}
			return back
		})
		previous = f
	}
	return alerts
}

// isMuchSmaller asks for a fifth of the points, or a whole line that nothing makes up for. One failed job of a large sweep is not a lost curve.
func isMuchSmaller(before, after *domain.Finding) bool {
	lost := before.Points - after.Points
	return lost > 0 && (5*lost >= before.Points || len(linesGone(before, after)) > 0)
}

func linesGone(before, after *domain.Finding) []domain.LineFinding {
	lines := indexLines(after)
	return slices.DeleteFunc(slices.Clone(before.Lines), func(line domain.LineFinding) bool { return lines.continuing(&line) != nil })
}

// A lineIndex holds a finding's lines by shape.
type lineIndex map[string][]*domain.LineFinding

func indexLines(f *domain.Finding) lineIndex {
	index := lineIndex{}
	for i, line := range f.Lines {
		index[line.Shape] = append(index[line.Shape], &f.Lines[i])
	}
	return index
}

// continuing returns the line that continues an earlier one, or nil. Between several of one shape, label and config key decide.
func (index lineIndex) continuing(earlier *domain.LineFinding) (found *domain.LineFinding) {
	candidates := index[earlier.Shape]
	if len(candidates) == 1 {
		return candidates[0]
	}
	for _, line := range candidates {
		if line.Label == earlier.Label && (found == nil || line.ConfigKey == earlier.ConfigKey) {
			found = line
		}
	}
	return found
}
