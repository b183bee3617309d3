package pages

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/domain/metric"
	"github.com/inferencex/ixw/internal/review"
)

// So many findings are in view, and so many more are folded away. The rest stand with their curves.
const findingsInView, findingsFolded = 4, 60

// noteGate stands in for the gate of a note, which has none.
const noteGate = "note"

// A finding is a reason or note, with the curve and line that it opens with set apart.
type finding struct{ Gate, Place, Text string }

// findings are the reasons for a gate, worst first, and then the notes that do not affect it.
type findings struct {
	InView, Folded []finding
	Rest           int
}

// More counts those that are not in view.
func (f findings) More() int { return len(f.Folded) + f.Rest }

// Findings are those of the whole run. Within a gate they follow the curves, so that the worst is in view.
func (run *reviewedRun) Findings() findings {
	all, ranks := run.reasonsAndNotes(), ranksOf(run.Comparison)
	gates := []string{review.Fail, review.Pending, review.Warn, noteGate}
	rank := func(r review.Reason) int {
		if r.Curve == "" || r.Task != "" { // These have no card of their own among the curves.
			return -1
		}
		return ranks[r.Curve]
	}
	slices.SortStableFunc(all, func(a, b review.Reason) int {
		return cmp.Or(slices.Index(gates, a.Gate)-slices.Index(gates, b.Gate), rank(a)-rank(b))
	})
	return foldFindings(all, "")
}

// Findings are those about the curve's points. There are none where the run's would say the same.
func (c runCurve) Findings() findings {
	if len(c.Of.Curves) == 1 {
		return findings{}
	}
	return foldFindings(slices.DeleteFunc(c.Of.reasonsAndNotes(), func(r review.Reason) bool { return r.Curve != c.Label || r.Task != "" }), c.Label)
}

func (run *reviewedRun) reasonsAndNotes() []review.Reason {
	all := slices.Clone(run.Reasons)
	for _, note := range run.Notes {
		all = append(all, review.Reason{Note: note, Gate: noteGate})
	}
	return all
}

// foldFindings leaves out the name of a curve that the reader already has in view.
func foldFindings(reasons []review.Reason, knownCurve string) findings {
	all := make([]finding, len(reasons))
	for i, r := range reasons {
		f := finding{Gate: r.Gate, Text: r.Text}
		if rest, opensWithCurve := strings.CutPrefix(r.Text, r.Curve); opensWithCurve && r.Curve != "" {
			line, text, _ := strings.Cut(rest, ": ")
			f.Place, f.Text = strings.TrimPrefix(strings.TrimPrefix(r.Curve, knownCurve)+line, ", "), text
		}
		if r.Metric != "" && r.Task == "" {
			f.Text = strings.Replace(f.Text, r.Metric, metric.Of(r.Metric).Label, 1)
		}
		if r.Task == "" && r.Curve != "" { // Others can open with a name, whose spelling must stay.
			f.Text = capitalized(f.Text)
		}
		all[i] = f
	}
	if len(all) <= findingsInView+1 { // A fold takes a line too.
		return findings{InView: all}
	}
	end := min(len(all), findingsInView+findingsFolded)
	return findings{all[:findingsInView], all[findingsInView:end], len(all) - end}
}
