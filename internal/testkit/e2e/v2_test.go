package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

var digestA, digestB = "sha256:" + strings.Repeat("a", 64), "sha256:" + strings.Repeat("b", 64)

func TestPointsAreFoundByEachFilter(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(
		with(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 1)), Files{"images.json": J{"docker.io/example/engine:v1": digestA}}),
		run(f.Official(2, "2026-09-02"), f.Sweep(J{"image": "example/engine:v1@" + digestB}, 2),
			f.Sweep(J{"hw": "b200-nb_1", "framework": "sglang-disagg", "precision": "nvfp4", "image": "x:1"}, 3),
			f.Sweep(f.With(f.Agentic, J{"spec_decoding": "mtp", "offloading": "lmcache", "image": "x:1"}), 4)),
		run(f.Unofficial(3, "2026-09-03"), f.Sweep(nil, 5)))

	for query, concs := range map[string][]int{
		"": {3, 4, 2, 1},
		"config_key=qwen3.5-fp8-h100-sglang&image_digest=" + digestA + "&hardware=h100&disagg=false&conc=1": {1},
		"config_key=qwen3.5-fp4-b200-sglang-disagg":                                                         {3},
		"image_digest=" + digestB[7:]:                                                                       {2},
		"image=docker.io/example/engine:v1":                                                                 {2, 1},
		"hardware=B200&framework=sglang-disagg&precision=mxfp4&disagg=true":                                 {3},
		"benchmark_type=agentic_traces&spec_method=mtp&offload_mode=on":                                     {4},
		"isl=8192&osl=1024&model=Qwen-3.5-397B-A17B":                                                        {3, 2, 1},
		"current=false":                 {1},
		"current=true&hardware=h100":    {4, 2},
		"from=2026-09-02&to=2026-09-02": {3, 4, 2},
		"status=unofficial":             {5},
		"run_id=3":                      {5},
		"run_id=3&status=official":      {},
		"config_key=%27%3B--":           {},
	} {
		w.points(query).each("conc").is(concs)
	}
	w.points("conc=1").are(J{"config_key_source": "derived", "current": false, "runner": "h100", "source": J{"file": f.Benchmarks, "row": 1},
		"image": J{"digest": digestA, "digest_source": "folder", "digest_at": "2026-09-01T12:00:00Z"}})
}

func TestListsArePagedWithoutGapsOrRepeats(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	for id, day := range []string{"2026-09-02", "2026-09-01", "2026-09-02"} {
		w.ingest(run(f.Official(int64(id+1), day), f.Sweep(nil, 4, 8, 16)))
	}
	for _, list := range []string{"/api/v2/points", "/api/v2/runs"} {
		var ids []any
		for page := w.get(list + "?limit=2"); ; page = w.get(list + "?limit=2&cursor=" + page.at("next_cursor").text()) {
			if ids = append(ids, page.at("items").each("id").data.([]any)...); page.at("next_cursor").data == nil {
				break
			}
		}
		w.get(list).at("items").each("id").is(ids)
	}
	w.get("/api/v2/runs").at("items").each("id").are("3", "1", "2")
}

func TestRunsAreFoundByEachFilter(t *testing.T) {
	w := scenarioWarehouse(t, "image-bump")
	for query, ids := range map[string][]string{
		"status=official": {"28719988201"},
		"pr=2952":         {"34429032159", "34429017350"},
		"head_sha=66B3F0": {"34422693420"},
		"branch=main":     {"34422693420", "28719988201"},
		"to=2026-09-09":   {"28719988201"},
		"config_key=qwen3.5-fp8-h100-sglang-mtp&from=2026-09-10": {"34429032159", "34422693420"},
	} {
		w.get("/api/v2/runs?" + query).at("items").each("id").is(ids)
	}
	w.parse(w.ixw("runs", "list", "--pr", "2952", "--json")).each("id").are("34429032159", "34429017350")
}

