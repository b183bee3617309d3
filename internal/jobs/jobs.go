// Package jobs pulls runs and comments on them in the background, through River's queue in the warehouse's own Postgres.
//
// What is wanted is on record in the table pulls, and a job only says when to
// try. So a request outlives any job that fails, is lost or is already running.
package jobs

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// Priorities: a run that has just finished goes before a backlog.
const (
	urgent  = 1
	backlog = 3
)

type pullArgs struct {
	RunID int64 `json:"run_id"`
}

func (pullArgs) Kind() string { return store.PullJob }

// oneAtATime allows a run one unfinished job.
func oneAtATime(priority int) *river.InsertOpts {
	return &river.InsertOpts{Priority: priority, UniqueOpts: river.UniqueOpts{ByArgs: true, ByState: []rivertype.JobState{
		rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRetryable, rivertype.JobStateRunning, rivertype.JobStateScheduled}}}
}

// A Queue takes requests for pulls. Any process that has a token may work them.
type Queue struct {
	store  *store.Store
	client *river.Client[pgx.Tx]
}

// NewQueue returns a queue that works no jobs itself.
func NewQueue(s *store.Store) (*Queue, error) { return newQueue(s, &river.Config{}) }

func newQueue(s *store.Store, config *river.Config) (*Queue, error) {
	client, err := river.NewClient(s.QueueDriver(), config)
	if err != nil {
		return nil, fmt.Errorf("setting up the job queue: %w", err)
	}
	return &Queue{s, client}, nil
}

// Saw queues a pull of a run if the sighting is news, and reports whether it is.
func (q *Queue) Saw(ctx context.Context, sighting domain.Sighting) (bool, error) {
	if err := q.store.NoteSightings(ctx, []domain.Sighting{sighting}); err != nil {
		return false, err
	}
	state, err := q.store.PullState(ctx, sighting.RunID)
	if err != nil || !state.Wanted() {
		return false, err
	}
	return true, q.insert(ctx, urgent, sighting.RunID)
}

// Request queues a pull of a run, to be tried now even if an earlier one is backing off.
func (q *Queue) Request(ctx context.Context, runID int64) error {
	if err := q.store.RefuseErased(ctx, runID); err != nil {
		return err
	}
	if err := q.store.RequestPull(ctx, runID); err != nil {
		return err
	}
	return errors.Join(q.dropWaiting(ctx, []int64{runID}), q.insert(ctx, urgent, runID))
}

// dropWaiting makes way for new jobs, which are due at once and back off afresh.
func (q *Queue) dropWaiting(ctx context.Context, runIDs []int64) error {
	if _, err := q.client.JobDeleteMany(ctx, store.WaitingJobsOf(runIDs)); err != nil {
		return fmt.Errorf("rescheduling pulls: %w", err)
	}
	return nil
}

// lookAfter requeues the jobs of killed processes, and gives a job to each wanted run that has none.
func (q *Queue) lookAfter(ctx context.Context) error {
	if err := q.store.RescueJobs(ctx); err != nil {
		return err
	}
	justEnded, older, err := q.store.UnqueuedRuns(ctx)
	if err != nil {
		return err
	}
	return errors.Join(q.insert(ctx, urgent, justEnded...), q.insert(ctx, backlog, older...))
}

func (q *Queue) insert(ctx context.Context, priority int, runIDs ...int64) error {
	for batch := range slices.Chunk(runIDs, 500) {
		jobs := make([]river.InsertManyParams, len(batch))
		for i, id := range batch {
			jobs[i] = river.InsertManyParams{Args: pullArgs{id}, InsertOpts: oneAtATime(priority)}
		}
		if _, err := q.client.InsertMany(ctx, jobs); err != nil {
			return fmt.Errorf("queueing pulls: %w", err)
		}
	}
	return nil
}
