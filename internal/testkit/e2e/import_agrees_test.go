package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/pgtest"
)

// The incumbent's newest run, which is on other hardware and so replaces no curve.
func newestImported() Files { return run(f.Official(9, "2026-09-09"), f.Sweep(J{"hw": "b200"}, 4)) }

func TestWhatTheIncumbentPurgedIsNotPublishedInEitherOrder(t *testing.T) {
	t.Parallel()
	kept := run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4, 8))
	rerun := func(attempt int, day string) Files {
		return run(f.Official(1, "2026-09-01", J{"run_attempt": attempt, "run_started_at": day + "T12:00:00Z"}), f.Sweep(J{"tp": 4}, 4))
	}
	merge := func(id int64, day string, sweep int) Files {
		return Files{"run.json": f.Official(id, day), f.Reuse: J{"source_run_id": sweep, "source_run_attempt": 1}}
	}
	synced := []Files{
		kept, rerun(2, "2026-09-02"), rerun(3, "2026-09-03"),
		run(f.Official(2, "2026-09-04"), f.Sweep(nil, 16)),
		run(f.Unofficial(3, "2026-09-04"), f.Sweep(nil, 32)), merge(4, "2026-09-05", 3),
		merge(6, "2026-09-10", 5), run(f.Unofficial(5, "2026-09-04"), f.Sweep(J{"hw": "h200"}, 4)), // merged after the dump
		run(f.Official(7, "2026-09-08", J{"updated_at": "2026-09-10T00:00:00Z"}), f.Sweep(J{"hw": "mi300x"}, 4)), // still running then
		run(f.Official(10, "2026-09-10"), f.Sweep(J{"hw": "mi355x"}, 4)),
	}
	source, importFirst, syncFirst := incumbentWith(t, kept, newestImported()), newWarehouse(t), newWarehouse(t)
	importFirst.importExits(0, source)
	importFirst.ingest(synced...)
	syncFirst.ingest(synced...)
	syncFirst.importExits(0, source).at("left_out").are("run 3 attempt 1", "run 2 attempt 1", "run 1 attempt 2", "run 1 attempt 3")

	exported, copied := filepath.Join(t.TempDir(), "runs"), newWarehouse(t)
	importFirst.ixw("reprocess")
	importFirst.ixw("export", "--format", "runs", exported)
	copied.ingestPaths(exported)
	for _, w := range []*warehouse{importFirst, syncFirst, copied} {
		w.get("/api/v2/runs?status=unofficial").at("items").each("id").are("3", "2")
		w.points("hardware=h100&current=true").each("id").are("1", "2")
		w.points("current=true").count(6)
	}

	w := copied
	contains(t, w.ixw("status"), "left out", "4 attempts", "ixw runs show 3")
	contains(t, w.ixw("runs", "show", "3"), "may have been purged", "ixw runs publish 3 --merge-run 4")
	w.ixw("runs", "publish", "3", "--merge-run", "4")
	w.ixw("runs", "publish", "2")
	w.ixw("runs", "restore", "1", "--attempt", "3")
	w.importExits(0, source).at("left_out").are("run 1 attempt 2")
	w.get("/api/v2/runs/1").is(J{"attempt": 3})
	w.get("/api/v2/runs/2").is(J{"status": "official", "date": "2026-09-04"})
	w.get("/api/v2/runs/3").is(J{"status": "official", "date": "2026-09-05"})
}

func TestASyncedRunIsPublishedOnceTheIncumbentHasItToo(t *testing.T) {
	w, github := connected(t)
	late, source := run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4)), incumbentWith(t, newestImported())
	w.importExits(0, source)
	github.Add(late)
	w.pull(1).are(J{"status": "unofficial"})

	source.Add(late)
	w.importExits(0, source).at("left_out").count(0)
	w.get("/api/v2/runs/1").is(J{"status": "official"})
}

