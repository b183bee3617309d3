package main

import (
	"net/url"

	"github.com/spf13/cobra"

	"github.com/inferencex/ixw/cmd/ixw/internal/terminal"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

func (a *app) runsCommand() *cobra.Command {
	command := a.listRunsCommand()
	command.Use, command.Short = "runs", "List, show, publish, withdraw, restore and erase runs"
	command.AddCommand(a.listRunsCommand(), a.showRunCommand(), a.publishCommand(),
		a.withdrawalCommand(domain.Withdraw, "Take a run, one attempt or one point out of the published data"),
		a.withdrawalCommand(domain.Restore, "Undo a withdrawal"), a.eraseCommand(), a.setDigestCommand(), a.jobsCommand())
	return command
}

func (a *app) listRunsCommand() *cobra.Command {
	values, page := url.Values{}, store.Page{Limit: 50}
	var asJSON bool
	command := &cobra.Command{
		Use:   "list",
		Short: "List runs, newest first",
		Args:  arguments(),
		RunE: func(command *cobra.Command, _ []string) error {
			filter, err := query.Parse(query.Runs, values)
			if err != nil {
				return err
			}
			sel, err := filter.Runs()
			if err != nil {
				return err
			}
			return a.readJudged(command.Context(), func(s *store.Snapshot) error {
				runs, next, err := s.Runs(command.Context(), sel, page)
				if err != nil {
					return err
				}
				failing, err := s.FailingJobs(command.Context())
				if err != nil {
					return err
				}
				if len(runs)+len(failing) == 0 && !asJSON {
					a.logf("No runs found.")
					return nil
				}
				views, err := view.LoadGatedRuns(command.Context(), s, runs)
				if err != nil {
					return err
				}
				if next != "" {
					defer a.logf("These are the newest %d; --limit shows more.", page.Limit)
				}
				return a.present(asJSON, views, terminal.Runs(views, failing))
			})
		},
	}
	flags := command.Flags()
	filterFlags(command, query.Runs, values.Set)
	flags.Var(numberFlag(&page.Limit, 1_000_000), "limit", "most runs to list (default 50)")
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func (a *app) showRunCommand() *cobra.Command {
	var asJSON, allRows bool
	command := &cobra.Command{
		Use:   "show RUN",
		Short: "Show a run's attempts, ingest report, changelog and state changes",
		Args:  arguments("RUN"),
		RunE: func(command *cobra.Command, args []string) error {
			runID, _, err := domain.ParseRunReference(args[0])
			if err != nil {
				return err
			}
			return a.readJudged(command.Context(), func(s *store.Snapshot) error {
				detail, err := view.LoadRunDetail(command.Context(), s, runID)
				if err != nil {
					return err
				}
				return a.present(asJSON, detail, terminal.Run(detail, allRows))
			})
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	command.Flags().BoolVar(&allRows, "all-rows", false, "list every row that was not accepted, mere repeats too")
	return command
}
