package follow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/inferencex/ixw/internal/decode/runstate"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/limits"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse"
)

// manyRuns is how many copies make it worth refreshing the planner's statistics.
const manyRuns = 20

// A Follower keeps a warehouse up to date with one source. It serves one goroutine, and several can share a warehouse.
type Follower struct {
	// Progress, if set, hears of each run that is copied.
	Progress func(stage string, done, total int)

	store  *store.Store
	source Source
	etag   string // of the offers that were last worked off in full
}

// New makes no request yet.
func New(s *store.Store, source Source) *Follower { return &Follower{store: s, source: source} }

// A Report says what one CatchUp did.
type Report struct {
	Copied int
	// Withdrawn are the runs that were published here, and that the source no longer offers.
	Withdrawn []int64
	// Failures name the runs that could not be copied, and Conflicts the catalog entries.
	Failures, Conflicts []string
}

// CatchUp copies what has changed. Each run is stored whole with its revision, so the next call resumes after an error.
// What it asks for depends only on the source's offers and on earlier copies.
func (f *Follower) CatchUp(ctx context.Context) (Report, error) {
	began := time.Now()
	report, err := f.catchUp(ctx)
	if ctx.Err() != nil {
		return report, err
	}
	return report, cmp.Or(err, f.store.FinishFollowing(ctx, f.source.String(), began, failureOf(report, err)))
}

// failureOf says why a pass has left the warehouse behind, or "".
func failureOf(report Report, err error) string {
	switch failures := report.Failures; {
	case err != nil:
		return domain.Plain(err.Error())
	case len(failures) > 1:
		return fmt.Sprintf("%s (and %d more)", failures[0], len(failures)-1)
	case len(failures) == 1:
		return failures[0]
	}
	return ""
}

func (f *Follower) catchUp(ctx context.Context) (Report, error) {
	var report Report
	var offers []store.Offer
	var catalog []runstate.Addition
	list := request{path: "offers", contentType: "application/json", etag: f.etag, limit: limits.Offers}
	etag, err := f.source.get(ctx, list, func(reply io.Reader) error {
		data, err := io.ReadAll(reply)
		if err == nil {
			offers, catalog, err = parseOffers(data)
		}
		return err
	})
	if errors.Is(err, errUnchanged) {
		return report, nil
	}
	if err != nil {
		return report, fmt.Errorf("asking %s for its runs: %w", f.source, err)
	}

	defer f.store.FinishWrites(ctx)
	err = f.store.Bulk(ctx, func(ctx context.Context) error { return f.workOff(ctx, offers, catalog, &report) })
	if err == nil && report.Copied >= manyRuns {
		err = f.store.Analyze(ctx)
	}
	if err == nil && len(report.Failures) == 0 {
		f.etag = etag
	}
	return report, err
}

func (f *Follower) workOff(ctx context.Context, offers []store.Offer, catalog []runstate.Addition, report *Report) error {
	conflicts, err := warehouse.CopyCatalog(ctx, f.store, catalog)
	if err != nil {
		return err
	}
	for _, conflict := range conflicts {
		report.Conflicts = append(report.Conflicts, domain.Plain(conflict.Reason))
	}
	var copied map[int64]string
	erased := map[int64]bool{}
	err = f.store.Read(ctx, func(s *store.Snapshot) (err error) {
		if copied, err = s.FollowedRevisions(ctx, f.source.String()); err != nil {
			return err
		}
		notes, err := s.Erasures(ctx, 0)
		for _, note := range notes {
			erased[note.RunID] = true
		}
		return err
	})
	if err != nil {
		return err
	}
	var due []store.Offer
	gone := maps.Clone(copied)
	for _, offer := range offers {
		delete(gone, offer.RunID)
		if copied[offer.RunID] != offer.Revision && !erased[offer.RunID] {
			due = append(due, offer)
		}
	}
	if err := f.copyAll(ctx, due, report); err != nil {
		return err
	}
	// After the copies, since a merge run that names another sweep now has unpublished its old one by itself.
	return f.withdrawAll(ctx, slices.Sorted(maps.Keys(gone)), report)
}

// copyAll lets a bad run cost no other, and stops when the source or the database is gone.
func (f *Follower) copyAll(ctx context.Context, offers []store.Offer, report *Report) error {
	for i, offer := range offers {
		err := f.copy(ctx, offer)
		if _, isOutage := errors.AsType[outage](err); isOutage || err != nil && (ctx.Err() != nil || store.IsUnavailable(err)) {
			return fmt.Errorf("copying run %d from %s: %w", offer.RunID, f.source, err)
		}
		if err != nil {
			report.Failures = append(report.Failures, domain.Plain(fmt.Sprintf("run %d was not copied: %v", offer.RunID, err)))
		} else {
			report.Copied++
		}
		if f.Progress != nil {
			f.Progress("Copying runs", i+1, len(offers))
		}
	}
	return nil
}

func (f *Follower) copy(ctx context.Context, offer store.Offer) error {
	files := request{path: fmt.Sprintf("offers/%d", offer.RunID), contentType: TarType, limit: limits.OfferedRun}
	_, err := f.source.get(ctx, files, func(reply io.Reader) error {
		attempts, err := unpack(reply, offer.RunID)
		if err != nil {
			return err
		}
		return warehouse.Copy(ctx, f.store, f.source.String(), offer, attempts)
	})
	return err
}

func (f *Follower) withdrawAll(ctx context.Context, runIDs []int64, report *Report) error {
	for _, id := range runIDs {
		withdrawn, err := warehouse.WithdrawCopy(ctx, f.store, f.source.String(), id)
		if err != nil {
			return err
		}
		if withdrawn {
			report.Withdrawn = append(report.Withdrawn, id)
		}
	}
	return nil
}