func TestAnAttemptThatWasLeftOutCountsOnceItsRerunIsImported(t *testing.T) {
	t.Parallel()
	rerun := f.Official(1, "2026-09-01", J{"run_attempt": 2, "run_started_at": "2026-09-10T12:00:00Z"})
	w, source := newWarehouse(t), incumbentWith(t, newestImported())
	w.importExits(0, source)
	w.ingest(with(loggedJob(4, "log 4"), Files{"run.json": f.Official(1, "2026-09-01")}), with(loggedJob(8, "log 8"), Files{"run.json": rerun}))

	source.Add(run(rerun, f.Sweep(nil, 4, 8)))
	w.importExits(0, source).at("left_out").count(0)
	w.get(w.logOf("run_id=1&conc=4")).is(J{"serverLog": "log 4"})
}

func TestARowWhoseLabelsTheIncumbentCorrectsIsNotAccountedFor(t *testing.T) {
	t.Parallel()
	folder := run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4, 8))
	w, source := newWarehouse(t), incumbentWith(t, folder)
	w.ingest(folder)
	source.Exec(`UPDATE benchmark_results SET image = 'example/engine:v2' WHERE id = 1; UPDATE benchmark_results SET isl = 1024 WHERE id = 2`)

	contains(t, w.importExits(0, source).at("warnings").text(), "benchmark_results 1 has another image here", "benchmark_results 2 has another workload here")
}

func TestACorrectedConfigOrADeletedMetricIsReported(t *testing.T) {
	t.Parallel()
	folder := with(run(f.Official(1, "2026-09-01"), f.Sweep(J{"median_ttft": 0.5}, 4, 8)), Files{f.Evals: []J{f.Eval()}})
	w, source := newWarehouse(t), incumbentWith(t, folder)
	w.ingest(folder)
	w.importExits(0, source).at("warnings").count(0)

	source.Exec(`UPDATE benchmark_results SET metrics = metrics - 'median_ttft' WHERE id = 2`)
	w.importExits(0, source).at("warnings").are("median_ttft is kept here, and missing from 1 row of benchmark_results, such as 2 of run 1 attempt 1")
	source.Exec(`UPDATE configs SET spec_method = 'draft_model'`)
	contains(t, w.importExits(0, source).at("warnings").text(), "benchmark_results 1 has another decoding method", "eval_results 1 has another decoding method")
	source.Exec(`UPDATE configs SET model = 'dsr1'`)
	contains(t, w.importExits(0, source).at("warnings").text(), "benchmark_results 1 has another model", "eval_results 1 has another model")
}

func TestTheIncumbentsLaterChangesToASyncedRunAreAppliedOrReported(t *testing.T) {
	t.Parallel()
	folder := run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4, 8, 16))
	w, source := newWarehouse(t), incumbentWith(t, folder)
	source.Exec(`UPDATE benchmark_results SET metrics = metrics || '{"kv_cache_pool_tokens": 3640828}' WHERE id = 1`)
	w.importExits(0, source)
	w.ingest(folder)
	w.points("conc=4").are(J{"id": "1", "source": J{"file": f.Benchmarks}, "metrics": J{"kv_cache_pool_tokens": 3640828}})
	contains(t, w.ixw("import", source.URL), "Every row of the source is accounted for")

	source.Exec(`UPDATE benchmark_results SET metrics = metrics || '{"tput_per_gpu": 1234}' WHERE id = 2; DELETE FROM benchmark_results WHERE id = 3`)
	report := w.ixw("import", source.URL)
	deleted := w.points("conc=16").at("0 id").text()
	w.points("conc=8").are(J{"id": "2", "metrics": J{"tput_per_gpu": 1234}})
	contains(t, w.ixw("runs", "show", "1"), "corrections replace the producer's values in 1 row")
	contains(t, report, "Published here, and not in the source", "point "+deleted)
	if strings.Contains(report, "accounted for") {
		t.Errorf("the report hides a difference:\n%s", report)
	}

	w.ixw("runs", "withdraw", "1", "--point", deleted, "--reason", "purged")
	contains(t, w.ixw("import", source.URL), "Every row of the source is accounted for")
	w.ixw("verify")
}

