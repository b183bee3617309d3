package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/inferencex/ixw/cmd/ixw/internal/remote"
	"github.com/inferencex/ixw/cmd/ixw/internal/terminal"
	"github.com/inferencex/ixw/internal/decode/loadclient"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/review/comment"
	"github.com/inferencex/ixw/internal/review/unstored"
	"github.com/inferencex/ixw/internal/store"
)

func (a *app) compareCommand() *cobra.Command {
	var flags comparisonFlags
	var onDisk baselineOnDisk
	var out output
	command := &cobra.Command{
		Use:   "compare RUN_OR_PATH",
		Short: "Compare a run, or results on disk, with what is published",
		Long: `Compare a run with what was published when it was created.

RUN is a run id or a GitHub run URL. A merge run answers with the sweep that it
publishes. With GITHUB_TOKEN, a run that is not stored yet is pulled first.

PATH is a result file, a run folder or a zip, and is not stored. Without a
run.json it is compared with what is published now. With --baseline-path it is
compared with another PATH, which needs no database and no network.

` + labelsHelp,
		Example: "  ixw compare 34429032159\n  ixw compare 34429032159 --format markdown --lang both\n  ixw compare ./agg_bmk.json --gate\n" +
			"  ixw compare ./new --baseline-path ./old --hardware h200 --framework vllm --precision fp8 --tp 8 --isl 1024 --osl 1024",
		Args: arguments("RUN_OR_PATH"),
		RunE: func(command *cobra.Command, args []string) error {
			var q question[review.Comparison]
			var err error
			switch {
			case onDisk.path != "" || len(onDisk.labels) > 0:
				q, err = flags.ofPair(a, args[0], onDisk)
			case isPath(args[0]):
				q, err = flags.ofPath(a, args[0])
			default:
				q, err = flags.ofRun(args[0])
			}
			if err != nil {
				return err
			}
			c, err := q.print(command.Context(), a, out, terminal.Comparison)
			if err != nil {
				return err
			}
			return flags.gate.status(c.Gate)
		},
	}
	flags.add(command)
	flags.labels = labelFlags(command)
	onDisk.addFlags(command)
	out.addFlags(command, true, "html")
	return command
}

// isPath takes digits for a run even if a folder has that name, which ./ then selects.
func isPath(argument string) bool {
	if _, _, err := domain.ParseRunReference(argument); err == nil || strings.Contains(argument, "://") {
		return false
	}
	_, err := os.Stat(argument)
	return err == nil || strings.ContainsAny(argument, "./")
}

// comparisonFlags are those that compare and comment share.
type comparisonFlags struct {
	review.Request
	baseline string
	gate     gateFlags
	labels   loadclient.Labels // of compare alone
}

func (f *comparisonFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.Var(attemptFlag(&f.Attempt), "attempt", "attempt to compare (default: the one that the run is read as)")
	flags.Var(choiceFlag(&f.baseline, "current"), "baseline", "compare with what is published now")
	flags.Var(runAndAttemptFlag(&f.Baseline.RunID, &f.Baseline.Attempt), "baseline-run", "compare with this stored run, or with the attempt that its URL names")
	flags.Var(dayFlag(&f.Baseline.Date), "baseline-date", "compare with what was published at the end of this day")
	flags.Var(nameFlag(&f.Baseline.Image, "IMAGE"), "baseline-image", "compare with the newest official points of this image reference or digest")
	flags.Var(nameFlag(&f.ConfigKey, "KEY"), "config-key", "compare only this config key's lines and evals")
	f.gate.add(command, "the gate is fail or pending")
}

func (f *comparisonFlags) request() (review.Request, error) {
	request := f.Request
	if request.Baseline.Current = f.baseline != ""; request.Baseline.Check() != nil {
		return request, errors.New("give only one of --baseline, --baseline-run, --baseline-date and --baseline-image")
	}
	return request, nil
}

func (f *comparisonFlags) ofRun(reference string) (q question[review.Comparison], err error) {
	request, err := f.request()
	if err != nil {
		return q, err
	}
	if len(f.labels) > 0 {
		return q, errLabelsForRun
	}
	id, attemptInURL, err := domain.ParseRunReference(reference)
	request.RunID, request.Attempt = id, cmp.Or(request.Attempt, attemptInURL)
	return question[review.Comparison]{call: remote.Comparison(request, nil), runs: []int64{id, request.Baseline.RunID},
		markdown: comment.Markdown, measured: (*review.Comparison).Measured,
		local: inSnapshot(func(ctx context.Context, s *store.Snapshot) (*review.Comparison, error) {
			return review.CompareRun(ctx, s, request)
		})}, err
}

func (f *comparisonFlags) ofPath(a *app, path string) (q question[review.Comparison], err error) {
	request, err := f.request()
	if err == nil && request.Attempt != 0 {
		err = errors.New("--attempt is for a stored run; a path holds one attempt")
	}
	if err != nil {
		return q, err
	}
	results, err := a.readPath(path, f.labels)
	if err != nil {
		return q, err
	}
	zip, err := results.Zip()
	return question[review.Comparison]{call: remote.Comparison(request, zip), runs: []int64{request.Baseline.RunID}, path: path,
		markdown: comment.Markdown, measured: (*review.Comparison).Measured,
		local: inSnapshot(func(ctx context.Context, s *store.Snapshot) (*review.Comparison, error) {
			return unstored.Compare(ctx, s, results, request)
		})}, err
}

func dayFlag(day *time.Time) parsedFlag {
	return parsedFlag{"DAY", func(text string) (err error) {
		*day, err = domain.ParseDay(text)
		return err
	}}
}

// nameFlag refuses an empty name, as from a script's unset variable, which would quietly compare something else.
func nameFlag(name *string, kind string) parsedFlag {
	return parsedFlag{kind, func(text string) error {
		if *name = strings.TrimSpace(text); *name == "" {
			return errors.New("expected a name")
		}
		return nil
	}}
}
