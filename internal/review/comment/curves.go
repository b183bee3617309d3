package comment

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/review"
)

// A run with more curves or lines than these has its tables folded.
const (
	unfoldedCurves = 3
	unfoldedLines  = 6
)

var verdictsWorstFirst = []analysis.Verdict{analysis.Regressed, analysis.Mixed, analysis.NotComparable, analysis.NoOverlap,
	analysis.Inconclusive, analysis.Improved, review.NoBaseline, analysis.Unchanged}

func typicalChanges(curve *review.CurveComparison) (pcts []float64) {
	for _, line := range curve.Lines {
		if line.TypicalPct != nil {
			pcts = append(pcts, *line.TypicalPct)
		}
	}
	return pcts
}

func (w *writer) curveSentence(curve *review.CurveComparison) string {
	parts := []string{w.say("%s: **%s**", "%s：**%s**", code(curve.Label), w.verdict(curve.Verdict))}
	switch typical := typicalChanges(curve); {
	case curve.Baseline == nil:
		parts = append(parts, w.say("%s on %s", "%[2]s共 %[1]s", w.points(curve.Coverage.New), w.lines(len(curve.Lines))))
	case len(typical) == 1:
		i := slices.IndexFunc(curve.Lines, func(line review.LineComparison) bool { return line.TypicalPct != nil })
		parts = append(parts, w.pick("throughput ", "吞吐量")+w.movement(curve.Lines[i].Movement))
	case len(typical) > 1:
		parts = append(parts, w.say("throughput typically %s on %s", "%[2]s的吞吐量典型变化 %[1]s",
			w.span(review.Percent(slices.Min(typical)), review.Percent(slices.Max(typical))), w.lines(len(typical))))
	case hasFrontier(curve):
		parts = append(parts, w.say("throughput about %s at equal interactivity", "相同交互速度下吞吐量约 %s", review.Percent(*curve.Frontier.TypicalPct)))
	}
	return strings.Join(append([]string{w.commas(parts...)}, w.caveats(curve)...), w.pick("; ", "；")) + w.pick(".", "。")
}

func (w *writer) span(lowest, highest string) string {
	if lowest == highest {
		return lowest
	}
	return lowest + w.pick(" to ", " 至 ") + highest
}

// caveats tells what a curve's verdict does not.
func (w *writer) caveats(curve *review.CurveComparison) (parts []string) {
	lines, points, excluded := map[string]int{}, map[string]int{}, 0
	for _, line := range curve.Lines {
		lines[line.Status]++
		for _, p := range line.Points {
			if line.Status == review.Matched {
				points[p.Status]++
			}
			if p.Excluded {
				excluded++
			}
		}
	}
	add := func(n int, count func(int) string, english, chinese string) {
		if n > 0 && curve.Baseline != nil {
			parts = append(parts, w.say(english, chinese, count(n)))
		}
	}
	add(lines[review.Removed], w.lines, "%s removed", "移除 %s")
	add(lines[review.New], w.lines, "%s added", "新增 %s")
	add(points[review.Lost], w.points, "%s lost", "缺失 %s")
	add(points[review.New], w.points, "%s added", "新增 %s")
	add(excluded, w.points, "%s left out as unreliable", "%s因异常未计入")
	return parts
}

func hasFrontier(curve *review.CurveComparison) bool {
	return curve.Frontier != nil && curve.Frontier.TypicalPct != nil
}

// evidence sets the tables of as many curves as room allows.
func (w *writer) evidence(curves []*review.CurveComparison, room int) string {
	lines := 0
	for _, curve := range curves {
		lines += len(curve.Lines)
	}
	fold := len(curves) > unfoldedCurves || lines > unfoldedLines
	legend := w.pick("Cells read baseline → new (delta). Latencies are medians unless marked as means. A bold cell is worse by more than its noise band.\n\n",
		"表中格式为：基线 → 本次（变化）。延迟除注明均值外均为中位数。加粗表示变差且超出噪声带。\n\n")
	room = w.within(room) - len(legend)
	var out strings.Builder
	shown := 0
	for _, curve := range curves {
		body := w.curve(curve, room-out.Len()-len(htmlCode(curve.Label)))
		if body == "" {
			break
		}
		if shown++; fold {
			out.WriteString(folded(htmlCode(curve.Label)+w.pick(": ", "：")+w.verdict(curve.Verdict), body))
		} else {
			out.WriteString("### " + code(curve.Label) + "\n\n" + body)
		}
	}
	if slices.ContainsFunc(curves[:shown], func(curve *review.CurveComparison) bool { return curve.Baseline != nil }) {
		out.WriteString(legend)
	}
	if left := len(curves) - shown; left > 0 {
		out.WriteString(w.say("The tables of %s would not fit.%s\n\n", "篇幅所限，另有 %s的表格未列出。%s\n\n", w.curves(left), w.rest))
	}
	return out.String()
}

// curve returns "" if not even one line fits.
func (w *writer) curve(curve *review.CurveComparison, room int) string {
	head := w.pick("There is no baseline to compare with.", "没有可供比较的基线。")
	if curve.Baseline != nil {
		head = w.say("Baseline: run %s. Points: %d → %d", "基线：运行 %s。点数：%d → %d", w.identity(*curve.Baseline), curve.Coverage.Baseline, curve.Coverage.New)
		if curve.Coverage.Inherited > 0 {
			head += w.say(", %d of them kept from the baseline", "，其中 %d 个沿用基线", curve.Coverage.Inherited)
		}
		head += w.pick(".", "。")
	}
	if f := curve.Frontier; hasFrontier(curve) {
		head += "\n\n" + w.say("At equal interactivity: %s, throughput %s from %.0f to %.0f tok/s/user, by interpolation.",
			"相同交互速度下（%.0[3]f 至 %.0[4]f tok/s/用户，插值估算）：%[1]s，吞吐量%[2]s。",
			w.verdict(f.Verdict), w.change(*f.TypicalPct, *f.MinPct, *f.MaxPct), f.Overlap[0], f.Overlap[1])
	}
	lines := pointers(curve.Lines)
	slices.SortStableFunc(lines, func(a, b *review.LineComparison) int {
		return cmp.Compare(lineRank(a), lineRank(b))
	})
	texts := fit(lines, w.within(room)-len(head), func(line **review.LineComparison) string { return w.line(*line, curve.Baseline != nil) })
	if len(texts) == 0 {
		return ""
	}
	return head + "\n\n" + strings.Join(texts, "") + w.leftOut(len(lines)-len(texts))
}

// lineRank brings the worrying lines forward, and leaves the others in their order.
func lineRank(line *review.LineComparison) int {
	return min(slices.Index(verdictsWorstFirst, line.Verdict), slices.Index(verdictsWorstFirst, analysis.NotComparable))
}
