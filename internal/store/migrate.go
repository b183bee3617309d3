package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/inferencex/ixw/migrations"
)

const versionTable = "ixw_migrations"

func (s *Store) migrate(ctx context.Context) (err error) {
	conn, err := pgx.ConnectConfig(ctx, s.pool.Config().ConnConfig)
	if err != nil {
		return fmt.Errorf("connecting to Postgres: %w", err)
	}
	defer func() { err = errors.Join(err, conn.Close(context.WithoutCancel(ctx))) }() // releases the lock

	var serverVersion int
	if err := conn.QueryRow(ctx, `SELECT current_setting('server_version_num')::int`).Scan(&serverVersion); err != nil {
		return fmt.Errorf("asking for the Postgres version: %w", err)
	}
	if serverVersion < minServerVersion {
		return fmt.Errorf("the server runs Postgres %d, and ixw needs 15 or newer", serverVersion/10000)
	}
	// Taken before goose looks for its table, so that processes can start at once on an empty database.
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock($1)`, migrationLock); err != nil {
		return fmt.Errorf("waiting for another migration: %w", err)
	}

	db := stdlib.OpenDBFromPool(s.pool)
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
		return fmt.Errorf("the database has schema version %d and this ixw knows only up to %d: use a newer ixw", current, latest)
	case current < latest:
		_, err = provider.Up(ctx)
	}
	if err != nil {
		return fmt.Errorf("migrating the database: %w", err)
	}
	return s.migrateQueue(ctx)
}
