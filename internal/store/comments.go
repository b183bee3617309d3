package store

import (
	"context"
	"time"

	"github.com/inferencex/ixw/internal/domain"
)

// CommentJob is the kind of job that comments on a sweep. It has a run_id among its arguments, and holds that run's pull lock.
const CommentJob = "comment"

const endedAt = `coalesce(r.updated_at, r.started_at, r.created_at)`

// RunsDueAComment returns the sweeps that have ended since a time, in a state that has neither a comment nor a job, oldest first.
//
// Runs that were skipped, or cancelled before they measured anything, are left out.
// So is a sweep whose baseline may be among the older runs that are still to be pulled.
func (s *Store) RunsDueAComment(ctx context.Context, since time.Time) ([]int64, error) {
	var ids []int64
	err := s.pool.QueryRow(ctx, `
		WITH backlog AS MATERIALIZED (
			SELECT min(run_id) AS oldest FROM pulls p
			WHERE requested > served AND last_error IS NULL AND NOT EXISTS (SELECT FROM runs WHERE run_id = p.run_id))
		SELECT array(
			SELECT r.run_id FROM backlog, runs r LEFT JOIN comments c USING (run_id)
			WHERE r.event = 'pull_request' AND `+endedAt+` >= $1
			  AND r.status = 'unofficial' AND r.progress = 'completed' AND NOT r.partial
			  AND (r.points + r.evals > 0 OR r.conclusion = 'failure' AND r.changelog IS NOT NULL OR c.run_id IS NOT NULL)
			  AND (c.attempt, c.ended_at) IS DISTINCT FROM (r.attempt, `+endedAt+`)
			  AND r.run_id < coalesce(backlog.oldest, r.run_id + 1)
			  AND (SELECT polled_at FROM sync_state) IS NOT NULL
			EXCEPT SELECT (args ->> 'run_id')::bigint FROM river_job WHERE kind = $2 AND `+unfinishedJob+`
			ORDER BY 1)`, since, CommentJob).Scan(&ids)
	return ids, wrap(err, "listing sweeps to comment on")
}

// FinishComment records the comment on a run in this state, or why there can be none.
func (s *Store) FinishComment(ctx context.Context, run domain.Record, url, refusal string) error {
	_, err := s.pool.Exec(ctx, `
		INSERT INTO comments (run_id, attempt, ended_at, url, refusal) VALUES ($1, $2, coalesce($3::timestamptz, $4), nullif($5, ''), nullif($6, ''))
		ON CONFLICT (run_id) DO UPDATE
		SET attempt = excluded.attempt, ended_at = excluded.ended_at, handled_at = now(), url = excluded.url, refusal = excluded.refusal`,
		run.RunID, run.Attempt, nullTime(&run.UpdatedAt), run.BeganAt(), url, refusal)
	return wrap(err, "recording the comment on run %d", run.RunID)
}
