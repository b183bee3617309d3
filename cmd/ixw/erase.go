package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse"
)

func (a *app) eraseCommand() *cobra.Command {
	var erasure domain.Erasure
	var confirmed bool
	command := &cobra.Command{
		Use:   "erase RUN",
		Short: "Remove an unofficial or withdrawn run for good",
		Long: `Remove an unofficial or withdrawn run for good, with all its attempts and the files that no
other run uses. A note of who and why is left, and nothing can store the run again.`,
		Args: arguments("RUN"),
		RunE: func(command *cobra.Command, args []string) error {
			runID, attemptInURL, err := domain.ParseRunReference(args[0])
			if err != nil {
				return err
			}
			if attemptInURL != 0 {
				return fmt.Errorf("the URL names attempt %d, and a run is erased as a whole: give its id", attemptInURL)
			}
			erasure.RunID = runID
			if err := erasure.Validate(); err != nil {
				return fmt.Errorf("%w: give --reason", err)
			}
			ctx := command.Context()
			return a.withStore(ctx, func(s *store.Store) error {
				if !confirmed {
					err = a.confirmErasure(ctx, s, runID, command.InOrStdin())
				}
				if err == nil {
					err = warehouse.Erase(ctx, s, erasure)
				}
				if errors.Is(err, domain.ErrErased) {
					return a.printf("Nothing to change: %v", err)
				}
				if err != nil {
					return err
				}
				return a.printf("Run %d is erased. Backups, exports and followers keep their own copies.", runID)
			})
		},
	}
	command.Flags().StringVar(&erasure.By, "by", a.login(), "who erases it")
	command.Flags().StringVar(&erasure.Reason, "reason", "", "why, for the note that readers of the run will see; required")
	command.Flags().BoolVarP(&confirmed, "yes", "y", false, "do not ask")
	return command
}

func (a *app) confirmErasure(ctx context.Context, s *store.Store, runID int64, keyboard io.Reader) error {
	var run *domain.Run
	err := s.Read(ctx, func(snapshot *store.Snapshot) (err error) {
		run, err = warehouse.Erasable(ctx, snapshot, runID)
		return err
	})
	if err != nil {
		return err
	}
	a.logf("Run %d, %q, is %s, dated %s, with %s and %s.", runID, run.Name, run.Status, run.Day(),
		domain.Count(run.Points, "point"), domain.Count(run.Evals, "eval"))
	_, _ = fmt.Fprint(a.stderr, "Erase it for good? [y/N] ")
	answers := make(chan string, 1)
	go func() { // A read cannot be interrupted, and Ctrl-C must still work.
		line, _ := bufio.NewReader(keyboard).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case answer := <-answers:
		if answer != "y" && answer != "yes" {
			return errors.New("nothing was erased: answer yes, or give --yes")
		}
		return nil
	}
}
