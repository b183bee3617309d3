package review

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
)

// Count returns "1 point" or "3 points".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// Percent rounds a change for display, with its sign.
func Percent(pct float64) string {
	if math.Abs(pct) < 0.05 {
		return "0.0%"
	}
	return fmt.Sprintf("%+.1f%%", pct)
}

func describeRange(m Movement) string {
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

func summarizeLine(line LineComparison, used, saturatedAfter int) string {
	var sentences []string
	say := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	switch {
	case line.Status == Removed:
		return fmt.Sprintf("Removed: the baseline has conc %s.", concsWith(line, Lost))
	case line.Status == New:
		say("New line: %s with no baseline.", Count(len(line.Points), "point"))
	case used == 0:
		say("Not comparable: no point has a usable counterpart.")
	case used == 1:
		say("%s: %s (1 point).", capitalized(line.Verdict), Percent(*line.TypicalPct))
	default:
		say("%s: typically %s (%s to %s, %d points).", capitalized(line.Verdict), Percent(*line.TypicalPct), Percent(*line.MinPct), Percent(*line.MaxPct), used)
	}
	for _, p := range line.Points {
		if !p.Excluded {
			continue
		}
		culprit := "its baseline is"
		if len(p.Flags) > 0 {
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

func thresholdText(c ScoreComparison) string {
	if text := strconv.FormatFloat(c.Threshold, 'f', -1, 64); len(text) > len("0.90") {
		return text
	}
	return fmt.Sprintf("%.2f", c.Threshold)
}

func pText(p float64) string {
	if p < 0.01 {
		return "p < 0.01"
	}
	return fmt.Sprintf("p = %.2f", p)
}

func summarizeScore(task string, c ScoreComparison) string {
	text := fmt.Sprintf("%s %s %.4f, with no baseline.", task, scoreWord(c.Metric), c.New)
	if c.Baseline != nil {
		text = fmt.Sprintf("%s %s %.4f to %.4f: %+.4f", task, scoreWord(c.Metric), *c.Baseline, c.New, *c.Delta)
		if c.WithinOneSE != nil {
			side := "beyond"
			if *c.WithinOneSE {
				side = "within"
			}
			text += fmt.Sprintf(", %s ±%.4f SE", side, *c.BaselineSE)
		}
		text += ". " + describeTest(c)
	}
	verb := "Fails"
	if c.Gate == Pass {
		verb = "Passes"
	}
	if text += " " + verb + " " + thresholdText(c); c.Marginal != nil && *c.Marginal {
		text += ", marginally"
	}
	return text + "."
}

func describeTest(c ScoreComparison) string {
	finding, tested := map[analysis.Verdict]string{
		analysis.Unchanged: "No significant change", analysis.Improved: "Significantly better", analysis.Regressed: "Significantly worse",
	}[c.Verdict]
	if !tested {
		return "Not tested, for lack of a standard error."
	}
	details := []string{pText(*c.P)}
	if c.Z != nil {
		details = []string{fmt.Sprintf("z = %.2f", *c.Z), details[0]}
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
