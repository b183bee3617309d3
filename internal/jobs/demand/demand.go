// Package demand fetches a run from GitHub when a reader asks for one that is
// not stored. Readers are anonymous, so everything that it spends is bounded.
package demand

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse"
	"github.com/inferencex/ixw/internal/warehouse/attach"
)

const (
	// MaxRunsPerRequest bounds the runs that one request can have fetched.
	MaxRunsPerRequest = 8

	fetchTimeout = 10 * time.Minute
	// patience is how long a reader waits. The fetch goes on without them.
	patience = 25 * time.Second
	// outageMemory is how long a failure that may pass is remembered.
	outageMemory = 5 * time.Second
)

// Limits bounds what readers can spend. A zero field takes its default.
type Limits struct {
	FetchesPerMinute int
	Bytes            int64 // stored this way, in all
	// Memory is how long a miss, or a run in progress, is not asked about again.
	Memory time.Duration
}

// GitHub is what a fetcher needs of the source.
type GitHub interface {
	Pull(ctx context.Context, runID int64, options domain.PullOptions) warehouse.Outcome
	ListAttachments(ctx context.Context, runID int64) error
	FetchAttachment(ctx context.Context, d *store.AttachmentDownload, anonymousBytes int64) (attach.Attached, error)
}

// A Fetcher is safe for concurrent use.
type Fetcher struct {
	ctx      context.Context // the server's, since a fetch outlives the request that began it
	store    *store.Store
	github   GitHub
	limits   Limits
	fetches  *rate.Limiter
	fetching singleflight.Group
	answers  *lru.Cache[int64, answer]
}

// An answer is what readers of a run are told until a time.
type answer struct {
	err   error
	until time.Time
}

// New returns a fetcher that works until ctx ends.
func New(ctx context.Context, s *store.Store, github GitHub, limits Limits) *Fetcher {
	limits = Limits{cmp.Or(limits.FetchesPerMinute, 20), cmp.Or(limits.Bytes, 2<<30), cmp.Or(limits.Memory, 30*time.Second)}
	answers, _ := lru.New[int64, answer](10_000) // Only a size below 1 is an error.
	return &Fetcher{ctx: ctx, store: s, github: github, limits: limits, answers: answers,
		fetches: rate.NewLimiter(rate.Limit(limits.FetchesPerMinute)/60, limits.FetchesPerMinute)}
}

// ErrTooMany refuses a request that names more unknown runs than MaxRunsPerRequest.
var ErrTooMany = domain.Invalidf("at most %d runs that are not stored yet can be asked for at once", MaxRunsPerRequest)

// A RunError says which run could not be fetched.
type RunError struct {
	RunID int64
	Err   error
}

func (e *RunError) Error() string { return e.Err.Error() }
func (e *RunError) Unwrap() error { return e.Err }

// Ensure fetches those of the runs that are unknown or were still running, in
// order. It returns ErrTooMany, or a *RunError for the first that stays unknown.
func (f *Fetcher) Ensure(ctx context.Context, runIDs []int64) error {
	var due []int64
	stored := map[int64]bool{}
	for _, id := range runIDs {
		remembered, _ := f.answers.Get(id)
		if time.Now().Before(remembered.until) && remembered.err == nil {
			continue
		}
		found, complete, err := f.store.HasRun(ctx, id)
		if err != nil {
			return err
		}
		if !found && errors.Is(f.store.RefuseErased(ctx, id), domain.ErrErased) {
			continue // The route shows its note.
		}
		if stored[id] = found; complete {
			f.answers.Add(id, answer{until: time.Now().Add(f.limits.Memory)})
		} else if due = append(due, id); len(due) > MaxRunsPerRequest {
			return ErrTooMany
		}
	}
	if len(due) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for _, id := range due {
		// A run that cannot be refreshed still shows what it has.
		if err := f.share(ctx, id, "pull", func(ctx context.Context) error { return f.fetchOnce(ctx, id) }); err != nil && !stored[id] {
			return err
		}
	}
	return nil
}

// share does one step for all readers who want it meanwhile, and goes on when their patience ends.
func (f *Fetcher) share(waiting context.Context, runID int64, step string, work func(context.Context) error) (err error) {
	select {
	case done := <-f.fetching.DoChan(fmt.Sprint(runID, "/", step), func() (any, error) {
		ctx, cancel := context.WithTimeout(f.ctx, fetchTimeout)
		defer cancel()
		return nil, work(ctx)
	}):
		err = done.Err
	case <-waiting.Done():
		err = &domain.UpstreamError{RetryAt: time.Now().Add(outageMemory), Step: domain.StepWaiting, Text: fmt.Sprintf("run %d is still being fetched", runID)}
	}
	if err != nil {
		return &RunError{runID, err}
	}
	return nil
}

// spend takes one of the minute's fetches.
func (f *Fetcher) spend(ctx context.Context) error {
	used, err := f.store.OnDemandBytes(ctx)
	if err != nil {
		return err
	}
	if used >= f.limits.Bytes {
		return domain.ErrOnDemandFull
	}
	if turn := f.fetches.Reserve(); turn.Delay() > 0 {
		defer turn.Cancel()
		return &domain.UpstreamError{RetryAt: time.Now().Add(turn.Delay()), Text: "too many runs have been fetched for anonymous callers this minute"}
	}
	return nil
}

func (f *Fetcher) fetchOnce(ctx context.Context, runID int64) error {
	if remembered, _ := f.answers.Get(runID); time.Now().Before(remembered.until) {
		return remembered.err
	}
	if err := f.spend(ctx); err != nil {
		return err
	}
	outcome := f.github.Pull(ctx, runID, domain.PullOptions{AnonymousBytes: f.limits.Bytes})
	err, memory := outcome.Err, f.limits.Memory
	if err != nil && !domain.IsFinal(err) && !errors.Is(err, domain.ErrOnDemandFull) {
		memory = min(memory, outageMemory)
		slog.Warn("fetching a run on demand failed", "error", err)
	}
	f.answers.Add(runID, answer{err, time.Now().Add(memory)})
	return err
}
