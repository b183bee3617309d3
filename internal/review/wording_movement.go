package review

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/review/words"
)

// change gives the typical change with its range, or the one change if all are alike, and then what that does not show.
func (m Movement) change() words.Phrase {
	change := words.Say("typically %s (%s)", "典型变化 %s（%s）", pct(*m.TypicalPct), span(*m.MinPct, *m.MaxPct))
	if pct(*m.MinPct) == pct(*m.MaxPct) {
		change = words.Say("at %s", "变化 %s", pct(*m.TypicalPct))
	}
	return m.withWhy(change)
}

// withWhy adds why the verdict is not what the typical change suggests.
func (m Movement) withWhy(change words.Phrase) words.Phrase {
	return words.Join(", but ", "，但", change, m.why())
}

func (m Movement) why() words.Phrase {
	var history words.Phrase
	switch {
	case m.OtherWork != nil:
		history = m.OtherWork.words()
	case m.Drift != nil:
		history = words.Say("the line has drifted by %s over its last %d runs", "这条配置线在最近 %[2]d 次运行中累计漂移 %[1]s", pct(m.Drift.Pct), m.Drift.Runs)
	case m.pointsDisagree():
		history = words.Say("its points disagree too much to call that a gain", "各点相差太大，不能认定为提升")
	case m.Usual != nil && m.Usual.Decides && !m.baselineExplains():
		history = words.Say("this run is %s this line's usual level", "与这条配置线的通常水平相比，本次运行%s", offset(m.Usual.NewPct))
	case m.Usual != nil && m.Usual.Decides:
		history = words.Say("the baseline ran %s this line's usual level, and this run is %s that level", "与这条配置线的通常水平相比，基线%s，本次运行%s",
			offset(m.Usual.BaselinePct), offset(m.Usual.NewPct))
	}
	return words.Join("; ", "；", m.losses(), history)
}

// pointsDisagree is one cause of an inconclusive line. The others are its repeats and OtherWork.
func (m Movement) pointsDisagree() bool {
	return m.Verdict == analysis.Inconclusive && m.BandSource != analysis.FromRepeats && m.OtherWork == nil
}

// baselineExplains reports whether the baseline's offset is most of what sets the two changes apart. Medians need not add up.
func (m Movement) baselineExplains() bool {
	gap := math.Log1p(m.Usual.NewPct/100) - math.Log1p(*m.TypicalPct/100)
	return math.Abs(gap-math.Log1p(m.Usual.BaselinePct/100)) <= math.Abs(gap)/2
}

func offset(change float64) words.Phrase {
	switch {
	case math.Abs(change) < 0.05:
		return words.Say("at", "持平")
	case change > 0:
		return words.Say("%.1f%% above", "高 %.1f%%", change)
	}
	return words.Say("%.1f%% below", "低 %.1f%%", -change)
}

// namedLosses is how many concurrencies a sentence lists.
const namedLosses = 5

func (m Movement) losses() words.Phrase {
	if len(m.Losses) == 0 {
		return words.Phrase{}
	}
	var concs []words.Phrase
	for _, loss := range m.Losses[:min(len(m.Losses), namedLosses)] {
		concs = append(concs, words.Same(strconv.Itoa(loss.Conc)))
	}
	if more := len(m.Losses) - namedLosses; more > 0 {
		concs = append(concs, words.Say("%d more", "另外 %d 个", more))
	}
	if m.Usual != nil {
		return words.Say("conc %s moved by %s from the usual level", "并发 %s 较通常水平变化 %s", words.List(concs...), span(m.lossPcts()...))
	}
	return words.Say("conc %s moved by %s", "并发 %s 变化 %s", words.List(concs...), span(m.lossPcts()...))
}

// limitsOf gives both ends of a band, since a log ratio is a smaller percentage down than up.
func limitsOf(band analysis.Band) words.Phrase { return span(band.Limits()) }

// Noise tells which band the movement was held against, and how sure its typical change is. It is empty where nothing was compared.
func (m Movement) Noise() words.Phrase {
	if m.TypicalPct == nil {
		return words.Phrase{}
	}
	source := words.Say("by default", "为默认值")
	switch m.BandSource {
	case analysis.FromHistory:
		source = words.Say("going by this line's earlier runs", "取自这条配置线此前的运行")
	case analysis.FromRepeats:
		source = words.Say("going by the spread of the repeats", "取自重复测量的极差")
	}
	noise := words.Say("Noise is %s, %s.", "噪声带 %s，%s。", limitsOf(analysis.Band{Width: m.Band}), source)
	if len(m.IntervalPct) == 0 { // from an older server
		return noise
	}
	interval := span(m.IntervalPct...)
	if m.isClear() && m.why().Empty() && slices.Min(m.IntervalPct) < 0 && slices.Max(m.IntervalPct) > 0 {
		interval = words.Say("%s, so the verdict is not certain", "%s，因此结论尚不确定", interval)
	}
	return words.Sentences(noise, words.Say("The typical change's 95%% interval is %s.", "典型变化的 95%% 区间为 %s。", interval))
}

// describeBand, explainChange and explain word the fields named "reason", which only programs read.
func describeBand(b analysis.Band) string {
	low, high := b.Limits()
	limits := Percent(low) + " to " + Percent(high)
	if b.Source == analysis.FromDefault {
		return "the default band of " + limits
	}
	if b.Source == analysis.FromRepeats {
		return "the band of " + limits + " from the spread of the measurements"
	}
	return "the band of " + limits + " from " + domain.Count(b.Repeats, "repeat") + " of this line"
}

func explainChange(verdict analysis.Verdict, change float64, band string) string {
	side := "beyond"
	switch verdict {
	case analysis.NotJudged:
		return ""
	case analysis.Unchanged, analysis.Inconclusive:
		side = "inside"
	}
	return VerdictName(verdict).Capitalized().English + ": " + Percent(change) + ", " + side + " " + band + "."
}

func (m Movement) explain(band string) string {
	switch {
	case m.TypicalPct == nil:
		return "Not comparable: no point has a usable counterpart."
	case m.why().Empty():
		return explainChange(m.Verdict, *m.TypicalPct, band)
	}
	return fmt.Sprintf("%s. It is judged by %s.", opening(m.Verdict, m.withWhy(words.Say("typically %s", "典型变化 %s", pct(*m.TypicalPct)))), band)
}

// whyOfWorst tells what the typical changes of some lines hide, for the line that did worst.
func whyOfWorst(lines []LineComparison) words.Phrase {
	lines = slices.DeleteFunc(slices.Clone(lines), func(line LineComparison) bool { return line.why().Empty() })
	if len(lines) == 0 {
		return words.Phrase{}
	}
	worst := slices.MinFunc(lines, func(a, b LineComparison) int { return cmp.Compare(slices.Min(a.figures()), slices.Min(b.figures())) })
	return words.Say("on %s, %s", "在 %s 上，%s", words.Quote(worst.Label), worst.why())
}
