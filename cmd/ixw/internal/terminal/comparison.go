package terminal

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/review/comment"
	"github.com/inferencex/ixw/internal/review/unstored"
	"github.com/inferencex/ixw/internal/review/words"
)

// Comparison puts the verdict first, then the evidence.
func Comparison(c *review.Comparison, options comment.Options) *Text {
	t := &Text{}
	t.Linef("Gate: %s", c.Gate)
	t.Linef("%s", c.HeadlineWords())
	for _, cause := range review.Causes(c.Reasons) {
		t.Linef("  %s: %s", cause.Gate, cause.Text)
		for _, symptom := range cause.Symptoms {
			t.Linef("        - %s", symptom.Told(cause.About))
		}
		if !unstored.Is(c) {
			t.Linef("        %s%s", strings.TrimRight(options.PublicURL, "/"), c.EvidencePath(cause.About))
		}
	}
	for _, note := range c.OtherNotes() {
		t.Linef("  note: %s", note.Text)
	}
	if !unstored.Is(c) {
		t.Blank()
		t.runRef(c.Run)
	}
	for _, curve := range c.WorstFirst() {
		t.curve(curve, options.Metrics)
	}
	if len(c.Evals) > 0 {
		t.Blank()
		t.Linef("Evals")
	}
	for _, e := range slices.SortedStableFunc(slices.Values(c.Evals), review.CompareEvals) {
		t.Linef("  %s, %s, conc %s", e.ConfigKey, e.Label, orDash(e.Conc))
		for _, score := range append([]review.ScoreComparison{e.ScoreComparison}, e.OtherScores...) {
			t.Linef("    %s", score.Summary)
		}
	}
	return t
}

func (t *Text) runRef(r view.RunRef) {
	t.Linef("Run %s, attempt %d: %s, %s, commit %s", r.ID, r.Attempt, r.Status, r.Date, shortSHA(r.HeadSHA))
}

func (t *Text) curve(c review.CurveComparison, metrics []string) {
	t.Blank()
	t.Linef("%s: %s", c.Label, review.VerdictName(c.Verdict))
	switch b := c.Baseline; {
	case b == nil:
	case b.Path != "":
		t.Linef("  Baseline: %s. Points: %d → %d", b.Path, c.Coverage.Baseline, c.Coverage.New)
	default:
		t.Linef("  Baseline: run %s, attempt %d, %s, commit %s. Points: %d → %d", b.RunID, b.Attempt, b.Date, shortSHA(b.HeadSHA), c.Coverage.Baseline, c.Coverage.New)
	}
	if c.ByFrontier() {
		t.Linef("  %s", c.Frontier.Summary)
	} else if frontier := c.Interpolation(); !frontier.Empty() {
		t.Linef("  %s", frontier)
	}
	for _, line := range c.LinesWorstFirst() {
		t.Blank()
		t.Linef("  %s, %s, %s", line.ConfigKey, line.Label, domain.Count(line.GPUs, "GPU"))
		t.Linef("  %s %s", line.Summary, line.Noise())
		switch before, after := imageText(line.BaselineImage), imageText(line.Image); {
		case before != "" && after != "" && before != after:
			t.Linef("  Image: %s → %s", before, after)
		case after != "":
			t.Linef("  Image: %s", after)
		}
		for _, sentence := range line.Explanation() {
			t.Linef("  %s", sentence)
		}
		t.points(line, metrics)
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

func (t *Text) points(line review.LineComparison, metrics []string) {
	rows := [][]string{{"conc"}}
	for _, p := range line.Points {
		rows = append(rows, []string{strconv.Itoa(p.Conc)})
	}
	for _, c := range review.Narrow(metrics, line.Measured()) {
		rows[0] = append(rows[0], c.Title().String())
		for i, p := range line.Points {
			rows[i+1] = append(rows[i+1], c.Change(p.Metrics[c.Metric]))
		}
	}
	var footnotes []words.Phrase
	for i, p := range line.Points {
		rows[i+1] = append(rows[i+1], line.Mark(p).String())
		footnotes = append(footnotes, p.Footnotes()...)
	}
	t.Blank()
	t.Table("    ", rows)
	for _, footnote := range footnotes {
		t.Linef("    * %s", footnote)
	}
}
