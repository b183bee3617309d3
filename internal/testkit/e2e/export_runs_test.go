package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
	writes "github.com/inferencex/ixw/internal/warehouse"
)

// rebuilt returns a new warehouse made from an export of this one.
func (w *warehouse) rebuilt(ingestStatus int) *warehouse {
	w.Helper()
	dir, copied := filepath.Join(w.TempDir(), "export"), newWarehouse(w.T)
	w.ixw("export", "--format", "runs", dir)
	copied.ingestExits(ingestStatus, dir)
	for _, again := range copied.ingestExits(ingestStatus, dir).items() {
		again.is(J{"unchanged": true})
	}
	return copied
}

// changedPoint is null in a rebuilt warehouse where the result is gone from both.
var changedPoint = regexp.MustCompile(`"point_id":[^,]*,`)

func (w *warehouse) answersLike(original *warehouse, routes ...string) {
	w.Helper()
	answer := func(from *warehouse, route string) (data any) {
		r, body := from.request(http.MethodGet, route)
		body = changedPoint.ReplaceAll(body, nil)
		if err := json.Unmarshal(body, &data); err != nil || r.status >= 500 {
			w.Fatalf("GET %s: status %d, %v: %s", route, r.status, err, body)
		}
		return withoutIDs(data)
	}
	for _, route := range routes {
		if diff := cmp.Diff(answer(original, route), answer(w, route)); diff != "" {
			w.Fatalf("%s (-original +rebuilt):\n%.4000s", route, diff)
		}
	}
}

// operate makes seeded changes, all within a second or two. Those that make no sense are refused.
func (w *warehouse) operate(r *rand.Rand) {
	w.Helper()
	for range 14 {
		points := w.points("status=any&limit=1000").items()
		p := points[r.IntN(len(points))]
		c := domain.Change{Action: []string{domain.Withdraw, domain.Withdraw, domain.Restore}[r.IntN(3)], By: "an operator", Reason: "why not"}
		_, _ = fmt.Sscan(p.at("run id").text(), &c.RunID)
		var err error
		switch r.IntN(6) {
		case 0:
			c.Action, c.MergeRunID = domain.Publish, []int64{0, historyRuns}[r.IntN(2)]
		case 1:
			c.Attempt = 1 + r.IntN(2)
		case 2, 3:
			_, _ = fmt.Sscan(p.at("id").text(), &c.ResultID)
		case 4:
			_, err = writes.SetDigest(w.Context(), w.store, c.RunID, domain.ParseImage(p.at("image ref").text()), fmt.Sprintf("sha256:%064d", 10+r.IntN(2)), c.By, "")
			c.Action = domain.Restore
		}
		if err == nil {
			_, _, err = writes.Change(w.Context(), w.store, c)
		}
		if err != nil && !errors.Is(err, domain.ErrInvalid) && !errors.Is(err, domain.ErrNotFound) {
			w.Fatal(err)
		}
	}
}

func rebuildRandomHistory(t *testing.T, seed uint64) {
	t.Helper()
	r := rand.New(rand.NewPCG(seed, 7))
	w := withRandomHistory(t, r)
	w.operate(r)
	if seed%2 == 1 {
		w.ixw("catalog", "add", "hardware", "x900", "--name", "X 900", "--vendor", "Acme", "--retail-price", "2.5", "--all-in-kw", "1.2")
	}
	w.rebuilt(0).answersLike(w, append(historyRoutes(), "/api/v2/catalog", "/api/v2/evals?status=any")...)
}

func TestExportedRunsRebuildAWarehouseWithTheSameReplies(t *testing.T) {
	t.Parallel()
	rebuildRandomHistory(t, 23) // Two runs name one merge run within a second.
}

