package review

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/metric"
	"github.com/inferencex/ixw/internal/review/words"
)

// Points counts points in both languages.
func Points(n int) words.Phrase { return words.Count(n, "point", "个点") }

func lines(n int) words.Phrase { return words.Count(n, "line", "条配置线") }

// Percent rounds a change for display, with its sign.
func Percent(pct float64) string {
	if math.Abs(pct) < 0.05 {
		return "0.0%"
	}
	return fmt.Sprintf("%+.1f%%", pct)
}

func pct(change float64) words.Phrase { return words.Same(Percent(change)) }

// span gives the least and the greatest of some changes, or the one that they all round to.
func span(changes ...float64) words.Phrase {
	if len(changes) == 0 {
		return words.Phrase{}
	}
	return words.Join(" to ", " 至 ", slices.Compact([]words.Phrase{pct(slices.Min(changes)), pct(slices.Max(changes))})...)
}

// opening puts a verdict before what it rests on.
func opening(v analysis.Verdict, finding words.Phrase) words.Phrase {
	return words.Join(": ", "：", VerdictName(v).Capitalized(), finding)
}

// MetricName names any metric. One that the table lacks is a name from the run.
func MetricName(name string) words.Phrase {
	m := metric.Of(name)
	if m.Label == name {
		return words.Name(name)
	}
	return words.Phrase{English: m.Label, Chinese: m.LabelZH}
}

// concsWith lists the concurrencies of a status as "8, 16 and 32".
func concsWith(line LineComparison, status string) words.Phrase {
	var concs []words.Phrase
	for _, p := range line.Points {
		if p.Status == status {
			concs = append(concs, words.Same(strconv.Itoa(p.Conc)))
		}
	}
	return words.List(slices.Compact(concs)...)
}

// finding is what the verdict of a line with comparable points rests on.
func (line LineComparison) finding() words.Phrase {
	if pct(*line.MinPct) == pct(*line.MaxPct) {
		return line.withWhy(words.Say("%s (%s)", "变化 %s（%s）", pct(*line.TypicalPct), Points(line.ComparedPoints)))
	}
	return line.withWhy(words.Say("typically %s (%s, %s)", "典型变化 %s（%s，%s）",
		pct(*line.TypicalPct), span(*line.MinPct, *line.MaxPct), Points(line.ComparedPoints)))
}

// Sentences is the line's Summary.
func (line LineComparison) Sentences() words.Phrase {
	var all []words.Phrase
	say := func(english, chinese string, args ...any) { all = append(all, words.Say(english, chinese, args...)) }
	switch {
	case line.Status == Removed:
		return words.Say("Removed: the baseline has conc %s.", "已移除：基线有并发 %s。", concsWith(line, Lost))
	case line.Status == New:
		say("New line: %s with no baseline.", "新增配置线：%s，没有基线。", Points(len(line.Points)))
	case line.TypicalPct == nil:
		say("Not comparable: no point has a usable counterpart.", "无法比较：没有一个点在基线中有可用的对应点。")
	default:
		say("%s.", "%s。", opening(line.Verdict, line.finding()))
	}
	for _, p := range line.Points {
		if delta := p.Metrics[domain.Throughput].DeltaPct; p.Excluded && delta != nil {
			culprit := words.Say("its baseline is", "基线值")
			if slices.ContainsFunc(p.Flags, domain.Flag.BreaksShape) {
				culprit = words.Say("it is", "本次测量值")
			}
			say("Conc %d (%s) is left out because %s an outlier.", "并发 %d（%s）因%s异常未计入。", p.Conc, pct(*delta), culprit)
		}
	}
	for _, status := range []string{New, Lost, Ambiguous} {
		if concs := concsWith(line, status); !concs.Empty() && line.Status == Matched {
			say("%s: conc %s.", "%s：并发 %s。", statusNames[status].Capitalized(), concs)
		}
	}
	if line.SaturatedAfter != 0 {
		say("Throughput stops growing after conc %d.", "并发 %d 之后吞吐量不再增长。", line.SaturatedAfter)
	}
	return words.Sentences(all...)
}

var statusNames = map[string]words.Phrase{New: words.Say("new", "新增"), Lost: words.Say("lost", "缺失"), Ambiguous: words.Say("ambiguous", "匹配不唯一")}

// Mark sets a point apart from the others of its line. It is empty for most.
func (line LineComparison) Mark(p PointComparison) words.Phrase {
	switch {
	case p.Excluded:
		return words.Say("left out", "未计入")
	case line.Status == New:
		return words.Phrase{}
	}
	return statusNames[p.Status]
}

// Footnotes tells the flags of both sides.
func (p PointComparison) Footnotes() (notes []words.Phrase) {
	for _, flag := range p.BaselineFlags {
		notes = append(notes, words.Say("Baseline. %s", "（基线）%s", FlagWords(flag)))
	}
	for _, flag := range p.Flags {
		notes = append(notes, words.Say("This run. %s", "（本次运行）%s", FlagWords(flag)))
	}
	return notes
}

// FlagWords puts the Chinese beside the reason that a flag is stored with.
func FlagWords(f domain.Flag) words.Phrase {
	text := words.Quote(f.Reason)
	direction, shape := "高", "尖峰"
	if f.DeviationPct < 0 {
		direction, shape = "低", "凹陷"
	}
	switch size := math.Abs(f.DeviationPct); {
	case f.Label == domain.StableKink:
		text.Chinese = fmt.Sprintf("稳定拐点：上一次运行在并发 %d 处也有同样的%s。", f.Conc, shape)
	case f.BreaksShape():
		text.Chinese = fmt.Sprintf("异常点：并发 %d 的吞吐量比按相邻并发推算的 %.1f tok/s/GPU %s %.1f%%。", f.Conc, f.Expected, direction, size)
	case f.Kind == domain.TooHigh:
		text.Chinese = fmt.Sprintf("数据不自洽：由吞吐量和延迟推算的在途请求数是并发 %d 的 %.1f 倍，按 %d 张 GPU 计算才大致吻合。", f.Conc, f.Ratio, f.ImpliedGPUs)
	case f.Kind == domain.TooLow:
		text.Chinese = fmt.Sprintf("数据不自洽：吞吐量和延迟只能解释所施加负载的 %.0f%%，请检查请求是否失败或停顿，以及 GPU 数是否少报。", 100*f.Ratio)
	case f.Kind == domain.Blip:
		text.Chinese = fmt.Sprintf("单次波动：并发 %d 的吞吐量仅在这一次运行中比此前水平%s %.1f%%。", f.Conc, direction, size)
	}
	return text
}
