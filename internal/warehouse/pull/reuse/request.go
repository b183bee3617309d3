package reuse

import (
	"context"
	"errors"
	"time"

	gogithub "github.com/google/go-github/v62/github"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/warehouse/pull/github"
)

// Request returns what a merge of the pull request would be asked to reuse now.
func Request(ctx context.Context, api *github.Client, pr *gogithub.PullRequest) (domain.ReuseRequest, error) {
	comments, err := api.Comments(ctx, pr.GetNumber())
	if err != nil {
		return domain.ReuseRequest{}, err
	}
	now := time.Now().Add(time.Hour) // GitHub's clock may be ahead of ours.
	last, _, err := lastCommand(ctx, api, comments, now)
	if last == nil {
		return domain.ReuseRequest{}, err
	}
	request := domain.ReuseRequest{Posted: true, By: last.login, RunID: last.runID, ForbiddenBy: forbiddingLabel(pr)}
	if request.RunID != 0 {
		return request, nil
	}
	// No attempt has begun after now, so the finder has no need of earlier ones.
	noAttempts := func(context.Context, int64) ([]domain.Record, error) { return nil, nil }
	newest, err := Finder{GitHub: api, Attempts: noAttempts}.newestSweep(ctx, pr, now)
	if _, none := errors.AsType[*NoSource](err); none {
		return request, nil
	}
	request.RunID = newest.RunID
	return request, err
}
