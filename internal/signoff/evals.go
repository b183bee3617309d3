package signoff

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
)

func (e *Evidence) checkEvals() finding {
	var scores, thresholds []float64
	var low, unscored []string
	for _, eval := range e.evals {
		name := fmt.Sprintf("%s on %s %s at conc %d", eval.Task, eval.Key.Name, eval.Config.Label(), eval.Conc)
		score, scored := headline(eval)
		if !scored {
			unscored = append(unscored, name)
			continue
		}
		// A pull request can raise the threshold that judges it, but not lower it.
		atCommit, _ := e.attempt.Thresholds.Named(eval.Config.Model, eval.Task)
		threshold := max(e.thresholds.For(eval.Config.Model, eval.Task), atCommit)
		if scores, thresholds = append(scores, score), append(thresholds, threshold); score < threshold {
			low = append(low, fmt.Sprintf("%s has %.4f and needs %s", name, score, thresholdText(threshold)))
		}
	}
	for _, p := range e.attempt.Report.Problems {
		if strings.Contains(p.File, "eval") && (p.Outcome == domain.Failed || p.Outcome == domain.Rejected) {
			unscored = append(unscored, fmt.Sprintf("%s row %d (%s)", p.File, p.Row, p.Outcome))
		}
	}
	if len(scores)+len(unscored) == 0 {
		return found(NotChecked, "The run has no evals.")
	}
	var f findings
	scoreRange := rangeOf(scores, func(score float64) string { return fmt.Sprintf("%.4f", score) })
	f.addFor(low, Fail, fmt.Sprintf("Below the threshold: %d of %s (%s). %%s.", len(low), domain.Count(len(scores), "eval"), scoreRange))
	f.addFor(unscored, Warn, "There is no score for %s.")
	verb := "meet"
	if len(scores) == 1 {
		verb = "meets"
	}
	return f.or("%s (%s) %s the threshold of %s.", domain.Count(len(scores), "eval"), scoreRange, verb, rangeOf(thresholds, thresholdText))
}

func headline(e *domain.Eval) (score float64, found bool) {
	for _, name := range []string{"em_strict", "score", "em_flexible"} {
		if score, found = e.Metrics.Get(name); found {
			break
		}
	}
	return score, found
}

// thresholdText has at least two decimals, and loses none.
func thresholdText(threshold float64) string {
	if text := strconv.FormatFloat(threshold, 'f', -1, 64); len(text) > len("0.90") {
		return text
	}
	return fmt.Sprintf("%.2f", threshold)
}

func rangeOf(values []float64, spell func(float64) string) string {
	if len(values) == 0 {
		return ""
	}
	lowest, highest := spell(slices.Min(values)), spell(slices.Max(values))
	if lowest == highest {
		return lowest
	}
	return lowest + " to " + highest
}
