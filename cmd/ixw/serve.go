package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/inferencex/ixw/api"
	"github.com/inferencex/ixw/internal/demo"
	"github.com/inferencex/ixw/internal/report"
	"github.com/inferencex/ixw/internal/store"
)

func (a *app) serveCommand() *cobra.Command {
	var addr string
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve the dashboard's API and /api/v2",
		Args:  arguments(),
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			a.working = true
			listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", addr)
			if err != nil {
				return fmt.Errorf("%w; choose another address with --addr", err)
			}
			defer func() { _ = listener.Close() }()
			return a.withStore(ctx, func(s *store.Store) error { return a.serve(ctx, s, listener) })
		},
	}
	command.Flags().StringVar(&addr, "addr", "127.0.0.1:8080", "address to listen on")
	return command
}

func (a *app) serve(ctx context.Context, s *store.Store, listener net.Listener) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	server := &http.Server{
		Handler:           api.New(ctx, s, api.Options{AdminToken: a.getenv("IXW_ADMIN_TOKEN"), Version: version()}),
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		WriteTimeout:      5 * time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
	}
	if err := a.print(a.welcome(listener.Addr())); err != nil {
		return err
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

func (a *app) welcome(addr net.Addr) *report.Text {
	base := "http://" + addr.String()
	if tcp, isTCP := addr.(*net.TCPAddr); isTCP && tcp.IP.IsUnspecified() {
		base = fmt.Sprintf("http://localhost:%d", tcp.Port)
	}
	t := &report.Text{}
	t.Linef("Database: %s", a.database)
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
