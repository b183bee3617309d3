package comment

import (
	"fmt"
	"math"

	"github.com/inferencex/ixw/internal/domain"
)

// footnotes stand under their table. GitHub's own would all go to the end of the comment.
type footnotes []string

// add returns the note's mark.
func (f *footnotes) add(text string) string {
	mark := fmt.Sprintf("<sup>%d</sup>", len(*f)+1)
	*f = append(*f, mark+" "+text+"\n\n")
	return " " + mark
}

func (w *writer) flag(f domain.Flag) string {
	if !w.chinese {
		return prose(f.Reason)
	}
	direction, shape := "高", "尖峰"
	if f.DeviationPct < 0 {
		direction, shape = "低", "凹陷"
	}
	switch size := math.Abs(f.DeviationPct); {
	case f.Label == domain.StableKink:
		return fmt.Sprintf("稳定拐点：上一次运行在并发 %d 处也有同样的%s。", f.Conc, shape)
	case f.BreaksShape():
		return fmt.Sprintf("异常点：并发 %d 的吞吐量比按相邻并发推算的 %.1f tok/s/GPU %s %.1f%%。", f.Conc, f.Expected, direction, size)
	case f.Kind == domain.TooHigh:
		return fmt.Sprintf("数据不自洽：由吞吐量和延迟推算的在途请求数是并发 %d 的 %.1f 倍，按 %d 张 GPU 计算才大致吻合。", f.Conc, f.Ratio, f.ImpliedGPUs)
	case f.Kind == domain.TooLow:
		return fmt.Sprintf("数据不自洽：吞吐量和延迟只能解释所施加负载的 %.0f%%，请检查请求是否失败或停顿，以及 GPU 数是否少报。", 100*f.Ratio)
	case f.Kind == domain.Blip:
		return fmt.Sprintf("单次波动：并发 %d 的吞吐量仅在这一次运行中比此前水平%s %.1f%%。", f.Conc, direction, size)
	}
	return prose(f.Reason)
}
