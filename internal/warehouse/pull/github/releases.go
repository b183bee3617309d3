package github

import (
	"context"
	"net/url"

	gogithub "github.com/google/go-github/v62/github"
)

// Of returns a client that reads another repository, under the same rate limit.
func (c *Client) Of(repo string) *Client {
	changed := *c
	changed.options.Repo = repo
	return &changed
}

// Releases returns the newest page of releases.
func (c *Client) Releases(ctx context.Context) ([]*gogithub.RepositoryRelease, error) {
	return getJSON[[]*gogithub.RepositoryRelease](ctx, c, "releases?per_page=30")
}

// Standing says how head stands to base: ahead, behind, diverged or identical.
func (c *Client) Standing(ctx context.Context, base, head string) (string, error) {
	// Only the first page carries the changed files.
	path := "compare/" + url.PathEscape(base) + "..." + url.PathEscape(head) + "?per_page=1&page=2"
	comparison, err := getJSON[gogithub.CommitsComparison](ctx, c, path)
	return comparison.GetStatus(), err
}
