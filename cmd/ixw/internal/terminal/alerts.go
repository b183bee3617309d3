package terminal

import "github.com/inferencex/ixw/internal/review/alerts"

// Alerts lists alerts, a paragraph for each.
func Alerts(all []alerts.Alert) *Text {
	t := &Text{}
	for i, a := range all {
		if i > 0 {
			t.Blank()
		}
		t.Linef("%s (%s)", a.Title(), a.State)
		t.Linef("  %s", a.Text)
		if outcome := a.Outcome(); outcome != "" {
			t.Linef("  %s", outcome)
		}
		source := "run " + a.RunID
		if a.PR != nil {
			source += ", pull request " + orDash(a.PR)
		}
		t.Linef("  Alert %s, opened on %s by %s", a.ID, a.Run.Date, source)
	}
	return t
}
