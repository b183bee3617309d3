package main

import (
	"context"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/inferencex/ixw/api"
	"github.com/inferencex/ixw/cmd/ixw/internal/remote"
	"github.com/inferencex/ixw/ingest"
	"github.com/inferencex/ixw/internal/jobs/demand"
	"github.com/inferencex/ixw/internal/server/logs"
	"github.com/inferencex/ixw/internal/store"
)

func (a *app) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Answer a coding agent over MCP, on stdin and stdout",
		Long: `Answer a coding agent over the Model Context Protocol, on stdin and stdout.
The tools are those of "ixw serve" at /mcp, and only read.
With IXW_SERVER it asks that server, and needs no database.`,
		Example: `  {"mcpServers": {"ixw": {"command": "ixw", "args": ["mcp", "--demo"]}}}`,
		Args:    arguments(),
		RunE: func(command *cobra.Command, _ []string) error {
			slog.SetDefault(logs.New(a.stderr, logs.Text, logs.SecretsIn(a.getenv)))
			return a.withSource(command.Context(), func(from source) (err error) {
				ctx, stop := context.WithCancel(command.Context())
				defer stop()
				if from.server == nil {
					from.server, err = a.serveInProcess(ctx, from.store)
				}
				if err != nil {
					return err
				}
				return from.server.RelayTools(ctx)
			})
		},
	}
}

func (a *app) serveInProcess(ctx context.Context, s *store.Store) (*remote.Server, error) {
	options := api.Options{Repo: a.getenv("IXW_REPO"), PublicURL: a.getenv("IXW_PUBLIC_URL"), Version: version(), Demo: a.demo}
	if a.usesGitHub() {
		github, err := a.github(s)
		if err != nil {
			return nil, err
		}
		options.GitHub, options.Fetcher = (*ingest.GitHub)(github), demand.New(ctx, s, github, demand.Limits{})
	}
	handler, err := api.New(ctx, s, options)
	return remote.InProcess(handler), err
}
