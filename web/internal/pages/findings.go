package pages

import (
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/review"
)

// So many findings are in view, and so many more are folded away. The rest stand with their curves.
const findingsInView, findingsFolded = 4, 60

// findings are the reasons for a gate, worst first, and then the notes that do not affect it.
type findings struct {
	InView, Folded []review.Reason
	Rest           int
}

func foldFindings(all []review.Reason) findings {
	if len(all) <= findingsInView+1 { // A fold takes a line too.
		return findings{InView: all}
	}
	end := min(len(all), findingsInView+findingsFolded)
	return findings{all[:findingsInView], all[findingsInView:end], len(all) - end}
}

// More counts those that are not in view.
func (f findings) More() int { return len(f.Folded) + f.Rest }

func (run *reviewedRun) allFindings() []review.Reason {
	all := slices.Clone(run.Reasons)
	for _, note := range run.Notes {
		all = append(all, review.Reason{Note: note, Gate: "note"})
	}
	return all
}

// Findings are those of the whole run.
func (run *reviewedRun) Findings() findings { return foldFindings(run.allFindings()) }

// Findings are those about the curve's points. There are none where the run's would say the same.
func (c runCurve) Findings() findings {
	if len(c.Of.Curves) == 1 {
		return findings{}
	}
	own := slices.DeleteFunc(c.Of.allFindings(), func(r review.Reason) bool { return r.Curve != c.Label || r.Task != "" })
	for i := range own {
		own[i].Text = withoutPlace(own[i].Text, c.Label)
	}
	return foldFindings(own)
}

// withoutPlace drops the curve that a finding opens with.
func withoutPlace(text, curve string) string {
	for _, opening := range []string{curve + ", ", curve + ": "} {
		if rest, found := strings.CutPrefix(text, opening); found {
			return capitalized(rest)
		}
	}
	return text
}
