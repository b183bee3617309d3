package v1

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

type evalRow struct {
	ID       any   `json:"id"` // text when stored, and the number -1 in an unofficial run
	ConfigID int64 `json:"config_id"`
	config
	SpecAlgorithm  *string        `json:"spec_algorithm"`
	SpecDraftModel *string        `json:"spec_draft_model"`
	Task           string         `json:"task"`
	Date           string         `json:"date"`
	Conc           *int           `json:"conc"`
	Metrics        map[string]any `json:"metrics"`
	Timestamp      string         `json:"timestamp"`
	RunURL         *string        `json:"run_url"`
}

// newEvalRow takes the text settings of one of the eval's points, or nil.
func newEvalRow(e *domain.Eval, at time.Time, runURL string, labels map[string]string) evalRow {
	row := evalRow{config: configOf(&e.Config), Task: e.Task, Date: at.UTC().Format(time.DateOnly), Conc: view.Optional(e.Conc),
		Metrics: e.Metrics.Map(), Timestamp: isoTime(at), RunURL: view.Optional(runURL)}
	if e.Config.SpecMethod != "none" {
		row.SpecAlgorithm, row.SpecDraftModel = view.Optional(labels["spec_algorithm"]), view.Optional(labels["spec_draft_model"])
	}
	return row
}

// spanEvals is what a span's rows are made from.
type spanEvals struct {
	evals  []*domain.Eval
	labels map[store.RunConfig]map[string]string
}

func readEvals(ctx context.Context, s *store.Snapshot, span store.Span) (spanEvals, error) {
	evals, err := s.PublishedEvals(ctx, span)
	if err != nil {
		return spanEvals{}, err
	}
	labels, err := s.SpeculationLabels(ctx, span)
	return spanEvals{evals: evals, labels: labels}, err
}

func evalRows(span spanEvals) []evalRow {
	slices.SortFunc(span.evals, compareEvals)
	rows, numbers := make([]evalRow, len(span.evals)), map[config]int64{}
	for i, e := range span.evals {
		row := newEvalRow(e, e.Run.DatedAt, e.Run.URL, span.labels[store.RunConfig{RunID: e.Run.RunID, Config: e.Config}])
		if numbers[row.config] == 0 {
			numbers[row.config] = row.number()
		}
		row.ID, row.ConfigID = view.ID(e.ID), numbers[row.config]
		rows[i] = row
	}
	return rows
}

func compareEvals(a, b *domain.Eval) int {
	if c := b.Run.Midnight().Compare(a.Run.Midnight()); c != 0 {
		return c
	}
	if c := cmp.Or(cmp.Compare(a.Config.Hardware, b.Config.Hardware), b.Run.CompareRank(a.Run)); c != 0 {
		return c
	}
	return a.Compare(b)
}
