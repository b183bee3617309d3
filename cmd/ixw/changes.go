package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse"
)

func (a *app) publishCommand() *cobra.Command {
	change := domain.Change{Action: domain.Publish}
	command := &cobra.Command{
		Use:   "publish RUN",
		Short: "Make a run official",
		Args:  arguments("RUN"),
		RunE: func(command *cobra.Command, args []string) (err error) {
			if change.RunID, _, err = domain.ParseRunReference(args[0]); err != nil {
				return err
			}
			return a.change(command.Context(), change)
		},
	}
	command.Flags().Var(runFlag(&change.MergeRunID), "merge-run", "the ingested merge run that gives it its date and changelog")
	command.Flags().Var(dateFlag(&change.Date), "date", "day or time of publication (default now)")
	a.authorFlags(command, &change)
	return command
}

func (a *app) withdrawalCommand(action, summary string) *cobra.Command {
	change := domain.Change{Action: action}
	command := &cobra.Command{
		Use:   action + " RUN",
		Short: summary,
		Args:  arguments("RUN"),
		RunE: func(command *cobra.Command, args []string) error {
			runID, attemptInURL, err := domain.ParseRunReference(args[0])
			switch {
			case err != nil:
				return err
			case attemptInURL != 0 && change.Attempt == 0 && change.ResultID == 0:
				return fmt.Errorf("the URL names attempt %d: add --attempt %[1]d, or give the run id to %s the whole run", attemptInURL, action)
			}
			change.RunID = runID
			return a.change(command.Context(), change)
		},
	}
	command.Flags().Var(attemptFlag(&change.Attempt), "attempt", "only this attempt")
	command.Flags().Var(numberFlag(&change.ResultID, domain.MaxID), "point", "only the point or eval of this id")
	a.authorFlags(command, &change)
	return command
}

func (a *app) change(ctx context.Context, change domain.Change) error {
	if err := change.Validate(); err != nil {
		return err
	}
	return a.withStore(ctx, func(s *store.Store) error {
		run, changed, err := warehouse.Change(ctx, s, change)
		if err != nil {
			return err
		}
		opening := "Done."
		if !changed {
			opening = "Nothing to change."
		}
		return a.printf("%s Run %d is %s, dated %s, and read as attempt %d with %s and %s.", opening,
			run.RunID, run.Status, run.Day(), run.Attempt, domain.Count(run.Points, "point"), domain.Count(run.Evals, "eval"))
	})
}

func (a *app) setDigestCommand() *cobra.Command {
	var author domain.Change
	command := &cobra.Command{
		Use:   "set-digest RUN IMAGE DIGEST",
		Short: "Record which build an image tag stood for in a run",
		Args:  arguments("RUN", "IMAGE", "DIGEST"),
		RunE: func(command *cobra.Command, args []string) error {
			runID, _, runErr := domain.ParseRunReference(args[0])
			digest, digestErr := domain.ParseDigest(args[2])
			if err := errors.Join(runErr, digestErr); err != nil {
				return err
			}
			return a.withStore(command.Context(), func(s *store.Store) error {
				points, err := warehouse.SetDigest(command.Context(), s, runID, domain.ParseImage(args[1]), digest, author.By, author.Reason)
				if err != nil {
					return err
				}
				return a.printf("Recorded %s for %s of run %d.", digest, domain.Count(points, "point"), runID)
			})
		},
	}
	a.authorFlags(command, &author)
	return command
}
