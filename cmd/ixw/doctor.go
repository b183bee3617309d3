package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/inferencex/ixw/cmd/ixw/internal/terminal"
	"github.com/inferencex/ixw/internal/server/logs"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse/pull"
)

func (a *app) doctorCommand() *cobra.Command {
	var asJSON, comments bool
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Try the database, GitHub and the registries, and say what to change",
		Long: `Try the database, each permission that ixw needs on GitHub, one artifact download
and each registry in IXW_REGISTRIES, and say what to change. Run it first, with the
settings of your server. The exit status is 1 if anything failed.

GitHub takes GITHUB_TOKEN or, in its place, a GitHub App: GITHUB_APP_ID, with its key
in GITHUB_APP_PRIVATE_KEY or GITHUB_APP_PRIVATE_KEY_FILE. The installation on IXW_REPO
is looked up, unless GITHUB_APP_INSTALLATION_ID names it.`,
		Args: arguments(),
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			probes := append([]pull.Probe{a.probeDatabase(ctx)}, a.probeGitHub(ctx, comments)...)
			if ctx.Err() != nil {
				return ctx.Err()
			}
			secrets := logs.SecretsIn(a.getenv)
			for i := range probes {
				probes[i].Detail = secrets.Mask(probes[i].Detail)
			}
			if err := a.present(asJSON, probes, terminal.Probes(probes)); err != nil {
				return err
			}
			if slices.ContainsFunc(probes, func(p pull.Probe) bool { return p.Result == pull.Fail }) {
				return exitStatus(exitFailure)
			}
			return nil
		},
	}
	command.Flags().BoolVar(&comments, "comment", false, "also try the permission to comment, without posting anything")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func (a *app) probeDatabase(ctx context.Context) pull.Probe {
	probe := pull.Probe{Name: "database", Result: pull.OK}
	err := a.withStore(ctx, func(s *store.Store) error {
		if err := s.Probe(ctx); err != nil {
			return err
		}
		return s.Read(ctx, func(snapshot *store.Snapshot) error {
			status, err := snapshot.Status(ctx)
			if err == nil {
				probe.Detail = fmt.Sprintf("%s; Postgres %s, schema version %d", a.database, status.Postgres, status.SchemaVersion)
			}
			return err
		})
	})
	if err != nil {
		probe.Result, probe.Detail = pull.Fail, err.Error()
		probe.Fix = "Set DATABASE_URL to a running Postgres 15 or newer, as a user who may create tables."
	}
	return probe
}

func (a *app) probeGitHub(ctx context.Context, comments bool) []pull.Probe {
	const name, fix = "GitHub", "Set GITHUB_TOKEN, or a GitHub App as 'ixw doctor --help' says."
	if !a.usesGitHub() {
		probe := pull.Probe{Name: name, Result: pull.Warn, Detail: "not used, and neither is any registry", Fix: fix}
		if comments || a.setting("IXW_WEBHOOK_SECRET") != "" {
			probe.Result, probe.Detail = pull.Fail, "comments and the webhook need credentials, and there are none"
		}
		return []pull.Probe{probe}
	}
	github, err := a.github(nil)
	if err != nil {
		return []pull.Probe{{Name: name, Result: pull.Fail, Detail: err.Error(), Fix: "Mend that setting."}}
	}
	return github.Probe(ctx, comments)
}
