package review

import (
	"slices"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/review/words"
)

// An Answer is one of the three that open a review: its gate, throughput and accuracy.
type Answer struct {
	Question words.Phrase
	// Mark is the gate or verdict whose colour and sign fit the answer, if any does.
	Mark          string
	Title, Detail words.Phrase
	counted       words.Phrase // what the Title counts, if it does
}

// Sentence gives "Accuracy: below threshold."
func (a Answer) Sentence() words.Phrase {
	return words.Say("%s: %s.", "%s：%s。", a.Question, words.Join(" ", "", a.Title, a.counted))
}

// HeadlineWords is the Headline: how throughput and accuracy fared, and what was not compared.
func (c *Comparison) HeadlineWords() words.Phrase {
	return words.Sentences(c.Throughput().Sentence(), c.Latency(), c.Accuracy().Sentence(), c.Gaps())
}

// Latency is empty unless a reason tells of one that rose.
func (c *Comparison) Latency() words.Phrase {
	slower := map[About]bool{}
	for _, r := range c.Reasons {
		if r.Code == "latency_regressed" || r.Code == "latency_mixed" || r.Code == "tail_regressed" {
			slower[About{Curve: r.Curve, Line: r.Line, ConfigKey: r.ConfigKey}] = true
		}
	}
	if len(slower) == 0 {
		return words.Phrase{}
	}
	return words.Say("Latency: worse on %s.", "延迟：%s变差。", lines(len(slower)))
}

// OtherNotes returns those that are not part of the headline, with the uncovered curves as one.
func (c *Comparison) OtherNotes() []Note {
	var notes, uncovered []Note
	var labels []string
	for _, note := range c.Notes {
		switch {
		case note.Code == curveNotCovered:
			uncovered = append(uncovered, note)
			labels = append(labels, note.Curve)
		case !note.Gap:
			notes = append(notes, note)
		}
	}
	if len(uncovered) <= 1 {
		return append(notes, uncovered...)
	}
	return append(notes, About{}.Note(curveNotCovered, "%s of this run's config keys are published, but not covered by it: %s.",
		"本次运行的配置还发布了 %s，但本次未覆盖：%s。", curves(len(labels)), someNames(labels)))
}

// GateAnswer says what the gate means.
func (c *Comparison) GateAnswer() Answer {
	a := Answer{Question: words.Say("Gate", "门禁"), Mark: c.Gate}
	deciding := 0
	for _, cause := range Causes(c.Reasons) {
		deciding += countIf(cause.Gate == c.Gate)
	}
	switch c.Gate {
	case Fail:
		a.Title, a.Detail = words.Say("fail", "失败"), words.Say("Not fit to publish, for %s below.", "不宜发布，见下列 %s。", words.Count(deciding, "reason", "项原因"))
	case Pending:
		a.Title, a.Detail = words.Say("pending", "待定"), words.Say("Too early to judge: the run has not completed.", "运行尚未结束，暂不能下结论。")
	case Warn:
		a.Title, a.Detail = words.Say("warn", "警告"), words.Say("%s to look at before trusting it.", "采信之前，有 %s需要查看。", words.Count(deciding, "finding", "项问题"))
	default:
		a.Title, a.Detail = words.Say("pass", "通过"), words.Say("This run has no regression, suspect result or missing point.", "没有退化、可疑结果或缺失的点。")
		if !c.Gaps().Empty() {
			a.Detail = words.Say("Nothing speaks against it, but the gate does not cover what is named below.", "未发现问题，但门禁结论不涉及下列内容。")
		}
	}
	return a
}

var notMeasured = words.Say("not measured", "未测量")

// Throughput gives the verdict of the worst curves.
func (c *Comparison) Throughput() Answer {
	a := Answer{Question: words.Say("Throughput per GPU", "每 GPU 吞吐量"), Title: notMeasured,
		Detail: words.Say("This run has no benchmark results.", "本次运行没有基准结果。")}
	if len(c.Curves) == 0 {
		return a
	}
	verdicts, changes := map[analysis.Verdict]int{}, map[analysis.Verdict][]float64{}
	for _, curve := range c.Curves {
		verdicts[curve.Verdict]++
		if curve.Verdict != analysis.Unchanged {
			changes[curve.Verdict] = append(changes[curve.Verdict], curve.Figures()...)
		}
	}
	worst, counts := tally(verdicts)
	name, figure := VerdictName(worst), span(changes[worst]...)
	a.Mark = string(worst)
	if len(c.Curves) == 1 {
		a.Title, a.Detail = words.Join(" ", " ", name, figure), c.Curves[0].Finding().Capitalized()
		return a
	}
	a.Title = words.Say("%s on %d of %d", "%s %d/%d", name, verdicts[worst], len(c.Curves))
	a.counted = words.Say("curves", " 条曲线")
	a.Detail = words.Say("Of all curves: %s.", "全部曲线：%s。", counts)
	if !figure.Empty() {
		a.Detail = words.Say("Moved %s where %s. %s", "%[2]s的曲线变化 %[1]s。%[3]s", figure, name, a.Detail)
	}
	return a
}

