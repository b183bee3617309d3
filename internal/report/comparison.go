package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/view"
)

// A column is one metric in a line's table. Agentic rows of June 2026 have no
// medians, so the first of the metrics that the line has is shown.
type column struct {
	title    string
	metrics  []string
	scale    float64
	decimals int
}

var columns = []column{
	{"tok/s/GPU", []string{domain.Throughput}, 1, 1},
	{"TTFT ms", []string{"median_ttft", "mean_ttft"}, 1000, 0},
	{"TPOT ms", []string{"median_tpot", "mean_tpot"}, 1000, 2},
	{"E2E s", []string{"median_e2el", "mean_e2el"}, 1, 2},
}

// Comparison puts the verdict first, then the evidence.
func Comparison(c *review.Comparison) *Text {
	t := &Text{}
	t.Linef("Gate: %s", c.Gate)
	for _, reason := range c.Reasons {
		t.Linef("  %s: %s", reason.Gate, reason.Text)
	}
	for _, note := range c.Notes {
		t.Linef("  note: %s", note.Text)
	}
	t.Blank()
	t.Linef("Run %s, attempt %d: %s, %s, commit %s", c.Run.ID, c.Run.Attempt, c.Run.Status, c.Run.Date, shortSHA(c.Run.HeadSHA))
	for _, curve := range c.Curves {
		t.curve(curve)
	}
	if len(c.Evals) > 0 {
		t.Blank()
		t.Linef("Evals")
	}
	for _, e := range c.Evals {
		t.Linef("  %s, %s, conc %s", e.ConfigKey, e.Label, orDash(e.Conc))
		for _, score := range append([]review.ScoreComparison{e.ScoreComparison}, e.OtherScores...) {
			t.Linef("    %s", score.Summary)
		}
	}
	return t
}

func (t *Text) curve(c review.CurveComparison) {
	t.Blank()
	t.Linef("%s: %s", c.Label, strings.ReplaceAll(string(c.Verdict), "_", " "))
	if b := c.Baseline; b != nil {
		t.Linef("  Baseline: run %s, attempt %d, %s, commit %s. Points: %d → %d", b.RunID, b.Attempt, b.Date, shortSHA(b.HeadSHA), c.Coverage.Baseline, c.Coverage.New)
	}
	for _, line := range c.Lines {
		t.Blank()
		t.Linef("  %s, %s, %s", line.ConfigKey, line.Label, review.Count(line.GPUs, "GPU"))
		t.Linef("  %s", line.Summary)
		switch before, after := imageText(line.BaselineImage), imageText(line.Image); {
		case before != "" && after != "" && before != after:
			t.Linef("  Image: %s → %s", before, after)
		case after != "":
			t.Linef("  Image: %s", after)
		}
		t.points(line)
	}
}

func imageText(image *view.Image) string {
	if image == nil {
		return ""
	}
	if image.Digest == nil || strings.Contains(image.Ref, "@") {
		return image.Ref
	}
	return fmt.Sprintf("%s (%.15s)", image.Ref, *image.Digest)
}

func (t *Text) points(line review.LineComparison) {
	rows := [][]string{{"conc"}}
	for _, p := range line.Points {
		rows = append(rows, []string{strconv.Itoa(p.Conc)})
	}
	for _, c := range columns {
		if metric := c.metricIn(line); metric != "" {
			title := c.title
			if strings.HasPrefix(metric, "mean_") {
				title = "mean " + title
			}
			rows[0] = append(rows[0], title)
			for i, p := range line.Points {
				rows[i+1] = append(rows[i+1], c.cell(p.Metrics[metric]))
			}
		}
	}
	var footnotes []string
	for i, p := range line.Points {
		switch {
		case p.Excluded:
			rows[i+1] = append(rows[i+1], "unreliable")
		case p.Status != review.Matched && line.Status == review.Matched:
			rows[i+1] = append(rows[i+1], p.Status)
		}
		for _, flag := range p.BaselineFlags {
			footnotes = append(footnotes, "Baseline. "+flag.Reason)
		}
		for _, flag := range p.Flags {
			footnotes = append(footnotes, "This run. "+flag.Reason)
		}
	}
	t.Blank()
	t.Table("    ", rows)
	for _, footnote := range footnotes {
		t.Linef("    * %s", footnote)
	}
}

func (c column) metricIn(line review.LineComparison) string {
	for _, metric := range c.metrics {
		for _, p := range line.Points {
			if _, found := p.Metrics[metric]; found {
				return metric
			}
		}
	}
	return ""
}

func (c column) cell(m review.MetricChange) string {
	number := func(value *float64) string {
		if value == nil {
			return "-"
		}
		return strconv.FormatFloat(*value*c.scale, 'f', c.decimals, 64)
	}
	switch {
	case m.Baseline == nil:
		return number(m.New)
	case m.DeltaPct == nil:
		return number(m.Baseline) + " → " + number(m.New)
	}
	return number(m.Baseline) + " → " + number(m.New) + " (" + review.Percent(*m.DeltaPct) + ")"
}
