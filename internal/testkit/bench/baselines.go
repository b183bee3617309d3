package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"
)

var (
	//go:embed plain_tables.sql
	plainTables string
	//go:embed plain_latest.sql
	plainLatest string
)

// loadBare times the filling of a new database for plain SQL.
func (t *trial) loadBare(ctx context.Context, times *timings) (err error) {
	t.plainURL, err = t.newDatabase(ctx)
	if err != nil {
		return err
	}
	return inDatabase(ctx, t.plainURL, func(conn *pgx.Conn) error {
		if _, err := conn.Exec(ctx, `CHECKPOINT`); err != nil {
			return err
		}
		return times.add(func() error {
			rows, err := bareLoad(ctx, conn, t.corpus)
			log.Printf("the bare load has %d rows", rows)
			return err
		})
	})
}

// bareLoad decodes the corpus's result files, and copies their rows into one table with no index.
func bareLoad(ctx context.Context, conn *pgx.Conn, c *runFolders) (rows int64, err error) {
	if _, err := conn.Exec(ctx, `CREATE TABLE loaded (run_id bigint, created_at timestamptz, fields jsonb)`); err != nil {
		return 0, err
	}
	runs, pending := c.runs, [][]any{}
	return conn.CopyFrom(ctx, pgx.Identifier{"loaded"}, []string{"run_id", "created_at", "fields"}, pgx.CopyFromFunc(func() (next []any, err error) {
		for ; len(pending) == 0 && len(runs) > 0 && err == nil; runs = runs[1:] {
			pending, err = decodeRun(runs[0])
		}
		if len(pending) > 0 {
			next, pending = pending[0], pending[1:]
		}
		return next, err
	}))
}

func decodeRun(run corpusRun) (values [][]any, err error) {
	paths, _ := fs.Glob(os.DirFS(run.dir), "*/agg_*.json")
	for _, path := range paths {
		var rows []row
		if err := readJSON(filepath.Join(run.dir, path), &rows); err != nil {
			return nil, err
		}
		for _, r := range rows {
			values = append(values, []any{run.ID, run.CreatedAt, r})
		}
	}
	return values, nil
}

// plainSQL returns the reply that one statement builds from plain tables.
func plainSQL(ctx context.Context, conn *pgx.Conn, model string) (reply []byte, err error) {
	return reply, conn.QueryRow(ctx, plainLatest, model).Scan(&reply)
}

func countRows(reply []byte) (int, error) {
	var rows []json.RawMessage
	if err := json.Unmarshal(reply, &rows); err != nil {
		return 0, fmt.Errorf("counting the rows of a reply: %w", err)
	}
	return len(rows), nil
}

// serveLimit starts a bare handler that writes one compressed reply from memory.
func serveLimit(gzipped []byte) *httptest.Server {
	body, length := slices.Clone(gzipped), strconv.Itoa(len(gzipped))
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Encoding", "gzip")
		w.Header().Set("Content-Length", length)
		_, _ = w.Write(body)
	}))
}
