package main

import (
	"context"
	"errors"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/inferencex/ixw/cmd/ixw/internal/terminal"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/store/embedded"
	"github.com/inferencex/ixw/internal/warehouse"
)

func (a *app) statusCommand() *cobra.Command {
	var asJSON, urlOnly bool
	command := &cobra.Command{
		Use:   "status",
		Short: "Show the database, what it holds, and what needs attention",
		Args:  arguments(),
		RunE: func(command *cobra.Command, _ []string) error {
			return a.read(command.Context(), func(s *store.Snapshot) error {
				if urlOnly {
					return a.printf("%s", a.databaseURL)
				}
				status, err := s.Status(command.Context())
				if err != nil {
					return err
				}
				return a.present(asJSON, struct {
					Database string `json:"database"`
					*store.Status
				}{a.database, status}, terminal.Status(a.database, status))
			})
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	command.Flags().BoolVar(&urlOnly, "url", false, "print only the connection URL, for psql or pg_dump")
	return command
}

func (a *app) reprocessCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "reprocess [RUN...]",
		Short: "Derive runs again from their stored artifacts",
		Long: `Derive all runs, or the given ones, again from their stored artifacts.
This applies a newer ixw's decoder and built-in catalog to old runs. Ids stay the same.`,
		RunE: func(command *cobra.Command, args []string) error {
			ids := make([]int64, len(args))
			for i, arg := range args {
				var err error
				if ids[i], _, err = domain.ParseRunReference(arg); err != nil {
					return err
				}
			}
			return a.withStore(command.Context(), func(s *store.Store) error { return a.reprocess(command.Context(), s, ids) })
		},
	}
}

func (a *app) reprocess(ctx context.Context, s *store.Store, ids []int64) error {
	var before, after domain.Counts
	if err := s.Read(ctx, func(snapshot *store.Snapshot) (err error) {
		if before, err = snapshot.RowCounts(ctx); err == nil && len(ids) == 0 {
			ids, err = snapshot.RunIDs(ctx, false)
		}
		return err
	}); err != nil {
		return err
	}
	var failures []error
	progress := a.newProgressBar("Reprocessing", len(ids))
	for _, id := range ids {
		if err := warehouse.Reprocess(ctx, s, id); err != nil {
			if failures = append(failures, err); s.Ping(ctx) != nil {
				break
			}
		}
		_ = progress.Add(1)
	}
	_ = progress.Finish()
	if err := s.Read(ctx, func(snapshot *store.Snapshot) (err error) { after, err = snapshot.RowCounts(ctx); return err }); err != nil {
		return errors.Join(append(failures, err)...)
	}
	t := &terminal.Text{}
	t.Linef("Reprocessed %s.", domain.Count(len(ids)-len(failures), "run"))
	t.Table("  ", [][]string{{"Before", terminal.Counts(before)}, {"After", terminal.Counts(after)}})
	return errors.Join(append(failures, a.print(t))...)
}

func (a *app) migrateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "migrate",
		Short: "Bring the database's schema up to date, as every command does",
		Args:  arguments(),
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withStore(command.Context(), func(*store.Store) error { return a.printf("The schema is up to date in %s.", a.database) })
		},
	}
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Show this build, and the Postgres that the embedded database would use",
		Args:  arguments(),
		RunE: func(command *cobra.Command, _ []string) error {
			a.working = true
			t := &terminal.Text{}
			t.Linef("ixw %s", version())
			switch installed, err := embedded.Installed(command.Context(), a.getenv("IXW_PG_BIN")); {
			case errors.Is(err, embedded.ErrNotInstalled):
				t.Linef("Postgres: not installed")
			case err != nil:
				t.Linef("Postgres: %v", err)
			default:
				t.Linef("Postgres %d in %s", installed[0].Major, installed[0].Dir)
			}
			return a.print(t)
		},
	}
}

// release is set by the linker in release archives and images.
var release string

// version is the release, or else what the Go toolchain stamped on the binary.
func version() string {
	if release != "" {
		return release
	}
	if info, found := debug.ReadBuildInfo(); found && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
