package importer

import (
	"context"
	"fmt"
	"slices"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/decode/incumbent"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/store"
)

// countSource starts with every row missing, so that only what is read back counts.
func (im *importer) countSource(ctx context.Context) error {
	im.tally = &incumbent.Reconciliation{Source: im.source.Address, Corrections: map[incumbent.Correction]int{},
		Problems: []string{}, Warnings: []string{}, Gone: []string{}, OnlyHere: []string{}, LeftOut: []string{}}
	for table, t := range map[string]*incumbent.Tally{incumbent.Benchmarks: &im.tally.Benchmarks, incumbent.Evals: &im.tally.Evals} {
		rows, err := im.source.Count(ctx, table)
		if err != nil {
			return err
		}
		t.Source, t.Missing = rows, rows
	}
	return nil
}

// reconcile looks in the warehouse for each row of one run's attempts, and for results beyond them.
func (im *importer) reconcile(ctx context.Context, attempts []*decode.Artifact) error {
	if len(attempts) == 0 {
		return nil
	}
	return im.store.Read(ctx, func(s *store.Snapshot) error {
		run, err := readBack(ctx, s, attempts[0].Import.Record.RunID)
		if err != nil {
			return err
		}
		for _, attempt := range attempts {
			im.countRows(attempt, run)
			im.noteOnlyHere(attempt.Import.Record, run)
		}
		return nil
	})
}

// A storedRun is what the warehouse holds of an imported run.
type storedRun struct {
	*domain.Run
	names      *catalog.Catalog
	points     []*domain.Point
	evals      []*domain.Eval
	byID       map[string]map[int64]*domain.Result // by the source's table
	pointsByID map[int64]*domain.Point
	problems   map[domain.Source]domain.Problem
}

func readBack(ctx context.Context, s *store.Snapshot, runID int64) (*storedRun, error) {
	points, evals, err := s.AllResults(ctx, runID)
	if err != nil {
		return nil, err
	}
	attempts, err := s.Attempts(ctx, runID)
	if err != nil {
		return nil, err
	}
	run := &storedRun{points: points, evals: evals, pointsByID: map[int64]*domain.Point{}, problems: map[domain.Source]domain.Problem{},
		byID: map[string]map[int64]*domain.Result{incumbent.Benchmarks: {}, incumbent.Evals: {}}}
	if run.Run, err = s.Run(ctx, runID); err != nil {
		return nil, err
	}
	if run.names, err = s.Catalog(ctx); err != nil {
		return nil, err
	}
	for _, p := range points {
		run.byID[incumbent.Benchmarks][p.ID] = &p.Result
		run.pointsByID[p.ID] = p
	}
	for _, e := range evals {
		run.byID[incumbent.Evals][e.ID] = &e.Result
	}
	for _, a := range attempts {
		for _, p := range a.Report.Problems {
			run.problems[domain.Source{Attempt: a.Attempt, File: p.File, Row: p.Row}] = p
		}
	}
	return run, nil
}

func (im *importer) countRows(attempt *decode.Artifact, run *storedRun) {
	record := attempt.Import.Record
	decoded := map[int]*decode.Row{}
	for _, row := range attempt.Rows {
		decoded[row.Index] = row
	}
	for _, row := range attempt.Import.Results {
		problem := run.problems[domain.Source{Attempt: record.Attempt, File: incumbent.File, Row: row.Line}]
		stored := run.byID[row.Table()][row.ID]
		name := fmt.Sprint(row.Table(), " ", row.ID)
		switch {
		case problem.Outcome == domain.Rejected:
			im.problemf("run %d attempt %d: %s was rejected: %s", record.RunID, record.Attempt, name, problem.Reason)
		case problem.Outcome == domain.Superseded && stored == nil && !problem.IsRepeat():
			im.warn(record, name+" is left out: "+problem.Reason)
		case stored != nil && decoded[row.Line] != nil:
			if field := run.difference(decoded[row.Line], stored); field != "" {
				im.warn(record, fmt.Sprintf("%s has another %s here, from %s", name, field, stored.Source))
				stored = nil // Its id is there, but not its values.
			} else if theirs := decoded[row.Line].Result(); theirs != nil {
				im.metrics.compare(record, row, theirs.Metrics, stored.Metrics)
			}
		}
		im.tally.Count(row, stored, problem.Outcome)
	}
}

// difference names a field in which the source's row contradicts the result that has its id, or is "".
// It leaves out the topology, which the incumbent is known to get wrong.
func (run *storedRun) difference(row *decode.Row, stored *domain.Result) string {
	if row.Result() == nil {
		return ""
	}
	if metric, differs := row.Result().Metrics.Contradicts(stored.Metrics); differs {
		return metric
	}
	model, _ := run.names.Model(row.Prefix, row.Checkpoint)
	switch config := row.Result().Config; {
	case model != stored.Config.Model:
		return "model"
	case config.SpecMethod != stored.Config.SpecMethod:
		return "decoding method"
	case config.Framework != stored.Config.Framework:
		return "framework"
	case row.Point == nil:
		return ""
	}
	theirs, ours := row.Point, run.pointsByID[stored.ID]
	switch {
	case theirs.Image.Ref != "" && theirs.Image.Canonical != ours.Image.Canonical:
		return "image"
	case theirs.Workload != ours.Workload:
		return "workload"
	case theirs.OffloadMode != ours.OffloadMode:
		return "offload mode"
	}
	return ""
}

// noteOnlyHere finds the producer's rows that the incumbent has deleted, or has never stored.
// They stay published, since the incumbent also loses good rows.
func (im *importer) noteOnlyHere(attempt domain.Record, run *storedRun) {
	if run.Status != domain.Official || run.Attempt != attempt.Attempt {
		return
	}
	note := func(kind string, r *domain.Result) {
		if !r.HasImportedID() && !r.Held && !r.Withdrawn && slices.Contains(r.VisibleIn, attempt.Attempt) {
			im.tally.OnlyHere = append(im.tally.OnlyHere, fmt.Sprintf("run %d attempt %d: %s %d, from %s", attempt.RunID, attempt.Attempt, kind, r.ID, r.Source))
		}
	}
	for _, p := range run.points {
		if !run.EvalsOnly {
			note("point", &p.Result)
		}
	}
	for _, e := range run.evals {
		note("eval", &e.Result)
	}
}

// noteGone finds what the incumbent's operators have deleted since an earlier import, what is left out, and the names that hold rows back.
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
		if err != nil {
			return err
		}
		im.tally.Unknown = status.Unknown
		for _, a := range status.LeftOut {
			im.tally.LeftOut = append(im.tally.LeftOut, fmt.Sprintf("run %s attempt %d", a.RunID, a.Attempt))
		}
		return nil
	})
}
