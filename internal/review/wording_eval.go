package review

import (
	"fmt"
	"math"
	"slices"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/review/words"
)

// ScoreChange rounds the difference of two scores for display, with its sign.
func ScoreChange(delta float64) string { return fmt.Sprintf("%+.4f", zeroIfBelow(delta, 0.00005)) }

// zeroIfBelow keeps a tiny negative number from being shown as minus zero.
func zeroIfBelow(value, limit float64) float64 {
	if math.Abs(value) < limit {
		return 0
	}
	return value
}

// ScoreName gives "gsm8k strict".
func ScoreName(task, metric string) words.Phrase {
	switch metric {
	case "em_strict":
		return words.Say("%s strict", "%s 严格匹配", task)
	case "em_flexible":
		return words.Say("%s flexible", "%s 宽松匹配", task)
	}
	return words.Say("%s %s", "%s %s", task, words.Quote(metric))
}

func pValue(p float64) words.Phrase {
	if p < 0.01 {
		return words.Same("p < 0.01")
	}
	return words.Same(fmt.Sprintf("p = %.2f", p))
}

func (s ScoreComparison) isMarginal() bool { return s.Marginal != nil && *s.Marginal }

func (s ScoreComparison) summary(task string) string {
	name, threshold := ScoreName(task, s.Metric), s.AgainstThreshold().Capitalized()
	if s.Baseline == nil {
		return fmt.Sprintf("%s %.4f, with no baseline. %s.", name, s.New, threshold)
	}
	change := words.Commas(words.Same(ScoreChange(*s.Delta)), s.AgainstError())
	return fmt.Sprintf("%s %.4f to %.4f: %s. %s. %s.", name, *s.Baseline, s.New, change, s.AgainstBaseline().Capitalized(), threshold)
}

// AgainstThreshold gives "passes 0.94".
func (s ScoreComparison) AgainstThreshold() words.Phrase {
	threshold := words.Same(analysis.ThresholdText(s.Threshold))
	switch {
	case s.Gate == Fail:
		return words.Say("fails %s", "低于阈值 %s", threshold)
	case s.isMarginal():
		return words.Say("passes %s, marginally", "勉强达到阈值 %s", threshold)
	}
	return words.Say("passes %s", "达到阈值 %s", threshold)
}

// AgainstError holds the change against the baseline's standard error, if it has one.
func (s ScoreComparison) AgainstError() words.Phrase {
	switch {
	case s.WithinOneSE == nil:
		return words.Phrase{}
	case *s.WithinOneSE:
		return words.Say("within ±%.4f SE", "在一个标准误（±%.4f）以内", *s.BaselineSE)
	}
	return words.Say("beyond ±%.4f SE", "超出一个标准误（±%.4f）", *s.BaselineSE)
}

var significance = map[analysis.Verdict]words.Phrase{
	analysis.Unchanged: words.Say("no significant change", "无显著变化"),
	analysis.Improved:  words.Say("significantly better", "显著提升"),
	analysis.Regressed: words.Say("significantly worse", "显著下降"),
}

const partialNote = "partial"

// scoreCaveats words a score's Notes.
var scoreCaveats = map[string]words.Phrase{
	"conc_differs":     words.Say("at another concurrency", "基线的并发不同"),
	"n_differs":        words.Say("the question sets differ", "题目集不同"),
	partialNote:        words.Say("on part of the task", "只评测了部分题目"),
	"topology_differs": words.Say("on another topology", "基线的拓扑不同"),
}

// AgainstBaseline gives the test's finding, with its figures and caveats.
func (s ScoreComparison) AgainstBaseline() words.Phrase {
	finding, tested := significance[s.Verdict]
	var details words.Phrase
	switch {
	case s.Baseline == nil:
		return VerdictName(NoBaseline)
	case !tested && slices.Contains(s.Notes, partialNote):
		return words.Say("not judged, since only part of the task was scored", "只评测了部分题目，未作判定")
	case !tested:
		return words.Say("not tested, for lack of a standard error", "缺少标准误，未做检验")
	case s.Z != nil:
		details = words.Say("z = %.2f", "z = %.2f", zeroIfBelow(*s.Z, 0.005))
	case s.Lost != nil:
		details = words.Say("paired: %d lost, %d gained", "配对检验：%d 题由对变错，%d 题由错变对", *s.Lost, *s.Gained)
	}
	details = words.Commas(details, pValue(*s.P))
	for _, note := range s.Notes {
		details = words.Commas(details, scoreCaveats[note])
	}
	return words.Say("%s (%s)", "%s（%s）", finding, details)
}
