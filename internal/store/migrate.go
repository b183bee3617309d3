package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/migrations"
)

const versionTable = "ixw_migrations"

// declareSchema tells the database which migrations this build knows, for its trigger refuse_older_writer.
func declareSchema() string {
	names, _ := fs.Glob(migrations.FS, "*.sql")
	latest, _ := goose.NumericComponent(names[len(names)-1]) // migrate reports a bad name.
	return fmt.Sprintf(`; SET ixw.schema_version = %d`, latest)
}

// migrate works on one connection, which also holds the lock. So the next process
// cannot begin while the last statement of a killed one is still running.
func (s *Store) migrate(ctx context.Context) error {
	config := s.pool.Config()
	config.MinConns, config.MinIdleConns, config.MaxConns, config.AfterConnect = 0, 0, 1, s.lockForMigration
	session, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return fmt.Errorf("connecting to Postgres: %w", err)
	}
	defer session.Close() // releases the lock
	if err := session.Ping(ctx); err != nil {
		return fmt.Errorf("connecting to Postgres: %w", err)
	}
	if err := migrateWarehouse(ctx, session); err != nil {
		return err
	}
	if err := copyCatalog(ctx, session); err != nil {
		return err
	}
	return migrateQueue(ctx, session)
}

func (s *Store) lockForMigration(ctx context.Context, conn *pgx.Conn) error {
	if err := s.checkFitness(ctx, conn.PgConn()); err != nil {
		return err
	}
	// Taken before goose looks for its table, so that processes can start at once on an empty database.
	defer s.explainWait(ctx, migrationLock, "another migration")()
	_, err := conn.Exec(ctx, `SELECT pg_advisory_lock($1)`, migrationLock)
	return wrap(err, "waiting for another migration")
}

func migrateWarehouse(ctx context.Context, session *pgxpool.Pool) (err error) {
	db := stdlib.OpenDBFromPool(session)
	defer func() { err = errors.Join(err, db.Close()) }()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, migrations.FS, goose.WithTableName(versionTable))
	if err != nil {
		return fmt.Errorf("loading migrations: %w", err)
	}
	current, latest, err := provider.GetVersions(ctx)
	switch {
	case err != nil:
		return fmt.Errorf("reading the schema version: %w", err)
	case current > latest:
		return tooNew("the database", current, latest)
	case current == latest:
		return nil
	}
	if _, err = provider.Up(ctx); err == nil {
		_, err = session.Exec(ctx, updateVersion, true, []string{everyModel}) // A migration may change what running servers have cached.
	}
	return wrap(err, "migrating the database")
}

// copyCatalog lets SQL see this build's hardware and thresholds. Most starts find them there, and write nothing.
func copyCatalog(ctx context.Context, session *pgxpool.Pool) error {
	copies := []any{catalog.Builtin().Hardware, catalog.Thresholds()}
	var current bool
	err := session.QueryRow(ctx, `SELECT hardware = $1 AND thresholds = $2 FROM builtin_catalog`, copies...).Scan(&current)
	if err == nil && !current {
		_, err = session.Exec(ctx, `UPDATE builtin_catalog SET hardware = $1, thresholds = $2`, copies...)
	}
	return wrap(err, "copying the catalog")
}

func migrateQueue(ctx context.Context, session *pgxpool.Pool) error {
	migrator, err := rivermigrate.New(riverpgxv5.New(session), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return fmt.Errorf("loading the job queue's migrations: %w", err)
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return fmt.Errorf("migrating the job queue: %w", err)
	}
	var current int64
	if err := session.QueryRow(ctx, `SELECT max(version) FROM river_migration WHERE line = 'main'`).Scan(&current); err != nil {
		return fmt.Errorf("reading the job queue's schema version: %w", err)
	}
	known := migrator.AllVersions()
	if latest := int64(known[len(known)-1].Version); current > latest {
		return tooNew("the database's job queue", current, latest)
	}
	return nil
}

func tooNew(what string, current, latest int64) error {
	return fmt.Errorf("%s has schema version %d and this ixw knows only up to %d: use a newer ixw", what, current, latest)
}
