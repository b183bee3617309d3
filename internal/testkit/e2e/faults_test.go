package e2e

// Each test here is a fault that InferenceX's results have had, with the right result.

import (
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

func TestFault01ExpertParallelismAddsNoGPUs(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(with(run(f.Official(100, "2026-09-01"), []J{f.Row(J{"tp": 8, "ep": 8}), f.Row(J{"tp": 4, "pp": 2})}), Files{f.Evals: []J{
		f.Eval(J{"framework": "dynamo-sglang", "is_multinode": true, "tp": nil, "ep": nil, "prefill_tp": 4, "prefill_ep": 4, "prefill_num_workers": 5,
			"decode_tp": 8, "decode_ep": 8, "decode_num_workers": 1, "em_strict": 0.958})}}))

	eight := J{"gpus": 8, "metrics": J{"tput_per_gpu": 700}}
	w.points("").are(eight, eight)
	w.get(latest).each("num_decode_gpu").are(8, 8)
	w.get("/api/v1/evaluations").are(J{"num_prefill_gpu": 20, "num_decode_gpu": 8, "disagg": true})
	w.compare(100).at("evals").are(J{"gpus": 28})
}

func TestFault02SingleNodeEvalIsNotDisaggregated(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(with(run(f.Official(100, "2026-09-01"), f.Sweep(nil, 32)),
		Files{f.Evals: []J{f.Eval(), f.Eval(J{"framework": "sglang-disagg"})}}))

	point, config := w.get(latest).at("0"), J{}
	for _, field := range []string{"hardware", "framework", "model", "precision", "spec_method", "disagg", "is_multinode",
		"prefill_tp", "prefill_ep", "prefill_dp_attention", "prefill_num_workers", "num_prefill_gpu",
		"decode_tp", "decode_ep", "decode_dp_attention", "decode_num_workers", "num_decode_gpu"} {
		config[field] = point.at(field).data
	}
	point.is(J{"disagg": false})
	w.get("/api/v1/evaluations").are(J{"framework": "mori-sglang", "disagg": true}, config)
}

func TestFault03OneServerOnSeveralNodes(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Official(100, "2026-09-01"), []J{f.Row(J{"framework": "dynamo-vllm", "is_multinode": true, "prefill_tp": 8, "prefill_pp": 2,
		"prefill_ep": 1, "prefill_num_workers": 1, "num_prefill_gpu": 16, "decode_tp": 0, "decode_ep": 0, "decode_num_workers": 0,
		"num_decode_gpu": 0, "conc": 1})}))

	w.points("").are(J{"disagg": false, "gpus": 16, "topology": J{"is_multinode": true, "decode_tp": 8, "decode_pp": 2}})
	w.get(latest).are(J{"disagg": false, "is_multinode": true, "prefill_tp": 8, "decode_tp": 8, "num_prefill_gpu": 16, "num_decode_gpu": 16,
		"metrics": J{"prefill_pp": 2, "decode_pp": 2}})
}

func TestFault04TheLaterEvalWins(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		earlier, later string
		scores         [2]float64
	}{
		"folders in order":     {"eval_a", "eval_b", [2]float64{0.91, 0.95}},
		"folders out of order": {"zulu", "alpha", [2]float64{0.91, 0.95}},
		"the later is lower":   {"eval_b", "eval_a", [2]float64{0.95, 0.91}},
	} {
		t.Run(name, func(t *testing.T) {
			w, meta := newWarehouse(t), f.EvalMeta(J{"conc": 4096})
			earlier := c.earlier + "/results_2026-06-26T08-00-00.json"
			w.ingest(Files{"run.json": f.Official(100, "2026-06-26"),
				c.earlier + "/meta_env.json": meta, earlier: f.HarnessResult(c.scores[0]),
				c.later + "/meta_env.json": meta, c.later + "/results_2026-06-26T11-00-00.json": f.HarnessResult(c.scores[1])})

			w.get("/api/v1/evaluations").are(J{"conc": 4096, "metrics": J{"em_strict": c.scores[1]}})
			w.get("/api/v2/runs/100").at("report problems").are(J{"file": earlier, "outcome": "superseded"})
		})
	}
}

