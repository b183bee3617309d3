package review

import (
	"cmp"
	"slices"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
)

var worstFirst = []string{Fail, Pending, Warn, Pass}

// reasons gathers the causes of a gate.
type reasons []Reason

func (r *reasons) because(about About, gate, code, format string, args ...any) {
	*r = append(*r, Reason{about.note(code, format, args...), gate})
}

// gate sorts the reasons, and returns the worst.
func (r reasons) gate() string {
	slices.SortStableFunc(r, func(a, b Reason) int {
		return cmp.Compare(slices.Index(worstFirst, a.Gate), slices.Index(worstFirst, b.Gate))
	})
	if len(r) == 0 {
		return Pass
	}
	return r[0].Gate
}

// decideGate lists every cause, and takes the worst.
func (c *Comparison) decideGate(in *Input) {
	all := reasons{}
	all.judgeRun(in)
	for i := range c.Curves {
		all = append(all, c.Curves[i].judge()...)
	}
	for i, e := range c.Evals {
		all.judgeEval(About{Curve: in.Evals[i].Curve().Label(), Line: e.Label, ConfigKey: e.ConfigKey, Conc: in.Evals[i].Conc, Task: e.Task}, e)
	}
	c.Gate, c.Reasons = all.gate(), all
}

// judge sets the curve's own gate, and returns its causes.
func (c *CurveComparison) judge() reasons {
	var r reasons
	if c.byFrontier && c.Verdict == analysis.Regressed {
		r.because(About{Curve: c.Label}, Warn, "frontier_regressed", "throughput at equal interactivity is regressed, typically %s.", Percent(*c.Frontier.TypicalPct))
	}
	for _, line := range c.Lines {
		r.judgeLine(About{Curve: c.Label, Line: line.Label, ConfigKey: line.ConfigKey}, line)
	}
	c.Gate = r.gate()
	return r
}

func (r *reasons) judgeRun(in *Input) {
	if !in.Run.Completed() {
		r.because(About{}, Pending, "run_in_progress", "The run has not completed, so more results may follow.")
	} else if len(in.Points)+len(in.Evals) == 0 {
		r.because(About{}, Fail, "no_results", "The run has completed (%s) with no results.", cmp.Or(in.Run.Conclusion, "no conclusion"))
	}
	held := 0
	for _, p := range in.Points {
		held += countIf(p.Held)
	}
	for _, e := range in.Evals {
		held += countIf(e.Held)
	}
	if held > 0 {
		r.because(About{Count: held}, Warn, "held_rows", "The catalog lacks the model or hardware of %s, which cannot be published until it is added.", Count(held, "row"))
	}
	if in.Rejections > 0 {
		r.because(About{Count: in.Rejections}, Warn, "rejected_rows", "The ingest rejected %d of the run's rows or files; its report names them.", in.Rejections)
	}
	for _, now := range in.PublishedNow {
		if then := in.Baselines[now.Curve]; len(then) == 0 || then.Winner().RunID != now.RunID || then.Winner().Attempt != now.Attempt {
			r.because(About{Curve: now.Curve.Label(), RunID: view.ID(now.RunID)}, Warn, "stale_baseline",
				"attempt %d of run %d has been published since this run was created.", now.Attempt, now.RunID)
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
		r.because(about, Warn, "line_removed", "the line is removed, with its %s.", Count(len(line.Points), "point"))
		return
	}
	switch {
	case line.severe:
		r.because(about, Fail, "throughput_fell", "throughput fell by more than twice the noise band, %s.", describeRange(line.Movement))
	case worrying(line.Verdict):
		r.because(about, Warn, "throughput_"+string(line.Verdict), "throughput is %s, %s.", line.Verdict, describeRange(line.Movement))
	}
	for _, metric := range medianLatencies {
		if moved := line.Latencies[metric]; worrying(moved.Verdict) {
			latency := about
			latency.Metric = metric
			r.because(latency, Warn, "latency_"+string(moved.Verdict), "%s is %s, %s.", metric, moved.Verdict, describeRange(moved))
		}
	}
	for _, p := range line.Points {
		point := about
		point.Conc = p.Conc
		for _, flag := range p.Flags {
			switch flag.Label {
			case domain.Outlier:
				r.because(point, Warn, "outlier", "%s Measure it again: it may be a real change.", flag.Reason)
			case domain.Inconsistent:
				r.because(point, Warn, "inconsistent", "%s", flag.Reason)
			}
		}
	}
	if lost := concsWith(line, Lost); lost != "" {
		r.because(about, Warn, "points_lost", "the baseline has conc %s, and this run does not.", lost)
	}
	if ambiguous := concsWith(line, Ambiguous); ambiguous != "" {
		r.because(about, Warn, "ambiguous_match", "several points fit conc %s equally, so there is no delta.", ambiguous)
	}
}

func worrying(v analysis.Verdict) bool { return v == analysis.Regressed || v == analysis.Mixed }

func (r *reasons) judgeEval(about About, e EvalComparison) {
	for i, score := range append([]ScoreComparison{e.ScoreComparison}, e.OtherScores...) {
		about.Metric = score.Metric
		name := e.Task + " " + scoreWord(score.Metric)
		switch {
		case score.Gate == Fail && i == 0:
			r.because(about, Fail, "eval_below_threshold", "%s %.4f is below the threshold of %s.", name, score.New, analysis.ThresholdText(score.Threshold))
		case score.Gate == Fail:
			r.because(about, Warn, "eval_other_score_low", "%s %.4f is below the threshold of %s.", name, score.New, analysis.ThresholdText(score.Threshold))
		case score.Marginal != nil && *score.Marginal:
			r.because(about, Warn, "eval_marginal", "%s %.4f passes %s by less than its sampling error.", name, score.New, analysis.ThresholdText(score.Threshold))
		}
		if score.Verdict == analysis.Regressed {
			r.because(about, Warn, "eval_regressed", "%s fell significantly, from %.4f to %.4f (%s).", name, *score.Baseline, score.New, pText(*score.P))
		}
	}
}
