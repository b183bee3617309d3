package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/warehouse/attach"
)

// someTraceMetrics are those of someRequests and someMetrics.
var someTraceMetrics = J{"p90_e2e_norm_intvty": 50, "median_trace_isl": 1000, "p99_trace_osl": 100, "mean_trace_kv_cache_usage": 0.4, "tput_per_gpu": 700}

func TestATracesSummaryBecomesMetricsThatLast(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	record := Files{"run.json": f.Official(1, "2026-09-01"), "bmk_agentic_b/row.json": f.With(disaggAgentic, J{"conc": 8})}
	w.ingest(with(record, Files{"bmk_agentic_a/row.json": disaggAgentic}))
	id := w.idOf("conc=4")
	w.points("conc=4").at("0 metrics").lacks("p90_e2e_norm_intvty")
	w.ingest(with(record, tracedJob("a", disaggAgentic)))

	hasThem := func(w *warehouse) {
		t.Helper()
		w.points("conc=4").at("0 metrics").is(someTraceMetrics)
		w.points("conc=8").at("0 metrics").lacks("median_trace_isl")
	}
	hasThem(w)
	w.points("metric_min=p90_e2e_norm_intvty:50,median_trace_isl:1&metric_max=mean_trace_kv_cache_usage:0.5").each("id").are(id)
	w.points("metric_min=p90_e2e_norm_intvty:50.1").count(0)
	w.points("metric_max=median_trace_isl:999").count(0)
	w.getStatus(400, "/api/v2/points?metric_min=median_trace_isl")
	w.exportedRows("points?conc=4").are(J{"median_trace_isl": 1000})
	w.graphQL(`{ points(filter: {metrics: [{metric: "median_trace_isl", min: 1000}]}) { nodes { id } } }`, nil).at("points nodes").each("id").are(id)

	w.get(latest).at("0 metrics").lacks("median_trace_isl")
	if trends := w.body("/api/v1/benchmarks/history/trends?model=qwen3.5&benchmarkType=agentic_traces"); strings.Contains(trends, "_trace_") {
		t.Errorf("the dashboard's trends have a trace's metrics: %s", trends)
	}
	w.dashboardSchemaAgreesWithItsRoutes()

	if _, err := w.store.ExpireAttachments(t.Context(), time.Now().Add(time.Hour)); err != nil {
		t.Fatal(err)
	}
	hasThem(w.exportedCopy())
	w.ixw("runs", "withdraw", "1", "--reason", "a try")
	w.ixw("runs", "restore", "1", "--reason", "a try")
	hasThem(w)
	w.ixw("reprocess", "1")
	w.ixw("verify")
	hasThem(w)
	w.points("conc=4").each("id").are(id)
}

func TestTraceMetricsComeInAnyOrderAndAreJudged(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	save := func(runID int64, requests string) {
		t.Helper()
		file := domain.Attachment{RunID: runID, Attempt: 1, Kind: domain.TraceRequests, Artifact: "agentic_a", Path: f.RequestFile, Job: "a"}
		if _, err := attach.Save(t.Context(), w.store, file, strings.NewReader(requests)); err != nil {
			t.Fatal(err)
		}
	}
	ownValue := f.Row(f.Agentic, J{"p75_e2e_norm_intvty": 60})
	save(1, someRequests)
	w.ingest(Files{"run.json": f.Official(1, "2026-09-01"), "bmk_agentic_a/row.json": ownValue})
	w.points("run_id=1").at("0 metrics").is(J{"p75_e2e_norm_intvty": 60, "p90_e2e_norm_intvty": 50})

	// This command ends before it has derived the run again, and the next one does.
	w.ingest(Files{"run.json": f.Unofficial(2, "2026-09-02"), "bmk_agentic_a/row.json": ownValue})
	save(2, strings.ReplaceAll(someRequests, `"request_latency":2000`, `"request_latency":4000`))
	w.ixw("verify")
	w.compare(2).at("curves 0 lines 0 points 0 metrics").is(J{
		"p90_e2e_norm_intvty": J{"baseline": 50, "new": 25, "verdict": "regressed"}, "median_trace_isl": J{"verdict": "not_judged"}})
}

func TestRequestsThatFailedInATraceFailTheGateThoughItsRowHidesThem(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	job := Files{"run.json": f.Official(1, "2026-09-01"), "bmk_agentic_a/row.json": f.Row(f.Agentic)}
	w.ingest(job)
	w.get("/api/v2/runs?gate=fail").at("items").count(0)

	unmeasured := f.Request(0, 7, J{"benchmark_phase": "warmup"}) + f.Request(1, 7, J{"was_cancelled": true})
	w.ingest(with(job, Files{"agentic_a/" + f.RequestFile: unmeasured + strings.Repeat(f.Request(2, 1000), 3) + f.FailedRequest(3)}))
	w.points("run_id=1").at("0 metrics").is(J{"request_error_rate": 0, "trace_error_rate": 0.25, "trace_failed_requests": 1})
	w.get("/api/v2/runs?gate=fail").at("items").count(1)
	contains(t, w.ixw("compare", "1"), "25.0% of the requests failed")
	w.get(latest).at("0 metrics").lacks("trace_error_rate")
	w.dashboardSchemaAgreesWithItsRoutes()
}

func TestAFrontierOpensOnAnInteractivityThatItsHardwareHas(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	const frontier = "/api/v2/frontier?model=qwen3.5&benchmark_type=agentic_traces"
	w.ingest(run(f.Official(1, "2026-09-01"), []J{f.Row(f.Agentic, J{"median_itl": 0.01, "mean_itl": 0.02})}))
	w.get(frontier).at("items").each("x_metric").are("median_intvty")
	w.ingest(run(f.Official(2, "2026-09-02"), []J{f.Row(f.Agentic, J{"hw": "b200", "mean_itl": 0.02})}))
	w.get(frontier).at("items").each("x_metric").are("mean_intvty", "mean_intvty")
	w.get(frontier + "&x=median_intvty").at("items").each("hardware").are("h100")
}
