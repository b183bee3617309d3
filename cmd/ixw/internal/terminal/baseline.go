package terminal

import (
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/published"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/review/comment"
)

// Baseline shows a config key's newest official results.
func Baseline(b *published.KeyBaseline, options comment.Options) *Text {
	t, when := &Text{}, "now"
	if b.Date != nil {
		when = "on " + *b.Date
	}
	if len(b.Lines)+len(b.Evals) == 0 {
		t.Linef("%s has nothing published %s", b.ConfigKey, when)
		return t
	}
	t.Linef("%s, as published %s", b.ConfigKey, when)
	for i := range b.Lines {
		t.publishedLine(&b.Lines[i], options.Metrics)
	}
	if len(b.Evals) > 0 {
		t.Blank()
		t.Linef("Evals")
	}
	for _, e := range b.Evals {
		t.Linef("  %s, conc %s, run %s: %s %s %.4f. %s", e.Label, orDash(e.Conc), e.Run.ID, e.Task, e.Metric, e.Score, e.Reason)
	}
	return t
}

func (t *Text) publishedLine(line *published.Line, metrics []string) {
	t.Blank()
	t.Linef("%s, %s, %s", line.CurveLabel, line.Label, domain.Count(line.GPUs, "GPU"))
	run := line.Run
	t.Linef("  Run %s, attempt %d, %s, commit %s, pull request %s", run.ID, run.Attempt, run.Date, shortSHA(run.HeadSHA), orDash(run.PR))
	if line.Image != nil {
		t.Linef("  Image: %s", imageText(line.Image))
	}
	if line.Checkpoint != nil {
		t.Linef("  Checkpoint: %s", *line.Checkpoint)
	}
	if len(line.Nodes) > 0 {
		t.Linef("  Nodes: %s", strings.Join(line.Nodes, ", "))
	} else if len(line.Clusters) > 0 {
		t.Linef("  Clusters: %s", strings.Join(line.Clusters, ", "))
	}
	if !line.Current {
		t.Linef("  A newer run of this curve has replaced these points.")
	}
	columns, rows := review.Columns(metrics, review.MeasuredOn(line)), [][]string{{"conc"}}
	for _, c := range columns {
		rows[0] = append(rows[0], c.Title().String())
	}
	for i, p := range line.Points {
		cells := []string{strconv.Itoa(p.Conc)}
		for _, c := range columns {
			cells = append(cells, c.Of(&line.Points[i]))
		}
		rows = append(rows, cells)
	}
	t.Blank()
	t.Table("    ", rows)
	for _, p := range line.Points {
		for _, flag := range p.Flags {
			t.Linef("    * %s", flag.Reason)
		}
	}
}
