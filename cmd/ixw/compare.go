package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/report"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/store"
)

func (a *app) compareCommand() *cobra.Command {
	var format string
	var attempt int
	var gate, asJSON bool
	command := &cobra.Command{
		Use:   "compare RUN",
		Short: "Compare a run with what was published when it was created",
		Long: `Compare a run with what was published when it was created.
RUN is a run id or a GitHub run URL. A merge run answers with the sweep that it publishes.
With GITHUB_TOKEN, a run that is not stored yet is pulled first.`,
		Example: "  ixw compare 34429032159\n  ixw compare 34429032159 --format json --gate",
		Args:    arguments("RUN"),
		RunE: func(command *cobra.Command, args []string) error {
			runID, attemptInURL, err := domain.ParseRunReference(args[0])
			if err != nil {
				return err
			}
			ctx := command.Context()
			return a.withStore(ctx, func(s *store.Store) error {
				var c *review.Comparison
				err := a.pullIfUnknown(ctx, s, runID)
				if err == nil {
					err = s.Read(ctx, func(snapshot *store.Snapshot) (err error) {
						c, err = review.CompareRun(ctx, snapshot, review.Request{RunID: runID, Attempt: cmp.Or(attempt, attemptInURL)})
						return err
					})
				}
				if err == nil {
					err = a.present(asJSON || format == "json", c, report.Comparison(c))
				}
				if err == nil && gate && (c.Gate == review.Fail || c.Gate == review.Pending) {
					return exitStatus(exitGate)
				}
				return err
			})
		},
	}
	command.Flags().Var(choiceFlag(&format, "table", "json"), "format", "output format (default table)")
	command.Flags().BoolVar(&asJSON, "json", false, "same as --format json")
	command.Flags().Var(attemptFlag(&attempt), "attempt", "attempt to compare (default: the one that the run is read as)")
	command.Flags().BoolVar(&gate, "gate", false, "exit with status 3 when the gate is fail or pending")
	return command
}
