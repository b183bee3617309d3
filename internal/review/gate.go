package review

import (
	"cmp"
	"slices"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/review/words"
)

// StaleBaseline is the code of the only reason that a later run can give.
const StaleBaseline = "stale_baseline"

// decideGate lists every reason, and takes the worst.
func (c *Comparison) decideGate(in *Input) {
	all := reasons{}
	all.judgeRun(in)
	for i := range c.Curves {
		all = append(all, c.Curves[i].judge()...)
	}
	for _, s := range in.shortfalls() {
		all.add(reasonFor(s))
	}
	for i := range c.Evals {
		all = append(all, c.Evals[i].judge(in.Evals[i])...)
	}
	all.number()
	c.Gate, c.Reasons = all.gate(), all
	c.spreadGates()
}

// spreadGates lets every reason reach the curve or eval that it is about, wherever it was found.
func (c *Comparison) spreadGates() {
	about := map[About]reasons{}
	for _, reason := range c.Reasons {
		subject := About{Curve: reason.Curve}
		if reason.Task != "" || reason.lacksScore() {
			subject = About{Curve: reason.Curve, Line: reason.Line, ConfigKey: reason.ConfigKey, Conc: reason.Conc, Task: reason.Task}
		}
		about[subject] = append(about[subject], reason)
	}
	for i := range c.Curves {
		curve := &c.Curves[i]
		curve.Gate = about[About{Curve: curve.Label}].gate()
		if curve.Coverage.Held > 0 && curve.Gate == Pass {
			curve.Gate = Warn
		}
	}
	for i := range c.Evals {
		e := &c.Evals[i]
		e.ReviewGate = about[e.about].gate()
		if e.held && e.ReviewGate == Pass {
			e.ReviewGate = Warn
		}
	}
}

// lacksScore reports whether the reason is an eval that failed or left no result.
func (r Reason) lacksScore() bool { return r.Code == domain.EvalFailed || r.Code == domain.EvalMissing }

func (e *EvalComparison) judge(measured *domain.Eval) (r reasons) {
	e.about = About{Curve: measured.Curve().Label(), Line: e.Label, ConfigKey: e.ConfigKey, Conc: measured.Conc, Task: e.Task}
	e.held = measured.Held
	r.judgeEval(e.about, *e)
	return r
}

// judge sets the curve's own gate, and returns its reasons.
func (c *CurveComparison) judge() reasons {
	r := slices.Clone(c.work)
	if c.ByFrontier() {
		r.judgeFrontier(About{Curve: c.Label}, c.Frontier)
	}
	for _, line := range c.Lines {
		r.judgeLine(c.About(line), line)
	}
	c.Gate = r.gate()
	return r
}

func (r *reasons) judgeRun(in *Input) {
	if !in.Run.Completed() {
		r.add(Pending, About{}.Note("run_in_progress", "The run has not completed, so more results may follow.", "运行尚未结束，可能还会有更多结果。"))
	} else if len(in.Points)+len(in.Evals) == 0 {
		r.add(Fail, About{}.Note("no_results",
			"The run has completed (%s) with no results.", "运行已结束（%s），但没有任何结果。", words.Quote(cmp.Or(in.Run.Conclusion, "no conclusion"))))
	}
	held := 0
	for _, p := range in.Points {
		held += countIf(p.Held)
	}
	for _, e := range in.Evals {
		held += countIf(e.Held)
	}
	if held > 0 {
		r.add(Warn, About{Count: held}.Note("held_rows",
			"The catalog lacks the model or hardware of %s, which cannot be published until it is added.",
			"有 %s的模型或硬件不在目录中，补充目录之前无法发布。", words.Count(held, "row", "行")))
	}
	if in.Rejections > 0 {
		r.add(Warn, About{Count: in.Rejections}.Note("rejected_rows",
			"%d of the run's rows or files could not be used.", "有 %d 项（行或文件）无法使用。", in.Rejections))
	}
	for _, now := range in.PublishedNow {
		if then := in.Baselines[now.Curve]; len(then) == 0 || then.Winner().RunID != now.RunID || then.Winner().Attempt != now.Attempt {
			r.add(Warn, About{Curve: now.Curve.Label(), RunID: view.ID(now.RunID)}.Note(StaleBaseline,
				"attempt %d of run %d has been published since this run was created.",
				"本次运行创建之后，运行 %[2]d 的第 %[1]d 次尝试已发布，基线已过时。", now.Attempt, now.RunID))
		}
	}
}

func countIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func (r *reasons) judgeLine(about About, line LineComparison) {
	if line.Status == Removed {
		r.add(Warn, about.Note("line_removed", "the line is removed, with its %s.", "这条配置线及其 %s被移除。", Points(len(line.Points))))
		return
	}
	r.judgeMovements(about, line)
	for _, p := range line.Points {
		point := about
		point.Conc = p.Conc
		for _, flag := range p.Flags {
			switch flag.Label {
			case domain.Outlier:
				r.add(Warn, point.Note("outlier", "%s Measure it again: it may be a real change.", "%s请重新测量：这也可能是真实的变化。", FlagWords(flag)))
			case domain.Inconsistent:
				r.add(Warn, point.Note("inconsistent", "%s", "%s", FlagWords(flag)))
			}
		}
	}
	if lost := concsWith(line, Lost); !lost.Empty() {
		r.add(Warn, about.Note("points_lost", "the baseline has conc %s, and this run does not.", "基线有并发 %s，本次运行没有。", lost))
	}
	if ambiguous := concsWith(line, Ambiguous); !ambiguous.Empty() {
		r.add(Warn, about.Note("ambiguous_match",
			"several points fit conc %s equally, so there is no delta.", "并发 %s 有多个同样匹配的点，因此不计算变化。", ambiguous))
	}
}

func (r *reasons) judgeEval(about About, e EvalComparison) {
	if e.questions > 0 {
		r.add(Warn, about.Note("eval_partial",
			"%s was scored on only %d of %d questions.", "%s 只评测了 %d 题（共 %d 题）。", e.Task, e.scored, e.questions))
	}
	for i, score := range slices.Concat([]ScoreComparison{e.ScoreComparison}, e.OtherScores) {
		about.Metric = score.Metric
		name, threshold := ScoreName(e.Task, score.Metric), words.Same(analysis.ThresholdText(score.Threshold))
		below := words.Say("%s %.4f is below the threshold of %s.", "%s 得分 %.4f，低于阈值 %s。", name, score.New, threshold)
		switch {
		case score.Gate == Fail && i == 0:
			r.add(Fail, about.Note("eval_below_threshold", "%s", "%s", below))
		case score.Gate == Fail:
			r.add(Warn, about.Note("eval_other_score_low", "%s", "%s", below))
		case score.isMarginal():
			r.add(Warn, about.Note("eval_marginal",
				"%s %.4f passes %s by less than its sampling error.", "%s 得分 %.4f，高出阈值 %s 的幅度小于抽样误差。", name, score.New, threshold))
		}
		if score.Verdict == analysis.Regressed {
			r.add(Warn, about.Note("eval_regressed",
				"%s fell significantly, from %.4f to %.4f (%s).", "%s 得分从 %.4f 显著降至 %.4f（%s）。", name, *score.Baseline, score.New, pValue(*score.P)))
		}
	}
}
