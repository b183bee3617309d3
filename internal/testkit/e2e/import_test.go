package e2e

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/incumbenttest"
	"github.com/inferencex/ixw/internal/testkit/pgtest"
)

// incumbentWith returns the incumbent's database, with its newer columns, after it has ingested runs.
func incumbentWith(t *testing.T, runs ...Files) *incumbenttest.DB {
	t.Helper()
	source := incumbenttest.New(t, pgtest.EmptyURL(t)).Upgrade()
	source.Add(runs...)
	return source
}

// importExits returns the reconciliation, whose counts must add up.
func (w *warehouse) importExits(want int, source *incumbenttest.DB, flags ...string) value {
	w.Helper()
	stdout, _ := w.exits(want, append([]string{"import", "--json", source.URL}, flags...)...)
	result := w.parse(stdout)
	for _, table := range []string{"benchmark_results", "eval_results"} {
		sum := 0.0
		for _, outcome := range []string{"stored", "corrected", "held", "superseded", "failed", "rejected", "missing"} {
			sum += result.at(table + " " + outcome).data.(float64)
		}
		result.at(table + " source").is(sum)
	}
	return result
}

func TestAnImportKeepsIDsAndCorrectsTheKnownFaults(t *testing.T) {
	t.Parallel()
	onePool := J{"framework": "dynamo-vllm", "is_multinode": true, "tp": nil, "ep": nil, "prefill_tp": 8, "prefill_pp": 2, "prefill_ep": 1, "prefill_num_workers": 1,
		"num_prefill_gpu": 16, "decode_tp": 0, "decode_ep": 0, "decode_num_workers": 0, "num_decode_gpu": 0}
	twoPools := J{"framework": "dynamo-sglang", "is_multinode": true, "prefill_tp": 4, "prefill_ep": 4, "prefill_num_workers": 5,
		"decode_tp": 8, "decode_ep": 8, "decode_num_workers": 1}
	folder := Files{"run.json": f.Official(1, "2026-09-01"), f.Evals: []J{f.Eval(), f.Eval(twoPools)},
		f.Benchmarks: []J{f.Row(J{"conc": 32}), f.Row(J{"ep": 8}), f.Row(J{"tp": 4, "pp": 2}), f.Row(onePool), f.Row(J{"conc": 64}),
			f.Row(f.Agentic, J{"offload_mode": "on", "p90_itl": 0.02, "num_requests_total": nil, "num_requests_successful": nil}), f.Row(twoPools, J{"tp": nil, "ep": nil, "disagg": true, "num_prefill_gpu": 20, "num_decode_gpu": 8})},
		f.Changelog: f.Entries(J{"config-keys": []string{"qwen3.5-fp8-h100-sglang-tuned"}, "description": []string{"Tune"}})}
	w, direct, source := newWarehouse(t), newWarehouse(t), incumbentWith(t, folder)
	direct.ingest(folder)

	w.importExits(0, source).is(J{"benchmark_results": J{"stored": 4, "corrected": 3}, "eval_results": J{"corrected": 2}})
	points, evals := map[string]value{}, map[string]value{}
	for _, p := range w.points("").items() {
		points[p.at("id").text()] = p
	}
	for _, e := range w.get("/api/v2/evals").at("items").items() {
		evals[e.at("id").text()] = e
	}
	points["1"].is(J{"conc": 32, "config_key": "qwen3.5-fp8-h100-sglang-tuned", "config_key_source": "changelog", "source": J{"file": "imported.jsonl"}})
	points["2"].is(J{"gpus": 8, "topology": J{"decode_ep": 8}, "metrics": J{"tput_per_gpu": 700}})
	points["3"].is(J{"gpus": 8, "topology": J{"decode_pp": 2}})
	points["4"].is(J{"gpus": 16, "disagg": false, "config_key_source": "derived", "topology": J{"is_multinode": true, "decode_tp": 8, "decode_pp": 2}})
	evals["1"].is(J{"disagg": false, "topology": points["1"].at("topology").data})
	evals["2"].is(J{"disagg": true, "topology": J{"num_prefill_gpu": 20, "num_decode_gpu": 8}})
	for _, route := range []string{"/api/v2/points", "/api/v2/evals"} {
		for _, field := range []string{"topology", "gpus", "disagg", "config_key", "offload_mode", "benchmark_type", "metrics"} {
			if diff := cmp.Diff(direct.get(route).at("items").each(field).data, w.get(route).at("items").each(field).data); diff != "" {
				t.Errorf("%s of %s (-ingested +imported):\n%s", field, route, diff)
			}
		}
	}
}

