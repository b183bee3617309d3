package e2e

import (
	"net/http"
	"testing"
	"time"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

func TestReadingsThatContradictAGPUCountWarnFromEverySourceAndForGood(t *testing.T) {
	w, github := connected(t)
	row := f.Row(J{"tp": 1})
	job := Files{f.Benchmarks: []J{row}, "bmk_job/agg.json": row,
		"gpu_metrics_job/gpu_metrics.csv": "timestamp, index, utilization.gpu [%]\nt, 0, 99 %\nt, 1, 98 %\nt, 2, 97 %\nt, 3, 99 %\nt, 4, 0 %\n"}
	warning := J{"gate": "warn", "reasons": []J{{"code": "gpu_count_contradicted", "conc": 4}}}

	w.parse(w.ixw("compare", "--json", job.Write(t))).is(warning)
	if r, body := w.send(http.MethodPost, "/api/v2/comparisons", job.Zip(t), "Content-Type", "application/zip"); r.status != http.StatusOK {
		t.Fatalf("status %d: %s", r.status, body)
	} else {
		w.parse(string(body)).is(warning)
	}
	github.Add(with(job, Files{"run.json": f.Unofficial(1, "2026-09-01")}))
	w.pull(1)
	w.compare(1).is(warning)
	w.ingest(with(job, Files{"run.json": f.Unofficial(2, "2026-09-02")}))

	// As an earlier release left it.
	w.execute(w.connect(), `UPDATE gpu_use SET seen = NULL, busy = NULL, idle = NULL`)
	w.ixw("migrate")
	if _, err := w.store.ExpireAttachments(t.Context(), time.Now().Add(time.Hour)); err != nil {
		t.Fatal(err)
	}
	w.compare(2).is(warning)
	w.exportedCopy().compare(2).is(warning)
}

func TestAPowerAuditCountsTheBusyGPUsOfAllHosts(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	job := Files{"bmk_job/agg.json": f.Row(J{"tp": 2}), "power_audit_job/LOGS/power/samples.csv": "timestamp_unix,hostname,gpu_index,power_w,gpu_util_pct\n" +
		"1,a,0,600,99\n1,a,1,600,98\n1,b,0,600,97\n1,b,1,70,0\n"}
	warning := J{"gate": "warn", "reasons": []J{{"code": "gpu_count_contradicted"}}}

	w.parse(w.ixw("compare", "--json", job.Write(t))).is(warning)
	w.ingest(with(job, Files{"run.json": f.Unofficial(1, "2026-09-01")}))
	w.compare(1).is(warning)
}

func TestSettingsAndPartialEvalsInTheWarehouse(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	routed := func(router string, concs ...int) []J { return f.Sweep(J{"router": router}, concs...) }
	w.ingest(
		with(run(f.Official(1, "2026-09-01"), f.Sweep(J{"hw": "b200"}, 4), f.Sweep(nil, 1, 2, 4)), Files{f.Evals: []J{f.Eval()}}),
		with(run(f.Official(2, "2026-09-02"), f.Sweep(J{"router": "a", "recipe_fingerprint": "f2"}, 1, 2)), Files{f.Changelog: f.AppendOnly}),
		with(run(f.Official(3, "2026-09-03"), routed("b", 1), routed("c", 1)), Files{f.Changelog: f.AppendOnly}),
		with(run(f.Official(4, "2026-09-04"), f.Sweep(J{"hw": "b200", "prefill_hw": "b200", "decode_hw": "h100"}, 8)),
			Files{f.Evals: []J{f.Eval(J{"n_eff": 10, "em_strict": 1})}}),
		Files{"run.json": f.Unofficial(5, "2026-09-05"), f.Evals: []J{f.Eval()}})

	w.points("current=true&hardware=h100").each("run id").are("3", "3", "2", "2", "1")
	w.points("current=true&hardware=b200").each("conc").are(4)
	w.points("current=true&hardware=b200%2Bh100").each("conc").are(8)
	w.get(latest).count(7)
	if current := w.number(w.connect(), `SELECT count(*) FROM analytics.points WHERE current`); current != 7 {
		t.Errorf("the view has %d current points, want 7", current)
	}
	w.compare(4).is(J{"gate": "warn", "reasons": []J{{"code": "eval_partial"}}})
	w.compare(5).at("evals 0 baseline_run").is(J{"run_id": "1"})
	w.ixw("verify")
}
