package main

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse/follow"
)

func (a *app) followCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "follow URL",
		Short: "Copy what another ixw has published",
		Long: `Copy another ixw's published runs, with their history, digests and withdrawals.
Run it again to resume or to catch up, or use "ixw serve --follow URL".

The source learns nothing of this warehouse's own runs, and never gets IXW_READ_TOKEN.`,
		Example: "  ixw follow https://ixw.example.com",
		Args:    arguments("URL"),
		RunE: func(command *cobra.Command, args []string) error {
			source, err := follow.ParseSource(args[0])
			if err != nil {
				return err
			}
			return a.withStore(command.Context(), func(s *store.Store) error { return a.follow(command.Context(), s, source) })
		},
	}
}

func (a *app) follow(ctx context.Context, s *store.Store, source follow.Source) error {
	progress, follower := &stageProgress{app: a}, follow.New(s, source)
	follower.Progress = progress.step
	report, err := follower.CatchUp(ctx)
	progress.finish()
	for _, conflict := range report.Conflicts {
		a.logf("warning: %s", conflict)
	}
	for _, id := range report.Withdrawn {
		a.logf("warning: run %d is withdrawn, since the source no longer offers it", id)
	}
	for _, failure := range report.Failures {
		a.logf("error: %s", failure)
	}
	if err != nil {
		return err
	}
	if report.Copied+len(report.Failures) == 0 {
		return a.printf("Up to date with %s.", source)
	}
	err = a.printf("Copied %s from %s.", domain.Count(report.Copied, "run"), source)
	if err == nil && len(report.Failures) > 0 {
		return exitStatus(exitFailure)
	}
	return err
}

// following is what "serve --follow" asks for.
type following struct {
	// address is parsed after the flags, whose errors would repeat a token in it.
	address string
	source  follow.Source
	every   time.Duration
}

func (f *following) addFlags(command *cobra.Command) {
	f.every = time.Minute
	command.Flags().StringVar(&f.address, "follow", "", "keep copying what the ixw at this `URL` publishes")
	command.Flags().Var(waitFlag(&f.every, 100*time.Millisecond), "follow-every", "time between requests to it (default 1m)")
}

func (f *following) parse() (err error) {
	if f.address == "" {
		return nil
	}
	if f.source, err = follow.ParseSource(f.address); err != nil {
		return fmt.Errorf("--follow: %w", err)
	}
	return nil
}

// keepUp follows until ctx ends. While anything fails it asks less and less often.
func (f *following) keepUp(ctx context.Context, s *store.Store) {
	const slowest = 16
	follower := follow.New(s, f.source)
	for wait := f.every; ; {
		report, err := follower.CatchUp(ctx)
		if ctx.Err() != nil {
			return
		}
		logFollowed(f.source, report, err)
		if err != nil || len(report.Failures) > 0 {
			wait = min(2*wait, slowest*f.every)
		} else {
			wait = f.every
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
	}
}

func logFollowed(source follow.Source, report follow.Report, err error) {
	if report.Copied > 0 {
		slog.Info("copied", "runs", report.Copied, "source", source.String())
	}
	for _, warning := range slices.Concat(report.Conflicts, report.Failures) {
		slog.Warn("followed with a warning", "warning", warning)
	}
	for _, id := range report.Withdrawn {
		slog.Warn("a run is withdrawn, since the source no longer offers it", "run", id)
	}
	if err != nil {
		slog.Warn("following failed", "error", err)
	}
}