func TestFault05UnknownNamesAreHeld(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	rows := []J{f.Row(J{"hw": "cluster:gb300-poolz"}), f.Row(J{"hw": "x900-lab"}), f.Row(J{"infmax_model_prefix": "newmodel1"})}
	report := J{"read": 3, "accepted": 1, "held": 2,
		"unknown": []J{{"kind": "hardware", "value": "x900-lab", "rows": 1}, {"kind": "model", "value": "newmodel1", "rows": 1}}}
	w.ingest(run(f.Official(100, "2026-09-01"), rows), run(f.Unofficial(101, "2026-09-02"), rows)).are(report, report)

	w.get(latest).each("hardware").are("gb300")
	w.points("").count(1)
	w.get("/api/unofficial-run?runId=101").at("benchmarks").are(J{"model": "newmodel1"}, J{"hardware": "gb300"}, J{"hardware": "x900-lab"})
	w.compare(101).is(J{"gate": "warn", "reasons": []J{{"code": "held_rows"}}})
	contains(t, w.ixw("status"), "ixw catalog add hardware x900\n", "ixw catalog add model newmodel1\n")
	w.getStatus(400, "/api/v1/benchmarks?model=New-Model")
	ids := w.points("run_id=100").each("id").data

	contains(t, w.ixw("catalog", "add", "hardware", "x900"), "2 held rows")
	contains(t, w.ixw("catalog", "add", "model", "newmodel1", "--name", "New-Model"), "2 held rows")

	w.get(latest).each("hardware").are("gb300", "x900")
	w.get("/api/v1/benchmarks?model=New-Model").count(1)
	w.points("run_id=100").each("id").is(ids)
	w.points("run_id=101").each("held").are(false, false, false)
	w.get("/api/v2/runs/101").at("report").is(J{"accepted": 3, "held": 0, "unknown": []J{}})
}

func TestFault06ANarrowSweepShowsWhatItLoses(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Official(100, "2026-09-01"), f.Sweep(nil, 4, 8, 16, 32)), run(f.Unofficial(101, "2026-09-02"), f.Sweep(nil, 4, 8)))

	c := w.compare(101)
	c.is(J{"gate": "warn", "reasons": []J{{"code": "points_lost"}}})
	c.at("curves 0 coverage").is(J{"baseline": 4, "new": 2})
	c.at("curves 0 lines 0 points").each("status").are("matched", "matched", "lost", "lost")

	w.ixw("runs", "publish", "101", "--date", "2026-09-02")
	w.get(latest).each("run_url").are(f.URL(101)+"/attempts/1", f.URL(101)+"/attempts/1")
	w.get(latest+"&date=2026-09-01").each("conc").are(4, 8, 16, 32)
	w.get(latest+"&runId=100&exactRun=true").each("conc").are(4, 8, 16, 32)
}

func TestFault07AppendOnlyRunsExtendTheCurve(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	appendOnly := Files{f.Changelog: f.AppendOnly}
	w.ingest(run(f.Official(100, "2026-09-01"), f.Sweep(nil, 4, 8, 16)), with(run(f.Official(101, "2026-09-02"), f.Sweep(nil, 1, 2)), appendOnly))

	own := J{"date": "2026-09-02", "run_url": f.URL(101) + "/attempts/1", "curve_date": "2026-09-02"}
	inherited := J{"date": "2026-09-01", "run_url": f.URL(100) + "/attempts/1", "curve_date": "2026-09-02"}
	w.get(latest).are(own, own, inherited, inherited, inherited)
	w.points("current=true").count(5)
	c, unmatched := w.compare(101), J{"status": "new", "metrics": J{"tput_per_gpu": J{"delta_pct": nil}}}
	c.is(J{"gate": "pass", "notes": []J{}, "curves": []J{{"coverage": J{"baseline": 3, "new": 5}}}})
	c.at("curves 0 lines").are(J{"status": "matched", "points": []J{unmatched, unmatched}})

	w.ingest(with(run(f.Official(102, "2026-09-03"), f.Sweep(J{"image": "example/engine:v2"}, 32)), appendOnly))
	w.get(latest).each("conc").are(32)
	c = w.compare(102)
	c.is(J{"gate": "warn", "notes": []J{{"code": "append_only_inherits_nothing"}}})
	contains(t, c.at("notes 0 text").text(), "example/engine:v2", "example/engine:v1")
}

