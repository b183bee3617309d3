package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// A RunSpan is a workflow's runs that were created from one second to another.
type RunSpan struct {
	Workflow    string
	First, Last time.Time
}

// A Window is a span, and how its last listing went.
type Window struct {
	RunSpan
	Split     bool
	ETags     []string  // of each page; empty for one that failed
	ScannedAt time.Time // zero if it has never been asked for
	Failure   string
}

var windowColumns = columnsOf(`workflow, first, last, split, etags, scanned_at, failure`)

func (w *Window) fields() []any {
	return []any{&w.Workflow, nullTime(&w.First), nullTime(&w.Last), &w.Split, &w.ETags, &w.ScannedAt, nullText(&w.Failure)}
}

// Windows returns the recent windows that have been scanned, or those of all time.
func (s *Store) Windows(ctx context.Context, repo string, recent bool) (map[RunSpan]Window, error) {
	windows, w := map[RunSpan]Window{}, Window{}
	rows, _ := s.pool.Query(ctx, `SELECT `+windowColumns.String()+` FROM sync_windows WHERE repo = $1 AND recent = $2`, repo, recent)
	_, err := pgx.ForEachRow(rows, w.fields(), func() error {
		windows[w.RunSpan] = w
		return nil
	})
	return windows, wrap(err, "reading the sync's progress")
}

// SaveWindow records a window, once its runs have been noted.
func (s *Store) SaveWindow(ctx context.Context, repo string, recent bool, w Window) error {
	statement := columnsOf(windowColumns.String()+`, repo, recent`).upsert("sync_windows", "repo, recent, workflow, first, last")
	_, err := s.pool.Exec(ctx, statement, append(w.fields(), repo, recent)...)
	return wrap(err, "recording the sync's progress")
}

// FinishPoll records a poll of the recent runs that began at a time, and its error or "".
// It forgets the recent windows of past days.
func (s *Store) FinishPoll(ctx context.Context, began time.Time, failure string) error {
	_, err := s.pool.Exec(ctx, `
		WITH forgotten AS (DELETE FROM sync_windows WHERE recent AND scanned_at < now() - interval '1 day')
		UPDATE sync_state SET last_error = $2,
			recent_at = CASE WHEN $2::text IS NULL THEN $1 ELSE recent_at END,
			polled_at = CASE WHEN $2::text IS NULL AND history_listed THEN $1 ELSE polled_at END`,
		began, nullText(&failure))
	return wrap(err, "recording the poll")
}

// FinishHistoryPoll records whether every window of all time has been asked for, and why one is not listed or "".
func (s *Store) FinishHistoryPoll(ctx context.Context, allAsked bool, failure string) error {
	_, err := s.pool.Exec(ctx, `
		UPDATE sync_state SET history_error = $2, history_listed = history_listed OR $1,
			polled_at = CASE WHEN $1 THEN coalesce(recent_at, polled_at) ELSE polled_at END`,
		allAsked, nullText(&failure))
	return wrap(err, "recording the poll")
}
