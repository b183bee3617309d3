package comment

import (
	"fmt"
	"strings"

	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/review/unstored"
)

// note words a note or a reason about a whole run or curve. One that has no translation stays in English.
func (w *writer) note(c *review.Comparison, n *review.Note) string {
	english := prose(withoutPlace(n))
	switch n.Code {
	case "curve_not_covered":
		english = "this curve is published for " + code(n.ConfigKey) + ", but is not covered by this run."
	case "narrowed":
		english = "Only " + code(n.ConfigKey) + " is compared, and the gate says nothing of the other config keys."
	}
	if w.chinese {
		return w.place(c, n.About) + inChinese(n, english)
	}
	return w.place(c, n.About) + english
}

// withoutPlace cuts off the opening that review gives a note's text.
func withoutPlace(n *review.Note) string {
	text := strings.TrimPrefix(n.Text, n.Curve)
	if n.Line != "" {
		text = strings.TrimPrefix(text, ", "+n.Line)
	}
	return strings.TrimPrefix(strings.TrimPrefix(text, fmt.Sprint(", conc ", n.Conc)), ": ")
}

func inChinese(n *review.Note, english string) string {
	switch n.Code {
	case "run_in_progress":
		return "运行尚未结束，可能还会有更多结果。"
	case "no_results":
		return "运行已结束，但没有任何结果。"
	case "held_rows":
		return fmt.Sprintf("有 %d 行的模型或硬件不在目录中，补充目录之前无法发布。", n.Count)
	case "rejected_rows":
		return fmt.Sprintf("导入时有 %d 项（行或文件）被拒绝，详见导入报告。", n.Count)
	case "failed_rows":
		return fmt.Sprintf("有 %d 行基准或评测结果被标记为失败，详见导入报告。", n.Count)
	case "stale_baseline":
		return "本次运行创建之后，运行 " + code(n.RunID) + " 已发布，基线已过时。"
	case "frontier_regressed":
		return "相同交互速度下的吞吐量退化。"
	case "withdrawn":
		return "这些结果已被撤回，不会发布。"
	case "nothing_compared":
		return "所选基线不含本次运行的任何曲线，因此未比较吞吐量和延迟。"
	case "narrowed":
		return "只比较了 " + code(n.ConfigKey) + "，门禁结论不涉及其他配置。"
	case "curve_not_covered":
		return code(n.ConfigKey) + " 已发布这条曲线，但本次运行未覆盖。"
	case unstored.NotStored:
		return "这些结果仅用于比较，未被保存。"
	// The details of these are in the English text alone.
	case unstored.RowRejected:
		return "有结果被拒绝（" + english + "）"
	case "missing_source":
		return "这似乎是一次合并运行，但找不到它要发布的运行（" + english + "）"
	case "append_only_inherits_nothing":
		return "本次为仅追加运行，但没有沿用任何基线点（" + english + "）"
	case "dataset_differs":
		return "本次运行与基线回放的数据集不同，变化值不可直接比较（" + english + "）"
	}
	return english
}
