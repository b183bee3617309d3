package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/trace"
)

// TraceMetrics returns, by id, what the traces of a run's stored points add to their metrics.
func (s *Snapshot) TraceMetrics(ctx context.Context, runID int64) (map[int64]domain.Metrics, error) {
	var ids []int64
	err := s.tx.QueryRow(ctx, `
		SELECT array(SELECT id FROM points WHERE run_id = $1 AND isl IS NULL
			AND EXISTS (SELECT FROM attachments JOIN traces USING (content_id) WHERE run_id = $1))`, runID).Scan(&ids)
	if err != nil || len(ids) == 0 {
		return nil, wrap(err, "looking for the traces of run %d", runID)
	}
	files, err := s.TraceFiles(ctx, ids)
	if err != nil {
		return nil, err
	}
	metrics := map[int64]domain.Metrics{}
	for id, ofPoint := range files {
		var summary trace.Summary
		for _, file := range ofPoint {
			summary.Fill(&file.Summary)
		}
		if numbers := summary.Metrics(); len(numbers) > 0 {
			metrics[id] = domain.NewMetrics(numbers, nil)
		}
	}
	return metrics, nil
}

// markNewlyTraced locks a mark that is there already, so that no writer can take it before this trace is visible.
func markNewlyTraced(ctx context.Context, tx pgx.Tx, runID int64) error {
	_, err := tx.Exec(ctx, `INSERT INTO newly_traced_runs VALUES ($1) ON CONFLICT (run_id) DO UPDATE SET run_id = $1`, runID)
	return err
}

// NewlyTracedRuns returns the runs that have got a trace since they were derived.
func (s *Store) NewlyTracedRuns(ctx context.Context) ([]int64, error) {
	return s.markedRuns(ctx, "newly_traced_runs")
}

// TakeNewlyTraced takes a run from NewlyTracedRuns.
func (tx *Tx) TakeNewlyTraced(ctx context.Context, runID int64) (bool, error) {
	return tx.takeMark(ctx, "newly_traced_runs", runID)
}
