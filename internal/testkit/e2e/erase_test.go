package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/api"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/jobs/demand"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
	writes "github.com/inferencex/ixw/internal/warehouse"
)

const (
	doomedID  = 424242424242
	doomed    = "424242424242"
	erasedFor = "by ann: under embargo"
)

func (w *warehouse) erase(runID string) {
	w.Helper()
	contains(w.T, w.ixw("runs", "erase", runID, "--reason", "under embargo", "--by", "ann", "--yes"), "is erased")
}

func (w *warehouse) texts(conn *pgx.Conn, sql string, args ...any) []string {
	w.Helper()
	rows, _ := conn.Query(w.Context(), sql, args...)
	texts, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		w.Fatalf("%s: %v", sql, err)
	}
	return texts
}

// census counts the rows of every table, whichever migration has added it, and names the tables that mention a text.
func (w *warehouse) census(mention string) (rows map[string]int64, mentioning []string) {
	w.Helper()
	conn := w.connect()
	rows = map[string]int64{}
	for _, table := range w.texts(conn, `SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema() ORDER BY 1`) {
		rows[table] = w.number(conn, `SELECT count(*) FROM `+table)
		if w.number(conn, `SELECT count(*) FROM `+table+` t WHERE t::text ~ '`+mention+`'`) > 0 {
			mentioning = append(mentioning, table)
		}
	}
	return rows, mentioning
}

// plantRows gives a run a row in each table with a run_id that has none of it, so that a new table is tested without a fixture.
func (w *warehouse) plantRows(runID string) {
	w.Helper()
	conn := w.connect()
	for _, insert := range w.texts(conn, `
		SELECT format('INSERT INTO %I (%s) SELECT %s WHERE NOT EXISTS (SELECT FROM %1$I WHERE run_id = %4$s)', table_name,
			string_agg(quote_ident(column_name), ', '),
			string_agg(CASE WHEN column_name = 'run_id' THEN $1 ELSE format('%L::%s', CASE
				WHEN data_type IN ('ARRAY', 'json', 'jsonb') THEN '{}' WHEN data_type ~ 'time|date' THEN 'now' ELSE '1' END, udt_name) END, ', '), $1::text)
		FROM information_schema.columns c JOIN information_schema.tables USING (table_schema, table_name)
		WHERE table_schema = current_schema() AND table_type = 'BASE TABLE' AND table_name <> 'erasures'
		  AND (column_name = 'run_id' OR is_nullable = 'NO' AND column_default IS NULL AND is_identity = 'NO' AND is_generated = 'NEVER')
		GROUP BY table_name HAVING bool_or(column_name = 'run_id')`, runID) {
		w.execute(conn, insert)
	}
}

func TestAnErasedRunLeavesItsNoteAndNothingElse(t *testing.T) {
	w, github := connected(t)
	shared := with(sampledEval(32), Files{"bmk_job/a.json": f.Row(), "server_logs_job/server.log": "ready\n"})
	w.ingest(with(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4, 8)), shared))
	before, _ := w.census(doomed)
	logs := "/api/v1/server-log?id=" + w.idOf("run_id=1&conc="+fmt.Sprint(f.Row()["conc"]))
	kept := w.get(logs).data

	secret := J{"framework": "skunkworks", "skunk_tput": 3}
	folder := f.With(run(f.Official(doomedID, "2026-09-02"), f.Sweep(J{"tput_per_gpu": 100}, 4, 8), f.Sweep(secret, 4)),
		shared, sampledEval(64, 1), tracedJob("own", f.With(disaggAgentic, J{"conc": 7})), Files{
			"server_logs_job/skunk.log":       "skunk\n",
			"gpu_metrics_job/gpu_metrics.csv": "timestamp, index, power.draw [W]\n2026/06/10 20:34:26.165, 0, 75 W\n",
			f.Stats:                           J{"h100": J{"n_success": 1, "total": 5}},
		})
	github.Add(folder)
	w.pull(doomedID)
	w.ingest(with(folder, Files{"server_logs_job/skunk.log": "replaced\n", "bmk_late/a.json": f.Row(secret, J{"conc": 9})}))
	w.ixw("runs", "set-digest", doomed, "example/engine:v1", digestA)

	_, refusal := w.exits(1, "runs", "erase", doomed, "--reason", "x", "--yes")
	contains(t, refusal, "withdraw it first")
	w.ixw("runs", "withdraw", doomed, "--reason", "oops")
	w.exits(2, "runs", "erase", doomed, "--yes")
	_, refusal = w.exits(1, "runs", "erase", doomed, "--reason", "x")
	contains(t, refusal, "Erase it for good?", "nothing was erased")
	w.get("/api/v2/runs/" + doomed)

	w.plantRows(doomed)
	w.eraseInProcess(doomedID)
	after, mentioning := w.census(doomed + "|skunk")
	if !slices.Equal(mentioning, []string{"erasures"}) {
		t.Errorf("the run is still in %v; a new table belongs in the store's runTables", mentioning)
	}
	before["erasures"], before["repositories"] = 1, 1
	if diff := cmp.Diff(before, after); diff != "" {
		t.Errorf("rows of each table (-without the run +once it is erased):\n%s", diff)
	}
	w.get(logs).is(kept)
	w.ixw("verify")
	contains(t, w.getStatus(http.StatusNotFound, "/api/v2/runs/"+doomed).at("detail").text(), erasedFor)
	_, page := w.request(http.MethodGet, "/inference?unofficialRun="+doomed)
	contains(t, string(page), erasedFor)
	contains(t, w.ixw("runs", "erase", doomed, "--reason", "again"), "Nothing to change", erasedFor)
}

