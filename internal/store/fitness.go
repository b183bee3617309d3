package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"

	"github.com/jackc/pgx/v5/pgconn"
)

const minServerVersion = 150000 // for NULLS NOT DISTINCT

var errPooler = errors.New("the address is that of a pooler in transaction mode, where locks and notifications do not work: " +
	"give the database's direct address (on Neon, the host without -pooler), or set pool_mode = session")

// checkFitness refuses a database that ixw cannot work on, before any lock is taken.
// It prepares no statement, since a pooler may lose those.
func (s *server) checkFitness(ctx context.Context, conn *pgconn.PgConn) error {
	facts, err := askPlainly(ctx, conn, `SELECT current_setting('server_version_num'), pg_is_in_recovery(), pg_backend_pid(), current_setting('server_encoding')`)
	if err != nil {
		return fmt.Errorf("asking for the Postgres version: %w", err)
	}
	version, _ := strconv.Atoi(facts[0])
	isReplica, pid, encoding := facts[1] == "t", facts[2], facts[3]
	if version < minServerVersion {
		return fmt.Errorf("the server runs Postgres %d, and ixw needs 15 or newer", version/10000)
	}
	if isReplica {
		return errors.New("the server is a replica: name its primary here, and the replica in IXW_READ_DATABASE_URL")
	}
	if pid != fmt.Sprint(conn.PID()) { // Something stands in between, and has made up a process id.
		if err := s.checkSessions(ctx, conn); err != nil {
			return err
		}
	}
	if encoding != "UTF8" {
		return checkOtherEncoding(ctx, conn, encoding)
	}
	return nil
}

// checkSessions checks that two connections each keep a process of their own, while their transactions overlap and after.
func (s *server) checkSessions(ctx context.Context, first *pgconn.PgConn) error {
	second, err := pgconn.ConnectConfig(ctx, &s.direct.Config)
	if err != nil {
		return err
	}
	defer func() { _ = second.Close(context.WithoutCancel(ctx)) }()

	pids := map[*pgconn.PgConn]string{}
	for _, step := range []struct {
		conn   *pgconn.PgConn
		before string
	}{{first, ""}, {second, "BEGIN;"}, {first, ""}, {second, "COMMIT;"}, {second, ""}} {
		row, err := askPlainly(ctx, step.conn, step.before+`SELECT pg_backend_pid()`)
		const protocolViolation = "08P01" // how a pooler in statement mode refuses BEGIN
		if refused, found := errors.AsType[*pgconn.PgError](err); found && refused.Code == protocolViolation {
			return errPooler
		}
		if err != nil {
			return fmt.Errorf("checking for a pooler: %w", err)
		}
		earlier, asked := pids[step.conn]
		pids[step.conn] = row[0]
		if asked && earlier != row[0] || pids[first] == pids[second] {
			return errPooler
		}
	}
	return nil
}

// checkOtherEncoding lets a database be opened that holds runs already, so that they can be moved.
func checkOtherEncoding(ctx context.Context, conn *pgconn.PgConn, encoding string) error {
	const remedy = "create one with CREATE DATABASE name ENCODING 'UTF8' LOCALE 'C' TEMPLATE template0"
	holdsRuns, err := askPlainly(ctx, conn, `SELECT to_regclass('attempts') IS NOT NULL`)
	if err == nil && holdsRuns[0] == "t" {
		holdsRuns, err = askPlainly(ctx, conn, `SELECT EXISTS (SELECT FROM attempts)`)
	}
	if err != nil {
		return fmt.Errorf("looking for runs: %w", err)
	}
	if holdsRuns[0] != "t" {
		return fmt.Errorf("the database's encoding is %s, and ixw needs UTF8: %s", encoding, remedy)
	}
	slog.Warn("the database's encoding is " + encoding + ", not UTF8, so text may be garbled or refused: " +
		remedy + ", and move the runs with ixw export --format runs and ixw ingest")
	return nil
}

// askPlainly returns, as text, the one row of the last of some statements.
func askPlainly(ctx context.Context, conn *pgconn.PgConn, sql string) ([]string, error) {
	results, err := conn.Exec(ctx, sql).ReadAll()
	if err != nil {
		return nil, err
	}
	return mapped(results[len(results)-1].Rows[0], func(value []byte) string { return string(value) }), nil
}
