package review

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
)

// Count returns "1 point" or "3 points".
func Count(n int, noun string) string { return domain.Count(n, noun) }

// Percent rounds a change for display, with its sign.
func Percent(pct float64) string {
	if math.Abs(pct) < 0.05 {
		return "0.0%"
	}
	text := strconv.FormatFloat(pct, 'f', 1, 64) + "%"
	if pct > 0 {
		return "+" + text
	}
	return text
}

// ScoreChange rounds the difference of two scores for display, with its sign.
func ScoreChange(delta float64) string { return fmt.Sprintf("%+.4f", zeroIfBelow(delta, 0.00005)) }

// zeroIfBelow keeps a tiny negative number from being shown as minus zero.
func zeroIfBelow(value, limit float64) float64 {
	if math.Abs(value) < limit {
		return 0
	}
	return value
}

// note opens its text with the curve and line that it is about.
func (a About) note(code, format string, args ...any) Note {
	text, place := fmt.Sprintf(format, args...), a.Curve
	if a.Line != "" {
		place += ", " + a.Line
	}
	if a.Conc != 0 {
		place += ", conc " + strconv.Itoa(a.Conc)
	}
	if place != "" {
		text = place + ": " + text
	}
	return Note{code, text, a}
}

func describeRange(m Movement) string {
	if Percent(*m.MinPct) == Percent(*m.MaxPct) {
		return "at " + Percent(*m.TypicalPct)
	}
	return fmt.Sprintf("typically %s (%s to %s)", Percent(*m.TypicalPct), Percent(*m.MinPct), Percent(*m.MaxPct))
}

// concsWith lists the concurrencies of a status as "8, 16 and 32".
func concsWith(line LineComparison, status string) string {
	var concs []string
	for _, p := range line.Points {
		if conc := strconv.Itoa(p.Conc); p.Status == status && (len(concs) == 0 || concs[len(concs)-1] != conc) {
			concs = append(concs, conc)
		}
	}
	if n := len(concs); n > 1 {
		return strings.Join(concs[:n-1], ", ") + " and " + concs[n-1]
	}
	return strings.Join(concs, "")
}

func capitalized(v analysis.Verdict) string { return strings.ToUpper(string(v[:1])) + string(v[1:]) }

func describeBand(b analysis.Band) string {
	width := "±" + strconv.FormatFloat(math.Round(10*b.Pct())/10, 'f', -1, 64) + "% band"
	switch b.Source {
	case "config":
		return "the " + width + " from " + strconv.Itoa(b.Repeats) + " repeats of this config"
	case "hardware":
		return "the " + width + " from " + strconv.Itoa(b.Repeats) + " repeats on this hardware"
	}
	return "the default " + width
}

func explainChange(verdict analysis.Verdict, pct float64, band analysis.Band) string {
	switch verdict {
	case analysis.NotJudged:
		return ""
	case analysis.Unchanged:
		return "Unchanged: " + Percent(pct) + ", inside " + describeBand(band) + "."
	}
	return capitalized(verdict) + ": " + Percent(pct) + ", beyond " + describeBand(band) + "."
}

func explainMovement(s analysis.Summary, band analysis.Band) string {
	switch s.Verdict {
	case analysis.NotComparable:
		return "Not comparable: no point has a usable counterpart."
	case analysis.Mixed:
		return fmt.Sprintf("Mixed: typically %s, but the points range from %s to %s, beyond twice %s.",
			Percent(s.TypicalPct), Percent(s.MinPct), Percent(s.MaxPct), describeBand(band))
	}
	return explainChange(s.Verdict, s.TypicalPct, band)
}

func summarizeFrontier(f *FrontierComparison) string {
	switch {
	case f.Verdict == analysis.NoOverlap:
		return "Not comparable: the two sides share no range of interactivity."
	case f.TypicalPct == nil:
		return "Not comparable: a side has fewer than two points on its frontier."
	}
	return fmt.Sprintf("%s: about %s throughput at equal interactivity (%s to %s, from %.0f to %.0f tok/s/user; interpolated).",
		capitalized(f.Verdict), Percent(*f.TypicalPct), Percent(*f.MinPct), Percent(*f.MaxPct), f.Overlap[0], f.Overlap[1])
}