func TestOddRunsSurviveAnExportAndASecondOne(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	loose := Files{"rows_8k1k.json": f.Sweep(nil, 4, 8), "rows.txt": f.Sweep(J{"hw": "h200"}, 4)}.Write(t)
	w.ingestExits(0, "--run-id", "1", "--date", "2026-08-01", "--publish", filepath.Join(loose, "rows_8k1k.json"), filepath.Join(loose, "rows.txt"))
	w.ingestExits(1, with(run(f.Unofficial(2, "2026-09-01", J{"pull_requests": []J{{"number": 7}}}), f.Sweep(nil, 4)), Files{"bmk_broken.zip": "no zip"}).Write(t))
	w.ingest(run(f.Official(3, "2026-09-02", J{"head_repository": J{"full_name": "a/fork"}}), f.Sweep(nil, 4)))
	w.importExits(0, incumbentWith(t, with(run(f.Official(4, "2026-07-01"), f.Sweep(J{"hw": "b200"}, 4, 8)), Files{f.Evals: []J{f.Eval()}})))
	w.ixw("runs", "withdraw", "4", "--point", "1", "--reason", "noise")
	w.ixw("runs", "set-digest", "1", "example/engine:v1", digestA)
	// A withdrawal outlasts a new value of its point.
	w.ixw("runs", "withdraw", "3", "--point", w.points("run_id=3").at("0 id").text(), "--reason", "noise")
	w.ingest(run(f.Official(3, "2026-09-02", J{"head_repository": J{"full_name": "a/fork"}}), f.Sweep(J{"tput_per_gpu": 1}, 4)))
	// So does that of a point which only a merge run has brought.
	merge := Files{"run.json": f.Official(6, "2026-06-01"), f.Reuse: J{"source_run_id": 5, "source_run_attempt": 1}}
	w.ingest(with(merge, Files{f.Benchmarks: f.Sweep(nil, 4)}))
	w.ixw("runs", "withdraw", "5", "--point", w.points("run_id=5").at("0 id").text(), "--reason", "noise")
	w.ingest(with(merge, Files{f.Benchmarks: f.Sweep(J{"tput_per_gpu": 1}, 4)}))

	twice := w.rebuilt(1).rebuilt(1)
	twice.answersLike(w, historyRoutes()...)
	twice.points("").are(J{"hardware": "h100", "image": J{"digest": digestA}}, J{"hardware": "h100"}, J{"hardware": "h200"}, J{"id": "2"})
	twice.points("status=withdrawn").each("run id").are("3", "4", "5")
	twice.get("/api/v2/evals").at("items").are(J{"id": "1"}) // It shares only its number with the withdrawn point.
}

func (w *warehouse) logsOf(pointID int64) (texts []string) {
	w.Helper()
	var logs []*store.PointFile
	if err := w.store.Read(w.Context(), func(s *store.Snapshot) (err error) {
		logs, err = s.PointFiles(w.Context(), []int64{pointID}, domain.ServerLog)
		return err
	}); err != nil {
		w.Fatal(err)
	}
	for _, log := range logs {
		text, err := io.ReadAll(w.store.ReadContent(w.Context(), log.Content).From(0))
		if err != nil {
			w.Fatal(err)
		}
		texts = append(texts, log.Path+": "+string(text))
	}
	return texts
}

func TestLogsAndSamplesComeWithAnImportAndGoWithAnExport(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	source := incumbentWith(t, with(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4, 8)), Files{f.Evals: []J{f.Eval()}}))
	source.Exec(`INSERT INTO server_logs (id, server_log) VALUES (5, repeat('日本', 200000)); UPDATE benchmark_results SET server_log_id = 5 WHERE id = 2;
		INSERT INTO server_log_files VALUES (5, 'workers/0.log', 'ready');
		INSERT INTO eval_samples (eval_result_id, doc_id, prompt, target, response, passed) VALUES (1, 0, '1 + 1?', '2', '2', true), (1, 1, '2 + 2?', '4', '5', false)`)
	w.importExits(0, source).is(J{"logs": 0, "samples": 0})
	w.importExits(0, source, "--logs", "--samples").is(J{"logs": 2, "samples": 1})
	w.importExits(0, source, "--logs", "--samples").is(J{"logs": 0, "samples": 0})
	w.ingest(Files{"run.json": f.Official(2, "2026-09-02"), "bmk_job/agg.json": f.Row(), "server_logs_job/server.log": "its own"})

	for _, w := range []*warehouse{w, w.rebuilt(0)} {
		var own int64
		_, _ = fmt.Sscan(w.points("run_id=2").at("0 id").text(), &own)
		want := [][]string{nil, {"server.log: " + strings.Repeat("日本", 200000), "workers/0.log: ready"}, {"server.log: its own"}}
		if got := [][]string{w.logsOf(1), w.logsOf(2), w.logsOf(own)}; !cmp.Equal(got, want) {
			t.Errorf("the logs are %.30q", got)
		}
	}
}

func TestAnExportOfRunsOverwritesNothing(t *testing.T) {
	t.Parallel()
	w, dir := newWarehouse(t), t.TempDir()
	w.ingest(run(f.Unofficial(1, "2026-09-01"), f.Sweep(nil, 4)), run(f.Official(2, "2026-09-01"), f.Sweep(nil, 4)),
		Files{"run.json": f.Official(3, "2026-09-02"), f.Reuse: J{"source_run_id": 1, "source_run_attempt": 1}})
	w.exits(1, "export", "--format", "runs", "--run-id", "9", dir)
	w.ixw("export", "--format", "runs", "--run-id", "1", "-o", dir)
	_, complaint := w.exits(1, "export", "--format", "runs", dir)
	contains(t, complaint, "new or empty folder")
	if folders, _ := os.ReadDir(dir); fmt.Sprint(folders) != "[d 1-1/ d 3-1/]" {
		t.Errorf("the export holds %v, want the run and its merge run", folders)
	}
}
