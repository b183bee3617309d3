package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/inferencex/ixw/cmd/ixw/internal/terminal"
	"github.com/inferencex/ixw/ingest"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/jobs"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse/pull"
)

// withGitHub is withStore for commands that need a token.
func (a *app) withGitHub(ctx context.Context, work func(*store.Store, *pull.Source) error) error {
	if err := a.needGitHub(); err != nil {
		return err
	}
	return a.withStore(ctx, func(s *store.Store) error {
		github, err := a.github(s)
		if err != nil {
			return err
		}
		return work(s, github)
	})
}

// pullIfUnknown fetches a run that is not stored or was still running, if there is a token.
func (a *app) pullIfUnknown(ctx context.Context, s *store.Store, runID int64) error {
	if !a.usesGitHub() {
		return nil
	}
	found, complete, err := s.HasRun(ctx, runID)
	if err != nil || complete {
		return err
	}
	github, err := a.github(s)
	if err != nil {
		return err
	}
	a.logf("Pulling run %d from GitHub", runID)
	outcome := github.Pull(ctx, runID, ingest.PullOptions{})
	if outcome.Err != nil && !found {
		return outcome.Err
	}
	_, _ = fmt.Fprint(a.stderr, terminal.IngestRemarks(outcome))
	return nil
}

func (a *app) syncCommand() *cobra.Command {
	var options ingest.DiscoverOptions
	var asJSON bool
	command := &cobra.Command{
		Use:   "sync",
		Short: "Pull every completed run that is new or has changed from GitHub",
		Long: `Pull every completed benchmark run that is new or has changed from GitHub.

It can be stopped at any time, and goes on from there when run again. The exit
status is 1 if a run could not be pulled, or had a file or row rejected.`,
		Args: arguments(),
		RunE: func(command *cobra.Command, _ []string) error {
			log, err := a.newIngestLog(asJSON)
			if err != nil {
				return err
			}
			a.tuneCollector(command.Context(), ingestMemory)
			return a.withGitHub(command.Context(), func(s *store.Store, github *pull.Source) error {
				// What was found before a failure is still worth pulling.
				searchErr := github.Discover(command.Context(), options)
				err := a.drain(command.Context(), s, github, log, searchErr)
				if later := cmp.Or(log.fetchAttachments(command.Context(), s, github, nil), log.tidy(command.Context(), s)); err == nil {
					return later
				}
				return err
			})
		},
	}
	command.Flags().Var(dateFlag(&options.Since), "since", "only runs created on this day or later")
	command.Flags().BoolVar(&asJSON, "json", false, "print one JSON object for each attempt")
	return command
}

func (a *app) drain(ctx context.Context, s *store.Store, github *pull.Source, log *ingestLog, searchErr error) error {
	var turn sync.Mutex
	total := 0
	worker, err := jobs.NewWorker(s, github, func(outcome ingest.Outcome) {
		if outcome.Err != nil && !ingest.IsFinal(outcome.Err) {
			return // It is tried again, and listed at the end if that does not help.
		}
		turn.Lock()
		defer turn.Unlock()
		outcome.Total = total
		log.add(outcome)
	})
	if err != nil {
		return err
	}
	left, err := worker.Drain(ctx, func(wanted int) { total = wanted })
	if err == nil && searchErr == nil && total == 0 {
		a.logf("Nothing new.")
		return nil
	}
	if err == nil && left > 0 {
		err = s.Read(ctx, func(snapshot *store.Snapshot) error {
			failing, _, err := snapshot.Jobs(ctx, 0, store.Page{Limit: 10})
			return cmp.Or(err, fmt.Errorf("%s could not be pulled yet; run sync again to resume\n%s",
				domain.Count(left, "run"), strings.TrimSpace(terminal.Jobs(failing).String())))
		})
	}
	if err == nil && total >= bulkRuns {
		err = s.Analyze(ctx)
	}
	return log.finish(errors.Join(searchErr, err))
}

// bulkRuns is how many pulled runs make it worth refreshing the planner's statistics.
const bulkRuns = 50

func (a *app) jobsCommand() *cobra.Command {
	page := store.Page{Limit: 50}
	var asJSON bool
	command := &cobra.Command{
		Use:   "jobs",
		Short: "List the pulls from GitHub that are waiting, running or have failed",
		Args:  arguments(),
		RunE: func(command *cobra.Command, _ []string) error {
			return a.read(command.Context(), func(s *store.Snapshot) error {
				found, next, err := s.Jobs(command.Context(), 0, page)
				if err != nil {
					return err
				}
				if len(found) == 0 && !asJSON {
					a.logf("No pull is waiting or has failed.")
					return nil
				}
				if next != "" {
					defer a.logf("These are the first %d; --limit shows more.", page.Limit)
				}
				return a.present(asJSON, found, terminal.Jobs(found))
			})
		},
	}
	command.Flags().Var(numberFlag(&page.Limit, 1_000_000), "limit", "most pulls to list (default 50)")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}
