package pages

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/metric"
	"github.com/inferencex/ixw/internal/review"
)

// An answer is one of the three that open a run's pages: its gate, throughput and accuracy.
type answer struct {
	Question string
	Headline badge
	Detail   string
}

// Answers are those of the whole run, whatever the page's filter.
func (run *reviewedRun) Answers() []answer {
	return []answer{gateAnswer(run.Comparison), throughputAnswer(run.Curves), accuracyAnswer(run.Evals)}
}

func gateAnswer(c *review.Comparison) answer {
	a := answer{Question: "Gate", Headline: badgeOf(c.Gate)}
	deciding := countIf(c.Reasons, func(r review.Reason) bool { return r.Gate == c.Gate })
	switch c.Gate {
	case review.Fail:
		a.Detail = "Not fit to publish, for " + domain.Count(deciding, "reason") + " below."
	case review.Pending:
		a.Detail = "Too early to judge: the run has not completed."
	case review.Warn:
		a.Detail = domain.Count(deciding, "finding") + " to look at before trusting it."
	default:
		a.Detail = "This run has no regression, suspect result or missing point."
		if !slices.ContainsFunc(c.Curves, func(c review.CurveComparison) bool { return c.Baseline != nil }) &&
			!slices.ContainsFunc(c.Evals, func(e review.EvalComparison) bool { return e.Baseline != nil }) {
			a.Detail = "No result is suspect, but none has a baseline to be held against."
		}
	}
	return a
}

func throughputAnswer(curves []review.CurveComparison) answer {
	a := answer{Question: "Throughput per GPU", Headline: badgeOf("not measured"), Detail: "This run has no benchmark results."}
	if len(curves) == 1 {
		a.Headline, a.Detail = badgeOf(curves[0].Verdict), changeDetail(&curves[0])
		if figure := changeOf(&curves[0]); figure != "" && curves[0].Verdict != analysis.Unchanged {
			a.Headline.Text += " " + figure
		}
	} else if len(curves) > 1 {
		tallies := tally(curves, func(c review.CurveComparison) analysis.Verdict { return c.Verdict })
		worst := tallies[0]
		a.Headline, a.Detail = badgeOf(worst.Verdict), describe(tallies, "Of all curves")
		a.Headline.Text += fmt.Sprintf(" on %d of %d", worst.Count, len(curves))
		moved := slices.DeleteFunc(slices.Clone(curves), func(c review.CurveComparison) bool { return c.Verdict != worst.Verdict })
		if figure := spanOf(typicalChanges(moved...)); figure != "" && worst.Verdict != analysis.Unchanged {
			a.Detail = "Typically " + figure + " where " + strings.ToLower(badgeOf(worst.Verdict).Text) + ". " + a.Detail
		}
	}
	return a
}

// typicalChanges returns those of the curves' lines or, for a curve with no comparable line, that of its frontier.
func typicalChanges(curves ...review.CurveComparison) (changes []float64) {
	for _, curve := range curves {
		lines := comparedLines(&curve)
		for _, line := range lines {
			changes = append(changes, *line.TypicalPct)
		}
		if len(lines) == 0 && curve.Frontier != nil && curve.Frontier.TypicalPct != nil {
			changes = append(changes, *curve.Frontier.TypicalPct)
		}
	}
	return changes
}

func comparedLines(curve *review.CurveComparison) []review.LineComparison {
	return slices.DeleteFunc(slices.Clone(curve.Lines), func(line review.LineComparison) bool { return line.TypicalPct == nil })
}

// changeOf returns "+25.7%", or a span when the curve's lines differ. It is empty with nothing to compare.
func changeOf(curve *review.CurveComparison) string { return spanOf(typicalChanges(*curve)) }

func spanOf(changes []float64) string {
	if len(changes) == 0 {
		return ""
	}
	low, high := review.Percent(slices.Min(changes)), review.Percent(slices.Max(changes))
	if low == high {
		return low
	}
	return low + " to " + high
}

func changeDetail(curve *review.CurveComparison) string {
	switch lines := comparedLines(curve); {
	case curve.Baseline == nil:
		return "A new curve of " + domain.Count(curve.Coverage.New, "point") + ", with nothing to compare it with."
	case len(lines) > 1:
		return fmt.Sprintf("Its %d lines typically moved %s, at equal concurrency.", len(lines), changeOf(curve))
	case len(lines) == 1:
		return lineDetail(lines[0])
	case changeOf(curve) != "":
		return "Interpolated at equal interactivity, since no point has a counterpart."
	}
	return "No point has a counterpart in the baseline."
}

// lineDetail says how much evidence a typical change rests on.
func lineDetail(line review.LineComparison) string {
	compared := countIf(line.Points, func(p review.PointComparison) bool { return p.Metrics[domain.Throughput].DeltaPct != nil })
	excluded := countIf(line.Points, func(p review.PointComparison) bool { return p.Excluded })
	text := domain.Count(compared-excluded, "point") + " moved " + spanOf([]float64{*line.MinPct, *line.MaxPct}) + " against noise of ±" + bandText(line.Band)
	if excluded > 0 {
		text += ", with " + domain.Count(excluded, "outlier") + " left out"
	}
	return text + "."
}

func bandText(width float64) string {
	return strings.TrimSuffix(metric.Fixed(analysis.Band{Width: width}.Pct(), 1), ".0") + "%"
}

var scoreChanges = map[analysis.Verdict]string{
	analysis.Unchanged: ", with no significant change from %s", analysis.Improved: ", significantly up from %s", analysis.Regressed: ", significantly down from %s",
}

func accuracyAnswer(evals []review.EvalComparison) answer {
	a := answer{Question: "Accuracy", Headline: badgeOf("not measured"), Detail: "This run has no evals."}
	if len(evals) == 0 {
		return a
	}
	tallies := tally(evals, func(e review.EvalComparison) analysis.Verdict { return e.Verdict })
	failing := countIf(evals, func(e review.EvalComparison) bool { return e.Gate == review.Fail })
	switch a.Headline = badgeOf(review.Pass); {
	case failing > 0:
		a.Headline = badgeOf(review.Fail)
		a.Headline.Text = "Below threshold"
	case tallies[0].Verdict == analysis.Regressed:
		if a.Headline = (badge{"Significantly worse", "warn", downIcon}); len(evals) > 1 {
			a.Headline.Text = fmt.Sprintf("Worse on %d of %d", tallies[0].Count, len(evals))
		}
	case slices.ContainsFunc(evals, func(e review.EvalComparison) bool { return valueOf(e.Marginal) }):
		a.Headline = badge{"Marginal", "warn", warningIcon}
	default:
		a.Headline.Text = "Above threshold"
	}
	a.Detail = fmt.Sprintf("%d of %d pass. %s", len(evals)-failing, len(evals), describe(tallies, "Against the baseline"))
	if tallies[0].Verdict == review.NoBaseline {
		a.Detail = fmt.Sprintf("%d of %d pass. None has a baseline.", len(evals)-failing, len(evals))
	}
	if e := evals[0]; len(evals) == 1 {
		a.Detail = fmt.Sprintf("%s scores %s and needs %s", e.Task, metric.Score(e.New), analysis.ThresholdText(e.Threshold))
		if e.Baseline != nil {
			a.Detail += fmt.Sprintf(cmp.Or(scoreChanges[e.Verdict], ", after %s"), metric.Score(*e.Baseline))
		}
		a.Detail += "."
	}
	return a
}