func TestALogStaysWithASyncedPointThatGainsOrLosesTheIncumbentsID(t *testing.T) {
	w, github := connected(t)
	merged := run(f.Official(1, "2026-09-01"), f.Sweep(nil, 8, 4))
	github.Add(with(with(loggedJob(4, "log 4"), loggedJob(8, "log 8")), merged))
	w.pull(1)
	source := incumbentWith(t, merged)
	w.importExits(0, source)
	w.get("/api/v1/server-log?id=1").is(J{"serverLog": "log 8"})

	source.Exec(`DELETE FROM benchmark_results WHERE id = 1`)
	w.importExits(0, source)
	w.get(w.logOf("conc=8")).is(J{"serverLog": "log 8"})
}

func TestARowThatLosesToARetryIsNotAccountedFor(t *testing.T) {
	t.Parallel()
	folder := run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4))
	w, source := newWarehouse(t), incumbentWith(t, folder)
	w.ingest(with(folder, Files{"bmk_retry/agg.json": f.Sweep(J{"tput_per_gpu": 555}, 4)}))

	result := w.importExits(0, source)
	result.at("benchmark_results").is(J{"stored": 0, "superseded": 1})
	contains(t, result.at("warnings 0").text(), "benchmark_results 1 has another tput_per_gpu here")
	w.points("").are(J{"metrics": J{"tput_per_gpu": 555}})
}

func TestTheCutOverScriptListsTheFiguresThatMove(t *testing.T) {
	t.Parallel()
	point := func(conc int, interactivity, throughput float64) J {
		return f.Row(J{"conc": conc, "median_intvty": interactivity, "output_tput_per_gpu": throughput})
	}
	first := run(f.Official(1, "2026-09-01"), []J{point(4, 100, 80), point(16, 50, 200), f.Row(f.Agentic)})
	before, after := newWarehouse(t), newWarehouse(t)
	before.ingest(first)
	after.ingest(first, run(f.Official(2, "2026-09-02"), []J{point(4, 100, 80)}))

	script := exec.CommandContext(t.Context(), f.InRepo("deploy/compare.sh"), before.baseURL, after.baseURL,
		"/api/v1/tco-feed?model=qwen3.5&tiers=50", "/api/v1/benchmarks/history?model=qwen3.5&benchmarkType=agentic_traces&isl=0&osl=0")
	output, _ := script.CombinedOutput()
	if script.ProcessState.ExitCode() != 1 {
		t.Errorf("the script exits with %d, want 1", script.ProcessState.ExitCode())
	}
	contains(t, string(output), "tiers=50: 0 rows agree, 2 differ",
		`incumbent only: {"hardware":"h100","workload":"8192x1024","tier":50,"output_tput_per_gpu":200}`,
		`ixw only: {"hardware":"h100","workload":"8192x1024","tier":50,"output_tput_per_gpu":80}`,
		"osl=0: 1 rows agree, 0 differ")
}

func TestAJSONDumpLoadsAndIsImported(t *testing.T) {
	t.Parallel()
	source, dump := incumbentWith(t, run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4, 8))), t.TempDir()
	psql := pgtest.Command(t, "psql").Path
	for _, table := range strings.Fields("configs workflow_runs benchmark_results eval_results run_stats changelog_entries") {
		rows, err := exec.CommandContext(t.Context(), psql, source.URL, "-Atc", "SELECT coalesce(json_agg(t), '[]') FROM "+table+" t").Output()
		if err == nil {
			err = os.WriteFile(filepath.Join(dump, table+".json"), rows, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}

	loaded := pgtest.EmptyURL(t)
	script := exec.CommandContext(t.Context(), f.InRepo("deploy/incumbent/load-json-dump.sh"), dump, loaded)
	script.Env = append(os.Environ(), "PATH="+filepath.Dir(psql)+":"+os.Getenv("PATH"))
	if output, err := script.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	w := newWarehouse(t)
	w.ixw("import", loaded)
	w.points("").each("id").are("1", "2")
}
