package store

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/internal/domain"
)

// The bookkeeping of pulls changes no result, so it does not wait for the writers' turn.

// NoteSightings asks for a pull of each run that has changed since its last.
func (s *Store) NoteSightings(ctx context.Context, sightings []domain.Sighting) error {
	batch := &pgx.Batch{}
	// In one order, so that two callers cannot deadlock.
	for _, seen := range slices.SortedFunc(slices.Values(sightings), func(a, b domain.Sighting) int { return cmp.Compare(a.RunID, b.RunID) }) {
		batch.Queue(`
			INSERT INTO pulls (run_id, requested, seen_attempt, seen_update, urgent) VALUES ($1, 1, $2, $3, $4)
			ON CONFLICT (run_id) DO UPDATE SET requested = pulls.requested + 1, seen_attempt = $2, seen_update = $3, urgent = $4
			WHERE (pulls.attempt IS NULL OR pulls.attempt < $2 OR pulls.attempt = $2 AND pulls.updated_at < $3)
			  AND (pulls.requested > pulls.served AND pulls.seen_attempt = $2 AND pulls.seen_update = $3) IS NOT TRUE`,
			seen.RunID, seen.Attempt, nullTime(&seen.UpdatedAt), seen.Urgent)
	}
	return wrap(s.pool.SendBatch(ctx, batch).Close(), "noting runs to pull")
}

// RequestPull asks for a pull of a run, whether or not it has changed.
func (s *Store) RequestPull(ctx context.Context, runID int64) error {
	return s.NoteSightings(ctx, []domain.Sighting{{RunID: runID, Attempt: math.MaxInt32}})
}

// RequestRechecks asks for a pull of the runs that wait for something: those that are due, or all.
func (s *Store) RequestRechecks(ctx context.Context, all bool) error {
	_, err := s.pool.Exec(ctx, `
		UPDATE pulls SET requested = requested + 1, recheck_at = NULL
		WHERE run_id IN (SELECT run_id FROM pulls WHERE recheck_at IS NOT NULL AND ($1 OR recheck_at <= now()) FOR UPDATE SKIP LOCKED)`, all)
	return wrap(err, "noting runs to pull again")
}

// WantedRuns returns the runs with a request that no pull has served, oldest first.
func (s *Store) WantedRuns(ctx context.Context) ([]int64, error) {
	var ids []int64
	err := s.pool.QueryRow(ctx, `SELECT array(SELECT run_id FROM pulls WHERE requested > served ORDER BY run_id)`).Scan(&ids)
	return ids, wrap(err, "listing runs to pull")
}

// A PullState is where a run stands with GitHub. It is zero for a run never heard of.
type PullState struct {
	Requested, Served int64
	// Outlived marks a run so old that GitHub no longer listed its artifacts.
	Outlived  bool
	LastError string
}

// Wanted reports whether a request is waiting.
func (p PullState) Wanted() bool { return p.Requested > p.Served }

// PullState returns where a run stands with GitHub.
func (s *Snapshot) PullState(ctx context.Context, runID int64) (PullState, error) {
	var p PullState
	err := s.tx.QueryRow(ctx, `SELECT requested, served, outlived, last_error FROM pulls WHERE run_id = $1`, runID).
		Scan(&p.Requested, &p.Served, &p.Outlived, nullText(&p.LastError))
	if errors.Is(err, pgx.ErrNoRows) {
		return p, nil
	}
	return p, wrap(err, "reading the pull state of run %d", runID)
}

// PullState is the same, outside a snapshot.
func (s *Store) PullState(ctx context.Context, runID int64) (p PullState, err error) {
	err = s.Read(ctx, func(snapshot *Snapshot) error { p, err = snapshot.PullState(ctx, runID); return err })
	return p, err
}

// A PullResult is how a pull ended.
type PullResult struct {
	// Served is the count of requests that this answers for good, or 0 if they still stand.
	Served int64
	// Seen is the completed state that they are answered for, or zero.
	Seen     domain.Sighting
	Outlived bool
	Error    string
	// RecheckWithin, if above 0, asks for another pull: after half as long again as the run has waited, and at most this long.
	RecheckWithin time.Duration
}

