package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/inferencex/ixw/cmd/ixw/internal/remote"
	"github.com/inferencex/ixw/ingest"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/jobs"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/review/comment"
	"github.com/inferencex/ixw/internal/store"
)

func (a *app) commentCommand() *cobra.Command {
	var flags comparisonFlags
	var lang comment.Lang
	var pr int
	command := &cobra.Command{
		Use:   "comment RUN",
		Short: "Post a run's comparison on its pull request, or update that comment",
		Long: `Post a run's comparison on its pull request. A run has one comment, which later calls update.
It needs a GITHUB_TOKEN that may write to pull requests.
To read the text without posting it, use: ixw compare RUN --format markdown`,
		Example: "  ixw comment 34429032159 --lang both\n  ixw comment 34429032159 --pr 2952 --gate",
		Args:    arguments("RUN"),
		RunE: func(command *cobra.Command, args []string) error {
			q, err := flags.ofRun(args[0])
			switch {
			case err != nil:
				return err
			case a.demo:
				return errors.New("the demo's runs get no comments; read one with: ixw compare RUN --demo --format markdown")
			case !a.usesGitHub():
				a.working = true
				return errors.New("posting a comment needs GITHUB_TOKEN; to only read it, use: ixw compare RUN --format markdown")
			}
			return a.withSource(command.Context(), func(from source) error {
				c, err := a.postComment(command.Context(), from, q, lang, pr)
				if err != nil {
					return err
				}
				return flags.status(c)
			})
		},
	}
	flags.add(command)
	addLangFlag(command, &lang)
	command.Flags().Var(numberFlag(&pr, math.MaxInt32), "pr", "pull request to comment on (default: the run's own)")
	return command
}

func (a *app) postComment(ctx context.Context, from source, q question[review.Comparison], lang comment.Lang, pr int) (*review.Comparison, error) {
	github, err := a.github(from.store)
	if err != nil {
		return nil, err
	}
	c, err := q.ask(ctx, a, from)
	if err != nil {
		return nil, err
	}
	draft := ingest.Comment{PR: pr}
	if draft.Body, err = q.word(ctx, a, from, c, lang); err != nil {
		return nil, err
	}
	// The compared run, so that a merge run updates the comment of its sweep.
	if draft.Run, err = a.recordOf(ctx, from, c.Run.ID); err != nil {
		return nil, err
	}
	posted, err := github.PostComment(ctx, draft)
	if errors.Is(err, domain.ErrInvalid) {
		return nil, fmt.Errorf("%w; name one with --pr", err)
	}
	if err != nil {
		return nil, err
	}
	if strings.Contains(draft.Body, "](http://127.0.0.1") {
		a.logf("warning: the comment's links work on one machine only; set IXW_PUBLIC_URL")
	}
	return c, a.printf("Comment %s on pull request %d: %s", posted.Action, posted.PR, posted.URL)
}

// recordOf returns as much of a run's record as it takes to find its pull request.
func (a *app) recordOf(ctx context.Context, from source, reference string) (record domain.Record, err error) {
	if record.RunID, _, err = domain.ParseRunReference(reference); err != nil {
		return record, err
	}
	run, err := question[view.RunDetail]{call: remote.Run(record.RunID),
		local: inSnapshot(func(ctx context.Context, s *store.Snapshot) (*view.RunDetail, error) {
			return view.LoadRunDetail(ctx, s, record.RunID)
		}),
	}.ask(ctx, a, from)
	if err == nil {
		record.PR, record.HeadSHA, record.Branch = orZero(run.PR), orZero(run.HeadSHA), orZero(run.Branch)
	}
	return record, err
}

func orZero[T any](optional *T) (value T) {
	if optional != nil {
		value = *optional
	}
	return value
}

// commenting is the flags by which a server comments on sweeps.
type commenting struct {
	on      bool
	options jobs.CommentOptions
}

func (c *commenting) addFlags(command *cobra.Command) {
	c.options.Within = 24 * time.Hour
	command.Flags().BoolVar(&c.on, "comment", false, "with --sync, comment on each pull request sweep that ends")
	command.Flags().Var(langFlag(&c.options.Lang), "comment-lang", "language of those comments (default en)")
	command.Flags().Var(waitFlag(&c.options.Within, time.Minute), "comment-within", "leave alone sweeps that ended longer ago than this (default 24h)")
}

func (c *commenting) start(worker *jobs.Worker, publicURL string) error {
	if !c.on {
		return nil
	}
	c.options.PublicURL = publicURL
	return worker.PostComments(c.options)
}
