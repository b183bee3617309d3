package review

import (
	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/review/words"
)

func (f *FrontierComparison) finding() words.Phrase {
	switch {
	case f.otherLengths:
		return words.Say("the two sides' requests were of other lengths", "两侧请求的长度不同")
	case f.Verdict == analysis.NoOverlap:
		return words.Say("the two sides share no range of interactivity", "两侧的交互速度区间不重叠")
	case f.TypicalPct == nil && f.Overlap != nil:
		return words.Say("the points lie too far apart to be compared at equal interactivity", "测量点相距太远，无法在相同交互速度下比较")
	case f.TypicalPct == nil:
		return words.Say("a side has fewer than two points on its frontier", "有一侧的前沿上不足两个点")
	}
	finding := words.Say("about %s throughput at equal interactivity (%s, from %.0f to %.0f tok/s/user; interpolated)",
		"相同交互速度下吞吐量约 %s（%s，%.0f 至 %.0f tok/s/用户，插值估算）", pct(*f.TypicalPct), span(*f.MinPct, *f.MaxPct), f.Overlap[0], f.Overlap[1])
	if f.OtherWork != nil {
		return words.Join(", but ", "，但", finding, f.OtherWork.words())
	}
	return finding
}

// Sentence is the frontier's Summary.
func (f *FrontierComparison) Sentence() words.Phrase {
	return words.Say("%s.", "%s。", opening(f.Verdict, f.finding()))
}

// Sentence is the curve's Summary.
func (c *CurveComparison) Sentence() words.Phrase { return opening(c.Verdict, c.Finding()) }

// Finding says what decided the curve's verdict, and what that verdict leaves out.
func (c *CurveComparison) Finding() words.Phrase {
	var finding words.Phrase
	switch compared := c.comparedLines(); {
	case c.Baseline == nil:
		finding = words.Say("%s with nothing to compare against", "%s，没有可供比较的基线", Points(c.Coverage.New))
	case len(compared) == 0:
		finding = c.Frontier.finding()
		if c.Frontier.TypicalPct == nil && !c.Frontier.otherLengths {
			finding = words.Say("no point has a usable counterpart, and %s", "没有一个点有可用的对应点，且%s", finding)
		}
	case len(compared) == 1:
		finding = compared[0].finding()
	default:
		finding = words.Say("its %d comparable lines typically move by %s", "%d 条可比配置线的典型变化为 %s", len(compared), span(c.Changes()...))
		finding = words.Join(", but ", "，但", finding, whyOfWorst(compared))
	}
	return words.Say("%s.", "%s。", words.Join("; ", "；", finding, c.caveats()))
}

// Interpolation adds the frontier's finding to that of the lines, where it is a clear one.
func (c *CurveComparison) Interpolation() words.Phrase {
	if c.Frontier == nil || c.ByFrontier() || c.Frontier.Verdict != analysis.Improved && c.Frontier.Verdict != analysis.Regressed {
		return words.Phrase{}
	}
	return words.Say("Along its frontier: %s.", "沿前沿比较：%s。", c.Frontier.finding())
}

func (c *CurveComparison) caveats() (all words.Phrase) {
	lineCounts, pointCounts, excluded := map[string]int{}, map[string]int{}, 0
	for _, line := range c.Lines {
		lineCounts[line.Status]++
		for _, p := range line.Points {
			pointCounts[p.Status] += countIf(line.Status == Matched)
			excluded += countIf(p.Excluded)
		}
	}
	add := func(n int, count func(int) words.Phrase, english, chinese string) {
		if n > 0 {
			all = words.Join("; ", "；", all, words.Say(english, chinese, count(n)))
		}
	}
	add(lineCounts[Removed], lines, "%s removed", "移除 %s")
	add(lineCounts[New]*countIf(c.Baseline != nil), lines, "%s added", "新增 %s")
	add(pointCounts[Lost], Points, "%s lost", "缺失 %s")
	add(pointCounts[New], Points, "%s added", "新增 %s")
	add(excluded, Points, "%s left out as unreliable", "%s因异常未计入")
	add(c.Coverage.Held, Points, "%s held", "%s被暂扣")
	return all
}