// FinishPull records how a pull ended. before is the state from which it began.
func (s *Store) FinishPull(ctx context.Context, runID int64, before PullState, result PullResult) error {
	const statement = `
		INSERT INTO pulls (run_id, served, attempt, updated_at, outlived, last_error, failed_at, recheck_since, recheck_at)
		VALUES ($1, $2, $3, $4, $5, $6, CASE WHEN $6::text IS NOT NULL THEN now() END, CASE WHEN $7 THEN now() END, CASE WHEN $7 THEN now() END)
		ON CONFLICT (run_id) DO UPDATE SET served = greatest(pulls.served, $2), attempt = coalesce($3, pulls.attempt),
			updated_at = coalesce($4, pulls.updated_at), outlived = $5, last_error = $6, failed_at = excluded.failed_at,
			recheck_since = CASE WHEN $7 THEN coalesce(pulls.recheck_since, now()) WHEN $2 = 0 THEN pulls.recheck_since END,
			recheck_at = CASE WHEN $7 THEN now() + least((now() - coalesce(pulls.recheck_since, now())) / 2, $8)
				WHEN $2 = 0 THEN pulls.recheck_at END`
	args := []any{runID, result.Served, nullInt(&result.Seen.Attempt), nullTime(&result.Seen.UpdatedAt), result.Outlived, nullText(&result.Error),
		result.RecheckWithin > 0, result.RecheckWithin}
	if result.Error == before.LastError && result.Outlived == before.Outlived {
		_, err := s.pool.Exec(ctx, statement, args...)
		return wrap(err, "recording the pull of run %d", runID)
	}
	return s.Write(ctx, func(tx *Tx) error { // A run's replies show both.
		tx.changed = true
		_, err := tx.tx.Exec(ctx, statement, args...)
		return wrap(err, "recording the pull of run %d", runID)
	})
}

// ChargeOnDemand counts bytes against what anonymous callers may store, unless that would pass limit.
func (s *Store) ChargeOnDemand(ctx context.Context, runID, bytes, limit int64) (fits bool, err error) {
	err = s.Write(ctx, func(tx *Tx) error {
		tag, err := tx.tx.Exec(ctx, `
			INSERT INTO pulls (run_id, on_demand_bytes) SELECT $1::bigint, $2::bigint
			WHERE (SELECT coalesce(sum(on_demand_bytes), 0) FROM pulls) + $2 <= $3
			ON CONFLICT (run_id) DO UPDATE SET on_demand_bytes = pulls.on_demand_bytes + $2`, runID, bytes, limit)
		fits = tag.RowsAffected() > 0
		return wrap(err, "counting the bytes of run %d", runID)
	})
	return fits, err
}

// OnDemandBytes returns how much has been stored for anonymous callers.
func (s *Store) OnDemandBytes(ctx context.Context) (bytes int64, err error) {
	err = s.pool.QueryRow(ctx, `SELECT coalesce(sum(on_demand_bytes), 0) FROM pulls`).Scan(&bytes)
	return bytes, wrap(err, "counting on-demand bytes")
}

// The numbers that WithPullLock takes for a poll of the recent runs and of all time, which no run has.
const (
	PollLock    = 0
	HistoryLock = domain.MaxID + 1
)

// WithPullLock runs work while no other process pulls that run. The lock has a
// connection of its own, so that waiting holders cannot starve the pool, and it ends with a killed process.
func (s *Store) WithPullLock(ctx context.Context, runID int64, work func() error) error {
	conn, err := pgx.ConnectConfig(ctx, s.pool.Config().ConnConfig)
	if err != nil {
		return wrap(err, "connecting to Postgres")
	}
	defer func() { _ = conn.Close(context.WithoutCancel(ctx)) }()
	stopExplaining := s.explainWait(ctx, -1-runID, "another pull")
	_, err = conn.Exec(ctx, `SELECT pg_advisory_lock(`+pullLockKey("$1")+`)`, runID)
	stopExplaining()
	if err != nil {
		return wrap(err, "waiting for another pull of run %d", runID)
	}
	return work()
}

// pullLockKey is negative, which keeps it apart from the other advisory locks.
func pullLockKey(runID string) string { return `-1 - (` + runID + `)::bigint` }

// HasRun reports whether a run is stored, and whether it is complete. A merge run is complete only with its source.
func (s *Store) HasRun(ctx context.Context, runID int64) (found, complete bool, err error) {
	err = s.pool.QueryRow(ctx, `
		SELECT count(*) > 0, count(*) FILTER (WHERE measuring.progress = 'completed') > 0
		FROM runs r LEFT JOIN runs measuring ON measuring.run_id = coalesce(r.reuses_run_id, r.run_id)
		WHERE r.run_id = $1`, runID).Scan(&found, &complete)
	return found, complete, wrap(err, "looking for run %d", runID)
}
