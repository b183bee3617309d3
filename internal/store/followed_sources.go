package store

import (
	"context"
	"time"
)

// A FollowedSource says how following another warehouse last went.
type FollowedSource struct {
	Source string `json:"source"`
	// CaughtUpAt is the start of the last pass that left nothing to copy.
	CaughtUpAt *time.Time `json:"caught_up_at"`
	Error      *string    `json:"error"`
}

// FollowedSources lists them by address.
func (s *Snapshot) FollowedSources(ctx context.Context) (sources []FollowedSource, err error) {
	err = s.tx.QueryRow(ctx, `SELECT coalesce(jsonb_agg(f ORDER BY source), '[]') FROM followed_sources f`).Scan(&sources)
	return sources, wrap(err, "listing the followed warehouses")
}

// FinishFollowing records a pass that began at a time, and its error or "".
// It forgets other sources that nobody has asked for a day and, if it went well, those that never did, such as a mistyped address.
func (s *Store) FinishFollowing(ctx context.Context, source string, began time.Time, failure string) error {
	_, err := s.pool.Exec(ctx, `
		WITH forgotten AS (
			DELETE FROM followed_sources WHERE source <> $1 AND (asked_at < now() - interval '1 day' OR caught_up_at IS NULL AND $3::text IS NULL))
		INSERT INTO followed_sources AS old (source, asked_at, caught_up_at, error)
		VALUES ($1, $2, CASE WHEN $3::text IS NULL THEN $2::timestamptz END, $3)
		ON CONFLICT (source) DO UPDATE SET asked_at = $2, caught_up_at = coalesce(excluded.caught_up_at, old.caught_up_at), error = $3`,
		source, began, nullText(&failure))
	return wrap(err, "recording how following went")
}
