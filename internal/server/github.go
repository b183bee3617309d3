package server

import (
	"context"
	"errors"
	"sync"

	"github.com/inferencex/ixw/internal/domain"
)

var errNotAsked = errors.New("the run changed while GitHub was asked about it")

// PullRequests stands in for GitHub while a snapshot is held, when no outside call
// may be made. It answers from what was fetched before, and notes what else is wanted.
type PullRequests struct {
	GitHub

	mu      sync.Mutex
	answers map[int64]pullRequestAnswer // by run
	wanted  []domain.Record
}

type pullRequestAnswer struct {
	pullRequest domain.PullRequest
	err         error
}

// FetchPullRequests asks GitHub about some runs. It must be called outside any snapshot.
func FetchPullRequests(ctx context.Context, github GitHub, runs []domain.Record) *PullRequests {
	p := &PullRequests{GitHub: github, answers: map[int64]pullRequestAnswer{}}
	for _, run := range runs {
		if _, asked := p.answers[run.RunID]; !asked {
			pullRequest, err := github.PullRequest(ctx, run)
			p.answers[run.RunID] = pullRequestAnswer{pullRequest: pullRequest, err: err}
		}
	}
	return p
}

// PullRequest makes no call.
func (p *PullRequests) PullRequest(_ context.Context, run domain.Record) (domain.PullRequest, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if answer, asked := p.answers[run.RunID]; asked {
		return answer.pullRequest, answer.err
	}
	p.wanted = append(p.wanted, run)
	return domain.PullRequest{}, errNotAsked
}

// Wanted returns the runs that PullRequest had no answer for.
func (p *PullRequests) Wanted() []domain.Record {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.wanted
}
