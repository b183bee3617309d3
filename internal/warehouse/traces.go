package warehouse

import (
	"context"
	"errors"
	"slices"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// AdoptTraces gives points the metrics of the traces that were stored after them. Whoever stores
// attachments calls it after a batch, since it derives whole runs. CatchUp makes up for a call that was missed.
func AdoptTraces(ctx context.Context, s *store.Store) error {
	ids, err := s.NewlyTracedRuns(ctx)
	if err != nil {
		return err
	}
	return upgradeEach(ctx, s, ids, (*writer).deriveNewlyTraced)
}

func (w *writer) deriveNewlyTraced(ctx context.Context, runID int64) error {
	marked, err := w.tx.TakeNewlyTraced(ctx, runID)
	if !marked {
		return err
	}
	_, _, err = w.deriveRun(ctx, runID)
	if errors.Is(err, domain.ErrNotFound) { // The results find the traces when they arrive.
		return nil
	}
	return err
}

// traceMetrics spares most runs a statement: those among whose points none is agentic.
func traceMetrics(ctx context.Context, s *store.Snapshot, runID int64, points []*domain.Point) (map[int64]domain.Metrics, error) {
	if !slices.ContainsFunc(points, func(p *domain.Point) bool { return p.Workload.Agentic() }) {
		return nil, nil
	}
	return s.TraceMetrics(ctx, runID)
}
