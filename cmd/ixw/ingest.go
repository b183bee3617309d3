package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/inferencex/ixw/cmd/ixw/internal/terminal"
	"github.com/inferencex/ixw/ingest"
	"github.com/inferencex/ixw/internal/decode/loadclient"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse/intake"
	"github.com/inferencex/ixw/internal/warehouse/pull"
)

func (a *app) ingestCommand() *cobra.Command {
	options := ingest.Options{HomeRepo: a.getenv("IXW_REPO")}
	var asJSON, publish bool
	var fromGitHub int64
	var attemptInURL int
	var author domain.Change
	var labels loadclient.Labels
	command := &cobra.Command{
		Use:   "ingest PATH... | --run RUN",
		Short: "Ingest run folders, folders of them, zips, result files, or one run from GitHub",
		Long: `Ingest run folders, folders of run folders, zips and single result files,
or with --run every attempt of one run from GitHub.

Each attempt is stored whole or not at all, and ingesting it again changes nothing.
Results that come without a run.json get a local run id, and stay unofficial
unless --publish is given. Server logs, eval samples and GPU metrics are stored
after the results, as far as IXW_ATTACHMENT_DAYS allows.

` + labelsHelp + `

The exit status is 1 if a file or row was rejected. The rest is stored all the same.`,
		Example: "  ixw ingest ./runs\n  ixw ingest --run 34429032159\n  ixw ingest --run-id 29003473063 --date 2026-07-09 results_bmk.zip",
		Args: func(_ *cobra.Command, args []string) error {
			switch standIns := options.RunID != 0 || options.Attempt != 0 || !options.Date.IsZero(); {
			case fromGitHub == 0 && len(args) == 0:
				return errors.New("PATH or --run is missing")
			case fromGitHub != 0 && (len(args) > 0 || standIns):
				return errors.New("--run takes no PATH, --run-id, --attempt or --date")
			case fromGitHub != 0 && len(labels) > 0:
				return errLabelsForRun
			case len(args) > 0 && isRunAndNoPath(args[0]):
				return fmt.Errorf("there is no path %s: to pull that run from GitHub, put --run before it", args[0])
			}
			return nil
		},
		RunE: func(command *cobra.Command, paths []string) error {
			if publish {
				options.Publish = &author
			}
			options.Attempt = cmp.Or(options.Attempt, attemptInURL)
			ctx := command.Context()
			a.tuneCollector(ctx, ingestMemory)
			log, err := a.newIngestLog(asJSON)
			if err != nil {
				return err
			}
			if fromGitHub != 0 {
				return a.withGitHub(ctx, func(s *store.Store, github *pull.Source) error {
					outcome, pulled := github.Pull(ctx, fromGitHub, ingest.PullOptions{Publish: options.Publish}), []int64{}
					log.add(outcome)
					for _, a := range outcome.Attempts {
						pulled = append(pulled, a.Run.RunID)
					}
					return log.finish(errors.Join(log.fetchAttachments(ctx, s, github, pulled), log.tidy(ctx, s)))
				})
			}
			return a.withStore(ctx, func(s *store.Store) error {
				options.Report, options.ReportAttached, options.SkipAttachments = log.add, log.attached, log.retentionDays == 0
				err := intake.Store(ctx, s, intake.Find(paths, labels), options)
				if err == nil {
					err = log.tidy(ctx, s)
				}
				err = log.finish(err)
				if err == nil && log.summary.Empty() && !s.HasWritten() { // The note of an erasure is no attempt.
					return errors.New("no results were found")
				}
				return err
			})
		},
	}
	flags := command.Flags()
	flags.BoolVar(&asJSON, "json", false, "print one JSON object for each attempt")
	flags.Var(runFlag(&fromGitHub), "run", "id or URL of a run to pull from GitHub")
	flags.Var(runAndAttemptFlag(&options.RunID, &attemptInURL), "run-id", "run id, for results without a run.json")
	flags.Var(attemptFlag(&options.Attempt), "attempt", "attempt, likewise (default 1)")
	flags.Var(dateFlag(&options.Date), "date", "day or time of the run, likewise (default now)")
	flags.BoolVar(&publish, "publish", false, "make unofficial runs official, under their own date")
	a.authorFlags(command, &author)
	labels = labelFlags(command)
	return command
}

func isRunAndNoPath(arg string) bool {
	_, _, err := domain.ParseRunReference(arg)
	_, missing := os.Stat(arg)
	return err == nil && missing != nil
}

// An ingestLog prints outcomes as they come, and their sum at the end.
type ingestLog struct {
	*app
	asJSON   bool
	progress *progressbar.ProgressBar
	summary  terminal.IngestSummary
	printErr error

	retentionDays, attachments int
}

func (a *app) newIngestLog(asJSON bool) (*ingestLog, error) {
	days, err := a.retentionDays()
	return &ingestLog{app: a, asJSON: asJSON, retentionDays: days}, err
}

func (l *ingestLog) add(o ingest.Outcome) {
	if l.progress == nil {
		l.progress = l.newProgressBar("Ingesting", o.Total)
	}
	l.summary.Add(o)
	var out strings.Builder
	if l.asJSON {
		for _, attempt := range view.IngestedAttempts(o) {
			l.printErr = errors.Join(l.printErr, json.NewEncoder(&out).Encode(attempt))
		}
	} else {
		out.WriteString(terminal.Ingested(o).String())
	}
	remarks := terminal.IngestRemarks(o).String()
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
