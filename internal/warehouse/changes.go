package warehouse

import (
	"context"
	"slices"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// Change publishes, withdraws or restores a run, one attempt or one result. It
// returns the run as that leaves it, and false if it was in that state already.
//
// A publication takes a MergeRunID or a Date. With neither it is dated now.
func Change(ctx context.Context, s *store.Store, c domain.Change) (run *domain.Run, changed bool, err error) {
	err = write(ctx, s, func(w *writer) error {
		if run, err = w.tx.Run(ctx, c.RunID); err != nil {
			return err
		}
		switch {
		case c.Action == domain.Publish:
			changed, err = w.preparePublication(ctx, run, &c)
		case c.ResultID != 0:
			changed, err = w.prepareResultChange(ctx, &c)
		case c.Attempt != 0:
			changed, err = w.prepareAttemptChange(ctx, c)
		default:
			changed, err = w.prepareRunChange(ctx, run, c)
		}
		if err != nil || !changed {
			return err
		}
		if err := w.apply(ctx, c); err != nil {
			return err
		}
		run, err = w.tx.Run(ctx, c.RunID)
		return err
	})
	return run, changed, err
}

func (w *writer) apply(ctx context.Context, c domain.Change) error {
	// The latest change stands, so this one must sort last even if another machine's clock runs ahead.
	c.At = now()
	for _, runID := range []int64{c.RunID, c.MergeRunID} {
		changes, err := w.tx.Changes(ctx, runID)
		if err != nil {
			return err
		}
		for _, earlier := range changes {
			if c.MergeRunID != 0 && earlier.MergeRunID == c.MergeRunID && earlier.RunID != c.RunID {
				earlier.At = earlier.At.Add(time.Second) // An export keeps the order of two runs' changes only by their times.
			}
			if earlier.At.After(c.At) {
				c.At = earlier.At
			}
		}
	}
	if err := w.tx.AddChange(ctx, c); err != nil {
		return err
	}
	if c.MergeRunID != 0 {
		return w.settle(ctx, c.MergeRunID) // reaches its source too
	}
	return w.settle(ctx, c.RunID)
}

func (w *writer) preparePublication(ctx context.Context, run *domain.Run, c *domain.Change) (bool, error) {
	attempt, err := w.tx.Attempt(ctx, run.RunID, run.Attempt)
	if err != nil {
		return false, err
	}
	if attempt.Withdrawn {
		return false, domain.Invalidf("run %d has no attempt to publish: restore attempt %d first", run.RunID, run.Attempt)
	}
	if attempt.Partial {
		return false, domain.Invalidf("run %d was still running when it was pulled: ingest it again once it has completed", run.RunID)
	}
	if c.MergeRunID == 0 {
		changes, err := w.tx.Changes(ctx, run.RunID)
		if err != nil {
			return false, err
		}
		kept := slices.ContainsFunc(changes, func(earlier domain.Change) bool { return earlier.Reason == domain.KeptOfficial })
		wasOfficial := kept || run.OfficialByItself() || run.MergeRunID != 0 || !run.DatedAt.Equal(run.CreatedAt)
		if run.Status == domain.Withdrawn && c.Date.IsZero() && wasOfficial {
			c.Action = domain.Restore // It has a date of publication, and today's would displace newer curves.
			return true, nil
		}
		if run.Status == domain.Official && (c.Date.IsZero() || c.Date.Equal(run.DatedAt)) {
			return false, nil
		}
		if c.Date.IsZero() && !run.OfficialByItself() { // One that an import has left out keeps its own day.
			c.Date = now()
		}
		return true, nil
	}
	merge, err := w.tx.Run(ctx, c.MergeRunID)
	switch {
	case err != nil:
		return false, err
	case merge.RunID == run.RunID || run.Reuses.RunID != 0:
		return false, domain.Invalidf("run %d cannot be published by run %d: name the sweep first, and its merge run with --merge-run", run.RunID, merge.RunID)
	case merge.Points+merge.Evals > 0:
		return false, domain.Invalidf("run %d has results of its own, so it is not a merge run", merge.RunID)
	case merge.Status == domain.Withdrawn:
		return false, domain.Invalidf("merge run %d is withdrawn: restore it first", merge.RunID)
	}
	c.Attempt = run.Attempt
	// To name the source that the comments gave is a choice too, which no report overrules.
	search, err := OpenSearch(ctx, &w.tx.Snapshot, merge.RunID)
	return search.Provisional || run.Status != domain.Official || run.MergeRunID != merge.RunID, err
}

func (w *writer) prepareRunChange(ctx context.Context, run *domain.Run, c domain.Change) (bool, error) {
	changes, err := w.tx.Changes(ctx, run.RunID)
	withdrawn := false
	for _, earlier := range changes {
		if earlier.RunID == run.RunID && earlier.AboutRun() {
			withdrawn = earlier.Action == domain.Withdraw
		}
	}
	if err == nil && c.Action == domain.Restore && !withdrawn && run.Status == domain.Withdrawn {
		return false, domain.Invalidf("run %d is withdrawn because its attempts are: restore one with --attempt", run.RunID)
	}
	return withdrawn != (c.Action == domain.Withdraw), err
}

func (w *writer) prepareAttemptChange(ctx context.Context, c domain.Change) (bool, error) {
	attempt, err := w.tx.Attempt(ctx, c.RunID, c.Attempt)
	return err == nil && attempt.Withdrawn != (c.Action == domain.Withdraw), err
}

func (w *writer) prepareResultChange(ctx context.Context, c *domain.Change) (bool, error) {
	result, err := w.result(ctx, c.RunID, c.ResultID)
	if err != nil {
		return false, err
	}
	in, err := w.loadInput(ctx, c.RunID)
	c.RowDigest = in.RowDigest(result)
	return result.Withdrawn != (c.Action == domain.Withdraw), err
}

func (w *writer) result(ctx context.Context, runID, id int64) (*domain.Result, error) {
	points, evals, err := w.tx.AllResults(ctx, runID)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(points, func(p *domain.Point) bool { return p.ID == id }); i >= 0 {
		return &points[i].Result, nil
	}
	if i := slices.IndexFunc(evals, func(e *domain.Eval) bool { return e.ID == id }); i >= 0 {
		return &evals[i].Result, nil
	}
	return nil, domain.NotFoundf("run %d has no point or eval with id %d", runID, id)
}
