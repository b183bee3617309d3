package signoff

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

func (e *Evidence) checkEvals() finding {
	var scores, thresholds []float64
	var low, unscored, partial []string
	for _, eval := range e.evals {
		judged := view.EvalOf(store.ListedEval{Eval: eval, Threshold: e.thresholds.Judging(eval, e.attempt.Thresholds)})
		if scores, thresholds = append(scores, judged.Score), append(thresholds, judged.Threshold); judged.Gate == Fail {
			low = append(low, fmt.Sprintf("%s on %s %s at conc %d has %.4f and needs %s",
				eval.Task, eval.Key.Name, judged.Label, eval.Conc, judged.Score, analysis.ThresholdText(judged.Threshold)))
		}
		if eval.Partial() {
			partial = append(partial, fmt.Sprintf("%s on %s %s (%s)", eval.Task, eval.Key.Name, judged.Label, domain.Count(eval.Subset(), "question")))
		}
	}
	for _, p := range e.attempt.Report.Problems {
		if strings.Contains(p.File, "eval") && (p.Outcome == domain.Failed || p.Outcome == domain.Rejected) {
			unscored = append(unscored, fmt.Sprintf("%s row %d (%s)", p.File, p.Row, p.Outcome))
		}
	}
	for _, s := range e.attempt.Shortfalls {
		if s.Kind == domain.EvalMissing {
			unscored = append(unscored, fmt.Sprintf("%s at conc %s", path.Dir(s.Place), strings.Trim(fmt.Sprint(s.Concs), "[]")))
		}
	}
	if len(scores)+len(unscored) == 0 {
		return found(NotChecked, "The run has no evals.")
	}
	var f findings
	scoreRange := rangeOf(scores, func(score float64) string { return fmt.Sprintf("%.4f", score) })
	f.addFor(low, Fail, fmt.Sprintf("Below the threshold: %d of %s (%s). %%s.", len(low), domain.Count(len(scores), "eval"), scoreRange))
	f.addFor(unscored, Warn, "There is no score for %s.")
	f.addFor(partial, Warn, "Only part of the task was scored for %s.")
	verb := "meet"
	if len(scores) == 1 {
		verb = "meets"
	}
	return f.or("%s (%s) %s the threshold of %s.", domain.Count(len(scores), "eval"), scoreRange, verb, rangeOf(thresholds, analysis.ThresholdText))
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
