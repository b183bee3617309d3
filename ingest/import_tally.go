package ingest

import (
	"context"
	"fmt"

	"github.com/inferencex/ixw/internal/decode/incumbent"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// countSource starts with every row missing, so that only what is read back counts.
func (im *importer) countSource(ctx context.Context) error {
	im.tally = &incumbent.Reconciliation{Source: im.source.Address, Corrections: map[incumbent.Correction]int{},
		Problems: []string{}, Warnings: []string{}, Gone: []string{}}
	for table, t := range map[string]*incumbent.Tally{incumbent.Benchmarks: &im.tally.Benchmarks, incumbent.Evals: &im.tally.Evals} {
		rows, err := im.source.Count(ctx, table)
		if err != nil {
			return err
		}
		t.Source, t.Missing = rows, rows
	}
	return nil
}

// reconcile looks in the warehouse for each row of one run's attempts.
func (im *importer) reconcile(ctx context.Context, attempts []*incumbent.Attempt) error {
	if len(attempts) == 0 {
		return nil
	}
	return im.store.Read(ctx, func(s *store.Snapshot) error {
		runID := attempts[0].Record.RunID
		stored, err := storedByID(ctx, s, attempts)
		if err != nil {
			return err
		}
		reports, err := s.Attempts(ctx, runID)
		if err != nil {
			return err
		}
		problems := map[domain.Source]domain.Problem{}
		for _, a := range reports {
			for _, p := range a.Report.Problems {
				problems[domain.Source{Attempt: a.Attempt, File: p.File, Row: p.Row}] = p
			}
		}
		for _, a := range attempts {
			for _, row := range a.Results {
				problem := problems[domain.Source{Attempt: a.Record.Attempt, File: incumbent.File, Row: row.Line}]
				result := stored[row.Table()][row.ID]
				switch im.tally.Count(row, result, problem.Outcome); {
				case problem.Outcome == domain.Rejected:
					im.problemf("run %d attempt %d: %s %d was rejected: %s", runID, a.Record.Attempt, row.Table(), row.ID, problem.Reason)
				case problem.Outcome == domain.Superseded && result == nil && !problem.IsRepeat():
					im.warn(a.Record, fmt.Sprintf("%s %d is left out: %s", row.Table(), row.ID, problem.Reason))
				}
			}
		}
		return nil
	})
}

// storedByID returns the results that have the rows' ids, by the source's table.
func storedByID(ctx context.Context, s *store.Snapshot, attempts []*incumbent.Attempt) (map[string]map[int64]*domain.Result, error) {
	ids := map[string][]int64{}
	for _, a := range attempts {
		for _, row := range a.Results {
			ids[row.Table()] = append(ids[row.Table()], row.ID)
		}
	}
	points, err := s.PointsByID(ctx, ids[incumbent.Benchmarks])
	if err != nil {
		return nil, err
	}
	evals, err := s.EvalsByID(ctx, ids[incumbent.Evals])
	stored := map[string]map[int64]*domain.Result{incumbent.Benchmarks: {}, incumbent.Evals: {}}
	for _, p := range points {
		stored[incumbent.Benchmarks][p.ID] = &p.Result
	}
	for _, e := range evals {
		stored[incumbent.Evals][e.ID] = &e.Result
	}
	return stored, err
}

// noteGone finds what the incumbent's operators have deleted since an earlier import, and the names that hold rows back.
func (im *importer) noteGone(ctx context.Context) error {
	return im.store.Read(ctx, func(s *store.Snapshot) error {
		imported, err := s.PublishedAttemptsWith(ctx, incumbent.File)
		if err != nil {
			return err
		}
		for _, a := range imported {
			if !im.seen[a] {
				im.tally.Gone = append(im.tally.Gone, fmt.Sprintf("run %d attempt %d", a[0], a[1]))
			}
		}
		status, err := s.Status(ctx)
		if err == nil {
			im.tally.Unknown = status.Unknown
		}
		return err
	})
}
