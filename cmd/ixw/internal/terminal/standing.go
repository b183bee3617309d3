package terminal

import (
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/metric"
	"github.com/inferencex/ixw/internal/query/published"
	"github.com/inferencex/ixw/internal/review/comment"
)

// Standings gives a ranking for each model and workload of a run.
func Standings(all *published.Standings, _ comment.Options) *Text {
	t := &Text{}
	if len(all.Items) == 0 {
		t.Linef("The run has no benchmark results.")
	}
	for i, standing := range all.Items {
		if i > 0 {
			t.Blank()
		}
		t.Linef("%s", standing.Label)
		t.Linef("  %s", standing.Summary)
		t.ranking(standing.Frontiers)
	}
	if len(all.Notes) > 0 {
		t.Blank()
	}
	for _, note := range all.Notes {
		t.Linef("note: %s", note)
	}
	return t
}

func (t *Text) ranking(frontiers []published.Frontier) {
	if len(frontiers) == 0 {
		return
	}
	y := metric.Of(domain.Throughput)
	rows := [][]string{{"rank", "hardware", "tok/s/GPU", "measured", "per M tokens", "per M output", "tok/s/MW", "covers tok/s/user"}}
	for _, f := range frontiers {
		rows = append(rows, []string{orDash(f.At.Rank), f.Title(), f.At.Text(y), f.At.MeasuredText(y),
			f.At.Cost.TotalText(), f.At.Cost.OutputText(), f.At.PerMegawattText(), f.Span()})
	}
	t.Blank()
	t.Table("  ", rows)
}
