// Package store holds all SQL. Reads go through a Snapshot, which sees one
// moment of the warehouse, and writes through a Tx.
package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/inferencex/ixw/internal/domain"
)

const (
	minServerVersion = 150000 // for NULLS NOT DISTINCT
	defaultPoolSize  = 8

	// Keys of advisory locks: "ixw" and a number.
	migrationLock = 0x69787701
	writerLock    = 0x69787702
)

// A Store is a warehouse's database.
type Store struct {
	pool       *pgxpool.Pool
	configs    dimension[domain.Config]
	metricSets dimension[[]string]
	// written is the version that this process last committed.
	written atomic.Int64
}

// Open connects to Postgres and brings the schema up to date.
func Open(ctx context.Context, url string) (*Store, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, fmt.Errorf("reading the database URL: %w", err)
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = max(config.MaxConns, defaultPoolSize)
	}
	if params := config.ConnConfig.RuntimeParams; params["application_name"] == "" {
		params["application_name"] = "ixw"
	}
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		// Compiling a query takes far longer than running any of ours.
		_, err := conn.Exec(ctx, `SET jit = off`)
		return err
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("connecting to Postgres: %w", err)
	}
	s := &Store{pool: pool}
	if err := s.migrate(ctx); err != nil {
		pool.Close()
		return nil, err
	}
	return s, nil
}

// Close waits briefly for running servers to learn of this process's writes, then disconnects.
func (s *Store) Close() {
	s.AwaitWatchers(context.Background())
	s.pool.Close()
}

// Ping checks that the database answers.
func (s *Store) Ping(ctx context.Context) error { return wrap(s.pool.Ping(ctx), "reaching Postgres") }

// Address says where the database is, without its password.
func (s *Store) Address() string {
	c := s.pool.Config().ConnConfig
	return fmt.Sprintf("%s on %s:%d", c.Database, c.Host, c.Port)
}

// A Snapshot reads the warehouse as it stood at one moment. It serves one goroutine.
type Snapshot struct {
	store *Store
	tx    pgx.Tx
	runs  map[int64]*domain.Run
}

// Read calls read with a snapshot that lasts until it returns.
func (s *Store) Read(ctx context.Context, read func(*Snapshot) error) error {
	options := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	return pgx.BeginTxFunc(ctx, s.pool, options, func(tx pgx.Tx) error {
		return read(&Snapshot{store: s, tx: tx, runs: map[int64]*domain.Run{}})
	})
}

// A Tx is one write. Readers see all of it or none.
type Tx struct {
	Snapshot
	changed, changedPublished bool
}

// Write runs write in a transaction, and announces what it changed.
//
// Writers take turns. A write can reach from a merge run into its source, and
// all of them raise one version row, so finer locks would buy little but deadlocks.
func (s *Store) Write(ctx context.Context, write func(*Tx) error) error {
	var version Version
	err := pgx.BeginTxFunc(ctx, s.pool, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(pgxTx pgx.Tx) error {
		if _, err := pgxTx.Exec(ctx, `SELECT pg_advisory_xact_lock($1)`, writerLock); err != nil {
			return fmt.Errorf("waiting for other writers: %w", err)
		}
		tx := &Tx{Snapshot: Snapshot{store: s, tx: pgxTx, runs: map[int64]*domain.Run{}}}
		err := write(tx)
		if err == nil && tx.changed {
			version, err = tx.raiseVersion(ctx)
		}
		return err
	})
	if err == nil && version.Everything != 0 {
		s.written.Store(version.Everything)
	}
	return err
}

// Analyze refreshes the planner's statistics, which a bulk load leaves far behind.
func (s *Store) Analyze(ctx context.Context) error {
	_, err := s.pool.Exec(ctx, `ANALYZE runs, attempts, curves, configs, points, evals, published_attempts, published_curves, published_lines`)
	return wrap(err, "updating planner statistics")
}

// collect runs a query and scans each row into a new T, through the destinations that fields gives.
func collect[T any](ctx context.Context, s *Snapshot, fields func(*T) []any, sql string, args ...any) ([]*T, error) {
	rows, _ := s.tx.Query(ctx, sql, args...) // CollectRows reports a failed query.
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (*T, error) {
		value := new(T)
		return value, row.Scan(fields(value)...)
	})
}

// wrap says what was being done. It leaves errors that are meant for users as they are.
func wrap(err error, format string, args ...any) error {
	if err == nil || errors.Is(err, domain.ErrNotFound) || errors.Is(err, domain.ErrInvalid) {
		return err
	}
	return fmt.Errorf("%s: %w", fmt.Sprintf(format, args...), err)
}
