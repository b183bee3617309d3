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
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/jobs"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/store"
)

func (a *app) commentCommand() *cobra.Command {
	var flags comparisonFlags
	var worded wording
	var pr int
	var skipEmpty bool
	command := &cobra.Command{
		Use:   "comment RUN",
		Short: "Post a run's comparison on its pull request, or update that comment",
		Long: `Post a run's comparison on its pull request. A run has one comment, which later calls update.
It needs a GITHUB_TOKEN or GitHub App that may write to pull requests.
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
				return errors.New("posting a comment needs GITHUB_TOKEN or a GitHub App; to only read it, use: ixw compare RUN --format markdown")
			}
			return a.withSource(command.Context(), func(from source) error {
				c, err := a.postComment(command.Context(), from, q, commentOptions{wording: worded, pr: pr, skipEmpty: skipEmpty})
				if err != nil || c == nil {
					return err
				}
				return flags.gate.status(c.Gate)
			})
		},
	}
	flags.add(command)
	worded.addFlags(command)
	command.Flags().Var(numberFlag(&pr, math.MaxInt32), "pr", "pull request to comment on (default: the run's own)")
	command.Flags().BoolVar(&skipEmpty, "skip-empty", false, "do nothing for a run that swept nothing, unless it failed in trying")
	return command
}

type commentOptions struct {
	wording
	pr        int
	skipEmpty bool
}

// postComment returns the comparison that it has posted, or nil if it skipped the run.
func (a *app) postComment(ctx context.Context, from source, q question[review.Comparison], options commentOptions) (*review.Comparison, error) {
	github, err := a.github(from.store)
	if err != nil {
		return nil, err
	}
	c, err := q.ask(ctx, a, from)
	if err != nil {
		return nil, err
	}
	// The compared run, so that a merge run updates the comment of its sweep.
	runID, _, err := domain.ParseRunReference(c.Run.ID)
	if err != nil {
		return nil, err
	}
	run, err := a.runDetail(ctx, from, runID)
	if err != nil {
		return nil, err
	}
	if options.skipEmpty && sweptNothing(run) {
		return nil, a.printf("Run %d swept nothing, so it gets no comment.", runID)
	}
	worded, err := q.options(a, c, options.wording)
	if err != nil {
		return nil, err
	}
	draft := domain.Comment{PR: options.pr, Run: domain.Record{RunID: runID, PR: orZero(run.PR), HeadSHA: orZero(run.HeadSHA), Branch: orZero(run.Branch)}}
	if draft.Body, err = q.word(ctx, from, c, worded); err != nil {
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

func (a *app) runDetail(ctx context.Context, from source, runID int64) (*view.RunDetail, error) {
	return question[view.RunDetail]{call: remote.Run(runID),
		local: inSnapshot(func(ctx context.Context, s *store.Snapshot) (*view.RunDetail, error) {
			return view.LoadRunDetail(ctx, s, runID)
		}),
	}.ask(ctx, a, from)
}

// sweptNothing holds for a push that needs no sweep, which the producer ends as a success, and for a sweep cancelled early.
func sweptNothing(run *view.RunDetail) bool {
	failedInTrying := orZero(run.Conclusion) == "failure" && run.Changelog != nil
	return run.Conclusion != nil && run.PointCount+run.EvalCount+run.Report.Read == 0 && !failedInTrying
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