func TestAnImportIsRepeatedToCatchUp(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	source := incumbentWith(t, run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4, 8)), run(f.Official(2, "2026-09-02"), f.Sweep(J{"hw": "b200"}, 4)))
	contains(t, w.ixw("import", source.URL), "Imported 2 attempts", "2 new or changed", "Every row of the source is accounted for")
	w.importExits(0, source).is(J{"changed": 0, "benchmark_results": J{"stored": 3}})
	w.ixw("runs", "withdraw", "1", "--point", "2", "--reason", "a noisy neighbour")

	source.Add(run(f.Official(3, "2026-09-03"), f.Sweep(J{"hw": "h200"}, 4)))
	source.Exec(`UPDATE benchmark_results SET metrics = '{"tput_per_gpu": 123}' WHERE id IN (1, 2);
		DELETE FROM benchmark_results WHERE id = 3; DELETE FROM workflow_runs WHERE github_run_id = 2`)
	w.importExits(0, source).is(J{"changed": 2, "gone": []string{"run 2 attempt 1"}})
	w.points("run_id=1").are(J{"id": "1", "metrics": J{"tput_per_gpu": 123}}) // The withdrawal outlasts the row's change.
	w.points("").each("id").are("4", "3", "1")

	w.ixw("reprocess")
	w.points("").each("id").are("4", "3", "1")
}

func TestARunThatIsBothImportedAndIngestedExistsOnce(t *testing.T) {
	t.Parallel()
	folder := with(run(f.Official(1, "2026-09-01"), f.Sweep(J{"ep": 8, "hw": "h100-cw_01"}, 4, 8)), Files{f.Evals: []J{f.Eval(J{"ep": 8})}})
	source, first, second := incumbentWith(t, folder), newWarehouse(t), newWarehouse(t)
	first.importExits(0, source)
	first.ingest(folder)
	second.ingest(folder)
	second.importExits(0, source).is(J{"benchmark_results": J{"corrected": 2}})

	for _, w := range []*warehouse{first, second} {
		w.get("/api/v2/runs").at("items").count(1)
		w.points("status=any").are(J{"id": "1", "runner": "h100-cw_01", "source": J{"file": f.Benchmarks}}, J{"id": "2"})
		w.get("/api/v2/evals").at("items").are(J{"id": "1"})
	}
	for _, route := range []string{latest, "/api/v2/runs/1", "/api/v2/points"} {
		if diff := cmp.Diff(withoutIDs(first.get(route).data), withoutIDs(second.get(route).data)); diff != "" {
			t.Errorf("%s depends on the order:\n%s", route, diff)
		}
	}
}

func TestAnImportedSweepStaysPublishedOnceWhileASyncFindsItAndItsMerge(t *testing.T) {
	w, github := connected(t)
	rows := f.Sweep(nil, 4, 8)
	source := incumbentWith(t, run(f.Unofficial(1, "2026-09-05"), rows)) // The incumbent gives a sweep its merge run's times.
	w.importExits(0, source)
	for _, folder := range []Files{run(f.Unofficial(1, "2026-09-01"), rows), {"run.json": f.Official(2, "2026-09-05"), f.Reuse: J{"source_run_id": 1, "source_run_attempt": 1}}} {
		github.Add(folder)
		w.ixw("sync", "--since", "2026-09-01")
		w.importExits(0, source).is(J{"changed": 0, "benchmark_results": J{"stored": 2}})
		w.get(latest).are(J{"id": "1", "date": "2026-09-05"}, J{"id": "2"})
		w.points("status=any").count(2)
	}
	w.get("/api/v2/runs/1").is(J{"merge_run_id": "2"})
}

func TestAnImportAccountsForEveryOddRow(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	source := incumbentWith(t, run(f.Official(1, "2026-09-01"), f.Sweep(nil, 1, 2, 4, 8), f.Sweep(J{"hw": "x900"}, 4)),
		with(run(f.Official(0, "2026-08-01"), f.Sweep(J{"hw": "b200"}, 4, 8)), Files{f.Evals: []J{f.Eval(J{"conc": nil}), f.Eval(J{"conc": nil})}}))
	source.Exec(`UPDATE benchmark_results SET error = 'out of memory' WHERE id = 1; UPDATE benchmark_results SET metrics = '{}' WHERE id = 2;
		UPDATE benchmark_results SET workflow_run_id = 99 WHERE id = 3; UPDATE benchmark_results SET date = '2026-08-02' WHERE id = 7;
		UPDATE workflow_runs SET run_attempt = 0`)

	w.importExits(1, source).is(J{"eval_results": J{"corrected": 1, "superseded": 1},
		"benchmark_results": J{"source": 7, "stored": 3, "held": 1, "failed": 1, "rejected": 1, "missing": 1}})
	stdout, _ := w.exits(1, "import", source.URL)
	contains(t, stdout, "benchmark_results 2 was rejected", "The warehouse lacks 1 row", "x900")
	w.points("hardware=b200").each("run date").are("2026-08-02", "2026-08-01") // Results loaded by hand keep their days.

	w.ixw("catalog", "add", "hardware", "x900")
	w.points("hardware=x900").are(J{"id": "5"})
}

func TestAnImportOnlyReadsItsSourceAndNamesAWrongOne(t *testing.T) {
	t.Parallel()
	w, source := newWarehouse(t), incumbentWith(t, run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4)))
	source.Exec(`DROP TABLE eval_results, eval_samples, run_stats, changelog_entries, run_datasets;
		DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET default_transaction_read_only = on', current_database()); END $$`)
	w.importExits(0, source, "--logs", "--samples").is(J{"benchmark_results": J{"stored": 1}})

	_, complaint := w.exits(1, "import", w.databaseURL)
	contains(t, complaint, "is not the incumbent's database", "workflow_runs")
	w.exits(2, "import")
}
