package signoff

import (
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/decode/recipe"
	"github.com/inferencex/ixw/internal/domain"
)

// The labels by which a pull request asks for less than its changelog plans.
const (
	trimLabel      = "sweep-enabled"
	evalsOnlyLabel = "evals-only"
)

// explainMissing gives the result that missing points deserve, and a sentence to append.
// A sweep that was cut short on purpose is no fault, unless its gaps are to be published.
func (e *Evidence) explainMissing(planned, missing []recipe.PlannedPoint) (result, cause string) {
	pr, looksTrimmed := e.pullRequest, everyLineRan(planned, missing)
	switch {
	case e.run.Status == domain.Official:
		return Fail, ""
	case pr == nil && looksTrimmed:
		return Fail, " The label " + trimLabel + " would explain this, but reading labels needs GitHub access."
	case pr == nil:
		return Fail, ""
	case len(e.points) == 0 && slices.Contains(pr.Labels, evalsOnlyLabel):
		return Warn, " The label " + evalsOnlyLabel + " leaves out the benchmarks, so the merge has to measure them."
	case !looksTrimmed || !slices.Contains(pr.Labels, trimLabel) || slices.ContainsFunc(pr.Labels, asksForFullSweep):
		return Fail, ""
	case pr.Reuse.RunID == e.run.RunID:
		return Fail, " The label " + trimLabel + " trims the concurrencies, and reusing this run would publish the trimmed curves."
	}
	return Warn, " The label " + trimLabel + " trims the concurrencies: do not reuse this run, since the merge has to measure the rest."
}

func asksForFullSweep(label string) bool { return strings.Contains(label, "full-sweep") }

// everyLineRan holds after trimming, which drops concurrencies and never a whole line.
func everyLineRan(planned, missing []recipe.PlannedPoint) bool {
	results := map[string]int{}
	for _, p := range planned {
		results[p.Line()]++
	}
	for _, p := range missing {
		if results[p.Line()]--; results[p.Line()] == 0 {
			return false
		}
	}
	return true
}
