package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

// hasWhatSchema2Lacked looks at the runs of fillForDump.
func (w *warehouse) hasWhatSchema2Lacked() {
	w.Helper()
	w.blips().each("point run id").are("3")
	w.points("run_id=10").at("0 flags").are(J{"kind": "too_high"})
	w.compare(10).at("curves 0 lines 0").is(J{"band_source": "config", "band_repeats": 6})
	w.points("run_id=30").each("conc").are(4, 8)
}

func TestServersThatStartAtOnceOnSchema2DeriveEachRunOnce(t *testing.T) {
	t.Parallel()
	w := restored(t, "schema-2")
	conn := w.connect()
	w.execute(conn, `
		CREATE TABLE derived (run_id bigint);
		CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO derived VALUES (NEW.run_id); RETURN NULL; END $$;
		CREATE TRIGGER note AFTER UPDATE ON runs FOR EACH ROW EXECUTE FUNCTION note()`)

	var starting sync.WaitGroup
	for i := range 3 {
		starting.Go(func() {
			t.Run(fmt.Sprint("server ", i), func(t *testing.T) {
				server := &warehouse{T: t, env: w.env}
				server.serve()
				server.hasWhatSchema2Lacked()
			})
		})
	}
	starting.Wait()
	w.ixw("migrate")

	// A merge run has its source derived with it.
	if wrong := w.number(conn, `
		SELECT count(*) FROM runs r WHERE (SELECT count(*) FROM derived WHERE run_id = r.run_id)
			<> 1 + (SELECT count(*) FROM runs WHERE reuses_run_id = r.run_id)`); wrong != 0 {
		t.Errorf("%d runs were not derived exactly once", wrong)
	}
}

func TestAnUpgradeAsksAgainForTheTracesThatAnEarlierReleaseDropped(t *testing.T) {
	t.Parallel()
	w := restored(t, "schema-8")
	conn := w.connect()
	w.execute(conn, `
		INSERT INTO attachment_downloads (artifact_id, run_id, attempt, name, kind, upload, wanted, done)
		VALUES (1, 1, 1, 'agentic_job', 'log', '{}', true, true), (2, 1, 1, 'server_logs_job', 'log', '{}', true, true)`)
	w.ixw("migrate")
	w.asValue(w.texts(conn, `SELECT name FROM attachment_downloads WHERE NOT done`)).are("agentic_job")
}

func TestADamagedRunDoesNotStopAnUpgrade(t *testing.T) {
	t.Parallel()
	w := restored(t, "schema-2")
	conn := w.connect()
	w.execute(conn, `CREATE TABLE backup AS SELECT * FROM blobs;
		UPDATE blobs SET zstd = 'damaged' WHERE sha256 IN (SELECT hashes[1] FROM artifacts WHERE run_id = 10 AND name = 'bmk_job')`)

	_, warnings := w.exits(0, "migrate")
	contains(t, warnings, "stays as an earlier release derived it", "run=10")
	w.serve()
	w.points("run_id=10").at("0 flags").count(0)
	w.blips().count(1)

	w.execute(conn, `UPDATE blobs SET zstd = backup.zstd FROM backup WHERE backup.sha256 = blobs.sha256`)
	w.ixw("migrate")
	w.hasWhatSchema2Lacked()
}

func TestAnOlderServerThatIsStillRunningCannotWrite(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4)))
	conn := w.connect()
	// A release of schema 2 does not say what it knows.
	if _, err := conn.Exec(t.Context(), `UPDATE data_version SET everything = everything + 1`); err == nil || !strings.Contains(err.Error(), "use a newer ixw") {
		t.Errorf("the last statement of its write gives %v", err)
	}

	w.execute(conn, `INSERT INTO ixw_migrations (version_id, is_applied) VALUES (9999, true)`)
	if r, body := w.send("POST", "/api/v2/runs/1/withdraw", []byte(`{"reason": "test", "by": "test"}`),
		"Authorization", "Bearer "+adminToken, "Content-Type", "application/json"); r.status != http.StatusServiceUnavailable {
		t.Errorf("a withdrawal gets status %d: %s", r.status, body)
	}
	w.get(latest).count(1)
}

func TestAnOlderBinaryRefusesANewerJobQueue(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.execute(w.connect(), `INSERT INTO river_migration (line, version) VALUES ('main', 9999)`)
	_, complaint := w.exits(1, "serve", "--addr", "127.0.0.1:0")
	contains(t, complaint, "job queue", "9999", "newer ixw")
}

func TestNoReplyOutlivesARestoreOfOlderData(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	conn := w.connect()
	before := w.number(conn, `SELECT everything FROM data_version`)
	w.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4)))
	w.get(latest).each("conc").are(4)

	// A counter that is set back, as by a restore, would give the next write the version of the cached reply.
	w.execute(conn, fmt.Sprintf(`DELETE FROM data_version; INSERT INTO data_version (everything, published) VALUES (%[1]d, %[1]d)`, before))
	w.ingest(run(f.Official(2, "2026-09-02"), f.Sweep(nil, 8)))
	w.eventually("the new run shows", func() bool { return w.get(latest).at("0 conc").data == 8.0 })
}
