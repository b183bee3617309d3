package pull

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse/pull/github"
)

const (
	day = 24 * time.Hour
	// rerunWindow is how long after its creation a run can be re-run and finish, with days to spare.
	rerunWindow = 35 * day
	// historyPages is how many pages of older runs one poll lists again, and so the most that a window may have.
	historyPages = 3
)

// All runs lie between these times. Fixed ends keep every window's URL the same, and with it its ETags.
var (
	dawn = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	dusk = time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)
)

// polling gives up soon, since the next poll tries again.
var polling = github.Policy{Tries: 2}

// Discover notes every completed run that is new or has changed, as a request for a pull.
// It goes newest first and carries on past what fails, and then returns the first failure.
func (g *Source) Discover(ctx context.Context, options domain.DiscoverOptions) error {
	policy := patient
	if options.SkipSettled {
		policy = polling
	}
	if err := g.store.RequestRechecks(ctx, !options.SkipSettled); err != nil {
		return err
	}
	var recentErr error
	if options.Since.IsZero() {
		recentErr = g.pollRecent(ctx, policy)
	}
	return cmp.Or(g.pollHistory(ctx, policy, options), recentErr)
}

// PollRecent is the part of a server's poll that finds the runs of the last days, in a few requests.
func (g *Source) PollRecent(ctx context.Context) error { return g.pollRecent(ctx, polling) }

// PollHistory is the other part. It lists the times that have never been listed, and a few
// pages of the others in turn: for re-runs, and because a list can leave a run out.
func (g *Source) PollHistory(ctx context.Context) error {
	return g.pollHistory(ctx, polling, domain.DiscoverOptions{SkipSettled: true})
}

func (g *Source) pollRecent(ctx context.Context, policy github.Policy) error {
	return g.store.WithPullLock(ctx, store.PollLock, func() error {
		l, err := g.newListing(ctx, policy, true)
		if err != nil {
			return err
		}
		// A sweep can take two days, by when hundreds of newer runs have pushed it off the newest page.
		today := l.began.UTC().Truncate(day)
		lastDays := store.RunSpan{Workflow: domain.SweepWorkflow, First: today.Add(-2 * day), Last: today.Add(day + time.Hour)}
		queue := []store.Window{l.newestPage(domain.SweepWorkflow), l.newestPage(domain.MergeWorkflow), l.newestPage(domain.ManualWorkflow)}
		l.scanAll(ctx, append(queue, l.leaves(lastDays)...))
		if !l.found && l.err == nil {
			l.err = fmt.Errorf("GitHub knows no benchmark workflow in %s; check IXW_REPO, and that %s may read it", g.repo, g.client.Credential())
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return errors.Join(l.err, g.store.FinishPoll(ctx, l.began, textOf(l.err)))
	})
}

func (g *Source) pollHistory(ctx context.Context, policy github.Policy, options domain.DiscoverOptions) error {
	return g.store.WithPullLock(ctx, store.HistoryLock, func() error {
		l, err := g.newListing(ctx, policy, false)
		if err != nil {
			return err
		}
		since := cmp.Or(options.Since.UTC(), dawn)
		windows := l.history(since)
		if options.SkipSettled {
			windows = inTurn(windows, l.began)
		}
		l.scanAll(ctx, windows)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		// A failure stands until its window has been listed, in whichever poll.
		allAsked, failure := true, textOf(l.err)
		for _, w := range l.history(since) {
			allAsked = allAsked && !w.ScannedAt.IsZero()
			if canHaveArtifacts(w, l.began) {
				failure = cmp.Or(failure, w.Failure)
			}
		}
		if !options.Since.IsZero() { // No poll of the recent runs came before.
			err = g.store.FinishPoll(ctx, l.began, textOf(l.err))
		}
		return errors.Join(l.err, err, g.store.FinishHistoryPoll(ctx, allAsked, failure))
	})
}

func textOf(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func canHaveArtifacts(w store.Window, now time.Time) bool {
	return now.Sub(w.Last) <= rerunWindow+retention
}

// inTurn returns the windows that have never been asked for, and of the others those that have waited longest.
func inTurn(windows []store.Window, now time.Time) (due []store.Window) {
	var listed []store.Window
	for _, w := range windows {
		switch {
		case w.ScannedAt.IsZero():
			due = append(due, w)
		case canHaveArtifacts(w, now) || w.Failure != "":
			listed = append(listed, w)
		}
	}
	waited := func(w store.Window) time.Duration {
		wait := now.Sub(w.ScannedAt)
		switch {
		case w.Failure != "":
			return 30 * wait
		case now.Sub(w.Last) <= rerunWindow:
			return 3 * wait
		}
		return wait
	}
	slices.SortStableFunc(listed, func(a, b store.Window) int { return cmp.Compare(waited(b), waited(a)) })
	pages := 0
	for i, w := range listed {
		pages += max(len(w.ETags), 1)
		if i > 0 && pages > historyPages {
			break
		}
		due = append(due, w)
	}
	return due
}
