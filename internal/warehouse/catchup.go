package warehouse

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/inferencex/ixw/internal/store"
)

// CatchUp derives the runs that a migration has marked as outdated. Each loses its
// mark in the same transaction, so processes share the work and resume a killed one's.
//
// A run that fails keeps its rows and its mark: it must not lock operators out of the rest.
func CatchUp(ctx context.Context, s *store.Store) error {
	if err := readGPUFiles(ctx, s); err != nil {
		return err
	}
	if err := readFileFacts(ctx, s); err != nil {
		return err
	}
	if err := deriveOutdatedRuns(ctx, s); err != nil {
		return err
	}
	return AdoptTraces(ctx, s)
}

func deriveOutdatedRuns(ctx context.Context, s *store.Store) error {
	ids, err := s.OutdatedRuns(ctx)
	if len(ids) == 0 {
		return err
	}
	slog.Info("deriving an earlier release's runs again", "runs", len(ids))
	if err := s.Analyze(ctx); err != nil { // A restored dump has no statistics.
		return err
	}
	// All files come first, since deriving one run reads those of its merge runs too.
	unconverted, err := s.UnconvertedRuns(ctx)
	if err != nil {
		return err
	}
	if err := upgradeEach(ctx, s, unconverted, (*writer).convertFiles); err != nil {
		return err
	}
	if err := upgradeEach(ctx, s, ids, (*writer).deriveOutdated); err != nil {
		return err
	}
	return s.Analyze(ctx)
}

func upgradeEach(ctx context.Context, s *store.Store, runIDs []int64, upgrade func(*writer, context.Context, int64) error) error {
	for _, id := range runIDs {
		err := write(ctx, s, func(w *writer) error { return upgrade(w, ctx, id) })
		if err != nil && (ctx.Err() != nil || store.IsUnavailable(err)) {
			return fmt.Errorf("deriving run %d again: %w", id, err)
		}
		if err != nil {
			slog.Warn("a run stays as an earlier release derived it", "run", id, "error", err)
		}
	}
	return nil
}

func (w *writer) deriveOutdated(ctx context.Context, runID int64) error {
	outdated, err := w.tx.TakeOutdated(ctx, runID)
	if !outdated {
		return err
	}
	return w.settle(ctx, runID)
}
