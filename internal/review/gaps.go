package review

import (
	"slices"

	"github.com/inferencex/ixw/internal/review/words"
)

const nothingCompared = "nothing_compared"

// noteGaps tells what the gate does not vouch for.
func (c *Comparison) noteGaps(in *Input) {
	if len(c.Curves)+len(c.Evals) == 0 {
		return
	}
	gap := About{Gap: true}
	// The producer publishes such runs too, so this alone is no warning: a lost point is.
	if conclusion := in.Run.Conclusion; in.Run.Completed() && !slices.Contains([]string{"", "unknown", "success"}, conclusion) {
		c.note(gap.Note("run_unsuccessful",
			"The run ended as %s, so some of its jobs may have left no results.", "运行以 %s 结束，部分任务可能没有留下结果。", words.Quote(conclusion)))
	}
	switch {
	case in.Choice.RunID == in.Run.RunID && in.Choice.picked() && c.nothingCompared():
		c.note(gap.Note(nothingCompared, "The chosen baseline is this run itself, so nothing was compared.", "所选基线就是本次运行，因此未做比较。"))
	case in.Choice.picked() && len(c.Curves) > 0 && !slices.ContainsFunc(c.Curves, func(curve CurveComparison) bool { return curve.Baseline != nil }):
		c.note(gap.Note(nothingCompared, "The chosen baseline has none of this run's curves, so no throughput or latency was compared.",
			"所选基线不含本次运行的任何曲线，因此未比较吞吐量和延迟。"))
	}

	invalidPower, lostLatency := 0, 0
	for _, curve := range c.Curves {
		invalidPower += curve.invalidPower
		lostLatency += curve.lostLatency
	}
	if lostLatency > 0 {
		c.note(About{Gap: true, Count: lostLatency}.Note("latency_missing",
			"A latency that the baseline has was not compared on %s, where this run lacks it.", "有 %s缺少基线具有的延迟指标，未比较该指标。", Points(lostLatency)))
	}
	if invalidPower > 0 {
		c.note(About{Gap: true, Count: invalidPower}.Note("invalid_power",
			"Power was not compared on %s, where the producer marks a measurement as invalid.", "有 %s的功耗测量被标记为无效，未比较功耗。", Points(invalidPower)))
	}
}

// Gaps tells what was not compared.
func (c *Comparison) Gaps() (all words.Phrase) {
	if !slices.ContainsFunc(c.Notes, func(n Note) bool { return n.Code == nothingCompared }) {
		all = c.withoutCounterpart()
	}
	held := 0
	for _, curve := range c.Curves {
		held += countIf(curve.Coverage.Held > 0)
	}
	if held > 0 {
		all = words.Sentences(all, words.Say("The rows of %s are held, and cannot be published.", "%s的数据被暂扣，无法发布。", curves(held)))
	}
	for _, note := range c.Notes {
		if note.Gap {
			all = words.Sentences(all, note.Told(About{}))
		}
	}
	return all
}

// uncompared counts the curves and evals that have no change to show.
func (c *Comparison) uncompared() (loneCurves, loneEvals int) {
	for _, curve := range c.Curves {
		loneCurves += countIf(len(curve.Changes()) == 0)
	}
	for _, e := range c.Evals {
		loneEvals += countIf(e.Delta == nil)
	}
	return loneCurves, loneEvals
}

func (c *Comparison) nothingCompared() bool {
	loneCurves, loneEvals := c.uncompared()
	return loneCurves == len(c.Curves) && loneEvals == len(c.Evals)
}

func (c *Comparison) withoutCounterpart() words.Phrase {
	loneCurves, loneEvals := c.uncompared()
	switch {
	case loneCurves+loneEvals == 0:
		return words.Phrase{}
	case c.nothingCompared():
		return words.Say("Nothing was compared, since no result has a counterpart in a baseline.", "没有任何结果在基线中有对应项，因此未做比较。")
	}
	lone := words.Join(" and ", "和 ", someOf(loneCurves, len(c.Curves), curves), someOf(loneEvals, len(c.Evals), evals))
	return words.Say("Not compared, for lack of a counterpart in a baseline: %s.", "%s在基线中没有对应项，未做比较。", lone)
}

func curves(n int) words.Phrase { return words.Count(n, "curve", "条曲线") }
func evals(n int) words.Phrase  { return words.Count(n, "eval", "项评测") }

// someOf gives "2 of 5 curves", and nothing for none.
func someOf(n, all int, count func(int) words.Phrase) words.Phrase {
	switch n {
	case 0:
		return words.Phrase{}
	case all:
		return count(n)
	}
	return words.Say("%d of %s", "%d/%s", n, count(all))
}

// withInvalidPower counts the run's points whose power is withheld, on their own side or on their baseline's.
func withInvalidPower(pairs []pair) (n int) {
	const verdict = "power_valid"
	for _, p := range pairs {
		if p.latest == nil {
			continue
		}
		valid, judged := p.latest.Metrics.Get(verdict)
		if judged && valid != 0 && p.baseline != nil {
			valid, judged = p.baseline.Metrics.Get(verdict)
		}
		n += countIf(judged && valid == 0)
	}
	return n
}

// withLostLatency counts the run's points that share neither the median nor the mean of one of their baseline's latencies.
func withLostLatency(pairs []pair) (n int) {
	for _, p := range pairs {
		n += countIf(p.status == Matched && slices.ContainsFunc(latencies, p.loses))
	}
	return n
}

func (p pair) loses(latency string) (lost bool) {
	for _, metric := range centresOf(latency) {
		before, _ := p.baseline.Metrics.Get(metric)
		now, _ := p.latest.Metrics.Get(metric)
		if before > 0 && now > 0 {
			return false
		}
		lost = lost || before > 0
	}
	return lost
}
