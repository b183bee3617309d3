package warehouse

import (
	"context"
	"errors"

	"github.com/inferencex/ixw/internal/derive"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// Erasable returns a run, unless it is official or unknown. For one that is erased already, it returns a domain.ErrErased.
func Erasable(ctx context.Context, s *store.Snapshot, runID int64) (*domain.Run, error) {
	if err := s.RefuseErased(ctx, runID); err != nil {
		return nil, err
	}
	run, err := s.Run(ctx, runID)
	if err != nil {
		return nil, s.ExplainAbsence(ctx, runID, err)
	}
	if run.Status == domain.Official {
		return nil, domain.Invalidf("run %d is official: withdraw it first", runID)
	}
	return run, nil
}

// Erase removes a run for good, with all that is derived from it and the files that no other run uses.
func Erase(ctx context.Context, s *store.Store, e domain.Erasure) error {
	if err := e.Validate(); err != nil {
		return err
	}
	e.At = now()
	return s.WithPullLock(ctx, e.RunID, func() error {
		return write(ctx, s, func(w *writer) error { return w.erase(ctx, e) })
	})
}

func (w *writer) erase(ctx context.Context, e domain.Erasure) error {
	run, err := Erasable(ctx, &w.tx.Snapshot, e.RunID)
	if err != nil {
		return err
	}
	related, err := w.relatives(ctx, run)
	if err != nil {
		return err
	}
	if err := w.tx.Erase(ctx, e); err != nil {
		return err
	}
	for _, before := range related {
		if err := w.settle(ctx, before.RunID); err != nil {
			return err
		}
		after, err := w.tx.Run(ctx, before.RunID)
		if err != nil {
			return err
		}
		if err := checkUnharmed(before, after, e.RunID); err != nil {
			return err
		}
	}
	return w.tx.DeleteUnused(ctx)
}

// relatives returns the stored runs that are derived from a run: its merge runs, or its sweep.
func (w *writer) relatives(ctx context.Context, run *domain.Run) ([]*domain.Run, error) {
	related, err := w.tx.MergesOf(ctx, run.RunID)
	if err != nil || run.Reuses.RunID == 0 {
		return related, err
	}
	sweep, err := w.tx.Run(ctx, run.Reuses.RunID)
	if errors.Is(err, domain.ErrNotFound) {
		return related, nil
	}
	return append(related, sweep), err
}

// checkUnharmed refuses an erasure that would publish another run, or take its results.
func checkUnharmed(before, after *domain.Run, erasedID int64) error {
	switch {
	case after.Status == domain.Official && before.Status != domain.Official:
		return domain.Invalidf("without run %d, run %d would be published: withdraw that first", erasedID, before.RunID)
	case after.Status == domain.Official && (after.Reuses.RunID != 0 || after.Points+after.Evals > 0) && after.Reuses.RunID != before.Reuses.RunID:
		return domain.Invalidf("without run %d, merge run %d would publish other results: withdraw that first", erasedID, before.RunID)
	case after.Points+after.Evals < before.Points+before.Evals:
		return domain.Invalidf("run %d holds results of run %d: erase that first", erasedID, before.RunID)
	}
	return nil
}

// dropCarried takes the results of an erased sweep from a merge run that has brought them along.
func (w *writer) dropCarried(ctx context.Context, mergeID int64) error {
	in, err := w.loadInput(ctx, mergeID)
	if err != nil {
		return err
	}
	var names []string
	for _, a := range derive.Carried(in.Attempts, in.Changes) {
		names = append(names, a.Name)
	}
	if err := w.tx.DeleteArtifacts(ctx, mergeID, names); err != nil {
		return err
	}
	_, _, err = w.deriveRun(ctx, mergeID)
	return err
}

// adoptErasure takes a note from an export. No ingest destroys a run.
func (w *writer) adoptErasure(ctx context.Context, runID int64, e domain.Erasure) error {
	e.RunID = runID
	_, err := w.tx.Run(ctx, runID)
	if errors.Is(err, domain.ErrNotFound) {
		return w.tx.Erase(ctx, e)
	}
	if err != nil {
		return err
	}
	return domain.Invalidf("%s. This warehouse still has it: see ixw runs erase", e)
}
