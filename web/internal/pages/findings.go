package pages

import (
	"cmp"
	"slices"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/review/words"
)

// So many findings are in view, and so many more are folded away. The rest stand with their curves.
const findingsInView, findingsFolded = 4, 60

// noteGate stands in for the gate of a note, which has none.
const noteGate = "note"

// A finding is a cause or a note, with its place set apart.
type finding struct {
	Gate, Link  string
	Place, Text words.Phrase
	Symptoms    []words.Phrase
	Explanation []words.Phrase
}

// findings are the reasons for a gate, worst first, and then the notes that do not affect it.
type findings struct {
	InView, Folded []finding
	Rest           int
}

// More counts those that are not in view.
func (f findings) More() int { return len(f.Folded) + f.Rest }

// Findings are those of the whole run. Within a gate they follow the curves, so that the worst is in view.
func (run *reviewedRun) Findings() findings {
	all, ranks := run.causesAndNotes(), ranksOf(run.Comparison)
	rank := func(r review.Cause) int {
		if r.Curve == "" || r.Task != "" { // These have no card of their own among the curves.
			return -1
		}
		return ranks[r.Curve]
	}
	slices.SortStableFunc(all, func(a, b review.Cause) int {
		return cmp.Or(domain.CompareBool(a.Gate == noteGate, b.Gate == noteGate), review.CompareGates(a.Gate, b.Gate), rank(a)-rank(b))
	})
	return run.foldFindings(all, "")
}

// Findings are those about the curve's points. There are none where the run's would say the same.
func (c runCurve) Findings() findings {
	if len(c.Of.Curves) == 1 {
		return findings{}
	}
	elsewhere := func(r review.Reason) bool { return r.Curve != c.Label || r.Task != "" }
	own := reviewedRun{Comparison: &review.Comparison{Reasons: slices.DeleteFunc(slices.Clone(c.Of.Reasons), elsewhere)}}
	own.Notes = slices.DeleteFunc(slices.Clone(c.Of.Notes), func(n review.Note) bool { return elsewhere(review.Reason{Note: n}) })
	return c.Of.foldFindings(own.causesAndNotes(), c.Label)
}

func (run *reviewedRun) causesAndNotes() []review.Cause {
	all := review.Causes(run.Reasons)
	for _, note := range run.OtherNotes() {
		all = append(all, review.Cause{Reason: review.Reason{Note: note, Gate: noteGate}})
	}
	return all
}

// foldFindings leaves out the name of a curve that the reader already has in view.
func (run *reviewedRun) foldFindings(causes []review.Cause, knownCurve string) findings {
	total := len(causes)
	causes = causes[:min(total, findingsInView+findingsFolded)]
	all := make([]finding, len(causes))
	for i, cause := range causes {
		all[i] = finding{Gate: cause.Gate, Place: cause.Under(review.About{Curve: knownCurve}).Place(), Text: cause.Words.Capitalized()}
		if cause.Gate != noteGate || cause.Count > 0 {
			all[i].Link = run.evidence(cause.About)
		}
		for _, symptom := range cause.Symptoms {
			all[i].Symptoms = append(all[i].Symptoms, symptom.Told(cause.About).Capitalized())
		}
		all[i].Explanation = run.Explanation(cause)
	}
	if len(all) <= findingsInView+1 { // A fold takes a line too.
		return findings{InView: all}
	}
	return findings{InView: all[:findingsInView], Folded: all[findingsInView:], Rest: total - len(all)}
}

// evidence stays on the page where it can.
func (run *reviewedRun) evidence(about review.About) string {
	if anchor := run.Anchor(about); about.RunID == "" && slices.Contains(run.anchors, anchor) {
		return "#" + anchor
	}
	if run.isDocument {
		return ""
	}
	return run.EvidencePath(about)
}
