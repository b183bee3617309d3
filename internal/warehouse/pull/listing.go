package pull

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse/pull/github"
)

const (
	// mostFailuresInARow ends a listing when it is GitHub that fails, and not some pages.
	mostFailuresInARow = 12
	// narrowEnough is the width below which a window is not halved to get around a failure.
	narrowEnough = 32 * day
	// justEnded is how long after its end a run goes before a backlog.
	justEnded = time.Hour
)

// A listing goes through windows of a workflow's runs, and notes the completed ones.
//
// GitHub lists at most 1,000 runs for a filter, so a window with too many is halved.
// Each is remembered with its pages' ETags, and an interrupted listing resumes there.
type listing struct {
	*Source
	api *github.Client
	// recent windows hold only completed runs, so their first page changes whenever a run ends.
	recent bool
	known  map[store.RunSpan]store.Window
	began  time.Time

	found bool  // whether GitHub knew any of the workflows
	err   error // the first failure
}

func (g *Source) newListing(ctx context.Context, policy github.Policy, recent bool) (*listing, error) {
	known, err := g.store.Windows(ctx, g.repo, recent)
	return &listing{Source: g, api: g.client.With(policy), recent: recent, known: known, began: time.Now()}, err
}

func (l *listing) window(span store.RunSpan) store.Window {
	w := l.known[span]
	w.RunSpan = span
	return w
}

// newestPage is a window with no filter, which does not depend on GitHub's search index.
func (l *listing) newestPage(workflow string) store.Window {
	return l.window(store.RunSpan{Workflow: workflow, First: dusk, Last: dusk})
}

func isNewestPage(w store.Window) bool { return w.First.Equal(dusk) }

// leaves returns the windows that a span has been split into, newest first.
func (l *listing) leaves(span store.RunSpan) []store.Window {
	w := l.window(span)
	switch {
	case span.First.After(l.began.Add(day)):
		return nil
	case !w.Split:
		return []store.Window{w}
	}
	older, newer := span, span
	older.Last = span.First.Add(span.Last.Sub(span.First) / 2).Truncate(time.Second)
	newer.First = older.Last.Add(time.Second)
	return append(l.leaves(newer), l.leaves(older)...)
}

func (l *listing) history(since time.Time) (windows []store.Window) {
	for _, workflow := range domain.Workflows {
		windows = append(windows, l.leaves(store.RunSpan{Workflow: workflow, First: since, Last: dusk})...)
	}
	return windows
}

// scanAll scans the windows and the halves that they turn out to need, newest first.
func (l *listing) scanAll(ctx context.Context, queue []store.Window) {
	for failures := 0; len(queue) > 0; {
		slices.SortStableFunc(queue, func(a, b store.Window) int { return b.Last.Compare(a.Last) })
		old := queue[0]
		queue = queue[1:]
		w, err := l.scan(ctx, old)
		if err != nil && !mayBeOnePage(err) {
			l.err = cmp.Or(l.err, err)
			return
		}
		if err == nil {
			failures = 0
		} else {
			failures++
			err = fmt.Errorf("listing %s: %w", describe(w), err)
			w.Failure = err.Error()
			// The route fails more often the more it has to search, and the fault may lie in one half.
			w.Split = w.Split || old.ScannedAt.IsZero() && len(w.ETags) == 1 && w.Last.Sub(w.First) > narrowEnough
		}
		l.known[w.RunSpan] = w
		if w.Split {
			queue = append(queue, l.leaves(w.RunSpan)...)
		}
		if !w.Split || failures == mostFailuresInARow {
			l.err = cmp.Or(l.err, err)
		}
		if err := l.store.SaveWindow(ctx, l.repo, l.recent, w); err != nil || failures == mostFailuresInARow {
			l.err = cmp.Or(l.err, err)
			return
		}
	}
}

// mayBeOnePage is false for what would fail every other page too: a rate limit, the credentials, or the database.
func mayBeOnePage(err error) bool {
	failure, isUpstream := errors.AsType[*domain.UpstreamError](err)
	return isUpstream && failure.RetryAt.IsZero() && failure.Status != http.StatusUnauthorized && failure.Status != http.StatusForbidden
}

func describe(w store.Window) string {
	if isNewestPage(w) {
		return "the newest runs"
	}
	return fmt.Sprintf("the runs created from %s to %s", w.First.Format(time.DateOnly), w.Last.Format(time.DateOnly))
}

// scan notes the runs of a window, or finds that it has too many. It goes on past a page that fails.
func (l *listing) scan(ctx context.Context, old store.Window) (w store.Window, failure error) {
	w = store.Window{RunSpan: old.RunSpan, ScannedAt: l.began}
	query := github.RunQuery{Workflow: w.Workflow, First: w.First, Last: w.Last, CompletedOnly: l.recent}
	if isNewestPage(w) {
		query = github.RunQuery{Workflow: w.Workflow}
	}
	pages := max(len(old.ETags), 1)
	for number := 1; number <= pages; number++ {
		etag := ""
		if number <= len(old.ETags) {
			etag = old.ETags[number-1]
		}
		page, err := l.api.Runs(ctx, query, number, etag)
		switch {
		case github.IsGone(err) && number == 1: // The repository has no such workflow.
			return w, nil
		case err != nil && !mayBeOnePage(err):
			return w, err
		case err != nil:
			w.ETags, failure = append(w.ETags, ""), cmp.Or(failure, err)
			continue
		}
		l.found = true
		if page.Unchanged && number == 1 && l.recent && old.Failure == "" {
			w.ETags = old.ETags
			return w, nil
		}
		if page.Unchanged {
			w.ETags = append(w.ETags, etag)
			continue
		}
		if err := l.note(ctx, page.Runs); err != nil {
			return w, err
		}
		w.ETags = append(w.ETags, page.ETag)
		if isNewestPage(w) {
			break
		}
		if l.isTooMany(page.Total) && w.First.Before(w.Last) {
			w.Split, w.ETags = true, nil
			return w, nil
		}
		pages = number
		if page.More {
			pages = max(number+1, (min(page.Total, github.ListCap)+github.PageSize-1)/github.PageSize)
		}
	}
	return w, failure
}

func (l *listing) isTooMany(runs int) bool {
	if l.recent {
		return runs >= github.ListCap
	}
	return runs > historyPages*github.PageSize
}

func (l *listing) note(ctx context.Context, runs []github.ListedRun) error {
	var sightings []domain.Sighting
	for _, run := range runs {
		if run.RunID != 0 && run.Completed() && run.IsBenchmark() {
			sightings = append(sightings, domain.Sighting{RunID: run.RunID, Attempt: run.Attempt, UpdatedAt: run.UpdatedAt, Urgent: hasJustEnded(run.UpdatedAt)})
		}
	}
	return l.store.NoteSightings(ctx, sightings)
}

func hasJustEnded(at time.Time) bool { return time.Since(at) < justEnded }