// summarizeCurve says in one sentence what decided the curve's verdict.
func summarizeCurve(c *CurveComparison) string {
	switch changes := c.typicalChanges(); {
	case c.Baseline == nil:
		return fmt.Sprintf("No baseline: %s with nothing to compare against.", Count(c.Coverage.New, "point"))
	case c.byFrontier:
		return c.Frontier.Summary
	case len(changes) > 1:
		return fmt.Sprintf("%s: its %d comparable lines typically move by %s to %s.",
			capitalized(c.Verdict), len(changes), Percent(slices.Min(changes)), Percent(slices.Max(changes)))
	}
	line := c.Lines[slices.IndexFunc(c.Lines, func(line LineComparison) bool { return line.TypicalPct != nil })]
	return describeLine(line)
}

// describeLine is the opening sentence about a line that has comparable points.
func describeLine(line LineComparison) string {
	if line.used == 1 {
		return fmt.Sprintf("%s: %s (1 point).", capitalized(line.Verdict), Percent(*line.TypicalPct))
	}
	return fmt.Sprintf("%s: typically %s (%s to %s, %d points).",
		capitalized(line.Verdict), Percent(*line.TypicalPct), Percent(*line.MinPct), Percent(*line.MaxPct), line.used)
}

func summarizeLine(line LineComparison, saturatedAfter int) string {
	var sentences []string
	say := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	switch {
	case line.Status == Removed:
		return fmt.Sprintf("Removed: the baseline has conc %s.", concsWith(line, Lost))
	case line.Status == New:
		say("New line: %s with no baseline.", Count(len(line.Points), "point"))
	case line.used == 0:
		say("%s", line.Reason)
	default:
		say("%s", describeLine(line))
	}
	for _, p := range line.Points {
		if !p.Excluded {
			continue
		}
		culprit := "its baseline is"
		if slices.ContainsFunc(p.Flags, domain.Flag.BreaksShape) {
			culprit = "it is"
		}
		say("Conc %d (%s) is left out because %s an outlier.", p.Conc, Percent(*p.Metrics[domain.Throughput].DeltaPct), culprit)
	}
	for _, status := range []string{New, Lost, Ambiguous} {
		if concs := concsWith(line, status); concs != "" && line.Status == Matched {
			say("%s: conc %s.", capitalized(analysis.Verdict(status)), concs)
		}
	}
	if saturatedAfter != 0 {
		say("Throughput stops growing after conc %d.", saturatedAfter)
	}
	return strings.Join(sentences, " ")
}

func scoreWord(metric string) string { return strings.TrimPrefix(metric, "em_") }

func pText(p float64) string {
	if p < 0.01 {
		return "p < 0.01"
	}
	return fmt.Sprintf("p = %.2f", p)
}

func summarizeScore(task string, c ScoreComparison, gate analysis.EvalGate) string {
	text := fmt.Sprintf("%s %s %.4f, with no baseline.", task, scoreWord(c.Metric), c.New)
	if c.Baseline != nil {
		text = fmt.Sprintf("%s %s %.4f to %.4f: %s", task, scoreWord(c.Metric), *c.Baseline, c.New, ScoreChange(*c.Delta))
		if c.WithinOneSE != nil {
			side := "beyond"
			if *c.WithinOneSE {
				side = "within"
			}
			text += fmt.Sprintf(", %s ±%.4f SE", side, *c.BaselineSE)
		}
		text += ". " + describeTest(c)
	}
	return text + " " + gate.Reason()
}

func describeTest(c ScoreComparison) string {
	finding, tested := map[analysis.Verdict]string{
		analysis.Unchanged: "No significant change", analysis.Improved: "Significantly better", analysis.Regressed: "Significantly worse",
	}[c.Verdict]
	if !tested {
		return "Not tested, for lack of a standard error."
	}
	details := []string{pText(*c.P)}
	if c.Lost != nil {
		details = []string{fmt.Sprintf("paired: %d lost, %d gained", *c.Lost, *c.Gained), details[0]}
	}
	if c.Z != nil {
		details = []string{fmt.Sprintf("z = %.2f", zeroIfBelow(*c.Z, 0.005)), details[0]}
	}
	for _, note := range c.Notes {
		if caveat := caveats[note]; caveat != "" {
			details = append(details, caveat)
		}
	}
	return finding + " (" + strings.Join(details, ", ") + ")."
}

var caveats = map[string]string{
	"conc_differs":     "at another concurrency",
	"n_differs":        "the question sets differ",
	"topology_differs": "on another topology",
}
