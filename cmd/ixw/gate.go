package main

import (
	"github.com/spf13/cobra"

	"github.com/inferencex/ixw/internal/review"
)

// gateFlags turn a gate, or the verdict of the sign-off checks, into the exit status.
type gateFlags struct {
	on     bool
	failOn string
}

func (g *gateFlags) add(command *cobra.Command, when string) {
	command.Flags().BoolVar(&g.on, "gate", false, "exit with status 3 when "+when)
	command.Flags().Var(choiceFlag(&g.failOn, review.Warn, review.Fail), "fail-on", "as --gate; with warn, a warning exits with status 3 too")
}

func (g *gateFlags) status(gate string) error {
	failed := gate == review.Fail || gate == review.Pending
	if failed && (g.on || g.failOn != "") || gate == review.Warn && g.failOn == review.Warn {
		return exitStatus(exitGate)
	}
	return nil
}
