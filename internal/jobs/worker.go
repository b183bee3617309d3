package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse"
)

const (
	// parallelPulls is low because GitHub asks for few concurrent requests.
	parallelPulls = 4
	jobTimeout    = time.Hour
	maxBackoff    = time.Hour
	upkeepEvery   = time.Second
	// imminent is how far off a retry may be for Drain to wait for it. That covers the first two.
	imminent = 4 * time.Second
)

// GitHub is what a worker needs of the source.
type GitHub interface {
	Pull(ctx context.Context, runID int64, options domain.PullOptions) warehouse.Outcome
	PostComment(context.Context, domain.Comment) (domain.Posted, error)
}

// A Worker is a Queue that also works its jobs.
type Worker struct {
	*Queue
	github GitHub
	report func(warehouse.Outcome)
	// comments is nil unless this process posts them.
	comments *CommentOptions
	// poller is nil unless this process polls.
	poller    Poller
	pollEvery time.Duration
}

// NewWorker starts nothing yet. report hears of every try at a pull, from several goroutines.
func NewWorker(s *store.Store, github GitHub, report func(warehouse.Outcome)) (*Worker, error) {
	w := &Worker{github: github, report: report, pollEvery: time.Minute}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(w.pull))
	river.AddWorker(workers, river.WorkFunc(w.poll))
	river.AddWorker(workers, river.WorkFunc(w.comment))
	var err error
	w.Queue, err = newQueue(s, workingConfig(workers, river.QueueDefault, parallelPulls))
	return w, err
}

func workingConfig(workers *river.Workers, queue string, atOnce int) *river.Config {
	return &river.Config{
		Workers: workers, Queues: map[string]river.QueueConfig{queue: {MaxWorkers: atOnce}},
		JobTimeout: jobTimeout, RescueStuckJobsAfter: 2 * jobTimeout, RetryPolicy: backoff{},
		FetchCooldown: 5 * time.Millisecond, FetchPollInterval: 500 * time.Millisecond,
		Logger: slog.New(warningsOnly{slog.Default().Handler()}),
	}
}

// backoff waits 1, 3, 9... seconds.
type backoff struct{}

func (backoff) NextRetry(job *rivertype.JobRow) time.Time {
	return time.Now().Add(min(time.Duration(math.Pow(3, float64(min(len(job.Errors), 10))))*time.Second, maxBackoff))
}

// warningsOnly leaves out River's running commentary.
type warningsOnly struct{ slog.Handler }

func (warningsOnly) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }

func (w *Worker) pull(ctx context.Context, job *river.Job[pullArgs]) error {
	outcome := w.github.Pull(ctx, job.Args.RunID, domain.PullOptions{Queued: true})
	if errors.Is(ctx.Err(), context.Canceled) { // The process is stopping, which is not the job's failure.
		return river.JobSnooze(0)
	}
	w.report(outcome)
	if domain.IsFinal(outcome.Err) {
		return river.JobCancel(outcome.Err)
	}
	if outcome.Running && outcome.Err == nil {
		return river.JobSnooze(time.Minute)
	}
	return snoozeIfLimited(outcome.Err)
}

// snoozeIfLimited sits out a rate limit without using up one of the job's tries.
func snoozeIfLimited(err error) error {
	if limit, found := errors.AsType[*domain.UpstreamError](err); found && !limit.RetryAt.IsZero() {
		return river.JobSnooze(max(time.Until(limit.RetryAt), time.Second))
	}
	return err
}

// Run works jobs until ctx ends.
func (w *Worker) Run(ctx context.Context) error {
	return w.whileWorking(ctx, func() error {
		var nextPoll time.Time
		keepUp(ctx, func() error {
			err := errors.Join(w.lookAfter(ctx), w.queueComments(ctx))
			if err == nil && !time.Now().Before(nextPoll) {
				err = w.queuePolls(ctx)
				nextPoll = time.Now().Add(w.pollEvery)
			}
			return err
		})
		return nil
	})
}

// keepUp repeats upkeep until ctx ends, and warns when it begins to fail.
func keepUp(ctx context.Context, upkeep func() error) {
	for failing := false; ; {
		err := upkeep()
		if err != nil && !failing && ctx.Err() == nil {
			slog.Warn("looking after the job queue failed", "error", err)
		}
		failing = err != nil
		if !sleep(ctx, upkeepEvery) {
			return
		}
	}
}

// Drain works until every wanted run is pulled or is waiting for a later try.
// begin hears how many are wanted, and Drain returns how many still are.
func (w *Worker) Drain(ctx context.Context, begin func(wanted int)) (left int, err error) {
	wanted, err := w.store.WantedRuns(ctx)
	if begin(len(wanted)); err != nil || len(wanted) == 0 {
		return 0, err
	}
	if err := errors.Join(w.dropWaiting(ctx, wanted), w.lookAfter(ctx)); err != nil {
		return 0, err
	}
	err = w.whileWorking(ctx, func() error {
		for sleep(ctx, 250*time.Millisecond) {
			// Counted first: a job that ends meanwhile may have asked for a merge's source.
			due, err := w.store.DueJobs(ctx, imminent)
			if err = errors.Join(err, w.lookAfter(ctx)); err == nil && due == 0 {
				due, err = w.store.DueJobs(ctx, imminent)
			}
			if err != nil || due == 0 {
				return err
			}
		}
		return ctx.Err()
	})
	if err == nil {
		wanted, err = w.store.WantedRuns(ctx)
	}
	return len(wanted), err
}

func (q *Queue) whileWorking(ctx context.Context, supervise func() error) error {
	if err := q.client.Start(context.WithoutCancel(ctx)); err != nil {
		return fmt.Errorf("starting the job queue: %w", err)
	}
	err := supervise()
	// A pull keeps each download as it goes, so nothing is gained by waiting for one.
	stop, cancel := context.WithTimeout(context.WithoutCancel(ctx), 15*time.Second)
	defer cancel()
	return errors.Join(err, q.client.StopAndCancel(stop))
}

func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
