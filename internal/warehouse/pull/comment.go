package pull

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	gogithub "github.com/google/go-github/v62/github"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/warehouse/pull/github"
)

const (
	commentTries = 3
	// commentPause is what GitHub asks for between writes.
	commentPause = time.Second
)

// PostComment posts a comment, or updates the one that this token's owner posted for the run before.
// It returns a domain.ErrInvalid if the run has no pull request. It does not use the store.
func (g *Source) PostComment(ctx context.Context, c domain.Comment) (posted domain.Posted, err error) {
	api := g.client.With(patient)
	if c.PR == 0 {
		if c.PR, err = pullRequestToCommentOn(ctx, api, c.Run); err != nil {
			return posted, err
		}
	}
	// Each try looks for the comment again, so that one whose answer was lost is not posted twice.
	for try := 1; ; try++ {
		posted, err = upsertComment(ctx, api, c)
		failure, isUpstream := errors.AsType[*domain.UpstreamError](err)
		if try == commentTries || !isUpstream || !failure.RetryAt.IsZero() || failure.Status != 0 && failure.Status < http.StatusInternalServerError {
			return posted, err
		}
		select {
		case <-ctx.Done():
			return posted, ctx.Err()
		case <-time.After(commentPause):
		}
	}
}

// pullRequestToCommentOn does not let a changelog's link send the comment to someone else's pull request.
func pullRequestToCommentOn(ctx context.Context, api *github.Client, run domain.Record) (int, error) {
	found, err := findPullRequest(ctx, api, run)
	switch {
	case err != nil || found.HasCommit:
		return found.Number, err
	case run.PR == 0:
		return 0, domain.Invalidf("run %d has no pull request", run.RunID)
	}
	named, err := api.PullRequest(ctx, run.PR) // A forced push drops the commit, and keeps the branch.
	if github.IsGone(err) {
		return run.PR, nil // Posting will say so.
	}
	if err == nil && named.GetHead().GetRef() != run.Branch {
		err = domain.Invalidf("run %d names pull request %d, which has neither its commit nor its branch", run.RunID, run.PR)
	}
	return run.PR, err
}

func upsertComment(ctx context.Context, api *github.Client, c domain.Comment) (domain.Posted, error) {
	marker := fmt.Sprintf("<!-- ixw run=%d -->", c.Run.RunID)
	body := marker + "\n" + c.Body
	earlier, err := ownComment(ctx, api, c, marker)
	written, action := earlier, "unchanged"
	switch {
	case err != nil:
	case earlier == nil:
		action = "posted"
		written, err = api.CreateComment(ctx, c.PR, body)
	case strings.TrimSpace(earlier.GetBody()) != strings.TrimSpace(body):
		action = "updated"
		written, err = api.EditComment(ctx, earlier.GetID(), body)
	}
	if err != nil {
		return domain.Posted{}, fmt.Errorf("commenting on pull request %d: %w", c.PR, err)
	}
	return domain.Posted{PR: c.PR, ID: written.GetID(), URL: written.GetHTMLURL(), Action: action}, nil
}

// ownComment goes by the author too, since anyone can copy a marker.
func ownComment(ctx context.Context, api *github.Client, c domain.Comment, marker string) (*gogithub.IssueComment, error) {
	comments, err := api.Comments(ctx, c.PR)
	comments = slices.DeleteFunc(comments, func(other *gogithub.IssueComment) bool { return !strings.HasPrefix(other.GetBody(), marker) })
	if err != nil || len(comments) == 0 {
		return nil, err
	}
	login, err := api.Login(ctx)
	if err != nil {
		return nil, err
	}
	for _, marked := range comments {
		// GitHub does not tell whose a workflow's or an app's token is, but those write as bots.
		if author := marked.GetUser().GetLogin(); login == "" && strings.HasSuffix(author, "[bot]") || login != "" && strings.EqualFold(author, login) {
			return marked, nil
		}
	}
	return nil, nil
}
