package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/inferencex/ixw/ingest"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/report"
	"github.com/inferencex/ixw/internal/store"
)

func (a *app) ingestCommand() *cobra.Command {
	options := ingest.Options{HomeRepo: a.getenv("IXW_REPO")}
	var asJSON, publish bool
	var author domain.Change
	command := &cobra.Command{
		Use:   "ingest PATH...",
		Short: "Ingest run folders, folders of them, zips and result files",
		Long: `Ingest run folders, folders of run folders, zips and single result files.

Each attempt is stored whole or not at all, and ingesting it again changes nothing.
Results that come without a run.json get a local run id, and stay unofficial
unless --publish is given.

The exit status is 1 if a file or row was rejected. The rest is stored all the same.`,
		Example: "  ixw ingest ./runs\n  ixw ingest --run-id 29003473063 --date 2026-07-09 results_bmk.zip",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("PATH is missing")
			}
			return nil
		},
		RunE: func(command *cobra.Command, paths []string) error {
			if publish {
				options.Publish = &author
			}
			return a.withStore(command.Context(), func(s *store.Store) error {
				log := &ingestLog{app: a, asJSON: asJSON}
				options.Report = log.add
				err := ingest.Paths(command.Context(), s, paths, options)
				return log.finish(err)
			})
		},
	}
	flags := command.Flags()
	flags.BoolVar(&asJSON, "json", false, "print one JSON object for each attempt")
	flags.Var(runFlag(&options.RunID), "run-id", "run id, for results without a run.json")
	flags.Var(attemptFlag(&options.Attempt), "attempt", "attempt, likewise (default 1)")
	flags.Var(dateFlag(&options.Date), "date", "day or time of the run, likewise (default now)")
	flags.BoolVar(&publish, "publish", false, "make unofficial runs official, under their own date")
	a.authorFlags(command, &author)
	return command
}

// An ingestLog prints outcomes as they come, and their sum at the end.
type ingestLog struct {
	*app
	asJSON   bool
	progress *progressbar.ProgressBar
	summary  report.IngestSummary
	printErr error
}

func (l *ingestLog) add(o ingest.Outcome) {
	if l.progress == nil {
		l.progress = l.newProgressBar("Ingesting", o.Total)
	}
	l.summary.Add(o)
	var out strings.Builder
	if l.asJSON {
		for _, attempt := range report.IngestedAttempts(o) {
			l.printErr = errors.Join(l.printErr, json.NewEncoder(&out).Encode(attempt))
		}
	} else {
		out.WriteString(report.Ingested(o).String())
	}
	remarks := report.IngestRemarks(o).String()
	if out.Len()+len(remarks) > 0 {
		_ = l.progress.Clear()
		_, _ = fmt.Fprint(l.stderr, remarks)
		if _, err := fmt.Fprint(l.stdout, out.String()); l.printErr == nil {
			l.printErr = err
		}
	}
	_ = l.progress.Add(1)
}

func (l *ingestLog) finish(err error) error {
	if l.progress != nil {
		_ = l.progress.Finish()
	}
	if !l.asJSON {
		l.printErr = errors.Join(l.printErr, l.print(l.summary.Text()))
	}
	if err = errors.Join(err, l.printErr); err == nil && l.summary.Rejects() {
		return exitStatus(exitFailure)
	}
	return err
}
