package e2e

import (
	"errors"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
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

func TestAnIndexServesTheLookUpOfAPoint(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	rows := make([]J, 3000)
	for i := range rows {
		rows[i] = f.Row(J{"conc": i + 1})
	}
	w.ingest(with(run(f.Official(1, "2026-09-01"), rows), Files{"images.json": J{"example/engine:v1": digestA}}))

	found, _ := w.connect().Query(t.Context(), `EXPLAIN SELECT * FROM points
		WHERE config_key = 'qwen3.5-fp8-h100-sglang' AND image_digest = '`+digestA+`' AND hardware = 'h100' AND NOT disagg AND conc = 8`)
	plan, err := pgx.CollectRows(found, pgx.RowTo[string])
	if err != nil {
		t.Fatal(err)
	}
	contains(t, strings.Join(plan, "\n"), "points_lookup")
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
