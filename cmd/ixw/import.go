package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/inferencex/ixw/cmd/ixw/internal/terminal"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse/importer"
)

func (a *app) importCommand() *cobra.Command {
	options := importer.Options{Traces: importer.AllTraces}
	var asJSON bool
	command := &cobra.Command{
		Use:   "import POSTGRES_URL",
		Short: "Copy the history from the incumbent's database",
		Long: `Copy the history from the incumbent's database, or from a restored dump of it.

The source is only read. Results keep their ids, and their known faults are corrected.
Run it again to resume after an interruption, or to catch up with the source.
Give the password in PGPASSWORD or ~/.pgpass, where other users cannot see it.

The exit status is 1 if a row was rejected or is missing. The rest is stored all the same.`,
		Example: "  ixw import postgres://reader@db.example.com/inferencex\n  ixw import --logs --samples postgres:///restored",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 { // Quoting an argument could show a password.
				return errors.New("expected one POSTGRES_URL, in quotes if it has spaces")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			a.tuneCollector(command.Context(), ingestMemory)
			return a.withStore(command.Context(), func(s *store.Store) error {
				progress := &stageProgress{app: a}
				options.Progress = progress.step
				result, err := importer.Import(command.Context(), s, args[0], options)
				if progress.finish(); err != nil && result != nil {
					return fmt.Errorf("%w\nWhat has been imported stays: run the same command again to resume", err)
				}
				if err == nil {
					err = a.present(asJSON, result, terminal.Reconciliation(result))
				}
				if err == nil && !result.Complete() {
					return exitStatus(exitFailure)
				}
				return err
			})
		},
	}
	command.Flags().BoolVar(&options.Logs, "logs", false, "copy the server logs too")
	command.Flags().BoolVar(&options.Samples, "samples", false, "copy the eval samples too")
	command.Flags().Var(&options.Traces, "traces", "what to copy of agentic traces and GPU readings: all, derived (no raw trace files) or none")
	command.Flags().Lookup("traces").NoOptDefVal = string(importer.AllTraces)
	command.Flags().BoolVar(&asJSON, "json", false, "print the reconciliation as JSON")
	return command
}
