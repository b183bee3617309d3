package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/inferencex/ixw/api"
	"github.com/inferencex/ixw/ingest"
	"github.com/inferencex/ixw/internal/demand"
	"github.com/inferencex/ixw/internal/demo"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/jobs"
	"github.com/inferencex/ixw/internal/report"
	"github.com/inferencex/ixw/internal/store"
)

type serveOptions struct {
	addr      string
	sync      bool
	syncEvery time.Duration
	onDemand  demand.Limits
}

func (a *app) serveCommand() *cobra.Command {
	var options serveOptions
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve the dashboard's API and /api/v2",
		Long: `Serve the dashboard's API and /api/v2.

With GITHUB_TOKEN it also works the queue of pulls, and fetches the unknown runs
that readers ask for. With --sync it finds new runs by itself.`,
		Args: arguments(),
		RunE: func(command *cobra.Command, _ []string) error {
			if err := a.checkSync(options); err != nil {
				return err
			}
			ctx := command.Context()
			a.working = true
			listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", options.addr)
			if err != nil {
				return fmt.Errorf("%w; choose another address with --addr", err)
			}
			defer func() { _ = listener.Close() }()
			return a.withStore(ctx, func(s *store.Store) error { return a.serve(ctx, s, listener, options) })
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.addr, "addr", "127.0.0.1:8080", "address to listen on")
	flags.BoolVar(&options.sync, "sync", false, "poll GitHub for new and changed runs")
	flags.DurationVar(&options.syncEvery, "sync-every", time.Minute, "time between polls")
	flags.Var(numberFlag(&options.onDemand.FetchesPerMinute, 10_000), "on-demand-per-minute", "most runs that readers can have fetched in a minute (default 20)")
	flags.Var(numberFlag(&options.onDemand.Bytes, math.MaxInt64/2), "on-demand-bytes", "most bytes that readers can have stored in all (default 2 GiB)")
	return command
}

func (a *app) checkSync(options serveOptions) error {
	switch {
	case !options.sync:
		return nil
	case options.syncEvery < time.Second:
		return errors.New("--sync-every must be at least 1s")
	case a.getenv("DATABASE_URL") == "" && a.getenv("IXW_DATA_DIR") == "":
		a.working = true
		return errors.New("--sync needs DATABASE_URL or IXW_DATA_DIR set, so that the only copy of expired artifacts does not land on a disk that nobody chose")
	}
	return a.needToken()
}

func (a *app) serve(ctx context.Context, s *store.Store, listener net.Listener, options serveOptions) error {
	tasks, ctx := errgroup.WithContext(ctx)
	apiOptions := api.Options{AdminToken: a.getenv("IXW_ADMIN_TOKEN"), WebhookSecret: a.getenv("IXW_WEBHOOK_SECRET"), Repo: a.getenv("IXW_REPO"),
		PublicURL: cmp.Or(a.getenv("IXW_PUBLIC_URL"), ownURL(listener.Addr())), Version: version()}
	var worker *jobs.Worker
	if a.token() != "" {
		github, err := a.github(s)
		if err == nil {
			worker, err = jobs.NewWorker(s, github, logOutcome)
		}
		if err != nil {
			return err
		}
		apiOptions.GitHub, apiOptions.Fetcher = github, demand.New(ctx, s, github, options.onDemand)
	}
	handler, err := api.New(ctx, s, apiOptions)
	if err == nil {
		err = a.print(a.welcome(listener.Addr(), options))
	}
	if err != nil {
		return err
	}
	tasks.Go(func() error { return listen(ctx, listener, handler) })
	if worker != nil {
		if !options.sync {
			options.syncEvery = 0
		}
		tasks.Go(func() error { return worker.Run(ctx, options.syncEvery) })
	}
	return tasks.Wait()
}

func logOutcome(o ingest.Outcome) {
	for _, a := range o.Attempts {
		if !a.Unchanged {
			slog.Info("pulled", "run", a.Run.RunID, "attempt", a.Attempt.Attempt, "status", a.Run.Status, "rows", report.Counts(a.Attempt.Report.Counts))
		}
		if a.Run.MissingSource != "" {
			slog.Warn("a merge run has no source", "run", a.Run.RunID, "reason", a.Run.MissingSource)
		}
	}
	for _, warning := range o.Warnings {
		slog.Warn("pulled with a warning", "warning", warning)
	}
	if o.Err != nil {
		slog.Warn("a pull failed", "error", o.Err)
	}
}

// listen serves until ctx ends, and then lets the requests under way finish.
func listen(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		WriteTimeout:      5 * time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, stop := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer stop()
	if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}

func ownURL(addr net.Addr) string {
	if tcp, isTCP := addr.(*net.TCPAddr); isTCP && tcp.IP.IsUnspecified() {
		return fmt.Sprintf("http://localhost:%d", tcp.Port)
	}
	return "http://" + addr.String()
}

func (a *app) welcome(addr net.Addr, options serveOptions) *report.Text {
	base := ownURL(addr)
	t := &report.Text{}
	t.Linef("Database: %s", a.database)
	switch repo := cmp.Or(a.getenv("IXW_REPO"), domain.DefaultRepo); {
	case options.sync:
		t.Linef("GitHub: polling %s every %s", repo, options.syncEvery)
	case a.token() != "":
		t.Linef("GitHub: pulling runs of %s when they are asked for", repo)
	case !a.demo:
		t.Linef("GitHub: not used, since GITHUB_TOKEN is not set")
	}
	t.Linef("Serving on %s (Ctrl-C stops it)", base)
	if !a.demo {
		return t
	}
	t.Blank()
	t.Table("  ", [][]string{
		{"An image bump against its baseline", base + "/api/v2/runs/" + demo.ImageBump + "/comparison"},
		{"All example runs", base + "/api/v2/runs"},
		{"One point through time", base + "/api/v2/points?config_key=qwen3.5-fp8-h100-sglang-mtp&conc=8&status=any"},
		{"What the dashboard reads", base + "/api/v1/benchmarks?model=Qwen-3.5-397B-A17B"},
	})
	t.Blank()
	t.Linef("In another terminal, try:")
	t.Blank()
	t.Linef("  %s compare --demo %s", os.Args[0], demo.ImageBump)
	return t
}
