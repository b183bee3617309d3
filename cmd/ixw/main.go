// Command ixw is a results warehouse for the InferenceX benchmark.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

// Exit statuses.
const (
	exitFailure = 1
	exitUsage   = 2
	exitGate    = 3
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A closed pipe becomes an error, so that "ixw runs list | head" still lets go of the embedded database.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	os.Exit(run(ctx, os.Args[1:], os.Getenv, os.Stdout, os.Stderr))
}

// run executes one command line and returns its exit status.
func run(ctx context.Context, args []string, getenv func(string) string, stdout, stderr io.Writer) int {
	a := &app{getenv: getenv, stdout: stdout, stderr: stderr}
	root := &cobra.Command{
		Use:   "ixw",
		Short: "A results warehouse for the InferenceX benchmark",
		Long: `ixw stores InferenceX benchmark runs in Postgres, serves them to the dashboard,
and compares any run with what is published.

It uses the database at DATABASE_URL, or else a private one in IXW_DATA_DIR.
With IXW_SERVER, compare, stand, baseline, check, comment, export and mcp ask that server instead.
With GITHUB_TOKEN or a GitHub App it pulls runs from GitHub, and otherwise it calls out only to servers that you name.`,
		Example:       "  ixw serve --demo\n  ixw ingest ./runs\n  ixw serve --sync\n  ixw compare 34429032159",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().BoolVar(&a.demo, "demo", false, "use a separate database that holds example runs")
	root.AddCommand(a.serveCommand(), a.ingestCommand(), a.syncCommand(), a.compareCommand(), a.standCommand(), a.baselineCommand(), a.checkCommand(), a.commentCommand(),
		a.followCommand(), a.runsCommand(), a.alertsCommand(), a.recipesCommand(), a.catalogCommand(), a.mcpCommand(),
		a.importCommand(), a.exportCommand(), a.doctorCommand(), a.statusCommand(), a.verifyCommand(), a.reprocessCommand(), a.migrateCommand(), a.versionCommand())
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)

	command, err := root.ExecuteContextC(ctx)
	if status, silent := errors.AsType[exitStatus](err); silent {
		return int(status)
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, syscall.EPIPE): // The reader has seen enough.
	case ctx.Err() != nil:
		a.logf("ixw: interrupted")
	case !a.working:
		a.logf("ixw: %v\nSee '%s --help'.", err, command.CommandPath())
		return exitUsage
	default:
		a.logf("ixw: %v", err)
	}
	return exitFailure
}

// An exitStatus ends a command that has already said why.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }
