package comment

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/review"
)

func score(value float64) string { return fmt.Sprintf("%.4f", value) }

func pValue(p float64) string {
	if p < 0.01 {
		return "p < 0.01"
	}
	return fmt.Sprintf("p = %.2f", p)
}

func (w *writer) scoreName(task, metric string) string {
	kind := map[string]string{"em_strict": w.pick(" strict", " 严格匹配"), "em_flexible": w.pick(" flexible", " 宽松匹配")}[metric]
	return code(task) + kind
}

// evalSummary is the evals' one sentence beside those of the curves.
func (w *writer) evalSummary(evals []review.EvalComparison) string {
	if len(evals) == 0 {
		return ""
	}
	if e := &evals[0]; len(evals) == 1 {
		change := score(e.New)
		if e.Baseline != nil {
			change = w.say("%s → %s (%s)", "%s → %s（%s）", score(*e.Baseline), score(e.New), w.significance(&e.ScoreComparison))
		}
		return w.say("Eval: %s %s, which %s.\n\n", "精度评测：%s %s，%s。\n\n", w.scoreName(e.Task, e.Metric), change, w.threshold(&e.ScoreComparison))
	}
	var scores []float64
	failed, worse := 0, 0
	for _, e := range evals {
		if scores = append(scores, e.New); e.Gate == review.Fail {
			failed++
		}
		if e.Verdict == analysis.Regressed {
			worse++
		}
	}
	parts := []string{w.say("all %d meet their thresholds", "%d 项全部达到阈值", len(evals))}
	if failed > 0 {
		parts[0] = w.say("**%d of %d below threshold**", "%[2]d 项中有 **%[1]d 项低于阈值**", failed, len(evals))
	}
	if worse > 0 {
		parts = append(parts, w.say("%d significantly worse than the baseline", "%d 项显著低于基线", worse))
	}
	return w.say("Evals: %s, with scores of %s.\n\n", "精度评测：%s，得分 %s。\n\n", w.commas(parts...), w.span(score(slices.Min(scores)), score(slices.Max(scores))))
}

func (w *writer) significance(s *review.ScoreComparison) string {
	switch s.Verdict {
	case analysis.Unchanged:
		return w.pick("no significant change", "无显著变化")
	case analysis.Improved:
		return w.pick("significantly better", "显著提升")
	case analysis.Regressed:
		return w.pick("significantly worse", "显著下降")
	case review.NoBaseline:
		return w.verdict(s.Verdict)
	}
	return w.pick("not tested, for lack of a standard error", "缺少标准误，未做检验")
}

func (w *writer) threshold(s *review.ScoreComparison) string {
	switch threshold := analysis.ThresholdText(s.Threshold); {
	case s.Gate == review.Fail:
		return w.say("**fails %s**", "**低于阈值 %s**", threshold)
	case s.Marginal != nil && *s.Marginal:
		return w.say("passes %s, marginally", "勉强达到阈值 %s", threshold)
	default:
		return w.say("passes %s", "达到阈值 %s", threshold)
	}
}

func (w *writer) test(s *review.ScoreComparison) string {
	var parts []string
	switch {
	case s.WithinOneSE == nil:
	case *s.WithinOneSE:
		parts = append(parts, w.say("within ±%.4f SE", "在一个标准误（±%.4f）以内", *s.BaselineSE))
	default:
		parts = append(parts, w.say("beyond ±%.4f SE", "超出一个标准误（±%.4f）", *s.BaselineSE))
	}
	finding := w.significance(s)
	if s.P != nil {
		p := pValue(*s.P)
		if s.Lost != nil && s.Gained != nil {
			p = w.commas(w.say("paired: %d lost, %d gained", "配对检验：%d 题由对变错，%d 题由错变对", *s.Lost, *s.Gained), p)
		}
		finding += w.say(" (%s)", "（%s）", p)
	}
	parts = append(parts, finding)
	for _, note := range s.Notes {
		if caveat := map[string]string{
			"conc_differs":     w.pick("the baseline ran at another concurrency", "基线的并发不同"),
			"n_differs":        w.pick("the question sets differ", "题目集不同"),
			"topology_differs": w.pick("the baseline ran on another topology", "基线的拓扑不同"),
		}[note]; caveat != "" {
			parts = append(parts, caveat)
		}
	}
	return strings.Join(parts, w.pick("; ", "；"))
}

// evalRank is lowest for the eval that matters most.
func evalRank(e *review.EvalComparison) int {
	return slices.Index([]bool{e.Gate == review.Fail, e.Verdict == analysis.Regressed, e.Marginal != nil && *e.Marginal, true}, true)
}

func (w *writer) evals(all []review.EvalComparison, room int) string {
	if len(all) == 0 {
		return ""
	}
	evals := pointers(all)
	slices.SortStableFunc(evals, func(a, b *review.EvalComparison) int { return cmp.Compare(evalRank(a), evalRank(b)) })
	head := tableHead(strings.Split(w.pick("Config|Conc|Task|Baseline → new (delta)|Threshold|Against the baseline", "配置|并发|任务|基线 → 本次（变化）|阈值|与基线相比"), "|"), 6)
	rows := fit(evals, w.within(room)-len(head), func(e **review.EvalComparison) string { return w.evalRows(*e) })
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
	if b := e.BaselineRun; b != nil {
		baseline = w.say("Run %s: ", "对比运行 %s：", runLink(b.RunID, b.URL))
	}
	var out strings.Builder
	for _, s := range append([]review.ScoreComparison{e.ScoreComparison}, e.OtherScores...) {
		change := score(s.New)
		if s.Baseline != nil {
			change = fmt.Sprintf("%s → %s (%s)", score(*s.Baseline), score(s.New), review.ScoreChange(*s.Delta))
		}
		out.WriteString(row(config, conc, w.scoreName(e.Task, s.Metric), change, w.threshold(&s), baseline+w.test(&s)))
		config, conc, baseline = "", "", ""
	}
	return out.String()
}
