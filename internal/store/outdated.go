package store

import "context"

// A migration marks the runs that need more than SQL in a table, and the next start works them off.
// A listing is ascending. Taking a run's mark removes it, and reports whether the run still had one.

func (s *Store) markedRuns(ctx context.Context, table string) (ids []int64, err error) {
	err = s.pool.QueryRow(ctx, `SELECT array_agg(run_id ORDER BY run_id) FROM `+table).Scan(&ids)
	return ids, wrap(err, "listing %s", table)
}

func (tx *Tx) takeMark(ctx context.Context, table string, runID int64) (bool, error) {
	deleted, err := tx.tx.Exec(ctx, `DELETE FROM `+table+` WHERE run_id = $1`, runID)
	return deleted.RowsAffected() > 0, wrap(err, "taking run %d from %s", runID, table)
}

// OutdatedRuns returns the runs that are to be derived again.
func (s *Store) OutdatedRuns(ctx context.Context) ([]int64, error) {
	return s.markedRuns(ctx, "outdated_runs")
}

// TakeOutdated takes a run from OutdatedRuns.
func (tx *Tx) TakeOutdated(ctx context.Context, runID int64) (bool, error) {
	return tx.takeMark(ctx, "outdated_runs", runID)
}

// UnconvertedRuns returns the runs whose files may still be in an encoding that a release guessed.
func (s *Store) UnconvertedRuns(ctx context.Context) ([]int64, error) {
	return s.markedRuns(ctx, "unconverted_runs")
}

// TakeUnconverted takes a run from UnconvertedRuns.
func (tx *Tx) TakeUnconverted(ctx context.Context, runID int64) (bool, error) {
	return tx.takeMark(ctx, "unconverted_runs", runID)
}

// UncheckedOrigins returns the runs that an earlier release may have published though they are of another repository.
func (s *Store) UncheckedOrigins(ctx context.Context) ([]int64, error) {
	return s.markedRuns(ctx, "unchecked_origins")
}

// TakeUncheckedOrigin takes a run from UncheckedOrigins.
func (tx *Tx) TakeUncheckedOrigin(ctx context.Context, runID int64) (bool, error) {
	return tx.takeMark(ctx, "unchecked_origins", runID)
}
