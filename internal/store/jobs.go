package store

import (
	"context"
	"strconv"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivertype"
)

// The kinds of job in River's queue. Both have a run_id among their arguments, which for a poll is the number of its lock.
const (
	PullJob = "pull"
	PollJob = "poll"
)

const unfinishedJob = `state IN ('available', 'pending', 'retryable', 'running', 'scheduled')`

// QueueDriver lets River use the warehouse's connections.
func (s *Store) QueueDriver() *riverpgxv5.Driver { return riverpgxv5.New(s.pool) }

// RescueJobs requeues the jobs of killed processes, which River alone would
// leave for hours. A live job holds its run's lock, so a free lock gives a dead one away.
// River's API neither retries nor deletes a job that counts as running.
func (s *Store) RescueJobs(ctx context.Context) error {
	_, err := s.pool.Exec(ctx, `
		WITH stale AS MATERIALIZED (
			SELECT id, args FROM river_job WHERE state = 'running' AND attempted_at < now() - interval '3 seconds')
		UPDATE river_job SET state = 'available', scheduled_at = now(), max_attempts = greatest(max_attempts, attempt + 1)
		WHERE state = 'running' AND id IN (SELECT id FROM stale WHERE pg_try_advisory_xact_lock(`+pullLockKey(`args ->> 'run_id'`)+`))`)
	return wrap(err, "rescuing jobs")
}

// WaitingJobsOf selects, for River's API, the pulls of some runs that are not due yet.
func WaitingJobsOf(runIDs []int64) *river.JobDeleteManyParams {
	const mostAtOnce = 10_000 // River's own limit
	return river.NewJobDeleteManyParams().Kinds(PullJob).First(mostAtOnce).
		States(rivertype.JobStateRetryable, rivertype.JobStateScheduled).
		Where(`(args ->> 'run_id')::bigint = ANY(@run_ids)`, river.NamedArgs{"run_ids": runIDs})
}

// UnqueuedRuns returns the wanted runs that have no job, oldest first: those that had just ended when they were seen, and the others.
func (s *Store) UnqueuedRuns(ctx context.Context) (urgent, others []int64, err error) {
	err = s.pool.QueryRow(ctx, `
		SELECT array_agg(run_id ORDER BY run_id) FILTER (WHERE urgent), array_agg(run_id ORDER BY run_id) FILTER (WHERE NOT urgent)
		FROM pulls WHERE requested > served
			AND run_id NOT IN (SELECT (args ->> 'run_id')::bigint FROM river_job WHERE kind = $1 AND `+unfinishedJob+`)`, PullJob).Scan(&urgent, &others)
	return urgent, others, wrap(err, "listing runs to queue")
}

// DueJobs counts the pulls that are running, or due to be within a time.
func (s *Store) DueJobs(ctx context.Context, within time.Duration) (n int, err error) {
	err = s.pool.QueryRow(ctx, `
		SELECT count(*) FROM river_job WHERE kind = $1 AND `+unfinishedJob+` AND (state = 'running' OR scheduled_at <= now() + $2)`,
		PullJob, within).Scan(&n)
	return n, wrap(err, "counting jobs")
}

// A Job is a pull that is waiting, running or has failed.
type Job struct {
	RunID     string     `json:"run_id"`
	State     string     `json:"state" enum:"queued,running,retrying,failed" doc:"A failed pull is not tried again unless the run changes or an operator asks"`
	Tries     int        `json:"tries"`
	NextTryAt *time.Time `json:"next_try_at"`
	LastError *string    `json:"last_error"`
	FailedAt  *time.Time `json:"failed_at"`
}

// Jobs lists the pulls that are not done, of one run or with 0 of all, by descending run id.
// The cursor is empty after the last page.
func (s *Snapshot) Jobs(ctx context.Context, runID int64, page Page) (jobs []Job, next string, err error) {
	after, err := page.after()
	if err != nil {
		return nil, "", err
	}
	jobs, err = s.jobs(ctx, `$2::bigint IN (0, p.run_id) AND ($3::bigint = 0 OR p.run_id < $3) ORDER BY p.run_id DESC LIMIT $4`, runID, after.runID, page.Limit+1)
	if len(jobs) > page.Limit {
		jobs = jobs[:page.Limit]
		lastID, _ := strconv.ParseInt(jobs[page.Limit-1].RunID, 10, 64)
		next = cursorOf(time.Time{}, lastID, 0)
	}
	return jobs, next, err
}

// FailingJobs returns the few pulls that failed last.
func (s *Snapshot) FailingJobs(ctx context.Context) ([]Job, error) {
	return s.jobs(ctx, `last_error IS NOT NULL ORDER BY failed_at DESC LIMIT 5`)
}

// jobs reads the pulls that are not done. rest follows AND, and its parameters begin at $2.
func (s *Snapshot) jobs(ctx context.Context, rest string, args ...any) ([]Job, error) {
	found, err := collect(ctx, s, func(j *Job) []any {
		return []any{&j.RunID, &j.State, &j.Tries, &j.NextTryAt, &j.LastError, &j.FailedAt}
	}, `
		SELECT p.run_id::text,
			CASE WHEN j.state = 'running' THEN 'running' WHEN requested <= served THEN 'failed'
			     WHEN last_error IS NOT NULL THEN 'retrying' ELSE 'queued' END,
			coalesce(j.attempt, 0), CASE WHEN j.state <> 'running' THEN j.scheduled_at END, last_error, failed_at
		FROM pulls p LEFT JOIN river_job j ON j.kind = $1 AND j.`+unfinishedJob+` AND (j.args ->> 'run_id')::bigint = p.run_id
		WHERE (requested > served OR last_error IS NOT NULL) AND `+rest, append([]any{PullJob}, args...)...)
	return values(found), wrap(err, "listing jobs")
}

// SyncStatus says how far the warehouse is behind GitHub.
type SyncStatus struct {
	PolledAt  *time.Time `json:"polled_at"`
	PollError *string    `json:"poll_error"`
	Waiting   int        `json:"waiting_pulls"`
	Failed    int        `json:"failed_pulls"`
}

// SyncStatus counts the pulls that are waiting, and those whose last try failed. One given up on counts for a week.
func (s *Snapshot) SyncStatus(ctx context.Context) (st SyncStatus, err error) {
	err = s.tx.QueryRow(ctx, `
		SELECT polled_at, coalesce(last_error, history_error), (SELECT count(*) FROM pulls WHERE requested > served),
			(SELECT count(last_error) FROM pulls WHERE requested > served OR failed_at > now() - interval '7 days')
		FROM sync_state`).Scan(&st.PolledAt, &st.PollError, &st.Waiting, &st.Failed)
	return st, wrap(err, "reading the sync's state")
}
