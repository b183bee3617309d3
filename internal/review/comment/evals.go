package comment

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/review/words"
)

func score(value float64) string { return fmt.Sprintf("%.4f", value) }

// evalSummary is the evals' one sentence beside those of the curves.
func (w *writer) evalSummary(c *review.Comparison) string {
	if len(c.Evals) == 0 {
		return ""
	}
	return w.say("Evals: %s\n\n", "精度评测：%s\n\n", w.set(c.Accuracy().Detail))
}

func (w *writer) threshold(s *review.ScoreComparison) string {
	if s.Gate == review.Fail {
		return "**" + w.set(s.AgainstThreshold()) + "**"
	}
	return w.set(s.AgainstThreshold())
}

func (w *writer) evals(all []review.EvalComparison, room int) string {
	if len(all) == 0 {
		return ""
	}
	evals := slices.SortedStableFunc(slices.Values(all), review.CompareEvals)
	head := tableHead(strings.Split(w.pick("Config|Conc|Task|Baseline → new (delta)|Threshold|Against the baseline", "配置|并发|任务|基线 → 本次（变化）|阈值|与基线相比"), "|"), 6)
	rows := fit(evals, w.within(room)-len(head), w.evalRows)
	body := head + strings.Join(rows, "") + "\n" + w.leftOut(len(evals)-len(rows))
	if len(evals) > shownItems {
		return folded(w.pick("Evals, worst first", "精度评测，问题最大的排在最前"), body)
	}
	return "### " + w.pick("Evals", "精度评测") + "\n\n" + body
}

func (w *writer) workload(c view.Curve) string {
	if c.ISL == nil || c.OSL == nil {
		return w.pick("agentic", "智能体")
	}
	return fmt.Sprintf("%d/%d", *c.ISL, *c.OSL)
}

// evalRows names the config and the baseline's run on the headline score's row only.
func (w *writer) evalRows(e *review.EvalComparison) string {
	config, conc, baseline := w.commas(code(e.ConfigKey), w.workload(e.Curve), prose(e.Label)), concText(e.Conc), ""
	if b := e.BaselineRun; b != nil && b.Path == "" {
		baseline = w.say("Run %s: ", "对比运行 %s：", runLink(b.RunID, b.URL))
	}
	var out strings.Builder
	for _, s := range append([]review.ScoreComparison{e.ScoreComparison}, e.OtherScores...) {
		change := score(s.New)
		if s.Baseline != nil {
			change = fmt.Sprintf("%s → %s (%s)", score(*s.Baseline), score(s.New), review.ScoreChange(*s.Delta))
		}
		test := w.set(words.Join("; ", "；", s.AgainstError(), s.AgainstBaseline()))
		out.WriteString(row(config, conc, w.set(review.ScoreName(e.Task, s.Metric)), change, w.threshold(&s), baseline+test))
		config, conc, baseline = "", "", ""
	}
	return out.String()
}
