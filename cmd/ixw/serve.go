package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/inferencex/ixw/api"
	"github.com/inferencex/ixw/cmd/ixw/internal/terminal"
	"github.com/inferencex/ixw/ingest"
	"github.com/inferencex/ixw/internal/jobs"
	"github.com/inferencex/ixw/internal/jobs/demand"
	"github.com/inferencex/ixw/internal/server"
	"github.com/inferencex/ixw/internal/server/httpserver"
	"github.com/inferencex/ixw/internal/server/logs"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse/pull"
)

func (a *app) serveCommand() *cobra.Command {
	var options serveOptions
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve the review pages and the APIs",
		Long: `Serve the review pages and the APIs.

With GITHUB_TOKEN it also works the queue of pulls, and fetches the unknown runs
that readers ask for. With --sync it finds new runs by itself, and with
--comment it comments on each pull request sweep that ends.

With IXW_ALERT_WEBHOOK it posts each new alert there.
With --follow it keeps a copy of what another ixw publishes.
With IXW_READ_TOKEN it is private, and answers only those who have that token.`,
		Args: arguments(),
		RunE: func(command *cobra.Command, _ []string) error {
			if err := cmp.Or(options.following.parse(), a.checkSync(options)); err != nil {
				return err
			}
			ctx := command.Context()
			a.working = true
			slog.SetDefault(logs.New(a.stderr, options.logFormat, logs.SecretsIn(a.getenv)))
			listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", options.addr)
			if err != nil {
				return fmt.Errorf("%w; choose another address with --addr", err)
			}
			defer func() { _ = listener.Close() }()
			return a.withStore(ctx, func(s *store.Store) error { return a.serve(ctx, s, listener, options) })
		},
	}
	options.addFlags(command)
	return command
}

func (a *app) checkSync(options serveOptions) error {
	switch {
	case options.comments.on && !options.sync:
		return errors.New("--comment needs --sync")
	case !options.sync:
		return nil
	case options.syncEvery < time.Second:
		return errors.New("--sync-every must be at least 1s")
	case a.getenv("DATABASE_URL") == "" && a.getenv("IXW_DATA_DIR") == "":
		a.working = true
		return errors.New("--sync needs DATABASE_URL or IXW_DATA_DIR set, so that the only copy of expired artifacts does not land on a disk that nobody chose")
	}
	return a.needGitHub()
}

func (a *app) serve(ctx context.Context, s *store.Store, listener net.Listener, options serveOptions) error {
	a.tuneCollector(ctx, serverMemory)
	tasks, ctx := errgroup.WithContext(ctx)
	// Requests are still answered during the shutdown, and need the cache and the fetcher until it ends.
	answering, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	apiOptions := options.api
	// A secret that was read from a file often ends in a newline.
	apiOptions.AdminToken, apiOptions.WebhookSecret = strings.TrimSpace(a.getenv("IXW_ADMIN_TOKEN")), strings.TrimSpace(a.getenv("IXW_WEBHOOK_SECRET"))
	apiOptions.Repo, apiOptions.PublicURL = a.getenv("IXW_REPO"), cmp.Or(a.getenv("IXW_PUBLIC_URL"), ownURL(listener.Addr()))
	apiOptions.Version, apiOptions.Demo, apiOptions.Stopping = version(), a.demo, ctx.Done()
	var worker *jobs.Worker
	var github *pull.Source
	if a.usesGitHub() {
		var err error
		github, err = a.github(s)
		if err == nil {
			worker, err = jobs.NewWorker(s, github, logOutcome)
		}
		if err == nil && options.sync {
			err = worker.Poll(github, options.syncEvery)
		}
		if err == nil {
			err = options.comments.start(worker, apiOptions.PublicURL)
		}
		if err != nil {
			return err
		}
		apiOptions.GitHub, apiOptions.Fetcher = (*ingest.GitHub)(github), demand.New(answering, s, github, options.onDemand)
	}
	notifier, err := a.notifier(s, apiOptions.PublicURL)
	if err != nil {
		return err
	}
	handler, err := api.New(server.WithReadToken(answering, a.setting("IXW_READ_TOKEN")), s, apiOptions)
	if err == nil {
		err = a.print(a.welcome(listener.Addr(), options))
	}
	if err != nil {
		return err
	}
	tasks.Go(func() error { return httpserver.Serve(ctx, listener, handler, options.http) })
	if notifier != nil {
		tasks.Go(func() error { return notifier.Run(ctx) })
	}
	if worker != nil {
		tasks.Go(func() error { return worker.Run(ctx) })
	}
	if github != nil && options.sync {
		tasks.Go(func() error { watchReleases(ctx, github); return nil })
	}
	if github != nil && apiOptions.WebhookSecret != "" {
		tasks.Go(func() error { identify(ctx, github); return nil })
	}
	if options.following.address != "" {
		tasks.Go(func() error { options.following.keepUp(ctx, s); return nil })
	}
	tasks.Go(func() error { return a.keepAttachments(ctx, s, github) })
	return tasks.Wait()
}

// identify lets the webhook recognise a renamed repository before any run has been pulled.
func identify(ctx context.Context, github *pull.Source) {
	if err := github.Identify(ctx); err != nil && ctx.Err() == nil {
		slog.Warn("asking GitHub for the repository's id failed", "error", err)
	}
}

func logOutcome(o ingest.Outcome) {
	for _, a := range o.Attempts {
		if !a.Unchanged {
			slog.Info("pulled", "run", a.Run.RunID, "attempt", a.Attempt.Attempt, "status", a.Run.Status, "rows", terminal.Counts(a.Attempt.Report.Counts))
		}
		if a.Run.MissingSource != "" {
			slog.Warn("a merge run has no source", "run", a.Run.RunID, "reason", a.Run.MissingSource)
		}
		if a.Run.SourceDoubt != "" && !a.Unchanged {
			slog.Warn("a merge run's source is in doubt", "run", a.Run.RunID, "reason", a.Run.SourceDoubt)
		}
	}
	for _, warning := range o.Warnings {
		slog.Warn("pulled with a warning", "warning", warning)
	}
	if o.Err != nil {
		slog.Warn("a pull failed", "error", o.Err)
	}
}
