package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// A Window is a span of creation time whose runs have been noted.
type Window struct {
	First, Last time.Time
	Split       bool
	ETags       []string // of each page
	ScannedAt   time.Time
}

// Windows returns the windows scanned so far, by their first and last second.
func (s *Store) Windows(ctx context.Context, repo string) (map[[2]time.Time]Window, error) {
	windows, w := map[[2]time.Time]Window{}, Window{}
	rows, _ := s.pool.Query(ctx, `SELECT first, last, split, etags, scanned_at FROM sync_windows WHERE repo = $1`, repo)
	_, err := pgx.ForEachRow(rows, []any{nullTime(&w.First), nullTime(&w.Last), &w.Split, &w.ETags, &w.ScannedAt}, func() error {
		windows[[2]time.Time{w.First, w.Last}] = w
		return nil
	})
	return windows, wrap(err, "reading the sync's progress")
}

// SaveWindow records a window, once its runs have been noted.
func (s *Store) SaveWindow(ctx context.Context, repo string, w Window) error {
	_, err := s.pool.Exec(ctx, columnsOf(`repo, first, last, split, etags, scanned_at`).upsert("sync_windows", "repo, first, last"),
		repo, w.First, w.Last, w.Split, w.ETags, w.ScannedAt)
	return wrap(err, "recording the sync's progress")
}

// FinishPoll records a poll that began at a time, and its error or "".
func (s *Store) FinishPoll(ctx context.Context, began time.Time, failure string) error {
	_, err := s.pool.Exec(ctx, `UPDATE sync_state SET last_error = $2, polled_at = CASE WHEN $2::text IS NULL THEN $1 ELSE polled_at END`,
		began, nullText(&failure))
	return wrap(err, "recording the poll")
}
