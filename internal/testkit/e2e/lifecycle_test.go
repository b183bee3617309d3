package e2e

import (
	"strconv"
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

// mergeOf is the run that publishes an attempt of run 200.
func mergeOf(attempt int) Files {
	return Files{"run.json": f.Official(300, "2026-09-05"),
		f.Reuse: J{"source_run_id": "200", "source_run_attempt": strconv.Itoa(attempt), "source_pr_number": "7", "source_head_sha": "abc"}}
}

func TestAMergePinsItsAttemptAndWaitsForIt(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	sweep := func(n int) Files {
		return with(run(f.Unofficial(200, "2026-09-01", J{"run_attempt": n}), f.Sweep(nil, n)), Files{f.Changelog: f.Entries(J{"description": "the sweep's"})})
	}
	merge := with(mergeOf(2), Files{f.Changelog: f.Entries(J{"description": "the merge's", "pr-link": "XXX", "config-keys": []string{"a-trtllm"}})})
	contains(t, w.ixw("ingest", merge.Write(t)), "waiting: it publishes attempt 2 of run 200")
	contains(t, w.getStatus(404, "/api/v2/runs/300/comparison").at("detail").text(), "run 200")
	w.ingest(sweep(1))
	w.get(latest).count(0)
	contains(t, w.ixw("status"), "waiting: merge run 300")

	w.ingest(sweep(2), sweep(3))
	w.get(latest).are(J{"conc": 2, "date": "2026-09-05"})
	w.get("/api/v1/workflow-info?date=2026-09-05").at("changelogs").are(J{"workflow_run_id": "200", "description": "the merge's",
		"config_keys": []string{"a-trt"}, "pr_link": "https://github.com/SemiAnalysisAI/InferenceX/pull/7"})
	w.get("/api/unofficial-run?runId=300").at("benchmarks").count(1)

	w.ixw("runs", "withdraw", "300", "--reason", "reverted")
	w.get(latest).count(0)
	w.get("/api/v2/runs/200").is(J{"status": "unofficial", "attempt": 3, "merge_run_id": nil})
	w.ixw("runs", "restore", "300")
	w.get(latest).each("conc").are(2)
}

func TestAMergeRunCanCarryItsSourcesResults(t *testing.T) {
	t.Parallel()
	results := Files{f.Benchmarks: f.Sweep(nil, 4, 8), f.Stats: J{"h100": J{"n_success": 2, "total": 2}}}
	merge := mergeOf(1)
	for name, folder := range map[string]Files{
		"as folders": with(merge, results),
		"as a bundle": {"run.json": merge["run.json"], f.Benchmarks: results[f.Benchmarks],
			"reused-ingest-artifacts.zip": with(results, Files{f.Reuse: merge[f.Reuse], f.Benchmarks: f.Sweep(nil, 99)}).Zip(t)},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWarehouse(t)
			w.ingest(folder).are(J{"run_id": "300", "read": 0}, J{"run_id": "200", "status": "official", "accepted": 2})
			point := J{"date": "2026-09-05", "run_url": f.URL(200) + "/attempts/1"}
			w.get(latest).are(point, point)
			w.get("/api/v1/reliability").count(1)
			w.get("/api/v2/runs/200").is(J{"head_sha": "abc", "pr": 7})

			w.ingest(run(f.Unofficial(200, "2026-09-01"), f.Sweep(nil, 4, 8, 16)), folder)
			w.get(latest).are(point, point, point)
			w.get("/api/v2/runs/200").is(J{"branch": "topic", "created_at": "2026-09-01T12:00:00Z"})
		})
	}
}

func TestAnOperatorCanNameTheMergeRun(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Official(100, "2026-09-01"), f.Sweep(nil, 4)), run(f.Unofficial(200, "2026-09-02"), f.Sweep(nil, 8)),
		Files{"run.json": f.Official(300, "2026-09-05"), f.Changelog: f.AppendOnly})
	_, complaint := w.exits(1, "runs", "publish", "200", "--merge-run", "100")
	contains(t, complaint, "results of its own")

	contains(t, w.ixw("runs", "publish", "200", "--merge-run", "300"), "official, dated 2026-09-05")
	contains(t, w.ixw("runs", "publish", "200", "--merge-run", "300"), "Nothing to change")
	w.get(latest).each("date").are("2026-09-01", "2026-09-05")
	w.compare(300).at("run id").is("200")
}

