package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/inferencex/ixw/ingest/internal/github"
	"github.com/inferencex/ixw/ingest/internal/registry"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

var (
	patient = github.Policy{Tries: 6, MaxWait: 90 * time.Second}
	hurried = github.Policy{Tries: 3, Anonymous: true}
)

// GitHubOptions says where runs are pulled from. Only Token is required.
type GitHubOptions struct {
	Token  string
	APIURL string
	Repo   string // "owner/name"
	// Registries lists the hosts that may be asked for image digests, or is "none".
	Registries string
	// Timeout bounds each request, and Backoff is the wait before its first retry.
	Timeout, Backoff time.Duration
}

// GitHub pulls runs from GitHub Actions. It is safe for concurrent use.
type GitHub struct {
	store      *store.Store
	client     *github.Client
	repo       string
	registries registry.Allowed
}

// NewGitHub makes no request yet.
func NewGitHub(s *store.Store, options GitHubOptions) (*GitHub, error) {
	if options.Token == "" {
		return nil, errors.New("GITHUB_TOKEN is not set, and GitHub serves artifacts only with a token")
	}
	repo := cmp.Or(options.Repo, domain.DefaultRepo)
	client, err := github.New(github.Options{Token: options.Token, APIURL: options.APIURL, Repo: repo, Timeout: options.Timeout, Backoff: options.Backoff})
	if err != nil {
		return nil, err
	}
	return &GitHub{store: s, client: client, repo: repo, registries: registry.Parse(options.Registries)}, nil
}

// PullOptions adjusts one pull. The zero value is ready to use.
type PullOptions struct {
	// Publish, if set, makes an unofficial run official in the name of its By and Reason.
	Publish *domain.Change
	// IfWanted does nothing unless a request for the run is still waiting.
	IfWanted bool
	// AnonymousBytes, if above 0, marks a pull for an anonymous caller. It waits
	// for no rate limit, and all such pulls together store at most this much.
	AnonymousBytes int64
}

// Pull stores every attempt of a run and, for a merge run, of the sweep that it
// publishes. It downloads only what it lacks, and stores an attempt only once it has all of it.
//
// An Outcome.Err is a *domain.UpstreamError when GitHub is the cause, and a
// domain.ErrInvalid when the run is not one to store.
func (g *GitHub) Pull(ctx context.Context, runID int64, options PullOptions) Outcome {
	outcome := Outcome{Path: "GitHub", Done: 1, Total: 1}
	sourceID, err := g.pullLocked(ctx, runID, options, &outcome)
	if err == nil && sourceID != 0 {
		// After the merge's lock is gone, so that no two pulls can wait for each other.
		options.Publish, options.IfWanted = nil, true
		if _, err = g.pullLocked(ctx, sourceID, options, &outcome); github.IsGone(err) {
			outcome.Warnings, err = append(outcome.Warnings, err.Error()), nil // The merge may carry its results, or they may be stored.
		}
	}
	outcome.Err = err
	for i, a := range outcome.Attempts {
		for _, other := range outcome.Attempts {
			if source := a.Run.Reuses; other.Run.RunID == source.RunID && other.Attempt.Attempt == source.Attempt {
				outcome.Attempts[i].SourceMissing = false
			}
		}
	}
	return outcome
}

func (g *GitHub) pullLocked(ctx context.Context, runID int64, options PullOptions, outcome *Outcome) (sourceID int64, err error) {
	err = g.store.WithPullLock(ctx, runID, func() error {
		before, err := g.store.PullState(ctx, runID)
		if err != nil || options.IfWanted && !before.Wanted() {
			return err
		}
		p := &pull{GitHub: g, api: g.client.With(patient), runID: runID, options: options, outcome: outcome}
		if options.AnonymousBytes > 0 {
			p.api = g.client.With(hurried)
		}
		if err = p.run(ctx); err == nil && p.sourceID != 0 {
			sourceID, err = p.sourceID, g.requestSource(ctx, p.sourceID, p.sourceAttempt)
		}
		// Neither a reader's miss nor an operator's slip of the finger leaves a record.
		if ctx.Err() != nil || err != nil && options.AnonymousBytes > 0 || IsFinal(err) && !before.Wanted() {
			return err
		}
		result := store.PullResult{Served: before.Requested, Whole: p.whole, Outlived: p.outlived}
		if err != nil {
			if result = (store.PullResult{Error: err.Error(), Outlived: before.Outlived}); IsFinal(err) {
				result.Served = before.Requested
			}
		}
		return errors.Join(err, g.store.FinishPull(ctx, runID, before, result))
	})
	if err != nil {
		return 0, fmt.Errorf("run %d: %w", runID, err)
	}
	return sourceID, nil
}

// requestSource is on record before the merge counts as pulled, so that a crash between the two loses neither.
func (g *GitHub) requestSource(ctx context.Context, runID int64, attempt int) error {
	return g.store.NoteSightings(ctx, []domain.Sighting{{RunID: runID, Attempt: attempt}})
}

// IsFinal reports whether a pull that failed with err would fail again.
func IsFinal(err error) bool {
	failure, isUpstream := errors.AsType[*domain.UpstreamError](err)
	return isUpstream && failure.Gone() || errors.Is(err, domain.ErrInvalid)
}
