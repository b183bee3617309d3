package github

import (
	"context"
	"encoding/json"
	"net/url"

	gogithub "github.com/google/go-github/v62/github"

	"github.com/inferencex/ixw/internal/domain"
)

// Of returns a client that reads another repository, under the same rate limit.
func (c *Client) Of(repo string) *Client {
	changed := *c
	changed.options.Repo = repo
	return &changed
}

// Releases returns the newest page of releases.
func (c *Client) Releases(ctx context.Context) (releases []*gogithub.RepositoryRelease, err error) {
	_, err = c.get(ctx, request{step: domain.StepOther, path: "releases?per_page=30"}, func(body []byte) error { return json.Unmarshal(body, &releases) })
	return releases, err
}

// Standing says how head stands to base: ahead, behind, diverged or identical.
func (c *Client) Standing(ctx context.Context, base, head string) (string, error) {
	var comparison gogithub.CommitsComparison
	// Only the first page carries the changed files.
	path := "compare/" + url.PathEscape(base) + "..." + url.PathEscape(head) + "?per_page=1&page=2"
	_, err := c.get(ctx, request{step: domain.StepOther, path: path}, func(body []byte) error { return json.Unmarshal(body, &comparison) })
	return comparison.GetStatus(), err
}
