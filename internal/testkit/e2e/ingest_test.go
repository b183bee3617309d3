package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

func TestEveryLayoutOfARunGivesTheSameRows(t *testing.T) {
	t.Parallel()
	record, rows := f.Official(1, "2026-09-01"), f.Sweep(nil, 4, 8)
	zipped := Files{"agg_bmk.json": rows}.Zip(t)
	for name, layout := range map[string]Files{
		"folder":               {"run.json": record, f.Benchmarks: rows, "power_audit_x/agg_x.json": f.Row(J{"conc": 99}), "server_logs_x/results/a_config.json": "{"},
		"zipped artifact":      {"run.json": record, "results_bmk.zip": zipped},
		"zip with top folder":  {"run.json": record, "results_bmk.zip": Files{"results_bmk/agg_bmk.json": rows, "__MACOSX/._agg_bmk.json": "junk"}.Zip(t)},
		"zipped run":           {"1-1.zip": Files{"top/run.json": record, "top/results_bmk.zip": zipped}.Zip(t)},
		"folder of folders":    {"README.md": "notes", "2026/sept/1-1/run.json": record, "2026/sept/1-1/" + f.Benchmarks: rows},
		"loose file":           {"run.json": record, "agg_bmk.json": rows, "notes.json": J{"author": "x"}},
		"unknown artifact":     {"run.json": record, f.Benchmarks: rows, "profile_x/agg_x.json": f.Row(J{"conc": 99})},
		"reserved name as zip": {"run.json": record, f.Benchmarks: rows, "run.json.zip": Files{"run.json": f.Official(2, "2026-09-01")}.Zip(t)},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWarehouse(t)
			w.ingest(layout).are(J{"run_id": "1", "attempt": 1, "status": "official", "read": 2, "accepted": 2, "problems": []J{}})
			w.get(latest).each("conc").are(4, 8)
		})
	}
}

func TestBadInputIsNamedAndTheRestIsKept(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	cut := f.Bytes(f.Sweep(nil, 32, 64))
	root := Files{
		"a/run.json": f.Official(1, "2026-09-01"), "a/" + f.Benchmarks: []any{f.Row(), f.Row(J{"conc": "many"}), 7, f.Sweep(nil, 8)[0]},
		"a/bmk_cut/agg.json": cut[:len(cut)-20], "a/bmk_torn.zip": "PK not a zip", "a/" + f.Changelog: "{", "a/images.json": J{"x": "abc"},
		"b/run.json": J{"id": 2}, "b/" + f.Benchmarks: []J{f.Row()},
		"c/run.json": f.Official(3, "2026-08-01"),
	}.Write(t)

	reports := w.ingestExits(1, root, filepath.Join(root, "absent"))
	reports.are(J{"run_id": "1", "read": 7, "accepted": 3, "rejected": 4}, J{"run_id": "3"})
	reports.at("0 problems").are(J{"file": "bmk_cut/agg.json", "row": 2}, J{"file": "bmk_torn", "row": 0}, J{"file": f.Changelog, "row": 0},
		J{"file": "images.json"}, J{"file": f.Benchmarks, "row": 2}, J{"file": f.Benchmarks, "row": 3})
	w.get(latest).each("conc").are(4, 8, 32)
	w.compare(1).is(J{"gate": "warn", "reasons": []J{{"code": "rejected_rows"}}})

	stdout, stderr := w.exits(1, "ingest", root, filepath.Join(root, "absent"))
	contains(t, stdout, `rejected: results_bmk/agg_bmk.json row 2: conc is "many"`, "Not ingested: 2,")
	contains(t, stderr, filepath.Join(root, "b")+": run.json: created_at is missing", "absent: no such file")
	contains(t, w.ixw("status"), "ixw runs show 1")
}

