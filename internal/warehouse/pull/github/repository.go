package github

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	gogithub "github.com/google/go-github/v62/github"

	"github.com/inferencex/ixw/internal/domain"
)

func list[T any](ctx context.Context, c *Client, path string) ([]T, error) {
	return allPages(ctx, c, domain.StepOther, path, url.Values{}, func(page []T) []T { return page })
}

func getJSON[T any](ctx context.Context, c *Client, path string) (value T, err error) {
	_, err = c.get(ctx, request{step: domain.StepOther, path: path}, func(body []byte) error { return json.Unmarshal(body, &value) })
	return value, err
}

// Repository returns the repository's id, and its name of today.
func (c *Client) Repository(ctx context.Context) (domain.Repository, error) {
	return getJSON[domain.Repository](ctx, c, "")
}

// PullRequestsOf returns the pull requests that a commit belongs to.
func (c *Client) PullRequestsOf(ctx context.Context, sha string) ([]*gogithub.PullRequest, error) {
	return list[*gogithub.PullRequest](ctx, c, "commits/"+url.PathEscape(sha)+"/pulls")
}

// PullRequest returns one pull request.
func (c *Client) PullRequest(ctx context.Context, number int) (*gogithub.PullRequest, error) {
	return getJSON[*gogithub.PullRequest](ctx, c, fmt.Sprintf("pulls/%d", number))
}

// NewestPullRequest returns nil if the repository has none.
func (c *Client) NewestPullRequest(ctx context.Context) (*gogithub.PullRequest, error) {
	found, err := getJSON[[]*gogithub.PullRequest](ctx, c, "pulls?state=all&per_page=1")
	if len(found) == 0 {
		return nil, err
	}
	return found[0], err
}

// MayWrite reports whether a user has write permission. Not every token may ask that.
func (c *Client) MayWrite(ctx context.Context, login string) (bool, error) {
	level, err := getJSON[struct{ Permission string }](ctx, c, "collaborators/"+url.PathEscape(login)+"/permission")
	return slices.Contains([]string{"admin", "maintain", "write"}, level.Permission), err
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

// FilesIn returns the names of the files in a folder, at a commit or with "" on the default branch. A missing folder has none.
func (c *Client) FilesIn(ctx context.Context, folder, sha string) (names []string, err error) {
	path := "contents/" + folder
	if sha != "" {
		path += "?ref=" + url.QueryEscape(sha)
	}
	answer, err := getJSON[json.RawMessage](ctx, c, path)
	if IsGone(err) || bytes.HasPrefix(answer, []byte("{")) { // An object is a file or a link of that name.
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var entries []struct{ Name, Type string }
	err = json.Unmarshal(answer, &entries)
	for _, entry := range entries {
		if entry.Type == "file" {
			names = append(names, entry.Name)
		}
	}
	return names, err
}

// StatusOf returns the status with which GitHub refused, or 0.
func StatusOf(err error) int {
	if failure, found := errors.AsType[*domain.UpstreamError](err); found {
		return failure.Status
	}
	return 0
}

// IsGone reports whether GitHub said that it has no such thing.
func IsGone(err error) bool {
	failure, found := errors.AsType[*domain.UpstreamError](err)
	return found && failure.Gone()
}

// IsUnprocessable reports whether GitHub understood a request and could not act on it, as for an unknown commit.
func IsUnprocessable(err error) bool { return StatusOf(err) == http.StatusUnprocessableEntity }