func TestProblemsNameTheParameterAndWhatItAccepts(t *testing.T) {
	w := scenarioWarehouse(t, "image-bump")
	for path, parts := range map[string][]string{
		"points?conc=x":           {"conc", "whole number"},
		"points?conc=99999999999": {"conc", "2147483647"},
		"points?limit=0":          {"limit", ">= 1"},
		"points?disagg=maybe":     {"disagg", "true, false"},
		"points?image_digest=abc": {"image_digest", "64 hex digits"},
		"points?from=yesterday":   {"from", "YYYY-MM-DD"},
		"points?cursor=zzz":       {"cursor", "next_cursor"},
		"points?hardwre=h100":     {"hardwre", "hardware"},
		"points?conc=1&conc=2":    {"conc", "one value"},
		"points?config_key=%00":   {"config_key", "NUL"},
		"runs?branch=%FF":         {"branch", "UTF-8"},
		"runs?status=live":        {"status", "official"},
		"runs/abc":                {"id", "run id"},
	} {
		contains(t, w.getStatus(400, "/api/v2/"+path).at("detail").text(), parts...)
	}
	contains(t, w.getStatus(404, "/api/v2/runs/34422693420/comparison?attempt=3").at("detail").text(), "no attempt 3", "1, 2")
	if r, _ := w.request(http.MethodGet, "/api/v2/runs/5/comparison"); r.status != 404 || r.Get("Content-Type") != "application/problem+json" {
		t.Errorf("an unknown run: status %d as %s", r.status, r.Get("Content-Type"))
	}
}

func TestAFlagThatThePreviousRunHasTooIsAStableKink(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	kinked := line(686.1, 662.5, 1297.7, 1618.7)
	w.ingest(run(f.Official(2, "2026-09-02"), kinked), run(f.Unofficial(3, "2026-09-03"), kinked))
	w.points("flagged=true").each("flags 0 label").are("outlier")

	c := w.compare(3)
	c.is(J{"gate": "pass"})
	c.at("curves 0 lines 0 points 1").is(J{"excluded": false, "flags": []J{{"label": "stable_kink"}}, "baseline_flags": []J{{"label": "outlier"}}})

	w.ingest(run(f.Official(1, "2026-09-01"), kinked)) // arrives late
	w.points("flagged=true").each("flags 0 label").are("stable_kink", "outlier")
	w.compare(3).at("curves 0 lines 0 points 1 baseline_flags 0 label").is("stable_kink")
}

func TestThresholdsCanBeRaisedButNotLoweredByThePullRequest(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	evalRun := func(record J, threshold float64) Files {
		folder := Files{"run.json": record, f.Evals: []J{f.Eval(J{"model_prefix": "gptoss"})}}
		if threshold != 0 {
			folder["configs/thresholds.yaml"] = fmt.Sprintf("default:\n  gsm8k: 0.1\nmodels:\n  gptoss:\n    gsm8k: %v\n", threshold)
		}
		return folder
	}
	w.ingest(evalRun(f.Unofficial(1, "2026-09-01"), 0.5), evalRun(f.Unofficial(2, "2026-09-01"), 0.99),
		evalRun(f.Official(3, "2026-09-02"), 0.6), evalRun(f.Unofficial(4, "2026-09-03"), 0))

	for id, threshold := range map[int64]float64{1: 0.91, 2: 0.99, 3: 0.91, 4: 0.6} {
		w.compare(id).at("evals 0 threshold").is(threshold)
	}
	w.compare(2).is(J{"gate": "fail"})
	w.parse(w.ixw("catalog", "list", "--json")).at("thresholds models").is(J{"gptoss120b": J{"gsm8k": 0.6}, "qwen3.5": J{"gsm8k": 0.94}})
}

func TestAnEvalsBaselineIsFromTheNewestRunThatHasOne(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	eval := func(tp, conc int, score float64) J { return f.Eval(J{"tp": tp, "conc": conc, "em_strict": score}) }
	w.ingest(Files{"run.json": f.Official(1, "2026-09-01"), f.Evals: []J{eval(8, 32, 0.91)}},
		Files{"run.json": f.Official(2, "2026-09-02"), f.Evals: []J{eval(4, 32, 0.92), eval(8, 4, 0.93), eval(8, 64, 0.94)}},
		run(f.Official(3, "2026-09-03"), f.Sweep(nil, 32)),
		Files{"run.json": f.Unofficial(4, "2026-09-04"), f.Evals: []J{eval(2, 32, 0.97), eval(8, 4, 0.97), eval(8, 32, 0.97)}},
		Files{"run.json": f.Official(5, "2026-09-05"), f.Evals: []J{eval(8, 32, 0.95)}})

	w.compare(4).at("evals").are(
		J{"baseline": 0.92, "notes": []string{"se_recomputed", "topology_differs"}},
		J{"baseline": 0.93, "notes": []string{"se_recomputed"}},
		J{"baseline": 0.94, "notes": []string{"se_recomputed", "conc_differs"}})
}
