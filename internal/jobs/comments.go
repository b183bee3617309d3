package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/riverqueue/river"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/review/comment"
	"github.com/inferencex/ixw/internal/store"
)

// commentQueue is apart from the pulls', so that only a process that was asked to comment does.
const commentQueue = "comments"

type commentArgs struct {
	RunID int64 `json:"run_id"`
}

func (commentArgs) Kind() string { return store.CommentJob }

// CommentOptions says which sweeps get a comment, and how it reads.
type CommentOptions struct {
	comment.Options
	// Within is how lately a sweep must have ended. It keeps a backfill from commenting on old pull requests.
	Within time.Duration
}

// PostComments makes Run comment on each pull request's sweep that ends. It must come before Run.
func (w *Worker) PostComments(options CommentOptions) error {
	w.comments = &options
	// One at a time, as GitHub asks of writes.
	return w.client.Queues().Add(commentQueue, river.QueueConfig{MaxWorkers: 1, FetchCooldown: time.Second, FetchPollInterval: time.Second})
}

// queueComments goes by what is stored and not by what this process pulled, so a crash loses no comment.
func (w *Worker) queueComments(ctx context.Context) error {
	if w.comments == nil {
		return nil
	}
	ids, err := w.store.RunsDueAComment(ctx, time.Now().Add(-w.comments.Within))
	if err != nil {
		return err
	}
	options := oneAtATime(urgent)
	options.Queue = commentQueue
	for _, id := range ids {
		if _, err := w.client.Insert(ctx, commentArgs{id}, options); err != nil {
			return fmt.Errorf("queueing a comment: %w", err)
		}
	}
	return nil
}

func (w *Worker) comment(ctx context.Context, job *river.Job[commentArgs]) error {
	err := w.store.WithPullLock(ctx, job.Args.RunID, func() error { return w.postComment(ctx, job.Args.RunID) })
	if errors.Is(ctx.Err(), context.Canceled) {
		return river.JobSnooze(0)
	}
	if err != nil {
		slog.Warn("commenting failed, and will be tried again", "run", job.Args.RunID, "error", err)
	}
	return snoozeIfLimited(err)
}

func (w *Worker) postComment(ctx context.Context, runID int64) error {
	var run *domain.Run
	var comparison *review.Comparison
	err := w.store.Read(ctx, func(s *store.Snapshot) (err error) {
		if run, err = s.Run(ctx, runID); err == nil {
			comparison, err = review.CompareRun(ctx, s, review.Request{RunID: runID})
		}
		return err
	})
	if err != nil {
		return err
	}
	posted, err := w.github.PostComment(ctx, domain.Comment{Run: run.Record, Body: comment.Markdown(comparison, w.comments.Options)})
	if domain.IsFinal(err) {
		slog.Warn("a sweep gets no comment", "run", runID, "reason", err)
		return w.store.FinishComment(ctx, run.Record, "", err.Error())
	}
	if err != nil {
		return err
	}
	slog.Info("commented", "run", runID, "pr", posted.PR, "comment", posted.Action)
	return w.store.FinishComment(ctx, run.Record, posted.URL, "")
}
