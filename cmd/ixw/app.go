package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/user"

	"github.com/spf13/cobra"

	"github.com/inferencex/ixw/cmd/ixw/internal/terminal"
	"github.com/inferencex/ixw/ingest"
	"github.com/inferencex/ixw/internal/demo"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/review/gates"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/store/embedded"
	"github.com/inferencex/ixw/internal/warehouse"
)

// An app is what all commands share.
type app struct {
	getenv         func(string) string
	stdout, stderr io.Writer
	demo           bool
	// working is set once the arguments have been accepted. An error before that is one of usage.
	working bool
	// database says which database is open, and databaseURL how to reach it.
	database, databaseURL string
}

// withStore opens the database for the duration of work.
func (a *app) withStore(ctx context.Context, work func(*store.Store) error) (err error) {
	a.working = true
	url, replicaURL := a.getenv("DATABASE_URL"), a.getenv("IXW_READ_DATABASE_URL")
	if replicaURL != "" && url == "" && !a.demo {
		return errors.New("IXW_READ_DATABASE_URL names a replica, so DATABASE_URL must name its primary")
	}
	if url == "" || a.demo {
		embedded, joinErr := embedded.Join(ctx, embedded.Options{Dir: a.getenv("IXW_DATA_DIR"), BinDir: a.getenv("IXW_PG_BIN")})
		if joinErr != nil {
			return joinErr
		}
		defer func() { err = errors.Join(err, embedded.Leave()) }()
		name := "ixw"
		if a.demo {
			name = "ixw_demo"
		}
		if url, err = embedded.Database(ctx, name); err != nil {
			return err
		}
		a.database = fmt.Sprintf("%s, embedded in %s", name, embedded.Dir)
	}
	a.databaseURL = url
	s, err := store.Open(ctx, url)
	if err != nil && a.database == "" {
		return fmt.Errorf("DATABASE_URL: %w", err)
	}
	if err != nil {
		return err
	}
	defer s.Close()
	a.database = cmp.Or(a.database, s.Address()+", from DATABASE_URL")
	gates.Install(s)
	defer func() {
		if s.HasWritten() {
			s.FinishWrites(ctx)
		}
	}()
	if err := warehouse.CatchUp(ctx, s); err != nil {
		return err
	}
	if err := warehouse.CheckOrigins(ctx, s, a.getenv("IXW_REPO")); err != nil {
		return err
	}
	if a.demo {
		if err := loadDemo(ctx, s); err != nil {
			return err
		}
	} else if replicaURL != "" {
		if err := s.UseReplica(ctx, replicaURL); err != nil {
			return fmt.Errorf("IXW_READ_DATABASE_URL: %w", err)
		}
		a.database += ", with a replica for the server's reads"
	}
	return work(s)
}

func loadDemo(ctx context.Context, s *store.Store) error {
	var failures error
	err := ingest.FS(ctx, s, demo.Runs(), "demo", ingest.Options{Report: func(o ingest.Outcome) { failures = errors.Join(failures, o.Err) }})
	return errors.Join(err, failures)
}

// read is withStore for commands that change nothing.
func (a *app) read(ctx context.Context, work func(*store.Snapshot) error) error {
	return a.withStore(ctx, func(s *store.Store) error { return s.Read(ctx, work) })
}

// readJudged is read for commands that show gates or alerts. It first judges what a killed writer has left.
func (a *app) readJudged(ctx context.Context, work func(*store.Snapshot) error) error {
	return a.withStore(ctx, func(s *store.Store) error {
		s.FinishWrites(ctx)
		return s.Read(ctx, work)
	})
}

func (a *app) logf(format string, args ...any) { _, _ = fmt.Fprintf(a.stderr, format+"\n", args...) }

func (a *app) print(text *terminal.Text) error {
	_, err := io.WriteString(a.stdout, text.String())
	return err
}

func (a *app) printf(format string, args ...any) error {
	text := &terminal.Text{}
	text.Linef(format, args...)
	return a.print(text)
}

// present prints value as JSON, or else its text.
func (a *app) present(asJSON bool, value any, text *terminal.Text) error {
	if !asJSON {
		return a.print(text)
	}
	encoder := json.NewEncoder(a.stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// authorFlags adds the flags that every change records.
func (a *app) authorFlags(command *cobra.Command, change *domain.Change) {
	command.Flags().StringVar(&change.By, "by", a.login(), "who makes the change")
	command.Flags().StringVar(&change.Reason, "reason", "", "why, for the record; required to withdraw")
}

func (a *app) login() string {
	if u, err := user.Current(); err == nil {
		return u.Username
	}
	return cmp.Or(a.getenv("USER"), "unknown")
}

// arguments demands exactly the named arguments.
func arguments(names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) < len(names) {
			return fmt.Errorf("%s is missing", names[len(args)])
		}
		if len(args) > len(names) {
			return fmt.Errorf("unexpected argument %q", args[len(names)])
		}
		return nil
	}
}
