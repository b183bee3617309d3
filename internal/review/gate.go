package review

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
)

var worstFirst = []string{Fail, Pending, Warn}

// decideGate lists every cause, and takes the worst.
func (c *Comparison) decideGate(in *Input) {
	c.Reasons = []Reason{}
	c.judgeRun(in)
	for _, curve := range c.Curves {
		for _, line := range curve.Lines {
			c.judgeLine(curve.Label+", "+line.Label, line)
		}
	}
	for i, e := range c.Evals {
		c.judgeEval(in.Evals[i].Curve().Label()+", "+e.Label, e)
	}
	slices.SortStableFunc(c.Reasons, func(a, b Reason) int {
		return cmp.Compare(slices.Index(worstFirst, a.Gate), slices.Index(worstFirst, b.Gate))
	})
	if c.Gate = Pass; len(c.Reasons) > 0 {
		c.Gate = c.Reasons[0].Gate
	}
}

func (c *Comparison) because(gate, code, format string, args ...any) {
	c.Reasons = append(c.Reasons, Reason{Note{code, fmt.Sprintf(format, args...)}, gate})
}

func (c *Comparison) judgeRun(in *Input) {
	if !in.Run.Completed() {
		c.because(Pending, "run_in_progress", "The run has not completed, so more results may follow.")
	} else if len(in.Points)+len(in.Evals) == 0 {
		c.because(Fail, "no_results", "The run has completed (%s) with no results.", cmp.Or(in.Run.Conclusion, "no conclusion"))
	}
	held := 0
	for _, p := range in.Points {
		held += countIf(p.Held)
	}
	for _, e := range in.Evals {
		held += countIf(e.Held)
	}
	if held > 0 {
		c.because(Warn, "held_rows", "The catalog lacks the model or hardware of %s, which cannot be published until it is added.", Count(held, "row"))
	}
	if in.Rejections > 0 {
		c.because(Warn, "rejected_rows", "The ingest rejected %d of the run's rows or files; its report names them.", in.Rejections)
	}
	for _, now := range in.PublishedNow {
		if then := in.Baselines[now.Curve]; len(then) == 0 || then.Winner().RunID != now.RunID || then.Winner().Attempt != now.Attempt {
			c.because(Warn, "stale_baseline", "%s: attempt %d of run %d has been published since this run was created.", now.Curve.Label(), now.Attempt, now.RunID)
		}
	}
}

func countIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// A curve is regressed or mixed only through such a line, so lines are all that need judging.
func (c *Comparison) judgeLine(place string, line LineComparison) {
	if line.Status == Removed {
		c.because(Warn, "line_removed", "%s: the line is removed, with its %s.", place, Count(len(line.Points), "point"))
		return
	}
	switch {
	case line.severe:
		c.because(Fail, "throughput_fell", "%s: throughput fell by more than twice the noise band, %s.", place, describeRange(line.Movement))
	case worrying(line.Verdict):
		c.because(Warn, "throughput_"+string(line.Verdict), "%s: throughput is %s, %s.", place, line.Verdict, describeRange(line.Movement))
	}
	for _, metric := range medianLatencies {
		if moved := line.Latencies[metric]; worrying(moved.Verdict) {
			c.because(Warn, "latency_"+string(moved.Verdict), "%s: %s is %s, %s.", place, metric, moved.Verdict, describeRange(moved))
		}
	}
	for _, p := range line.Points {
		for _, flag := range p.Flags {
			if flag.Label == domain.Outlier {
				c.because(Warn, "outlier", "%s: %s Measure it again: it may be a real change.", place, flag.Reason)
			}
		}
	}
	if lost := concsWith(line, Lost); lost != "" {
		c.because(Warn, "points_lost", "%s: the baseline has conc %s, and this run does not.", place, lost)
	}
	if ambiguous := concsWith(line, Ambiguous); ambiguous != "" {
		c.because(Warn, "ambiguous_match", "%s: several points fit conc %s equally, so there is no delta.", place, ambiguous)
	}
}

func worrying(v analysis.Verdict) bool { return v == analysis.Regressed || v == analysis.Mixed }

func (c *Comparison) judgeEval(place string, e EvalComparison) {
	if e.Conc != nil {
		place += fmt.Sprintf(", conc %d", *e.Conc)
	}
	for i, score := range append([]ScoreComparison{e.ScoreComparison}, e.OtherScores...) {
		name := place + ": " + e.Task + " " + scoreWord(score.Metric)
		switch {
		case score.Gate == Fail && i == 0:
			c.because(Fail, "eval_below_threshold", "%s %.4f is below the threshold of %s.", name, score.New, thresholdText(score))
		case score.Gate == Fail:
			c.because(Warn, "eval_other_score_low", "%s %.4f is below the threshold of %s.", name, score.New, thresholdText(score))
		case score.Marginal != nil && *score.Marginal:
			c.because(Warn, "eval_marginal", "%s %.4f passes %s by less than its sampling error.", name, score.New, thresholdText(score))
		}
		if score.Verdict == analysis.Regressed {
			c.because(Warn, "eval_regressed", "%s fell significantly, from %.4f to %.4f (%s).", name, *score.Baseline, score.New, pText(*score.P))
		}
	}
}
