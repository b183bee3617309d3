package pull

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	gogithub "github.com/google/go-github/v62/github"
	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/warehouse/pull/github"
	"github.com/inferencex/ixw/internal/warehouse/pull/reuse"
)

const (
	pullRequestMemory     = 20 * time.Second
	pullRequestTimeout    = 20 * time.Second
	pullRequestsPerMinute = 20
)

// pullRequests bounds what anonymous readers of sign-off checks can spend. Its zero value is ready to use.
type pullRequests struct {
	setUp   sync.Once
	answers *lru.Cache[int64, pullRequestAnswer]
	asks    *rate.Limiter
	asking  singleflight.Group
}

type pullRequestAnswer struct {
	pr    domain.PullRequest
	err   error
	until time.Time
}

// PullRequest asks about the pull request of a run. Answers are kept for some
// seconds, and only so many are asked for in a minute, so it is safe behind a public route.
func (g *Source) PullRequest(ctx context.Context, run domain.Record) (domain.PullRequest, error) {
	p := &g.pullRequests
	p.setUp.Do(func() {
		p.answers, _ = lru.New[int64, pullRequestAnswer](1000) // Only a size below 1 is an error.
		p.asks = rate.NewLimiter(rate.Every(time.Minute/pullRequestsPerMinute), pullRequestsPerMinute)
	})
	answered := p.asking.DoChan(fmt.Sprint(run.RunID), func() (any, error) {
		if known, _ := p.answers.Get(run.RunID); time.Now().Before(known.until) {
			return known.pr, known.err
		}
		if !p.asks.Allow() {
			return nil, &domain.UpstreamError{RetryAt: time.Now().Add(time.Minute), Text: "too many pull requests were asked about; try again in a minute"}
		}
		// Other readers share the answer, so the first one's leaving must not end the request.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), pullRequestTimeout)
		defer cancel()
		api := g.client.With(hurried)
		pr, err := findPullRequest(ctx, api, run)
		if err == nil && pr.Number != 0 {
			err = addLabelsAndReuse(ctx, api, &pr, run.Branch)
		}
		p.answers.Add(run.RunID, pullRequestAnswer{pr, err, time.Now().Add(pullRequestMemory)})
		return pr, err
	})
	select {
	case <-ctx.Done():
		return domain.PullRequest{}, ctx.Err()
	case answer := <-answered:
		pr, _ := answer.Val.(domain.PullRequest)
		return pr, answer.Err
	}
}

func addLabelsAndReuse(ctx context.Context, api *github.Client, pr *domain.PullRequest, branch string) error {
	request, err := api.PullRequest(ctx, pr.Number)
	if github.IsGone(err) {
		request, err = &gogithub.PullRequest{Number: &pr.Number, Head: &gogithub.PullRequestBranch{Ref: &branch}}, nil
	}
	if err != nil {
		return err
	}
	for _, label := range request.Labels {
		pr.Labels = append(pr.Labels, label.GetName())
	}
	pr.Reuse, err = reuse.Request(ctx, api, request)
	return err
}

// findPullRequest prefers a request that has the run's commit: the run's own
// number may come from its changelog, where an author can write any.
func findPullRequest(ctx context.Context, api *github.Client, run domain.Record) (named domain.PullRequest, err error) {
	if run.PR != 0 {
		commits, err := api.Commits(ctx, run.PR)
		if err != nil && !github.IsGone(err) {
			return named, err
		}
		if err == nil {
			named = domain.PullRequest{Number: run.PR, CommitsCut: len(commits) >= github.MaxCommits,
				HasCommit: slices.ContainsFunc(commits, func(c *gogithub.RepositoryCommit) bool { return c.GetSHA() == run.HeadSHA })}
		}
	}
	if named.HasCommit || !commitID.MatchString(run.HeadSHA) {
		return named, nil
	}
	pulls, err := api.PullRequestsOf(ctx, run.HeadSHA)
	if err != nil && !github.IsGone(err) && !github.IsUnprocessable(err) {
		return named, err
	}
	for _, pr := range pulls {
		if pr.GetHead().GetRef() == run.Branch {
			return domain.PullRequest{Number: pr.GetNumber(), HasCommit: true}, nil
		}
	}
	return named, nil
}
