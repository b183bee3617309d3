package review

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/review/words"
)

type namedVerdict struct {
	verdict analysis.Verdict
	chinese string
}

// verdictsWorstFirst is the one order of verdicts. What could not be judged comes before good news.
var verdictsWorstFirst = []namedVerdict{
	{analysis.Regressed, "退化"},
	{analysis.Mixed, "有升有降"},
	{analysis.NotComparable, "无法比较"},
	{analysis.NoOverlap, "区间不重叠"},
	{analysis.Inconclusive, "尚无定论"},
	{analysis.Improved, "提升"},
	{NoBaseline, "无基线"},
	{analysis.Unchanged, "持平"},
	{analysis.NotJudged, "未评判"},
}

func rankOf(v analysis.Verdict) int {
	return slices.IndexFunc(verdictsWorstFirst, func(named namedVerdict) bool { return named.verdict == v })
}

// VerdictName spells a verdict as words.
func VerdictName(v analysis.Verdict) words.Phrase {
	name := words.Same(strings.ReplaceAll(string(v), "_", " "))
	if rank := rankOf(v); rank >= 0 {
		name.Chinese = verdictsWorstFirst[rank].chinese
	}
	return name
}

// An urgency is what places a curve in a review.
type urgency struct {
	Verdict  analysis.Verdict
	gate     string
	worstPct float64
}

func (c *CurveComparison) urgency() urgency {
	return urgency{Verdict: c.Verdict, gate: c.Gate, worstPct: c.worstPct()}
}

func (u urgency) compare(other urgency) int {
	return cmp.Or(CompareGates(u.gate, other.gate), rankOf(u.Verdict)-rankOf(other.Verdict), cmp.Compare(u.worstPct, other.worstPct))
}

// WorstFirst returns the curves in the order in which a reviewer should read them.
func (c *Comparison) WorstFirst() []CurveComparison {
	type ranked struct {
		*CurveComparison
		urgency urgency
	}
	order := make([]ranked, len(c.Curves))
	for i := range c.Curves {
		order[i] = ranked{CurveComparison: &c.Curves[i], urgency: c.Curves[i].urgency()}
	}
	slices.SortStableFunc(order, func(a, b ranked) int { return a.urgency.compare(b.urgency) })
	var curves []CurveComparison
	for _, curve := range order {
		curves = append(curves, *curve.CurveComparison)
	}
	return curves
}

// LinesWorstFirst brings the worrying lines forward, and leaves the others in their order.
func (c *CurveComparison) LinesWorstFirst() []LineComparison {
	rank := func(line LineComparison) int { return min(rankOf(line.Verdict), rankOf(analysis.NotComparable)) }
	return slices.SortedStableFunc(slices.Values(c.Lines), func(a, b LineComparison) int { return rank(a) - rank(b) })
}

// CompareEvals puts first the eval that matters more.
func CompareEvals(a, b EvalComparison) int {
	return cmp.Or(
		CompareGates(a.Gate, b.Gate),
		CompareGates(a.ReviewGate, b.ReviewGate),
		domain.CompareBool(b.Verdict == analysis.Regressed, a.Verdict == analysis.Regressed),
		domain.CompareBool(b.isMarginal(), a.isMarginal()))
}

func (c *CurveComparison) worstPct() float64 {
	if changes := c.Figures(); len(changes) > 0 {
		return slices.Min(changes)
	}
	return 0
}

// Changes returns the typical change of each line or, with no comparable line, that of the frontier.
func (c *CurveComparison) Changes() (changes []float64) {
	for _, line := range c.comparedLines() {
		changes = append(changes, *line.TypicalPct)
	}
	if c.ByFrontier() && c.Frontier.TypicalPct != nil {
		changes = append(changes, *c.Frontier.TypicalPct)
	}
	return changes
}

// Figures returns what the curve's verdict rests on: the figures of the lines that decide it. A mixed line has its losses, and any gain.
func (c *CurveComparison) Figures() (figures []float64) {
	for _, line := range c.comparedLines() {
		if line.Verdict == c.Verdict || c.Verdict == analysis.Mixed && line.isClear() {
			figures = append(figures, line.figures()...)
		}
		if line.Verdict == analysis.Mixed && math.Log1p(*line.TypicalPct/100) > line.Band {
			figures = append(figures, *line.TypicalPct)
		}
	}
	if figures == nil {
		return c.Changes()
	}
	return figures
}

func (c *CurveComparison) comparedLines() []LineComparison {
	return slices.DeleteFunc(slices.Clone(c.Lines), func(line LineComparison) bool { return line.TypicalPct == nil })
}

// ByFrontier reports whether the verdict is the frontier's, since no line is comparable.
func (c *CurveComparison) ByFrontier() bool { return c.Frontier != nil && len(c.comparedLines()) == 0 }
