// Package store holds all SQL. Reads go through a Snapshot, which sees one
// moment of the warehouse, and writes through a Tx.
package store

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/semaphore"

	"github.com/inferencex/ixw/internal/domain"
)

const (
	// Keys of advisory locks: "ixw" and a number.
	migrationLock = 0x69787701
	writerLock    = 0x69787702
)

// A Store is a warehouse's database.
type Store struct {
	*server            // the primary
	replica    *server // nil if there is none
	configs    dimension[domain.Config]
	metricSets dimension[[]string]
	vocabulary atomic.Pointer[versionedVocabulary] // the last that was read
	// turn queues this process's writers, which would otherwise each wait on a connection that readers need.
	turn *semaphore.Weighted
	// written is the version that this process last committed.
	written atomic.Int64
	judge   atomic.Pointer[Judge] // nil unless this process judges
}

// Open connects to Postgres and brings the schema up to date.
func Open(ctx context.Context, url string) (*Store, error) {
	primary, err := newServer(ctx, url)
	if err != nil {
		return nil, err
	}
	s := &Store{server: primary, turn: semaphore.NewWeighted(1),
		configs: newDimension[domain.Config](cachedConfigs), metricSets: newDimension[[]string](cachedMetricSets)}
	if err := s.migrate(ctx); err != nil {
		s.pool.Close()
		return nil, explainFullDisk(err)
	}
	return s, nil
}

// UseReplica offers later Watchers a streaming replica, which need not be up.
func (s *Store) UseReplica(ctx context.Context, url string) (err error) {
	s.replica, err = newServer(ctx, url)
	return err
}

// Close waits briefly for running servers to learn of this process's writes, then disconnects.
func (s *Store) Close() {
	s.AwaitWatchers(context.Background())
	s.pool.Close()
	if s.replica != nil {
		s.replica.pool.Close()
	}
}

// Statements counts the SQL statements sent to the primary, BEGIN and COMMIT included and heartbeats not.
func (s *Store) Statements() int64 { return s.statements.Load() }

// Ping checks that the database answers.
func (s *Store) Ping(ctx context.Context) error { return wrap(s.pool.Ping(ctx), "reaching Postgres") }

// Address says where the database is, without its password.
func (s *Store) Address() string {
	c := s.pool.Config().ConnConfig
	return fmt.Sprintf("%s on %s:%d", c.Database, c.Host, c.Port)
}

// A Snapshot reads the warehouse as it stood at one moment. It serves one goroutine.
type Snapshot struct {
	store   *Store
	tx      pgx.Tx
	runs    map[int64]*domain.Run
	version Version // zero until it is asked for

	meter       func(results int) error
	resultsRead int
}

// Meter has a function told how many points and evals the snapshot has read, or is about to have read. Its error ends the read.
func (s *Snapshot) Meter(meter func(results int) error) { s.meter = meter }

// Announce tells the meter of results that the snapshot has not counted: they are yet to be read, or come from elsewhere.
func (s *Snapshot) Announce(results int) error {
	if s.meter == nil {
		return nil
	}
	return s.meter(s.resultsRead + results)
}

// Read calls read with a snapshot of the primary that lasts until it returns.
func (s *Store) Read(ctx context.Context, read func(*Snapshot) error) error {
	return s.readOn(ctx, s.server, read)
}

func (s *Store) readOn(ctx context.Context, on *server, read func(*Snapshot) error) error {
	tx, err := on.pool.BeginTx(ctx, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly})
	if err != nil {
		return err
	}
	defer func() {
		// With a context that has ended, pgx would give up the connection.
		ending, cancel := context.WithTimeout(context.WithoutCancel(ctx), heartbeat)
		defer cancel()
		_ = tx.Rollback(ending)
	}()
	if err := read(&Snapshot{store: s, tx: tx, runs: map[int64]*domain.Run{}}); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return tx.Commit(ctx)
}

// A Tx is one write. Readers see all of it or none.
type Tx struct {
	Snapshot
	dimensions *writtenDimensions
	// Blips are due around these spots, and around those of these runs.
	spots         map[spot]bool
	publishedRuns map[int64]bool

	changed bool
	// changedPublished outdates all published replies. The other two say more exactly what has changed.
	changedPublished   bool
	changedOfficialRun bool
	changedModels      map[string]bool
}

// Write runs write in a transaction, and announces what it changed.
//
// Writers take turns. A write can reach from a merge run into its source, and
// all of them raise one version row, so finer locks would buy little but deadlocks.
func (s *Store) Write(ctx context.Context, write func(*Tx) error) error {
	if err := s.turn.Acquire(ctx, 1); err != nil {
		return fmt.Errorf("waiting for other writers: %w", err)
	}
	defer s.turn.Release(1)
	dimensions, inBulk := ctx.Value(bulkKey{}).(*writtenDimensions)
	if !inBulk {
		dimensions = newWrittenDimensions()
	}
	var version Version
	err := pgx.BeginTxFunc(ctx, s.pool, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(pgxTx pgx.Tx) error {
		stopExplaining := s.explainWait(ctx, writerLock, "another writer")
		_, err := pgxTx.Exec(ctx, `SELECT pg_advisory_xact_lock($1)`, writerLock)
		stopExplaining()
		if err != nil {
			return fmt.Errorf("waiting for other writers: %w", err)
		}
		if inBulk {
			// Its statements go by key, and the statistics that would have them planned for each run are behind.
			if _, err := pgxTx.Exec(ctx, `SET LOCAL plan_cache_mode = force_generic_plan`); err != nil {
				return err
			}
			if err := dimensions.forgetErased(ctx, pgxTx); err != nil {
				return err
			}
		}
		tx := &Tx{Snapshot: Snapshot{store: s, tx: pgxTx, runs: map[int64]*domain.Run{}}, dimensions: dimensions,
			spots: map[spot]bool{}, publishedRuns: map[int64]bool{}}
		err = write(tx)
		if err == nil {
			err = tx.updateBlips(ctx)
		}
		if err == nil && tx.changed {
			version, err = tx.raiseVersion(ctx)
		}
		return err
	})
	if err != nil {
		dimensions.forget()
	}
	return s.noteWrite(version, err)
}

// noteWrite takes the outcome of a transaction that may have raised the version.
func (s *Store) noteWrite(version Version, err error) error {
	for known := s.written.Load(); err == nil && known < version.Everything; known = s.written.Load() {
		s.written.CompareAndSwap(known, version.Everything)
	}
	return explainFullDisk(err)
}

// Analyze refreshes the planner's statistics, which a bulk load leaves far behind.
// It samples a quarter of the usual rows, since a command waits for it.
func (s *Store) Analyze(ctx context.Context) error {
	_, err := s.pool.Exec(ctx, `SET LOCAL default_statistics_target = 25;
		ANALYZE runs, attempts, curves, configs, points, evals, published_attempts, published_curves, published_points, published_lines, curve_keys`)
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
