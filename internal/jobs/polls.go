package jobs

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/riverqueue/river"

	"github.com/inferencex/ixw/internal/store"
)

// pollQueue is apart from the pulls', so that no backlog holds up a poll.
const pollQueue = "polls"

type pollArgs struct {
	RunID int64 `json:"run_id"` // store.PollLock or store.HistoryLock
}

func (pollArgs) Kind() string { return store.PollJob }

// A Poller finds the runs to pull. Its two parts are jobs of their own, so that slow old pages cannot delay a new sweep.
type Poller interface {
	PollRecent(context.Context) error
	PollHistory(context.Context) error
}

// Poll makes Run poll GitHub. It must come before Run.
func (w *Worker) Poll(poller Poller, every time.Duration) error {
	w.poller, w.pollEvery = poller, every
	return w.client.Queues().Add(pollQueue, river.QueueConfig{MaxWorkers: 2, FetchCooldown: 50 * time.Millisecond, FetchPollInterval: 500 * time.Millisecond})
}

// queuePolls also asks again for the runs that wait for a report or a registry, which needs no poller.
func (w *Worker) queuePolls(ctx context.Context) error {
	if err := w.store.RequestRechecks(ctx, false); err != nil || w.poller == nil {
		return err
	}
	options := oneAtATime(urgent)
	options.Queue = pollQueue
	for _, lock := range []int64{store.PollLock, store.HistoryLock} {
		if _, err := w.client.Insert(ctx, pollArgs{lock}, options); err != nil {
			return fmt.Errorf("queueing a poll: %w", err)
		}
	}
	return nil
}

// poll is not retried, since the next comes soon enough.
func (w *Worker) poll(ctx context.Context, job *river.Job[pollArgs]) error {
	if w.poller == nil { // The first release left the job among the pulls.
		return nil
	}
	poll := w.poller.PollRecent
	if job.Args.RunID == store.HistoryLock {
		poll = w.poller.PollHistory
	}
	err := poll(ctx)
	if err == nil {
		return nil
	}
	if ctx.Err() == nil {
		slog.Warn("polling GitHub failed", "error", err)
	}
	return river.JobCancel(err)
}
