package e2e

import (
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

func measured(throughput int) J { return f.Row(J{"tput_per_gpu": throughput}) }

// attempt is one of the official run 1.
func attempt(number int, files Files) Files {
	return with(files, Files{"run.json": f.Official(1, "2026-09-01", J{"run_attempt": number})})
}

func (w *warehouse) throughputs() value { return w.get(latest).each("metrics tput_per_gpu") }

func TestWhatCannotBeReadReplacesNothing(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(attempt(1, Files{f.Benchmarks: []J{measured(700)}}))
	for number := 1; number <= 2; number++ {
		w.ingestExits(1, attempt(number, Files{"results_bmk.zip": "PK cut short"}).Write(t)).at("0 problems").are(J{"file": "results_bmk", "outcome": "rejected"})
		w.throughputs().are(700)
	}
}

func TestARecordWithoutItsUpdateTimeStillReplaces(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	at := func(updated any, throughput int) Files {
		return run(f.Official(1, "2026-09-01", J{"updated_at": updated}), []J{measured(throughput)})
	}
	w.ingest(at("2026-09-01T15:00:00Z", 700))
	w.ingest(at("2026-09-01T14:00:00Z", 800)).are(J{"unchanged": true, "problems": []J{{"file": "results_bmk", "outcome": "superseded"}}})
	w.ingest(at(nil, 900))
	w.throughputs().are(900)
}

func TestRerunningTheBaselineLeavesEarlierComparisonsAlone(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	results := func(throughput int, score float64) Files {
		return Files{f.Benchmarks: []J{measured(throughput)}, f.Evals: []J{f.Eval(J{"em_strict": score})}}
	}
	w.ingest(with(results(700, 0.97), Files{"run.json": f.Official(1, "2026-09-01")}), with(results(700, 0.97), Files{"run.json": f.Unofficial(2, "2026-09-02")}),
		with(results(700, 0.97), Files{"run.json": f.Unofficial(3, "2026-09-06")}))
	before := w.compare(2)

	w.ingest(with(results(900, 0.99), Files{"run.json": f.Official(1, "2026-09-01", J{"run_attempt": 2, "run_started_at": "2026-09-05T00:00:00Z"})}))
	before.at("curves 0").data.(J)["gate"] = "warn" // It shows that its baseline is stale.
	w.compare(2).is(J{"curves": before.at("curves").data, "evals": before.at("evals").data, "reasons": []J{{"code": "stale_baseline"}}})
	w.compare(3).is(J{"gate": "fail", "curves": []J{{"baseline": J{"attempt": 2}}}, "evals": []J{{"baseline": 0.99}}})
	w.get(history).each("metrics tput_per_gpu").are(900)
	w.get("/api/v1/submissions").at("volume").are(J{"datapoints": 1})
}

func TestAnUndatedAttemptKeepsItsRunsDate(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ixw("ingest", "--run-id", "7", "--date", "2026-01-01", "--publish", Files{"a.json": measured(700)}.Write(t))
	w.ixw("ingest", "--run-id", "7", "--attempt", "2", Files{"a.json": measured(710)}.Write(t))
	w.ixw("runs", "withdraw", "7", "--reason", "x")
	w.ixw("runs", "restore", "7")
	w.get(latest).are(J{"date": "2026-01-01", "metrics": J{"tput_per_gpu": 710}})
}

func TestPublishingAWithdrawnOfficialRunKeepsItsDate(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(attempt(1, Files{f.Benchmarks: []J{measured(700)}}))
	w.ixw("runs", "withdraw", "1", "--reason", "x")
	contains(t, w.ixw("runs", "publish", "1"), "official, dated 2026-09-01")
}

func TestASweepBecomesOfficialOnceAndCarriedResultsCanBeTakenBack(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	again := Files{"run.json": f.Official(300, "2026-09-05", J{"run_attempt": 2}), "bmk_x/a.json": measured(5)}
	w.ingest(with(mergeOf(1), Files{f.Benchmarks: []J{measured(700)}}), again, with(mergeOf(1), Files{"run.json": f.Official(301, "2026-09-09")}))
	w.get(latest).are(J{"date": "2026-09-05", "metrics": J{"tput_per_gpu": 5}})

	w.ixw("runs", "withdraw", "300", "--attempt", "2", "--reason", "x")
	w.throughputs().are(700)
}

func TestAMergeRunThatNamesNoSourceIsReported(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	hint := "ixw runs publish SWEEP --merge-run 300"
	contains(t, w.ixw("ingest", Files{"run.json": f.Official(300, "2026-09-05"), f.Changelog: f.AppendOnly}.Write(t)), hint)
	contains(t, w.ixw("status"), hint)
	w.compare(300).at("notes").are(J{"code": "missing_source"})
}

func TestADamagedChangelogEntryStaysAppendOnly(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4, 8)))
	w.ingestExits(1, with(run(f.Official(2, "2026-09-02"), f.Sweep(nil, 1)),
		Files{f.Changelog: f.Entries(J{"append-only": true, "description": []any{"d", J{"Note": "x"}}, "pr-link": []int{1}})}).Write(t))
	w.get(latest).each("conc").are(1, 4, 8)
}

func TestFoldersOfRunsMayHaveNamesLikeArtifacts(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(Files{"agentic_runs/1/run.json": f.Official(1, "2026-09-01"), "agentic_july/" + f.Benchmarks: f.Sweep(nil, 1),
		"results_monday/" + f.Benchmarks: f.Sweep(nil, 1, 2), "results_tuesday/" + f.Benchmarks: f.Sweep(nil, 1, 2, 4)}).each("accepted").are(1, 0, 2, 3)
}

func TestEvalsOfDifferentRecipesAndFailedOnesStayApart(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	const low, broken = "eval_a_recipe-aaaaaaaaaaaaaaaa_h100/results_2026-09-01T08-00-00.json", "eval_c/results_2026-09-01T10-00-00.json"
	w.ingest(Files{"run.json": f.Unofficial(1, "2026-09-01"),
		"eval_b/meta_env.json": f.EvalMeta(J{"recipe_fingerprint": digestB[7:]}), "eval_b/results_2026-09-01T09-00-00.json": f.HarnessResult(0.97),
		"eval_c/meta_env.json": f.EvalMeta(J{"conc": 64}), broken: f.HarnessResult(0),
		f.Evals: []J{f.Eval(J{"em_strict": 0.2, "source": "eval_results/" + low}), f.Eval(J{"em_strict": 0.97}),
			f.Eval(J{"conc": 64, "infrastructure_success": false, "source": "eval_results/" + broken})},
	}).are(J{"accepted": 2, "failed": 2, "superseded": 1})
	w.compare(1).is(J{"gate": "fail", "evals": []J{{"new": 0.2}, {"new": 0.97}}, "notes": []J{{"code": "failed_rows"}}})
}

func TestAnotherDatasetIsPointedOut(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	replaying := func(name string) []J { return []J{f.Row(f.Agentic, J{"dataset": J{"hf_dataset_name": name}})} }
	w.ingest(run(f.Official(1, "2026-09-01"), replaying("a")), run(f.Unofficial(2, "2026-09-02"), replaying("b")))
	w.compare(2).at("notes").are(J{"code": "dataset_differs"})
}
