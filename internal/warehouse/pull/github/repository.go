package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	gogithub "github.com/google/go-github/v62/github"

	"github.com/inferencex/ixw/internal/domain"
)

func list[T any](ctx context.Context, c *Client, path string) ([]T, error) {
	return allPages(ctx, c, domain.StepOther, path, url.Values{}, func(page []T) []T { return page })
}

// PullRequestsOf returns the pull requests that a commit belongs to.
func (c *Client) PullRequestsOf(ctx context.Context, sha string) ([]*gogithub.PullRequest, error) {
	return list[*gogithub.PullRequest](ctx, c, "commits/"+url.PathEscape(sha)+"/pulls")
}

// PullRequest returns one pull request.
func (c *Client) PullRequest(ctx context.Context, number int) (pr *gogithub.PullRequest, err error) {
	_, err = c.get(ctx, request{step: domain.StepOther, path: fmt.Sprintf("pulls/%d", number)}, func(body []byte) error { return json.Unmarshal(body, &pr) })
	return pr, err
}

// MaxCommits is how many of a pull request's commits GitHub lists.
const MaxCommits = 250

// Commits returns a pull request's commits, up to MaxCommits.
func (c *Client) Commits(ctx context.Context, pr int) ([]*gogithub.RepositoryCommit, error) {
	return list[*gogithub.RepositoryCommit](ctx, c, fmt.Sprintf("pulls/%d/commits", pr))
}

// Comments returns the conversation of a pull request.
func (c *Client) Comments(ctx context.Context, pr int) ([]*gogithub.IssueComment, error) {
	return list[*gogithub.IssueComment](ctx, c, fmt.Sprintf("issues/%d/comments", pr))
}

// File returns a file at a commit, or nil if there is none.
func (c *Client) File(ctx context.Context, path, sha string) (content []byte, err error) {
	r := request{step: domain.StepOther, path: "contents/" + path + "?ref=" + url.QueryEscape(sha), accept: "application/vnd.github.raw+json"}
	_, err = c.get(ctx, r, func(body []byte) error { content = body; return nil })
	if IsGone(err) {
		return nil, nil
	}
	return content, err
}

// IsGone reports whether GitHub said that it has no such thing.
func IsGone(err error) bool {
	failure, found := errors.AsType[*domain.UpstreamError](err)
	return found && failure.Gone()
}

// IsUnprocessable reports whether GitHub understood a request and could not act on it, as for an unknown commit.
func IsUnprocessable(err error) bool {
	failure, found := errors.AsType[*domain.UpstreamError](err)
	return found && failure.Status == http.StatusUnprocessableEntity
}
