// Package pull brings runs from GitHub Actions into the warehouse, and comments on their pull requests.
package pull

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse"
	"github.com/inferencex/ixw/internal/warehouse/pull/github"
	"github.com/inferencex/ixw/internal/warehouse/pull/registry"
)

var (
	patient = github.Policy{Tries: 6, MaxWait: 90 * time.Second}
	hurried = github.Policy{Tries: 3, Anonymous: true}
)

// Options says where runs are pulled from. Only Token or App is required.
type Options struct {
	Token  string
	App    *github.App // used in place of Token
	APIURL string
	Repo   string // "owner/name"
	// Registries lists the hosts that may be asked for image digests, or is "none".
	Registries string
	// Timeout bounds each request, and Backoff is the wait before its first retry.
	Timeout, Backoff time.Duration
}

// A Source pulls runs from GitHub Actions. It is safe for concurrent use.
type Source struct {
	store        *store.Store
	client       *github.Client
	repo         string
	registries   registry.Allowed
	pullRequests pullRequests
	home         atomic.Pointer[domain.Repository] // as last recorded
}

// New makes no request yet.
func New(s *store.Store, options Options) (*Source, error) {
	if options.Token == "" && options.App == nil {
		return nil, domain.ErrNoToken
	}
	repo := cmp.Or(options.Repo, domain.DefaultRepo)
	client, err := github.New(github.Options{Token: options.Token, App: options.App,
		APIURL: options.APIURL, Repo: repo, Timeout: options.Timeout, Backoff: options.Backoff})
	if err != nil {
		return nil, err
	}
	return &Source{store: s, client: client, repo: repo, registries: registry.Parse(options.Registries)}, nil
}

// Pull stores every attempt of a run and, for a merge run, of the sweep that it
// publishes. It downloads only what it lacks, and stores an attempt only once it has all of it.
//
// An Outcome.Err is a *domain.UpstreamError when GitHub is the cause, and a
// domain.ErrInvalid when the run is not one to store.
func (g *Source) Pull(ctx context.Context, runID int64, options domain.PullOptions) warehouse.Outcome {
	outcome := warehouse.Outcome{Path: "GitHub", Done: 1, Total: 1}
	var source domain.Reuse
	if source, outcome.Err = g.pullLocked(ctx, runID, options, &outcome); outcome.Err != nil || source.RunID == 0 || options.Queued {
		return outcome
	}
	// After the merge's lock is gone, so that no two pulls can wait for each other.
	options.Publish = nil
	if _, outcome.Err = g.pullLocked(ctx, source.RunID, options, &outcome); github.IsGone(outcome.Err) || errors.Is(outcome.Err, domain.ErrErased) {
		outcome.Warnings, outcome.Err = append(outcome.Warnings, outcome.Err.Error()), nil // The merge may carry its results, or they may be stored.
	}
	for _, a := range outcome.Attempts {
		if a.Run.RunID != source.RunID || a.Attempt.Attempt != source.Attempt {
			continue
		}
		for i := range outcome.Attempts {
			outcome.Attempts[i].SourceMissing = false
		}
		if a.Run.Points+a.Run.Evals == 0 {
			outcome.NoSource = true
			outcome.Warnings = append(outcome.Warnings, fmt.Sprintf("run %d publishes run %d, which has no results", runID, source.RunID))
		}
	}
	return outcome
}

func (g *Source) pullLocked(ctx context.Context, runID int64, options domain.PullOptions, outcome *warehouse.Outcome) (source domain.Reuse, err error) {
	err = g.store.WithPullLock(ctx, runID, func() error {
		before, err := g.store.PullState(ctx, runID)
		if err != nil || options.Queued && !before.Wanted() {
			return err
		}
		if err := g.store.RefuseErased(ctx, runID); err != nil {
			return err
		}
		p, anonymous := &pull{Source: g, api: g.client.With(patient), runID: runID, options: options, outcome: outcome}, options.AnonymousBytes > 0
		if anonymous {
			p.api = g.client.With(hurried)
		}
		err = p.run(ctx)
		if source = p.source; err == nil && source.RunID != 0 && options.Queued {
			// On record before the merge counts as pulled, so that a crash between the two loses neither.
			err = g.store.NoteSightings(ctx, []domain.Sighting{{RunID: source.RunID, Attempt: source.Attempt, Urgent: hasJustEnded(p.seen.UpdatedAt)}})
		}
		// Neither a reader's miss nor an operator's slip of the finger leaves a record.
		if errors.Is(ctx.Err(), context.Canceled) || err != nil && anonymous || domain.IsFinal(err) && !before.Wanted() {
			return err
		}
		result := store.PullResult{Outlived: p.outlived}
		if !anonymous {
			result.RecheckWithin = p.recheckWithin
		}
		if err != nil {
			result = store.PullResult{Error: err.Error(), Outlived: before.Outlived}
		}
		// A request stands until the run has been seen completed, even if GitHub's answers disagree for a while.
		outcome.Running = err == nil && p.seen.RunID == 0
		// A reader's pull must not lead to others, so it leaves what may yet arrive to a sync.
		leftToSync := anonymous && p.recheckWithin > 0
		if err == nil && !outcome.Running && !leftToSync || domain.IsFinal(err) {
			result.Served, result.Seen = before.Requested, p.seen
		}
		return errors.Join(err, g.store.FinishPull(context.WithoutCancel(ctx), runID, before, result))
	})
	if err != nil {
		return source, fmt.Errorf("run %d: %w", runID, err)
	}
	return source, nil
}

// Identify asks GitHub for the repository's id, by which it is known under any name.
func (g *Source) Identify(ctx context.Context) error {
	repo, err := g.client.With(patient).Repository(ctx)
	if err != nil {
		return err
	}
	return g.noteHome(ctx, repo)
}

func (g *Source) noteHome(ctx context.Context, repo domain.Repository) error {
	if known := g.home.Load(); repo.ID == 0 || repo.Name == "" || known != nil && *known == repo {
		return nil
	}
	if err := g.store.NoteHome(ctx, g.repo, repo); err != nil {
		return err
	}
	g.home.Store(&repo)
	return nil
}

// Quota returns the token's rate limit as GitHub last reported it. The limit is 0 until it has.
func (g *Source) Quota() (limit, remaining int, reset time.Time) { return g.client.Quota() }

// FinishWrites waits until what has been pulled is judged.
func (g *Source) FinishWrites(ctx context.Context) { g.store.FinishWrites(ctx) }
