// Package pgtest gives each test a database of its own on a real, throwaway Postgres.
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/store/embedded"
)

// settings trade durability for speed. The time zone is far from UTC, where a day taken in local time would show.
var settings = []string{"fsync=off", "full_page_writes=off", "wal_level=minimal", "max_wal_senders=0",
	"autovacuum=off", "max_connections=200", "log_checkpoints=off", "timezone=Pacific/Auckland"}

var (
	server    *embedded.Cluster
	control   *pgxpool.Pool // creates and drops the databases
	databases atomic.Int64
)

// Main runs a package's tests beside a cluster of their own. With no Postgres installed, they fail.
func Main(m *testing.M) int {
	status, err := runBesideCluster(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, "pgtest:", err)
		return 1
	}
	return status
}

func runBesideCluster(m *testing.M) (status int, err error) {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "ixw-test-")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	server, err = embedded.Join(ctx, embedded.Options{Dir: dir, BinDir: os.Getenv("IXW_PG_BIN"), Settings: settings})
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, server.Leave()) }()
	control, err = pgxpool.New(ctx, server.URL("postgres"))
	if err != nil {
		return 0, err
	}
	defer control.Close()
	return m.Run(), nil
}

// A Template is a database that is filled once, for the first test that asks for a copy of it.
type Template struct {
	// Fill writes to a database that has the schema and no runs.
	Fill func(ctx context.Context, s *store.Store) error

	once sync.Once
	name string
	err  error
}

// migrated spares each test the migrations.
var migrated Template

// URL creates a copy that lasts until the test ends.
func (p *Template) URL(t testing.TB) string {
	t.Helper()
	p.once.Do(func() { p.err = p.create(context.Background()) })
	if p.err != nil {
		t.Fatal("filling a template database: ", p.err)
	}
	return copyForTest(t, p.name)
}

func (p *Template) create(ctx context.Context) (err error) {
	p.name, err = copyOf(ctx, "template1")
	if err != nil {
		return err
	}
	s, err := store.Open(ctx, server.URL(p.name))
	if err != nil {
		return err
	}
	defer s.Close()
	if p.Fill == nil {
		return nil
	}
	return p.Fill(ctx, s)
}

// URL creates a database that has the schema and no runs.
func URL(t testing.TB) string {
	t.Helper()
	return migrated.URL(t)
}

// EmptyURL creates a database that has no tables.
func EmptyURL(t testing.TB) string {
	t.Helper()
	return copyForTest(t, "template1")
}

func copyForTest(t testing.TB, original string) string {
	t.Helper()
	name, err := copyOf(t.Context(), original)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		// It only frees space early: the whole cluster goes at the end.
		_, _ = control.Exec(context.Background(), "DROP DATABASE "+name+" WITH (FORCE)")
	})
	return server.URL(name)
}

// copyOf copies files, which takes a third of the time of Postgres's usual way.
func copyOf(ctx context.Context, original string) (name string, err error) {
	name = fmt.Sprint("test_", databases.Add(1))
	_, err = control.Exec(ctx, "CREATE DATABASE "+name+" TEMPLATE "+original+" STRATEGY file_copy")
	return name, err
}

// Open connects to a database until the test ends.
func Open(t testing.TB, url string) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}
