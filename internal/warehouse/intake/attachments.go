package intake

import (
	"cmp"
	"context"
	"fmt"

	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse"
	"github.com/inferencex/ixw/internal/warehouse/attach"
	"github.com/inferencex/ixw/internal/warehouse/folder"
)

// A storedAttempt has its results in the warehouse, and its attachments still in its sources.
type storedAttempt struct {
	sources []folder.Source
	runID   int64
	attempt int
}

// newStoredAttempt gives a merge run's attachments to the sweep that it carries.
func newStoredAttempt(sources []folder.Source, a warehouse.Ingested) storedAttempt {
	return storedAttempt{sources, cmp.Or(a.Run.Reuses.RunID, a.Run.RunID), cmp.Or(a.Run.Reuses.Attempt, a.Attempt.Attempt)}
}

func attachAll(ctx context.Context, s *store.Store, attempts []storedAttempt, report func(attach.Attached)) error {
	if report == nil {
		report = attach.Attached.Log
	}
	for _, stored := range attempts {
		a := attach.NewAttacher(s, stored.runID, stored.attempt)
		err := a.SaveFrom(ctx, stored.sources)
		report(a.Attached)
		if err != nil {
			return fmt.Errorf("the results are stored, but not all logs and samples, so ingest again: run %d: %w", stored.runID, err)
		}
	}
	if len(attempts) == 0 {
		return ctx.Err()
	}
	return warehouse.AdoptTraces(ctx, s)
}