func TestFault08ARemovedTopologyLeavesTheCurve(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	agentic := func(change J) []J { return f.Sweep(f.With(change, J{"scenario_type": "agentic-coding"}), 4) }
	w.ingest(
		run(f.Official(100, "2026-09-01"), f.Sweep(nil, 1), f.Sweep(J{"tp": 4}, 32),
			agentic(J{"spec_decoding": "mtp"}), agentic(J{"kv_offloading": "dram"}), agentic(J{"disagg": true})),
		run(f.Official(101, "2026-09-02"), f.Sweep(nil, 4, 8), agentic(J{})))

	w.get(latest).each("date").are("2026-09-02", "2026-09-02", "2026-09-02")
	c := w.compare(101)
	c.at("curves 0 lines").are(J{"label": "TP8", "status": "matched"}, J{"label": "TP4", "status": "removed"})
	c.at("curves 1").is(J{"benchmark_type": "agentic_traces", "spec_method": nil, "disagg": nil, "offload_mode": nil})
	c.at("curves 1 lines").are(J{"label": "TP8", "status": "new"}, J{"spec_method": "mtp", "status": "removed"},
		J{"offload_mode": "on", "status": "removed"}, J{"disagg": true, "status": "removed"})
	w.get("/api/v1/benchmarks/history?model=qwen3.5&isl=8192&osl=1024").each("decode_tp").are(4, 8, 8, 8)
}

func TestFault09AReusedSweepHasOneIdentityAndOneDate(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	sweep := run(f.Unofficial(200, "2026-07-01T10:00:00Z", J{"run_attempt": 2}), f.Sweep(nil, 4, 8))
	merge := Files{"run.json": f.Official(300, "2026-07-03T23:50:00Z"), f.Reuse: J{"source_run_id": 200, "source_run_attempt": 2}}
	w.ingest(sweep)
	w.get(latest).count(0)
	w.ingest(merge, run(f.Unofficial(400, "2026-07-05"), f.Sweep(nil, 4, 8)))

	published, point := w.get(latest), J{"date": "2026-07-03", "run_url": f.URL(200) + "/attempts/2"}
	published.are(point, point)
	w.get("/api/v2/runs/200").is(J{"status": "official", "merge_run_id": "300", "date": "2026-07-03"})
	w.get("/api/v2/runs/300").is(J{"source_run_id": "200"})
	w.get("/api/v1/workflow-info?date=2026-07-03").at("runs").are(J{"github_run_id": "200", "run_attempt": 2, "created_at": "2026-07-03T23:50:00Z"})
	w.compare(400).at("curves 0 baseline").is(J{"run_id": "200", "attempt": 2, "date": "2026-07-03"})

	w.ingest(merge, sweep).each("unchanged").are(true, true)
	w.get(latest).is(published.data)
}

func TestFault10ATestRunStaysUnofficial(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Official(100, "2026-09-01", J{"event": "workflow_dispatch", "head_branch": "experiment"}), f.Sweep(nil, 4)),
		run(f.Unofficial(101, "2026-09-03"), f.Sweep(nil, 4))).each("status").are("unofficial", "unofficial")
	routes := []string{latest, "/api/v1/benchmarks/history?model=qwen3.5&isl=8192&osl=1024", "/api/v1/availability", "/api/v1/latest-images"}

	for _, route := range routes {
		w.get(route).count(0)
	}
	w.get("/api/unofficial-run?runId=100").at("benchmarks").count(1)
	w.compare(100).at("curves").count(1)
	w.compare(101).at("curves").are(J{"baseline": nil, "verdict": "no_baseline"})

	w.ixw("runs", "publish", "100", "--date", "2026-09-02", "--reason", "checked")
	for _, route := range routes {
		w.get(route).are(J{"date": "2026-09-02"})
	}
	w.compare(101).at("curves 0 baseline run_id").is("100")
}

func TestFault11AWithdrawnAttemptLeavesNoTrace(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	second := run(f.Official(400, "2026-09-01", J{"run_attempt": 2}), f.Sweep(nil, 4), []J{f.Row(f.Agentic)})
	w.ingest(run(f.Official(400, "2026-09-01"), f.Sweep(nil, 4, 8, 16)), second)
	w.get("/api/v1/availability").each("benchmark_type").are("agentic_traces", "single_turn")

	w.ixw("runs", "withdraw", "400", "--attempt", "2", "--reason", "incomplete", "--by", "operator")
	w.ingest(second).are(J{"status": "withdrawn"})

	w.get(latest).each("conc").are(4, 8, 16)
	w.get("/api/v1/availability").each("benchmark_type").are("single_turn")
	w.get("/api/v2/runs/400").is(J{"attempt": 1, "attempts": []J{{"withdrawn": false}, {"withdrawn": true}},
		"state_changes": []J{{"action": "withdraw", "attempt": 2, "reason": "incomplete", "by": "operator"}}})
	contains(t, w.ixw("runs", "show", "400"), "withdraw attempt 2", "by operator", "incomplete")

	w.ixw("runs", "restore", "400", "--attempt", "2")
	w.get(latest).each("benchmark_type").are("single_turn", "agentic_traces")
}

