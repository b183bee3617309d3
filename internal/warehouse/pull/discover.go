package pull

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse/pull/github"
)

// rerunWindow is how long after its creation a run can be re-run and finish, with days to spare.
const rerunWindow = 35 * 24 * time.Hour

// All runs lie between these times. Fixed ends keep every window's URL the same, and with it its ETags.
var (
	dawn = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	dusk = time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)
)

// Discover notes every completed run that is new or has changed, as a request for a pull.
//
// GitHub lists at most 1,000 runs for a filter, so time is halved until each
// window has fewer. A window is remembered with its pages' ETags once its runs
// are noted: asking again is then free, and an interrupted search resumes there.
func (g *Source) Discover(ctx context.Context, options domain.DiscoverOptions) error {
	return g.store.WithPullLock(ctx, store.PollLock, func() error {
		d := discovery{Source: g, api: g.client.With(patient), options: options, began: time.Now()}
		var err error
		if d.known, err = g.store.Windows(ctx, g.repo); err != nil {
			return err
		}
		failure := ""
		if err = d.search(ctx, cmp.Or(options.Since.UTC(), dawn), dusk); err != nil {
			failure = err.Error()
		}
		if ctx.Err() != nil {
			return err
		}
		return errors.Join(err, g.store.FinishPoll(ctx, d.began, failure))
	})
}

type discovery struct {
	*Source
	api     *github.Client
	options domain.DiscoverOptions
	known   map[[2]time.Time]store.Window
	began   time.Time
}

func (d *discovery) search(ctx context.Context, first, last time.Time) (err error) {
	w := d.known[[2]time.Time{first, last}]
	w.First, w.Last = first, last
	inFuture := first.After(d.began.Add(24 * time.Hour))
	if settled := !w.Split && w.ScannedAt.Sub(last) > rerunWindow; inFuture || settled && d.options.SkipSettled {
		return nil
	}
	if !w.Split {
		if w, err = d.scan(ctx, w); err != nil || !w.Split {
			return err
		}
	}
	middle := first.Add(last.Sub(first) / 2).Truncate(time.Second)
	if err := d.search(ctx, first, middle); err != nil {
		return err
	}
	return d.search(ctx, middle.Add(time.Second), last)
}

// scan notes the runs of a window, or finds that it has too many.
func (d *discovery) scan(ctx context.Context, old store.Window) (store.Window, error) {
	w := store.Window{First: old.First, Last: old.Last, ScannedAt: d.began}
	for number, more := 1, true; more; number++ {
		etag := ""
		if number <= len(old.ETags) {
			etag = old.ETags[number-1]
		}
		page, err := d.api.RunsCreated(ctx, w.First, w.Last, number, etag)
		if err != nil {
			return w, err
		}
		if page.Unchanged {
			w.ETags, more = append(w.ETags, etag), number < len(old.ETags)
			continue
		}
		if page.Total >= github.ListCap && w.First.Before(w.Last) {
			w.Split, w.ETags = true, nil
			break
		}
		var sightings []domain.Sighting
		for _, run := range page.Runs {
			if run.RunID != 0 && run.Completed() && run.IsBenchmark() {
				sightings = append(sightings, domain.Sighting{RunID: run.RunID, Attempt: run.Attempt, UpdatedAt: run.UpdatedAt})
			}
		}
		if err := d.store.NoteSightings(ctx, sightings); err != nil {
			return w, err
		}
		w.ETags, more = append(w.ETags, page.ETag), page.More
	}
	if justSettled := old.ScannedAt.Sub(w.Last) <= rerunWindow && w.ScannedAt.Sub(w.Last) > rerunWindow; !w.Split && !justSettled && slices.Equal(w.ETags, old.ETags) {
		return w, nil // An idle poll writes nothing.
	}
	return w, d.store.SaveWindow(ctx, d.repo, w)
}
