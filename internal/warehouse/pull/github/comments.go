package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	gogithub "github.com/google/go-github/v62/github"

	"github.com/inferencex/ixw/internal/domain"
)

// Login returns whose token this is, or "" for a workflow's or an app's, which GitHub does not tell.
func (c *Client) Login(ctx context.Context) (string, error) {
	var user gogithub.User
	status, err := c.call(ctx, http.MethodGet, "user", nil, &user)
	if status == http.StatusForbidden || status == http.StatusNotFound {
		return "", nil
	}
	return user.GetLogin(), err
}

// CreateComment adds a comment to a pull request.
func (c *Client) CreateComment(ctx context.Context, pr int, body string) (*gogithub.IssueComment, error) {
	return c.writeComment(ctx, http.MethodPost, fmt.Sprintf("issues/%d/comments", pr), body)
}

// EditComment replaces a comment's text.
func (c *Client) EditComment(ctx context.Context, id int64, body string) (*gogithub.IssueComment, error) {
	return c.writeComment(ctx, http.MethodPatch, fmt.Sprintf("issues/comments/%d", id), body)
}

func (c *Client) writeComment(ctx context.Context, method, path, body string) (*gogithub.IssueComment, error) {
	written := &gogithub.IssueComment{}
	_, err := c.call(ctx, method, "repos/"+c.options.Repo+"/"+path, &gogithub.IssueComment{Body: &body}, written)
	return written, err
}

// call is never retried, since a write whose answer was lost may have happened.
// It returns GitHub's status, or 0 if there was none or a rate limit is the cause.
func (c *Client) call(ctx context.Context, method, path string, body, answer any) (status int, err error) {
	if err := c.limits.admit(false); err != nil {
		return 0, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, c.options.Timeout, fmt.Errorf("no answer within %s", c.options.Timeout))
	defer cancel()
	request, err := c.api.NewRequest(method, path, body)
	if err != nil {
		return 0, err
	}
	response, err := c.api.Do(ctx, request, answer)
	if response != nil {
		if limited := c.limits.observe(response, err); limited != nil {
			return 0, limited
		}
		status = response.StatusCode
	}
	if err == nil {
		return status, nil
	}
	failure := &domain.UpstreamError{Step: domain.StepOther, Text: withoutURL(cmp.Or(context.Cause(ctx), err)).Error()}
	if status >= http.StatusMultipleChoices {
		failure.Status, failure.Text = status, c.describeRefusal(status, err)
	}
	failure.Text = c.withoutSecrets(method + " " + path + ": " + failure.Text)
	return status, failure
}
