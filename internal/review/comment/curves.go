package comment

import (
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/review/words"
)

// A run with more curves or lines than these has its tables folded.
const (
	unfoldedCurves = 3
	unfoldedLines  = 6
)

func (w *writer) curveSentence(curve *review.CurveComparison) string {
	return w.set(words.Say("%s: **%s**, %s", "%s：**%s**，%s", curve.Label, review.VerdictName(curve.Verdict), curve.Finding()))
}

// evidence sets the tables of as many curves as room allows.
func (w *writer) evidence(curves []*review.CurveComparison, room int) string {
	lines := 0
	for _, curve := range curves {
		lines += len(curve.Lines)
	}
	fold := len(curves) > unfoldedCurves || lines > unfoldedLines
	if fold { // Far from its cause, a line repeats the explanation.
		clear(w.explained)
	}
	legend := w.pick("Cells read baseline → new (delta). Latencies are medians unless marked otherwise. A bold cell is worse by more than its noise band.\n\n",
		"表中格式为：基线 → 本次（变化）。延迟除另有注明外均为中位数。加粗表示变差且超出噪声带。\n\n")
	room = w.within(room) - len(legend)
	var out strings.Builder
	shown := 0
	for _, curve := range curves {
		body := w.curve(curve, room-out.Len()-len(htmlCode(curve.Label)))
		if body == "" {
			break
		}
		if shown++; fold {
			out.WriteString(folded(htmlCode(curve.Label)+w.pick(": ", "：")+w.set(review.VerdictName(curve.Verdict)), body))
		} else {
			out.WriteString("### " + code(curve.Label) + "\n\n" + body)
		}
	}
	if slices.ContainsFunc(curves[:shown], func(curve *review.CurveComparison) bool { return curve.Baseline != nil }) {
		out.WriteString(legend)
	}
	if left := len(curves) - shown; left > 0 {
		out.WriteString(w.say("The tables of %s would not fit.%s\n\n", "篇幅所限，另有 %s的表格未列出。%s\n\n", w.set(words.Count(left, "curve", "条曲线")), w.rest))
	}
	return out.String()
}

// curve returns "" if not even one line fits.
func (w *writer) curve(curve *review.CurveComparison, room int) string {
	head := w.pick("There is no baseline to compare with.", "没有可供比较的基线。")
	if curve.Baseline != nil {
		identity := w.say("run %s", "运行 %s", w.identity(*curve.Baseline))
		if curve.Baseline.Path != "" {
			identity = code(curve.Baseline.Path)
		}
		head = w.say("Baseline: %s. Points: %d → %d", "基线：%s。点数：%d → %d", identity, curve.Coverage.Baseline, curve.Coverage.New)
		if curve.Coverage.Inherited > 0 {
			head += w.say(", %d of them kept from the baseline", "，其中 %d 个沿用基线", curve.Coverage.Inherited)
		}
		head += w.pick(".", "。")
	}
	if frontier := curve.Interpolation(); !frontier.Empty() {
		head += "\n\n" + w.set(frontier)
	}
	lines := curve.LinesWorstFirst()
	texts := fit(lines, w.within(room)-len(head), func(line *review.LineComparison) string { return w.line(curve, line) })
	if len(texts) == 0 {
		return ""
	}
	return head + "\n\n" + strings.Join(texts, "") + w.leftOut(len(lines)-len(texts))
}