// tally lists how many have each verdict, worst first.
func tally(verdicts map[analysis.Verdict]int) (worst analysis.Verdict, counts words.Phrase) {
	for _, named := range slices.Backward(verdictsWorstFirst) {
		n := verdicts[named.verdict]
		if n == 0 {
			continue
		}
		worst = named.verdict
		english := "%d %s"
		if worst == NoBaseline || worst == analysis.NoOverlap {
			english = "%d with %s"
		}
		counts = words.Commas(words.Say(english, "%[2]s %[1]d", n, VerdictName(worst)), counts)
	}
	return worst, counts
}

// Accuracy gives the standing of the worst evals.
func (c *Comparison) Accuracy() Answer {
	a := Answer{Question: words.Say("Accuracy", "精度"), Title: notMeasured, Detail: words.Say("This run has no evals.", "本次运行没有精度评测。")}
	incomplete := slices.ContainsFunc(c.Reasons, Reason.lacksScore)
	if incomplete {
		a.Mark, a.Title, a.Detail = Warn, words.Say("incomplete", "不完整"), words.Say("No eval has given a score.", "没有任何评测给出得分。")
	}
	if len(c.Evals) == 0 {
		return a
	}
	verdicts, passing := map[analysis.Verdict]int{}, 0
	for _, e := range c.Evals {
		verdicts[e.Verdict]++
		passing += countIf(e.Gate == Pass)
	}
	worst := slices.MinFunc(c.Evals, CompareEvals)
	switch {
	case worst.Gate == Fail:
		a.Mark, a.Title = Fail, words.Say("below threshold", "低于阈值")
	case worst.Verdict == analysis.Regressed && len(c.Evals) > 1:
		a.Mark, a.Title = Warn, words.Say("worse on %d of %d", "%[2]d 项中 %[1]d 项显著下降", verdicts[analysis.Regressed], len(c.Evals))
		a.counted = words.Say("evals", "")
	case worst.Verdict == analysis.Regressed:
		a.Mark, a.Title = Warn, significance[analysis.Regressed]
	case incomplete: // as set above
	case worst.isMarginal():
		a.Mark, a.Title = Warn, words.Say("marginal", "勉强达到阈值")
	case worst.ReviewGate == Warn || worst.ReviewGate == Fail:
		a.Mark, a.Title = worst.ReviewGate, words.Say("needs a look", "需要查看")
	default:
		a.Mark, a.Title = Pass, words.Say("above threshold", "达到阈值")
	}
	_, counts := tally(verdicts)
	switch {
	case len(c.Evals) == 1:
		a.Detail = worst.brief()
	case verdicts[NoBaseline] == len(c.Evals):
		a.Detail = words.Say("%d of %d pass. None has a baseline.", "%[2]d 项中 %[1]d 项达到阈值，均无基线。", passing, len(c.Evals))
	default:
		a.Detail = words.Say("%d of %d pass. Against the baseline: %s.", "%[2]d 项中 %[1]d 项达到阈值。与基线相比：%[3]s。", passing, len(c.Evals), counts)
	}
	return a
}

func (e EvalComparison) brief() words.Phrase {
	text := words.Say("%s scores %.4f and needs %s", "%s 得分 %.4f，阈值 %s", e.Task, e.New, words.Same(analysis.ThresholdText(e.Threshold)))
	switch {
	case e.Baseline == nil:
		return words.Say("%s.", "%s。", text)
	case e.Verdict == analysis.Unchanged:
		return words.Say("%s, with no significant change from %.4f.", "%s，与基线 %.4f 相比无显著变化。", text, *e.Baseline)
	case e.Verdict == analysis.Improved:
		return words.Say("%s, significantly up from %.4f.", "%s，显著高于基线 %.4f。", text, *e.Baseline)
	case e.Verdict == analysis.Regressed:
		return words.Say("%s, significantly down from %.4f.", "%s，显著低于基线 %.4f。", text, *e.Baseline)
	}
	return words.Say("%s, after %.4f.", "%s，基线为 %.4f。", text, *e.Baseline)
}
