package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/inferencex/ixw/api"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/githubtest"
)

func tradeOff(conc int, interactivity, output float64, changes ...J) J {
	return f.Row(f.With(J{"conc": conc, "median_intvty": interactivity, "output_tput_per_gpu": output}, changes...))
}

func TestTheTCOFeedReadsEachHardwaresFrontier(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(
		run(f.Official(1, "2026-09-01"), []J{tradeOff(64, 40, 900), tradeOff(32, 45, 300), tradeOff(16, 60, 800), tradeOff(4, 50, 100, J{"hw": "b200", "isl": 1024})}),
		run(f.Official(2, "2026-09-02"), []J{tradeOff(4, 80, 400, J{"framework": "vllm"})}))
	const feed = "/api/v1/tco-feed?model=qwen3.5"

	// The slopes are -5 and -20. Steffen's tangents are then -2.5, -10 and -25, and a midpoint lies 20/8 of their difference above the chord.
	w.get(feed + "&workloads=8192x1024&tiers=30,50,60,70,100").is(J{"model": "qwen3.5", "db_model_keys": []string{"qwen3.5"}, "date": nil, "rows": []J{
		{"hardware": "h100", "tier": 30, "output_tput_per_gpu": 900, "boundary": "clamped_low", "is_interpolated": false, "frontier_points": 3,
			"frontier_min_interactivity": 40, "frontier_max_interactivity": 80, "latest_date": "2026-09-02", "oldest_frontier_date": "2026-09-01"},
		{"output_tput_per_gpu": 868.75, "boundary": "interpolated", "is_interpolated": true},
		{"output_tput_per_gpu": 800, "boundary": "interpolated", "is_interpolated": false, "evidence_date": J{"from": "2026-09-01", "to": "2026-09-01"}},
		{"output_tput_per_gpu": 637.5, "evidence_date": J{"from": "2026-09-01", "to": "2026-09-02"}},
		{"output_tput_per_gpu": 0, "boundary": "unreachable", "evidence_date": nil}}})
	w.get(feed+"&tiers=70&date=2026-09-01").at("rows").each("boundary").are("unreachable", "unreachable")

	// b200: 0.75 × 100 × (1 + 0.25). h100: (0.35 × 900 + 0.4 × 868.75 + 0.2 × 523.4375) × (1 + 0.25 × 8).
	w.get(feed + "&view=scores").is(J{"weights": []float64{0.35, 0.4, 0.2, 0.05}, "workload_weights": []float64{0.5, 0.5}, "alpha": 0.25, "rows": []J{
		{"hardware": "b200", "score": 93.75, "workload_scores": J{"1024x1024": 75, "8192x1024": nil}, "workloads_covered": 1, "unreachable_tiers": 2, "clamped_tiers": 1},
		{"hardware": "h100", "score": 2301.563}}})
	for query, want := range map[string]string{
		"&tiers=50": "hardware,workload,tier,output_tput_per_gpu,boundary,frontier_points,frontier_min_interactivity,frontier_max_interactivity,latest_date,oldest_frontier_date\n" +
			"b200,1024x1024,50,100,interpolated,1,50,50,2026-09-01,2026-09-01\nh100,8192x1024,50,868.75,interpolated,3,40,80,2026-09-02,2026-09-01\n",
		"&view=scores&tiers=30,60&weights=3,1&alpha=0&workload_weights=0,1": "hardware,score,score_1024x1024,score_8192x1024,workloads_covered,unreachable_tiers,clamped_tiers,latest_date,oldest_frontier_date\n" +
			"b200,0,75,,1,1,1,2026-09-01,2026-09-01\nh100,875,,875,1,0,1,2026-09-02,2026-09-01\n",
	} {
		if r, body := w.request(http.MethodGet, feed+"&format=csv"+query); string(body) != want || r.Get("Content-Type") != "text/csv; charset=utf-8" {
			t.Errorf("%s: %s\n%s\nwant\n%s", query, r.Get("Content-Type"), body, want)
		}
	}

	w.get("/api/v1/tco-feed").is(J{"model": "dsv4", "rows": []J{}})
	w.get("/api/v1/tco-feed?model=glm5").at("db_model_keys").are("glm5")
	for query, message := range map[string]string{"model=x": "Unknown model", "workloads=0x1": "Invalid workloads", "workloads=1x1,": "Invalid workloads",
		"workloads=1x1,1x2,1x3,1x4,1x5,1x6,1x7,1x8,1x9": "Invalid workloads", "tiers=NaN": "Invalid tiers", "tiers=10001": "Invalid tiers", "date=2026-02-30": "Invalid date",
		"format=xml": "Invalid format", "view=x": "Invalid view", "alpha=1": "require view=scores", "view=scores&weights=1": "Invalid weights",
		"view=scores&workload_weights=0,0": "Invalid workload_weights", "view=scores&workload_weights=1e308,1e308": "Invalid workload_weights", "view=scores&alpha=11": "Invalid alpha"} {
		contains(t, w.getStatus(400, "/api/v1/tco-feed?"+query).at("error").text(), message)
	}
}

