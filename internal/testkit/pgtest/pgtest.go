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

	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/store/embedded"
)

const migrated = "migrated"

var (
	server    *embedded.Cluster
	databases atomic.Int64
)

// Main runs a package's tests beside a cluster of their own. With no Postgres installed, they fail.
func Main(m *testing.M) int {
	dir, err := os.MkdirTemp("", "ixw-test-")
	if err == nil {
		server, err = embedded.Join(context.Background(), embedded.Options{Dir: dir, BinDir: os.Getenv("IXW_PG_BIN"),
			Settings: []string{"fsync=off", "full_page_writes=off", "max_connections=200", "timezone=Pacific/Auckland"}})
	}
	status := 1
	if err == nil {
		status, err = m.Run(), server.Leave()
	}
	if err = errors.Join(err, os.RemoveAll(dir)); err != nil {
		fmt.Fprintln(os.Stderr, "pgtest:", err)
		return 1
	}
	return status
}

// migrateTemplate spares each test the migrations.
var migrateTemplate = sync.OnceValue(func() error {
	url, err := server.Database(context.Background(), migrated)
	if err != nil {
		return err
	}
	s, err := store.Open(context.Background(), url)
	if err == nil {
		s.Close()
	}
	return err
})

// URL creates a database that has the schema and no runs.
func URL(t testing.TB) string {
	t.Helper()
	if err := migrateTemplate(); err != nil {
		t.Fatal(err)
	}
	return copyOf(t, migrated)
}

// EmptyURL creates a database that has no tables.
func EmptyURL(t testing.TB) string {
	t.Helper()
	return copyOf(t, "template1")
}

func copyOf(t testing.TB, original string) string {
	t.Helper()
	url, err := server.CopyDatabase(t.Context(), fmt.Sprint("test_", databases.Add(1)), original)
	if err != nil {
		t.Fatal(err)
	}
	return url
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
