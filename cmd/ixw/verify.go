package main

import (
	"github.com/spf13/cobra"

	"github.com/inferencex/ixw/cmd/ixw/internal/terminal"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse"
)

func (a *app) verifyCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "verify",
		Short: "Check stored files against their hashes, and results against their files",
		Long: `Check every stored file against its hash, and derive every run again to compare
it with its stored rows. Nothing is changed, and servers and ingests can go on.
The exit status is 1 if anything is wrong.`,
		Args: arguments(),
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withStore(command.Context(), func(s *store.Store) error {
				progress := a.newProgressBar("Verifying", 1)
				v, err := warehouse.Verify(command.Context(), s, func(done, total int) {
					progress.ChangeMax(total)
					_ = progress.Set(done)
				})
				if _ = progress.Finish(); err == nil {
					err = a.present(asJSON, v, verificationText(v))
				}
				if err == nil && len(v.Damaged)+len(v.Differing) > 0 {
					return exitStatus(exitFailure)
				}
				return err
			})
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func verificationText(v warehouse.Verification) *terminal.Text {
	t := &terminal.Text{}
	t.Linef("Checked %s, %s and %s.", domain.Count(v.Files, "file"), domain.Count(v.Attachments, "attachment"), domain.Count(v.Runs, "run"))
	list := func(heading string, problems []string) {
		if len(problems) > 0 {
			t.Blank()
			t.Linef("%s", heading)
		}
		for _, problem := range problems {
			t.Linef("  %s", problem)
		}
	}
	list("Damaged; restore these from a backup:", v.Damaged)
	list("Not what the stored input gives; 'ixw reprocess RUN' mends these:", v.Differing)
	if len(v.Damaged)+len(v.Differing) == 0 {
		t.Linef("Nothing is wrong.")
	}
	return t
}
