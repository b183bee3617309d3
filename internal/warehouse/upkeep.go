package warehouse

import (
	"context"

	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/store"
)

// Reprocess derives a run again from its stored artifacts, with today's decoder and catalog.
func Reprocess(ctx context.Context, s *store.Store, runID int64) error {
	return write(ctx, s, func(w *writer) error { return w.settle(ctx, runID) })
}

// AddToCatalog adds a model or hardware, and returns how many held rows that releases.
func AddToCatalog(ctx context.Context, s *store.Store, a catalog.Addition, by string) (released int, err error) {
	err = write(ctx, s, func(w *writer) error {
		if err := w.catalog.Check(a); err != nil {
			return err
		}
		a.Chip.Vendor, _ = w.catalog.Vendor(a.Chip.Vendor)
		before, err := w.tx.RowCounts(ctx)
		if err != nil {
			return err
		}
		if err := w.addToCatalog(ctx, a, by); err != nil {
			return err
		}
		after, err := w.tx.RowCounts(ctx)
		released = before.Held - after.Held
		return err
	})
	return released, err
}

func (w *writer) addToCatalog(ctx context.Context, a catalog.Addition, by string) error {
	if err := w.tx.AddToCatalog(ctx, a, by); err != nil {
		return err
	}
	onlyUnknown := !w.catalog.ClaimsACopy(a)
	w.catalog = w.catalog.With(a)
	runIDs, err := w.tx.RunIDs(ctx, onlyUnknown)
	if err != nil {
		return err
	}
	return w.settleAll(ctx, runIDs)
}

func (w *writer) settleAll(ctx context.Context, runIDs []int64) error {
	for _, id := range runIDs {
		if err := w.settle(ctx, id); err != nil {
			return err
		}
	}
	return nil
}
