package store

import "context"

// OutdatedRuns returns the runs that a migration has marked to be derived again, ascending.
func (s *Store) OutdatedRuns(ctx context.Context) (ids []int64, err error) {
	err = s.pool.QueryRow(ctx, `SELECT array_agg(run_id ORDER BY run_id) FROM outdated_runs`).Scan(&ids)
	return ids, wrap(err, "listing outdated runs")
}

// TakeOutdated removes a run's mark, and reports whether it still had one.
func (tx *Tx) TakeOutdated(ctx context.Context, runID int64) (bool, error) {
	deleted, err := tx.tx.Exec(ctx, `DELETE FROM outdated_runs WHERE run_id = $1`, runID)
	return deleted.RowsAffected() > 0, wrap(err, "taking outdated run %d", runID)
}

// UnconvertedRuns returns the runs whose files may still be in an encoding that a release guessed, ascending.
func (s *Store) UnconvertedRuns(ctx context.Context) (ids []int64, err error) {
	err = s.pool.QueryRow(ctx, `SELECT array_agg(run_id ORDER BY run_id) FROM unconverted_runs`).Scan(&ids)
	return ids, wrap(err, "listing unconverted runs")
}

// TakeUnconverted removes a run's mark, and reports whether it still had one.
func (tx *Tx) TakeUnconverted(ctx context.Context, runID int64) (bool, error) {
	deleted, err := tx.tx.Exec(ctx, `DELETE FROM unconverted_runs WHERE run_id = $1`, runID)
	return deleted.RowsAffected() > 0, wrap(err, "taking unconverted run %d", runID)
}
