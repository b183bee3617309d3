package comment

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/review"
)

// A cause is a reason for the gate. The latencies of one line move together, and are told as one.
type cause struct {
	review.Reason
	latencies []string
}

func causesOf(reasons []review.Reason) (causes []cause) {
	for _, r := range reasons {
		c, last := cause{Reason: r}, len(causes)-1
		if strings.HasPrefix(r.Code, "latency_") {
			if c.latencies, c.Metric = []string{r.Metric}, ""; last >= 0 && causes[last].latencies != nil && causes[last].About == c.About &&
				!slices.Contains(causes[last].latencies, r.Metric) {
				causes[last].latencies = append(causes[last].latencies, r.Metric)
				continue
			}
		}
		causes = append(causes, c)
	}
	return causes
}

func (w *writer) cause(c *review.Comparison, r *cause) string {
	text, about := "", r.About
	if score := scoreAbout(c, &r.Note); score != nil {
		text = w.evalCause(r, score)
	} else if line := lineAbout(c, r.About); line != nil {
		text, about.Conc = w.lineCause(r, line), 0 // A flag names its own.
	}
	mark := map[string]string{review.Fail: "❌ ", review.Pending: "⏳ ", review.Warn: "⚠️ "}[r.Gate]
	if text == "" {
		return mark + w.note(c, &r.Note)
	}
	return mark + w.place(c, about) + text
}

// lineAbout returns nil unless exactly one line fits.
func lineAbout(c *review.Comparison, about review.About) (found *review.LineComparison) {
	for _, curve := range pointers(c.Curves) {
		for i := range curve.Lines {
			if line := &curve.Lines[i]; curve.Label == about.Curve && line.Label == about.Line && line.ConfigKey == about.ConfigKey {
				if found != nil {
					return nil
				}
				found = line
			}
		}
	}
	return found
}

// scoreAbout tells the evals of one config on several workloads apart by the score that the note quotes.
func scoreAbout(c *review.Comparison, n *review.Note) (found *review.ScoreComparison) {
	for _, e := range pointers(c.Evals) {
		if e.ConfigKey != n.ConfigKey || e.Label != n.Line || e.Task != n.Task || e.Conc != nil && *e.Conc != n.Conc {
			continue
		}
		for _, s := range append(pointers(e.OtherScores), &e.ScoreComparison) {
			if s.Metric == n.Metric && strings.Contains(n.Text, score(s.New)) {
				if found != nil {
					return nil
				}
				found = s
			}
		}
	}
	return found
}

func (w *writer) lineCause(r *cause, line *review.LineComparison) string {
	switch r.Code {
	case "throughput_fell":
		return w.say("throughput fell by more than twice the noise band, %s.", "吞吐量下降超过噪声带的两倍，%s。", w.movement(line.Movement))
	case "throughput_regressed":
		return w.say("throughput fell by more than the noise band, %s.", "吞吐量下降超出噪声带，%s。", w.movement(line.Movement))
	case "throughput_mixed":
		return w.say("throughput moves unevenly along the line, %s.", "各并发的吞吐量变化不一致，%s。", w.movement(line.Movement))
	case "latency_regressed", "latency_mixed":
		return w.latencies(r.latencies, line)
	case "line_removed":
		return w.say("the line is removed, with its %s.", "这条配置线及其 %s被移除。", w.points(len(line.Points)))
	case "points_lost":
		return w.say("the baseline has conc %s, and this run does not.", "基线有并发 %s，本次运行没有。", w.numbers(concsWith(line, review.Lost)))
	case "ambiguous_match":
		return w.say("several points fit conc %s equally, so there is no delta.", "并发 %s 有多个同样匹配的点，因此不计算变化。", w.numbers(concsWith(line, review.Ambiguous)))
	}
	for _, p := range line.Points {
		for _, flag := range p.Flags {
			switch {
			case p.Conc != r.Conc || flag.Label != r.Code || !strings.Contains(r.Text, flag.Reason):
			case flag.Label == domain.Outlier:
				return w.sentences(w.flag(flag), w.pick("Measure it again: it may be a real change.", "请重新测量：这也可能是真实的变化。"))
			default:
				return w.flag(flag)
			}
		}
	}
	return ""
}

func (w *writer) latencies(metrics []string, line *review.LineComparison) string {
	var parts []string
	for _, metric := range metrics {
		name := strings.NewReplacer("MEDIAN_", "", "E2EL", "E2E").Replace(strings.ToUpper(metric))
		switch moved := line.Latencies[metric]; {
		case moved.TypicalPct == nil:
			return ""
		case moved.Verdict == analysis.Mixed:
			parts = append(parts, w.say("%s unevenly, %s", "%s 有升有降（%s）", prose(name), w.span(review.Percent(*moved.MinPct), review.Percent(*moved.MaxPct))))
		default:
			parts = append(parts, w.say("%s typically %s", "%s 典型变化 %s", prose(name), review.Percent(*moved.TypicalPct)))
		}
	}
	return w.say("median latency moved beyond its noise band: %s.", "延迟中位数的变化超出噪声带：%s。", strings.Join(parts, w.pick("; ", "；")))
}

func (w *writer) evalCause(r *cause, s *review.ScoreComparison) string {
	name, threshold := w.scoreName(r.Task, s.Metric), analysis.ThresholdText(s.Threshold)
	switch {
	case r.Code == "eval_below_threshold" || r.Code == "eval_other_score_low":
		return w.say("%s %s is below the threshold of %s.", "%s得分 %s，低于阈值 %s。", name, score(s.New), threshold)
	case r.Code == "eval_marginal":
		return w.say("%s %s passes %s by less than its sampling error.", "%s得分 %s，高出阈值 %s 的幅度小于抽样误差。", name, score(s.New), threshold)
	case r.Code == "eval_regressed" && s.Baseline != nil && s.P != nil:
		return w.say("%s fell significantly, from %s to %s (%s).", "%s得分从 %s 显著降至 %s（%s）。", name, score(*s.Baseline), score(s.New), pValue(*s.P))
	}
	return ""
}

// place opens a sentence with what it is about. A run's only curve goes without saying.
func (w *writer) place(c *review.Comparison, about review.About) string {
	var parts []string
	if about.Curve != "" && (about.Line == "" || len(c.Curves) != 1 || c.Curves[0].Label != about.Curve) {
		parts = append(parts, code(about.Curve))
	}
	if about.Line != "" {
		parts = append(parts, prose(about.Line))
	}
	if about.Conc != 0 {
		parts = append(parts, w.pick("conc ", "并发 ")+fmt.Sprint(about.Conc))
	}
	if len(parts) == 0 {
		return ""
	}
	return w.commas(parts...) + w.pick(": ", "：")
}