func TestAWithdrawnRunGivesWayAndCanComeBack(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	bad := with(run(f.Official(2, "2026-09-02"), f.Sweep(nil, 8)), Files{f.Evals: []J{f.Eval()}, f.Stats: J{"h100": J{"n_success": 1, "total": 1}}})
	w.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4)), bad)
	before := w.get(latest).data

	w.ixw("runs", "withdraw", "2", "--reason", "wrong clocks")
	w.ingestExits(0, "--publish", bad.Write(t)).are(J{"status": "withdrawn"})
	w.get(latest).each("conc").are(4)
	w.get("/api/v1/evaluations").count(0)
	w.get("/api/v1/reliability").count(0)
	w.get("/api/v1/submissions").at("volume").count(1)
	w.get("/api/v1/workflow-info?date=2026-09-02").is(J{"runs": []J{}, "changelogs": []J{}, "configs": []J{}})
	w.points("status=withdrawn").each("conc").are(8)
	w.compare(2).at("notes").are(J{"code": "withdrawn"})

	w.ixw("runs", "restore", "2")
	w.get(latest).is(before)
	w.get("/api/v2/runs/2").at("state_changes").each("action").are("withdraw", "restore")
}

func TestAWithdrawnPointStaysOutOfALaterAttemptsRebuiltFile(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4, 8)))
	id := w.points("conc=8").at("0 id").text()

	w.ixw("runs", "withdraw", "1", "--point", id, "--reason", "noisy neighbour")
	w.ingest(run(f.Official(1, "2026-09-01", J{"run_attempt": 2}), f.Sweep(nil, 8, 4, 16)))
	w.get(latest).each("conc").are(4, 16)
	w.exits(1, "runs", "withdraw", "1", "--point", "5", "--reason", "x")

	// The same history, as a state.json brings it to another warehouse.
	elsewhere := newWarehouse(t)
	folder := with(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4, 8)), Files{"state.json": J{"changes": w.get("/api/v2/runs/1").at("state_changes").data}})
	elsewhere.ingest(folder, with(folder, Files{"bmk_x/x.json": f.Sweep(nil, 32)}))
	elsewhere.get(latest).each("conc").are(4, 32)
	elsewhere.get("/api/v2/runs/1").at("state_changes").are(J{"reason": "noisy neighbour"})

	w.ixw("runs", "restore", "1", "--point", id)
	w.get(latest).each("conc").are(4, 8, 16)
}

func TestADigestBelongsToOneRun(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4)), run(f.Official(2, "2026-09-02"), f.Sweep(nil, 4)))

	w.ixw("runs", "set-digest", "1", "docker.io/example/engine:v1", digestA[7:])
	w.points("").each("image").are(J{"digest": nil}, J{"digest": digestA, "digest_source": "operator"})
	_, complaint := w.exits(1, "runs", "set-digest", "1", "other:v1", digestB)
	contains(t, complaint, "example/engine:v1")
}

func TestReprocessMendsDerivedRowsAndKeepsIDs(t *testing.T) {
	w := scenarioWarehouse(t, "")
	paths := []string{"/api/v2/points?status=any", "/api/v1/evaluations", "/api/v2/runs/34429032159/comparison", latest}
	before := map[string]any{}
	for _, path := range paths {
		before[path] = w.get(path).data
	}
	// What an older, faulty decoder might have left: other values and another identity.
	if _, err := w.connect().Exec(t.Context(), `UPDATE points SET metric_values[1] = 1, conc = conc + 1000; DELETE FROM published_curves`); err != nil {
		t.Fatal(err)
	}

	contains(t, w.ixw("reprocess"), "Reprocessed 13 runs")
	for _, path := range paths {
		w.get(path).is(before[path])
	}
	if id, _ := strconv.ParseInt(w.points("").at("0 id").text(), 10, 64); id < 1<<40 {
		t.Errorf("a point has the id %d, want at least 2^40", id)
	}
}

func TestTheCatalogRefusesToMoveKnownResults(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	variant := J{"infmax_model_prefix": "qwen3.5fast", "model": "Qwen/Qwen3.5-397B-A17B"}
	w.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(variant, 4), f.Sweep(J{"infmax_model_prefix": nil, "model": "Acme/One"}, 8))).are(J{"held": 2})
	contains(t, w.ixw("status"), "ixw catalog add model one --alias acme/one\n")

	_, complaint := w.exits(1, "catalog", "add", "model", "mine", "--alias", "gptoss")
	contains(t, complaint, "already stands for model gptoss120b")

	w.ixw("catalog", "add", "model", "qwen3.5", "--alias", "qwen3.5fast")
	w.ixw("catalog", "add", "model", "one", "--name", "Qwen-3.5-397B-A17B", "--alias", "Acme/One")
	w.get(latest).each("model").are("one", "qwen3.5")
	contains(t, w.ixw("catalog", "list"), "qwen3.5fast", "Acme/One")
}