func TestResultsWithoutARecordGetAStableLocalRun(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	rows := f.Sweep(nil, 4, 8)
	dir := Files{"a.json": rows, "b.json": rows, "c.json": f.Sweep(nil, 16), "x/agg_bmk.json": rows, "y/agg_bmk.json": rows}.Write(t)
	in := func(name string) string { return filepath.Join(dir, name) }

	first := w.ingestExits(0, in("a.json")).at("0")
	first.is(J{"status": "unofficial"})
	w.ingestExits(0, in("a.json")).are(J{"run_id": first.at("run_id").data, "unchanged": true})
	w.ingestExits(0, in("b.json")).are(J{"run_id": first.at("run_id").data})
	w.get("/api/unofficial-run?runId=" + first.at("run_id").text()).at("benchmarks").count(2)
	w.get(latest).count(0)

	flags := []string{"--run-id", "7", "--attempt", "2", "--date", "2026-09-05", "--publish", in("a.json"), in("c.json")}
	w.ingestExits(0, flags...).are(J{"run_id": "7", "attempt": 2, "status": "official", "accepted": 3})
	w.ingestExits(0, flags...).are(J{"unchanged": true})
	w.get(latest).each("date").are("2026-09-05", "2026-09-05", "2026-09-05")
	w.get("/api/v1/availability").count(1)

	_, complaint := w.exits(1, "ingest", "--run-id", "8", in("x"), in("y"))
	contains(t, complaint, "both hold results_bmk")
}

func TestIngestingAgainReplacesByNameAndNeverGoesBack(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	early := with(run(f.Official(1, "2026-09-01", J{"status": "in_progress", "conclusion": nil}), f.Sweep(nil, 4, 8)), Files{f.Evals: []J{f.Eval()}})
	w.ingest(early)
	id := w.points("conc=8").at("0 id").data

	w.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 8, 16)))
	w.ingest(early).are(J{"unchanged": true})

	w.get(latest).are(J{"conc": 8, "id": id}, J{"conc": 16})
	w.get("/api/v2/runs/1").is(J{"conclusion": "success", "eval_count": 1})
}

func TestAnAmbiguousKeyIsFoundByAnyCandidate(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	recipe := `:
  {model-prefix: qwen3.5, runner: h100, precision: fp8, framework: sglang, scenarios: {fixed-seq-len: [{isl: 8192, osl: 1024, search-space: [{tp: 8, conc-list: [4]}]}]}}
`
	w.ingest(with(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4)), Files{"configs/nvidia-master.yaml": "one" + recipe + "two" + recipe}))
	for _, key := range []string{"one", "two"} {
		w.points("config_key=" + key).are(J{"config_key_source": "master", "config_key_candidates": []string{"one", "two"}})
	}
}

func TestTextFromARunCannotDriveTheTerminal(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	const hostile = "a\x1b[2J\r'; rm x"
	printed := w.ixw("ingest", with(run(f.Official(1, "2026-09-01", J{"name": hostile}), f.Sweep(J{"hw": hostile, "image": hostile}, 4)),
		Files{f.Changelog: f.Entries(J{"description": hostile})}).Write(t))
	printed += w.ixw("runs") + w.ixw("runs", "show", "1", "--all-rows") + w.ixw("compare", "1") + w.ixw("status")

	if strings.ContainsAny(printed, "\x1b\r") {
		t.Errorf("control characters in %q", printed)
	}
	contains(t, printed, "ixw catalog add hardware KEY --alias NAME\n")
	w.get("/api/v2/runs/1").is(J{"name": hostile})
}

func TestWrongUsageExitsWith2BeforeAnyDatabaseIsOpened(t *testing.T) {
	t.Parallel()
	w := &warehouse{T: t, env: []string{"DATABASE_URL=postgres://user:hunter2@/none?host=" + t.TempDir()}}
	for _, line := range []string{"nonsense", "ingest", "ingest --date soon x", "ingest --attempt 0 x", "compare", "compare x", "compare 1 2",
		"compare 1 --format xml", "runs nonsense", "runs withdraw 1", "runs withdraw 1 --reason x --attempt 1 --point 2",
		"runs publish 1 --date 2026-01-01 --merge-run 2", "runs set-digest 1 x abc", "catalog add thing x", "catalog add model a/b", "serve --nonsense"} {
		if stdout, stderr := w.exits(2, strings.Fields(line)...); stdout != "" || !strings.Contains(stderr, "--help") {
			t.Errorf("ixw %s printed %q and %q", line, stdout, stderr)
		}
	}
	if _, complaint := w.exits(1, "status"); !strings.Contains(complaint, "DATABASE_URL") || strings.Contains(complaint, "hunter2") {
		t.Errorf("an unreachable database gives %q", complaint)
	}
}
