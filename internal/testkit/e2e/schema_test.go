package e2e

import (
	"errors"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/pgtest"
)

func TestAConstraintEnforcesAPointsIdentity(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(J{"image": nil}, 4, 8)))

	_, err := w.connect().Exec(t.Context(), `UPDATE points SET conc = 4`)
	if refused, found := errors.AsType[*pgconn.PgError](err); !found || refused.ConstraintName != "points_identity" {
		t.Errorf("making two points equal gives %v", err)
	}
}

// unserved is a warehouse on which only commands run.
func unserved(t *testing.T) *warehouse {
	url := pgtest.URL(t)
	return &warehouse{T: t, databaseURL: url, env: []string{"DATABASE_URL=" + url}}
}

func TestAnIndexServesTheLookUpOfAPoint(t *testing.T) {
	t.Parallel()
	w := unserved(t)
	rows := make([]J, 3000)
	for i := range rows {
		rows[i] = f.Row(J{"conc": i + 1})
	}
	w.ingest(with(run(f.Official(1, "2026-09-01"), rows), Files{"images.json": J{"example/engine:v1": digestA}}))

	conn := w.connect()
	const entriesRead = `SELECT idx_tup_read FROM pg_stat_user_indexes WHERE indexrelname = 'points_lookup'`
	w.awaitStatistics(conn)
	before := w.number(conn, entriesRead)

	server := w.startServer()
	server.points("config_key=" + rowKey + "&image=" + digestA + "&hardware=h100&disagg=false&conc=8").count(1)
	_ = server.process.Process.Kill()
	w.awaitStatistics(conn)

	if read := w.number(conn, entriesRead) - before; read < 1 || read > 10 {
		t.Errorf("the look-up read %d entries of points_lookup, want a few", read)
	}
}

// awaitStatistics ends all other sessions, since a session reports what it has read at the latest as it ends.
func (w *warehouse) awaitStatistics(conn *pgx.Conn) {
	w.Helper()
	w.execute(conn, `SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()`)
}

func TestAFailedWriteLeavesNothingOfItsAttempt(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	conn := w.connect()
	if _, err := conn.Exec(t.Context(), `ALTER TABLE evals ADD CONSTRAINT broken CHECK (false)`); err != nil {
		t.Fatal(err)
	}
	folder := with(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4)), Files{f.Evals: []J{f.Eval()}}).Write(t)

	w.ingestExits(1, folder, run(f.Official(2, "2026-08-01"), f.Sweep(nil, 8)).Write(t)).each("run_id").are("2")
	w.getStatus(404, "/api/v2/runs/1")
	w.get(latest).each("conc").are(8)

	if _, err := conn.Exec(t.Context(), `ALTER TABLE evals DROP CONSTRAINT broken`); err != nil {
		t.Fatal(err)
	}
	w.ingestExits(0, folder).are(J{"accepted": 2, "unchanged": false})
}

func TestAnOlderBinaryRefusesANewerSchema(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	if _, err := w.connect().Exec(t.Context(), `INSERT INTO ixw_migrations (version_id, is_applied) VALUES (9999, true)`); err != nil {
		t.Fatal(err)
	}
	_, complaint := w.exits(1, "status")
	contains(t, complaint, "9999", "newer ixw")
}