func TestParetoGivesBothEdgesWithTheirRows(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Official(1, "2026-09-01"), []J{tradeOff(1, 10, 90), tradeOff(2, 20, 50), tradeOff(2, 20, 50, J{"hw": "b200"}), tradeOff(3, 15, 40),
		tradeOff(4, 30, 0), f.Row(J{"conc": 5}), tradeOff(1, 99, 99, J{"isl": 1024})}))
	const pareto = "/api/v1/pareto?model=qwen3.5&rawModel=qwen3.5&sequence=8k/1k&xMetric=median_intvty&yMetric=output_tput_per_gpu&xDirection=max&yDirection="

	edges := w.get(pareto + "max&date=2026-09-01")
	edges.is(J{"counts": J{"returned": 7, "selected": 6, "eligible": 5, "missing_metrics": 1}, "selection": J{"sequence": "8k/1k"},
		"frontier":   []J{{"x": 10, "y": 90}, {"x": 20, "y": 50, "observations": []J{{"hardware": "b200"}, {"hardware": "h100", "conc": 2}}}, {"x": 30, "y": 0}},
		"hinterland": []J{{"x": 10}, {"x": 15}, {"x": 30}}})
	w.get(edges.at("source_url").text()).count(7)
	w.get(pareto + "min").at("frontier").are(J{"x": 30})
	w.get(pareto + "max&hardware=b200").at("frontier").are(J{"x": 20})
	w.get(pareto + "max&date=2026-08-31").is(J{"frontier": []J{}, "hinterland": []J{}})
	for path, parameter := range map[string]string{pareto: "yDirection", pareto + "up": "yDirection", pareto + "max&hw=h100": "hw", pareto + "max&model=a": "model",
		"/api/v1/pareto": "model", strings.Replace(pareto, "rawModel=qwen3.5", "rawModel=dsr1", 1) + "max": "rawModel", strings.Replace(pareto, "8k/1k", "9k", 1) + "max": "sequence"} {
		w.getStatus(400, path).is(J{"param": parameter})
	}
}

func TestSiblingsAreThePointsOfOneAttemptAndDeployment(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	agentic := f.Row(f.Agentic, J{"dataset": J{"hf_dataset_name": "someone/traces-1"}})
	w.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 8, 4), f.Sweep(J{"tp": 4, "isl": 1024, "pp": 2}, 16), f.Sweep(J{"hw": "b200"}, 4), []J{agentic}),
		run(f.Unofficial(2, "2026-09-01"), f.Sweep(nil, 4)))
	siblingsOf := func(point string) string { return "/api/v1/benchmark-siblings?id=" + w.points(point).at("0 id").text() }
	first := siblingsOf("conc=8")
	w.get(siblingsOf("benchmark_type=agentic_traces")).is(J{"sku": J{"dataset_slug": "traces-1"}, "siblings": []J{{"total_requests": 10}}})

	w.ingest(run(f.Official(1, "2026-09-01", J{"run_attempt": 2}), f.Sweep(nil, 32)))
	w.get(first).is(J{"sku": J{"hardware": "h100", "benchmark_type": "single_turn", "github_run_id": 1, "date": "2026-09-01", "dataset_slug": nil},
		"siblings": []J{{"conc": 16, "decode_tp": 4, "decode_pp": 2}, {"conc": 4, "is_current": false, "has_trace": false, "total_requests": nil}, {"conc": 8, "is_current": true}}})
	w.get(siblingsOf("run_id=2")).is(J{"sku": J{"github_run_id": 2}, "siblings": []J{{"conc": 4, "is_current": true}}})
	w.getStatus(404, "/api/v1/benchmark-siblings?id=5").is(J{"error": "Not found"})
	w.getStatus(400, "/api/v1/benchmark-siblings?id=x").is(J{"error": "id is required (benchmark_result_id)"})
}

func TestFrameworkReleasesAreAskedForOnce(t *testing.T) {
	w, github := connected(t)
	const releases = "/api/v1/framework-releases"
	w.get(releases).is(J{"vllm": nil, "sglang": nil})
	w.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(J{"image": "vllm/vllm-openai:nightly-0a1b2c3d"}, 4), f.Sweep(J{"image": "vllm/vllm-openai:nightly-20260901", "tp": 4}, 8)))
	github.SetHook(func(rw http.ResponseWriter, r *http.Request) bool {
		switch r.URL.Path {
		case "/repos/vllm-project/vllm/releases":
			_, _ = rw.Write(f.Bytes([]J{{"tag_name": "v4", "draft": true}, {"tag_name": "v3rc1", "prerelease": true}, {"tag_name": "v2", "published_at": "2026-08-01T10:00:00Z"}, {"tag_name": "v1"}}))
		case "/repos/vllm-project/vllm/compare/v2...0a1b2c3d":
			_, _ = rw.Write(f.Bytes(J{"status": "ahead"}))
		default:
			githubtest.Refuse(rw, http.StatusForbidden, "No")
		}
		return true
	})
	w.listen(api.Options{GitHub: w.puller(github)})
	for range 2 {
		w.get(releases).is(J{"vllm": J{"tag": "v2", "publishedAt": "2026-08-01T10:00:00Z", "commits": J{"0a1b2c3d": "ahead"}}, "sglang": nil})
	}
	if n := github.Requests("/repos/"); n != 3 {
		t.Errorf("%d requests, want two lists of releases and one comparison", n)
	}
}
