package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inferencex/ixw/ingest"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/query/export"
	"github.com/inferencex/ixw/internal/store"
)

const runsFormat = "runs"

var formatsByExtension = map[string]string{".ndjson": "ndjson", ".jsonl": "ndjson", ".parquet": "parquet"}

func (a *app) exportCommand() *cobra.Command {
	var format, output string
	var resultsOnly bool
	values := url.Values{}
	command := &cobra.Command{
		Use:   "export [points|evals]",
		Short: "Write results as CSV, NDJSON or Parquet, or all runs as run folders",
		Long: `Write points (the default) or evals as one flat row each, with their provenance.
The filters are those of /api/v2/points and evals. With none, that is all official results of all days.

--format runs DIR writes every stored run as run folders, with its withdrawals, digests, logs
and samples. "ixw ingest DIR" rebuilds the warehouse from them. Its only filter is --run-id.`,
		Example: "  ixw export --model dsr1 --current > dsr1.csv\n  ixw export evals -o evals.parquet\n  ixw export --format runs backup",
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) > 1 {
				return fmt.Errorf("unexpected argument %q", args[1])
			}
			argument := strings.Join(args, "")
			switch {
			case format == runsFormat && (argument == "") == (output == ""):
				return errors.New("--format runs takes one folder to write to")
			case format == runsFormat:
				return a.exportRuns(command.Context(), cmp.Or(argument, output), values, resultsOnly)
			case resultsOnly:
				return errors.New("--results-only goes with --format runs")
			case argument != "" && argument != "points" && argument != "evals":
				return fmt.Errorf("expected points or evals, got %q: a file to write goes after --output", argument)
			}
			values.Set("format", cmp.Or(format, formatsByExtension[strings.ToLower(filepath.Ext(output))], "csv"))
			return a.exportList(command.Context(), cmp.Or(argument, "points"), values, output)
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.Var(choiceFlag(&format, "csv", "ndjson", "parquet", runsFormat), "format", "default: by the extension of --output, else csv")
	flags.StringVarP(&output, "output", "o", "", "write to this `PATH`, and not to stdout")
	flags.BoolVar(&resultsOnly, "results-only", false, "with --format runs, leave out logs, samples and GPU metrics")
	filterFlags(command, query.Points|query.Evals, values.Add)
	return command
}

func (a *app) exportList(ctx context.Context, list string, values url.Values, output string) error {
	file, err := export.Parse(list, values)
	if err != nil {
		return err
	}
	if (output == "" || output == "-") && file.Format == export.Parquet && isTerminal(a.stdout) {
		return errors.New("a terminal cannot show Parquet: give --output")
	}
	return a.withSource(ctx, func(from source) error {
		if from.server != nil {
			return a.writeOutput(output, func(out io.Writer) error {
				return from.server.Download(ctx, list, values, file.Format.ContentType(), out)
			})
		}
		rows := 0
		err := a.writeOutput(output, func(out io.Writer) error {
			return from.store.Read(ctx, func(s *store.Snapshot) (err error) { rows, err = file.Write(ctx, s, out); return err })
		})
		if err == nil {
			a.logf("Exported %s.", domain.Count(rows, strings.TrimSuffix(list, "s")))
		}
		return err
	})
}

func (a *app) exportRuns(ctx context.Context, dir string, values url.Values, resultsOnly bool) (err error) {
	progress := &stageProgress{app: a}
	options := ingest.ExportOptions{SkipAttachments: resultsOnly, Progress: progress.step}
	for name, given := range values {
		if name != "run_id" || len(given) > 1 {
			return errors.New("--format runs takes no filter but one --run-id")
		}
		if options.RunID, _, err = domain.ParseRunReference(given[0]); err != nil {
			return fmt.Errorf("--run-id: %w", err)
		}
	}
	return a.withSource(ctx, func(from source) error {
		if from.store == nil {
			return errors.New("--format runs reads the database itself: unset IXW_SERVER")
		}
		attempts, err := ingest.Export(ctx, from.store, dir, options)
		if progress.finish(); err == nil {
			a.logf("Exported %s to %s.", domain.Count(attempts, "attempt"), dir)
		}
		return err
	})
}
