package ingest

import (
	"context"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse/pull"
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

// PullOptions adjusts one pull. The zero value is ready to use.
type PullOptions = domain.PullOptions

// DiscoverOptions adjusts one search. The zero value looks at every run.
type DiscoverOptions = domain.DiscoverOptions

// A Comment is the one comment that a run has on a pull request.
type Comment = domain.Comment

// A Posted says where a comment stands.
type Posted = domain.Posted

// GitHub pulls runs from GitHub Actions. It is safe for concurrent use.
type GitHub pull.Source

// NewGitHub makes no request yet.
func NewGitHub(s *store.Store, options GitHubOptions) (*GitHub, error) {
	source, err := pull.New(s, pull.Options{Token: options.Token, APIURL: options.APIURL, Repo: options.Repo,
		Registries: options.Registries, Timeout: options.Timeout, Backoff: options.Backoff})
	return (*GitHub)(source), err
}

func (g *GitHub) source() *pull.Source { return (*pull.Source)(g) }

// Discover notes every completed run that is new or has changed, as a request for a pull.
func (g *GitHub) Discover(ctx context.Context, options DiscoverOptions) error {
	return g.source().Discover(ctx, options)
}

// Pull stores every attempt of a run and, for a merge run, of the sweep that it publishes.
func (g *GitHub) Pull(ctx context.Context, runID int64, options PullOptions) Outcome {
	defer g.source().FinishWrites(ctx)
	return g.source().Pull(ctx, runID, options)
}

// IsFinal reports whether a pull that failed with err would fail again.
func IsFinal(err error) bool { return domain.IsFinal(err) }

// ListAttachments notes, for an anonymous caller, the attachments on GitHub of a run that came from elsewhere.
func (g *GitHub) ListAttachments(ctx context.Context, runID int64) error {
	return g.source().ListAttachments(ctx, runID)
}

// FetchAttachments downloads the attachments that pulls have noted and that are due, of some runs or with nil of all.
func (g *GitHub) FetchAttachments(ctx context.Context, runIDs []int64, report func(Attached)) error {
	defer g.source().FinishWrites(ctx)
	return g.source().FetchAttachments(ctx, runIDs, report)
}

// FetchAttachment tries one download, and records how that went. anonymousBytes is as in PullOptions.
func (g *GitHub) FetchAttachment(ctx context.Context, d *store.AttachmentDownload, anonymousBytes int64) (Attached, error) {
	defer g.source().FinishWrites(ctx)
	return g.source().FetchAttachment(ctx, d, anonymousBytes)
}

// PostComment posts a comment, or updates the one that this token's owner posted for the run before.
func (g *GitHub) PostComment(ctx context.Context, c Comment) (posted Posted, err error) {
	return g.source().PostComment(ctx, c)
}

// PullRequest asks about the pull request of a run. It is safe behind a public route.
func (g *GitHub) PullRequest(ctx context.Context, run domain.Record) (domain.PullRequest, error) {
	return g.source().PullRequest(ctx, run)
}

// NewestRelease returns a repository's newest release, or nil, and how the commits stand to it.
func (g *GitHub) NewestRelease(ctx context.Context, repo string, commits []string) (*domain.Release, error) {
	return g.source().NewestRelease(ctx, repo, commits)
}

// Quota returns the token's rate limit as GitHub last reported it. The limit is 0 until it has.
func (g *GitHub) Quota() (limit, remaining int, reset time.Time) { return g.source().Quota() }
