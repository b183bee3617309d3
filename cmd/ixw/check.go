package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/inferencex/ixw/cmd/ixw/internal/remote"
	"github.com/inferencex/ixw/cmd/ixw/internal/terminal"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/review/signoff"
	"github.com/inferencex/ixw/internal/store"
)

func (a *app) checkCommand() *cobra.Command {
	var out output
	var gate gateFlags
	command := &cobra.Command{
		Use:   "check RUN",
		Short: "Run the sign-off checks on a sweep",
		Long: `Run the eight sign-off checks on a sweep.
A check that lacks its evidence is not_checked, and says what is missing.
With GITHUB_TOKEN it also reads the pull request's commits, labels and comments.`,
		Example: "  ixw check 34429032159",
		Args:    arguments("RUN"),
		RunE: func(command *cobra.Command, args []string) error {
			id, _, err := domain.ParseRunReference(args[0])
			if err != nil {
				return err
			}
			checked, err := question[signoff.SignOff]{call: remote.Checks(id), runs: []int64{id},
				local: func(ctx context.Context, s *store.Store) (_ *signoff.SignOff, err error) {
					var github signoff.GitHub
					if a.usesGitHub() {
						if github, err = a.github(s); err != nil {
							return nil, err
						}
					}
					return signoff.CheckRun(ctx, s, github, id)
				},
			}.print(command.Context(), a, out, terminal.SignOff)
			if err != nil {
				return err
			}
			return gate.status(checked.Verdict)
		},
	}
	out.addFlags(command, false)
	gate.add(command, "a check fails")
	return command
}