func TestFault12PerJobArtifactsCountOnce(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	rows := f.Sweep(nil, 4, 8)
	jobs := Files{"bmk_a/agg_a.json": rows[0], "bmk_b/agg_b.json": rows[1]}
	w.ingest(with(jobs, Files{"run.json": f.Unofficial(500, "2026-09-01")}), with(jobs, run(f.Unofficial(501, "2026-09-01"), rows))).
		are(J{"read": 2, "accepted": 2}, J{"read": 4, "accepted": 2, "superseded": 2})

	w.get("/api/unofficial-run?runId=500").at("benchmarks").count(2)
	w.get("/api/unofficial-run?runId=501").at("benchmarks").count(2)
}

func TestFault13TheBaselineIsFoundWithoutAFingerprint(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	update := f.Sweep(J{"image": "example/engine:v2", "recipe_fingerprint": "f2"}, 4, 8)
	w.ingest(run(f.Official(100, "2026-09-01"), f.Sweep(nil, 4, 8), f.Sweep(J{"isl": 1024}, 4, 8)), run(f.Unofficial(101, "2026-09-02"), update))

	c, matched := w.compare(101), J{"status": "matched", "metrics": J{"tput_per_gpu": J{"delta_pct": 0}}}
	c.at("curves").are(J{
		"baseline": J{"run_id": "100", "attempt": 1, "date": "2026-09-01", "head_sha": f.Official(100, "")["head_sha"]},
		"lines":    []J{{"baseline_image": J{"ref": "example/engine:v1", "digest": nil}, "points": []J{matched, matched}}}})
	c.at("notes").are(J{"code": "curve_not_covered"})
	contains(t, c.at("notes 0 text").text(), "1024/1024")

	w.ingest(run(f.Official(102, "2026-09-03"), f.Sweep(J{"recipe_fingerprint": "a"}, 4, 8), f.Sweep(J{"recipe_fingerprint": "b"}, 4)),
		run(f.Unofficial(103, "2026-09-04"), update))
	c = w.compare(103)
	c.at("curves 0 lines 0 points").are(J{"status": "ambiguous", "metrics": J{"tput_per_gpu": J{"delta_pct": nil}}}, matched)
	c.is(J{"gate": "warn", "reasons": []J{{"code": "ambiguous_match"}}})
}

func line(throughputs ...float64) []J {
	rows := make([]J, len(throughputs))
	for i, throughput := range throughputs {
		rows[i] = f.Row(J{"conc": 4 << i, "tput_per_gpu": throughput})
	}
	return rows
}

func TestFault14ABaselineOutlierDoesNotInflateTheGain(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Official(100, "2026-09-01"), line(686.1, 662.5, 1297.7, 1618.7)),
		run(f.Unofficial(101, "2026-09-02"), line(815.8, 1177.7, 1630.6, 2079.1)),
		run(f.Unofficial(102, "2026-09-02"), line(815.8, 1177.7, 1630.6, 1400)))

	l := w.compare(101).at("curves 0 lines 0")
	clean := J{"excluded": false, "flags": []J{}, "baseline_flags": []J{}}
	l.at("points").are(clean, J{"excluded": true, "flags": []J{}, "baseline_flags": []J{{"kind": "dip", "label": "outlier"}}}, clean, clean)
	l.at("points 1 metrics tput_per_gpu delta_pct").near(77.8, 0.05)
	l.at("min_pct").near(18.9, 0.05)
	l.at("max_pct").near(28.4, 0.05)
	w.points("flagged=true").are(J{"conc": 8, "metrics": J{"tput_per_gpu": 662.5}})

	w.points("run_id=102&flagged=true").count(0)
	w.compare(102).at("curves 0 lines 0").is(J{"saturated": true, "verdict": "mixed"})
}
