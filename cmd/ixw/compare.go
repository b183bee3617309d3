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
		Long: `Compare an ingested run with what was published when it was created.
RUN is a run id or a GitHub run URL. A merge run answers with the sweep that it publishes.`,
		Example: "  ixw compare 34429032159\n  ixw compare 34429032159 --format json --gate",
		Args:    arguments("RUN"),
		RunE: func(command *cobra.Command, args []string) error {
			runID, attemptInURL, err := domain.ParseRunReference(args[0])
			if err != nil {
				return err
			}
			return a.read(command.Context(), func(s *store.Snapshot) error {
				c, err := review.CompareRun(command.Context(), s, runID, cmp.Or(attempt, attemptInURL))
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