func (w *warehouse) eraseInProcess(runID int64) {
	w.Helper()
	if err := writes.Erase(w.Context(), w.store, domain.Erasure{RunID: runID, By: "ann", Reason: "under embargo"}); err != nil {
		w.Fatal(err)
	}
	w.store.FinishWrites(w.Context())
}

func TestNothingBringsAnErasedRunBack(t *testing.T) {
	w, github := connected(t)
	record := f.Official(doomedID, "2026-09-01")
	folder := with(run(record, f.Sweep(nil, 4)), Files{"bmk_job/a.json": f.Row(), "server_logs_job/server.log": "ready\n"})
	w.ingest(folder)
	w.ixw("runs", "withdraw", doomed, "--reason", "oops")
	asked := w.command("runs", "erase", doomed, "--reason", "under embargo", "--by", "ann")
	asked.Stdin = strings.NewReader("Yes\r\n")
	if output, err := asked.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}

	dir := filepath.Join(t.TempDir(), "export")
	w.ixw("export", "--format", "runs", dir)
	w = connectedTo(t, github)
	w.ixw("ingest", dir)

	github.Add(folder)
	w.ixw("sync")
	for _, command := range [][]string{{"ingest", folder.Write(t)}, {"ingest", "--run", doomed}, {"runs", "show", doomed}} {
		_, refusal := w.exits(1, command...)
		contains(t, refusal, erasedFor)
	}
	contains(t, w.importExits(0, incumbentWith(t, folder)).at("warnings 0").text(), erasedFor)
	source := newWarehouse(t)
	source.ingest(folder)
	contains(t, w.ixw("follow", source.baseURL), "Up to date")
	_, refusal := source.exits(1, "ingest", dir)
	contains(t, refusal, erasedFor, "still has it")

	w.listen(api.Options{AdminToken: adminToken, WebhookSecret: webhookSecret, Fetcher: demand.New(t.Context(), w.store, w.puller(github), demand.Limits{})})
	contains(t, w.getStatus(http.StatusNotFound, "/api/v2/runs/"+doomed+"/comparison").at("detail").text(), erasedFor)
	w.getStatus(http.StatusNotFound, "/api/unofficial-run?runId="+doomed)
	delivery := J{"action": "completed", "workflow_run": record, "repository": J{"full_name": "SemiAnalysisAI/InferenceX"}}
	contains(t, w.deliver(http.StatusOK, "workflow_run", webhookSecret, delivery).at("reason").text(), erasedFor)
	if r, _ := w.request(http.MethodPost, "/api/v2/runs/"+doomed+"/ingest", "Authorization", "Bearer "+adminToken); r.status != http.StatusBadRequest {
		t.Errorf("asking for a pull: status %d", r.status)
	}
	if n := github.Requests("/actions/runs/" + doomed); n > 0 {
		t.Errorf("GitHub got %d requests about the run", n)
	}
	if rows, mentioning := w.census(doomed); !slices.Equal(mentioning, []string{"erasures"}) || rows["blobs"]+rows["contents"] > 0 {
		t.Errorf("the run is in %v, and the tables have %v rows", mentioning, rows)
	}
}

func TestAMergeRunLosesTheResultsOfAnErasedSweep(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	merge := Files{"run.json": f.Official(2, "2026-09-02"), f.Reuse: J{"source_run_id": 1, "source_run_attempt": 1},
		f.Benchmarks: f.Sweep(J{"framework": "skunkworks"}, 4), "server_logs_job/server.log": "ready\n"}
	w.ingest(merge)
	w.ixw("runs", "withdraw", "2", "--reason", "oops")
	_, refusal := w.exits(1, "runs", "erase", "2", "--reason", "x", "--yes")
	contains(t, refusal, "holds results of run 1")

	w.erase("1")
	w.ixw("runs", "restore", "2")
	w.ingestExits(0, merge.Write(t))
	w.ixw("reprocess")
	w.ixw("verify")
	follower := newWarehouse(t)
	follower.mirrors(w)
	for _, w := range []*warehouse{w, follower} {
		w.points("status=any").count(0)
		if rows, mentioning := w.census("skunk|results_bmk"); len(mentioning) > 0 || rows["contents"] > 0 {
			t.Errorf("the results are in %v, and the tables have %v rows", mentioning, rows)
		}
	}
	w.parse(w.ixw("status", "--json")).at("waiting_merges").count(0)
}

func TestAnErasurePublishesNoOtherRun(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Unofficial(1, "2026-09-01"), f.Sweep(nil, 4)), run(f.Unofficial(2, "2026-09-01"), f.Sweep(nil, 8)),
		Files{"run.json": f.Official(3, "2026-09-02"), f.Reuse: J{"source_run_id": 1, "source_run_attempt": 1}})
	w.ixw("runs", "publish", "2", "--merge-run", "3")
	w.ixw("runs", "withdraw", "2", "--reason", "oops")
	_, refusal := w.exits(1, "runs", "erase", "2", "--reason", "x", "--yes")
	contains(t, refusal, "merge run 3 would publish other results")
	w.points("status=any").count(2)
	w.points("").count(0)
}
