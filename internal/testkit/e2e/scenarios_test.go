package e2e

import (
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

func scenario(name string) string { return f.InRepo("internal/demo/scenarios/" + name) }

func scenarioWarehouse(t *testing.T, name string) *warehouse {
	t.Parallel()
	w := newWarehouse(t)
	w.ingestPaths(scenario(name))
	return w
}

func TestScenarioImageBump(t *testing.T) {
	w := scenarioWarehouse(t, "image-bump")

	c := w.compare(34429032159)
	c.is(J{"gate": "pass", "reasons": []J{}, "notes": []J{}, "run": J{"id": "34429032159", "attempt": 1, "status": "unofficial", "date": "2026-09-10"}})
	c.at("curves").are(J{"verdict": "improved", "coverage": J{"baseline": 4, "new": 4}, "baseline": J{"run_id": "28719988201", "date": "2026-07-05"}})
	c.at("curves 0 lines").are(J{"config_key": "qwen3.5-fp8-h100-sglang-mtp", "label": "TP8 EP8", "gpus": 8, "status": "matched", "verdict": "improved",
		"image":          J{"ref": "lmsysorg/sglang:v0.5.19-cu130", "digest": "sha256:d6e7288627be8b02be88e4bba38e73f6d50e2826869f753c13a4c4385ab3eda9"},
		"baseline_image": J{"ref": "lmsysorg/sglang:v0.5.14-cu130", "digest": "sha256:5027e95bf6ec536856b1b52a91d1f35ff5c564ab83e8a94758a169ff09bb8df3"},
		"summary":        "Improved: typically +25.7% (+18.9% to +28.4%, 3 points). Conc 8 (+77.8%) is left out because its baseline is an outlier."})
	l := c.at("curves 0 lines 0")
	l.at("typical_pct").near(25.653, 0.001)
	l.at("min_pct").near(18.9, 0.05)
	l.at("max_pct").near(28.4, 0.05)
	l.at("points 1 metrics tput_per_gpu delta_pct").near(77.8, 0.05)
	l.at("points").each("excluded").are(false, true, false, false)
	l.at("points 1 baseline_flags").are(J{"kind": "dip", "label": "outlier",
		"reason": "Outlier: 662.5 tok/s/GPU at conc 8 is 29.8% below the 943.6 that conc 4 and 16 imply."})
	c.at("evals").are(J{"task": "gsm8k", "metric": "em_strict", "conc": 32, "disagg": false, "gpus": 8, "baseline": 0.9697, "new": 0.9651,
		"within_one_se": true, "verdict": "unchanged", "threshold": 0.94, "gate": "pass", "notes": []string{}})
	c.at("evals 0 p").near(0.506, 0.002)
	w.parse(w.ixw("compare", "34429032159", "--format", "json", "--gate")).is(c.data)

	merged := []string{"curves", "evals", "gate"}
	w.ingestPaths(scenario("image-bump-merge"))
	for _, id := range []int64{34429032159, 900000001001} {
		after := w.compare(id)
		after.at("run").is(J{"id": "34429032159", "status": "official", "date": "2026-09-11"})
		for _, part := range merged {
			after.at(part).is(c.at(part).data)
		}
	}
	w.get(latest).each("date").are("2026-09-11", "2026-09-11", "2026-09-11", "2026-09-11")
	w.compare(34422693420).at("reasons").each("code").are("stale_baseline", "points_lost")
}

func TestScenarioImageBumpAsATable(t *testing.T) {
	w := scenarioWarehouse(t, "image-bump")
	want := `Gate: pass
Throughput per GPU: improved +25.7%. Accuracy: above threshold.

Run 34429032159, attempt 1: unofficial, 2026-09-10, commit 5cb93a2d

qwen3.5 h100 sglang fp8 mtp 8192/1024: improved
  Baseline: run 28719988201, attempt 1, 2026-07-05, commit 2eaf828b. Points: 4 → 4
  Along its frontier: about +44.6% throughput at equal interactivity (+40.8% to +47.2%, from 60 to 169 tok/s/user; interpolated).

  qwen3.5-fp8-h100-sglang-mtp, TP8 EP8, 8 GPUs
  Improved: typically +25.7% (+18.9% to +28.4%, 3 points). Conc 8 (+77.8%) is left out because its baseline is an outlier. Noise is -3.9% to +4.1%, by default. The typical change's 95% interval is +18.1% to +31.5%.
  Image: lmsysorg/sglang:v0.5.14-cu130 (sha256:5027e95b) → lmsysorg/sglang:v0.5.19-cu130 (sha256:d6e72886)
  What changed: image v0.5.14-cu130 → v0.5.19-cu130. The same: checkpoint. No evidence on recipe, launch arguments, cluster and node.
  Decode is faster (median TPOT -21.6%), and queueing or prefill is faster (median TTFT -36.1%).

    conc  total tok/s/GPU           TTFT ms             TPOT ms                 E2E s
    4     686.1 → 815.8 (+18.9%)    410 → 258 (-37.1%)  5.93 → 5.19 (-12.5%)    5.79 → 4.97 (-14.2%)
    8     662.5 → 1177.7 (+77.8%)   623 → 288 (-53.8%)  12.45 → 7.11 (-42.9%)   12.51 → 6.89 (-44.9%)   left out
    16    1297.7 → 1630.6 (+25.7%)  445 → 302 (-32.1%)  13.25 → 10.38 (-21.7%)  12.42 → 9.77 (-21.3%)
    32    1618.7 → 2079.1 (+28.4%)  668 → 427 (-36.1%)  21.23 → 16.65 (-21.6%)  20.20 → 15.65 (-22.5%)
    * Baseline. Outlier: 662.5 tok/s/GPU at conc 8 is 29.8% below the 943.6 that conc 4 and 16 imply.

Evals
  qwen3.5-fp8-h100-sglang-mtp, TP8 EP8, conc 32
    gsm8k strict 0.9697 to 0.9651: -0.0046, within ±0.0047 SE. No significant change (z = -0.66, p = 0.51). Passes 0.94.
    gsm8k flexible 0.9598 to 0.9591: -0.0007, within ±0.0054 SE. No significant change (z = -0.09, p = 0.93). Passes 0.94.
`
	if got := w.ixw("compare", f.URL(34429032159)+"/job/5"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestScenarioSmokeRunAndCancelledRun(t *testing.T) {
	w := scenarioWarehouse(t, "image-bump")

	c := w.compare(34422693420)
	c.is(J{"gate": "warn", "run": J{"attempt": 2}, "evals": []J{{"conc": 4, "notes": []string{"conc_differs"}}}})
	c.at("curves 0 lines 0 points").are(J{"conc": 4, "status": "matched"}, J{"conc": 8, "status": "lost"}, J{"conc": 16, "status": "lost"}, J{"conc": 32, "status": "lost"})
	c.at("curves 0 lines 0 typical_pct").near(18.9, 0.05)
	w.points("run_id=34422693420").are(J{"run": J{"attempt": 2}, "source": J{"attempt": 1}})
	w.get("/api/v2/runs/34422693420/comparison?attempt=1").is(J{"run": J{"attempt": 1}, "evals": []J{}})
	w.ixw("compare", "34422693420", "--gate")

	w.get("/api/v2/runs/34429017350").is(J{"conclusion": "cancelled", "point_count": 0, "pr": 2952})
	w.compare(34429017350).is(J{"gate": "fail", "reasons": []J{{"code": "no_results"}}, "curves": []J{}})
}

func TestScenarioExtendedSweep(t *testing.T) {
	w := scenarioWarehouse(t, "extended-sweep")

	w.checkSays(900000002002, "changelog warn", `"TBD"`)
	c := w.compare(900000002002)
	c.is(J{"gate": "pass", "curves": []J{{"verdict": "unchanged", "lines": []J{{"label": "TP4"}, {"label": "TP8"}}}}})
	c.at("curves 0 lines 0 points").each("status").are("matched", "matched", "matched", "matched")
	c.at("curves 0 lines 1 points").each("status").are("new", "new", "matched", "matched", "matched", "matched")
	for i, p := range c.at("curves 0 lines 1 points").items()[:2] {
		p.is(J{"conc": i + 1, "baseline_id": nil, "metrics": J{"tput_per_gpu": J{"delta_pct": nil}}})
	}
}

func TestScenarioRevert(t *testing.T) {
	w := scenarioWarehouse(t, "revert")

	w.checkSays(900000003002, "changelog fail", "no pull request link")
	c := w.compare(900000003002)
	c.is(J{"gate": "warn", "reasons": []J{{"code": "line_removed"}}, "curves": []J{{"verdict": "unchanged"}}})
	c.at("curves 0 lines").are(J{"label": "TP8", "status": "matched"}, J{"label": "TP4 EP4 DPA", "status": "removed"})
	c.at("curves 0 lines 0 points 4").is(J{"conc": 64, "status": "new"})
}

func TestScenarioRegression(t *testing.T) {
	w := scenarioWarehouse(t, "regression")

	c := w.compare(900000004002)
	c.is(J{"gate": "fail", "curves": []J{{"verdict": "regressed"}}})
	c.at("curves 0 lines 0 typical_pct").near(-12.3, 0.05)
	c.at("evals").are(J{"baseline": 0.9401, "new": 0.8749, "threshold": 0.9, "gate": "fail", "verdict": "regressed"})
	c.at("reasons 0").is(J{"code": "throughput_fell", "gate": "fail"})
	c.at("reasons 1").is(J{"code": "eval_below_threshold", "gate": "fail"})
	w.checkSays(900000004002, "evals fail", "0.8749 and needs 0.90")
	w.exits(0, "compare", "900000004002")
	w.exits(3, "compare", "900000004002", "--gate")
}

func TestScenarioDisaggSignOff(t *testing.T) {
	w := scenarioWarehouse(t, "disagg-sign-off")

	w.checkSays(900000005002, "evals pass", "9 evals (0.9522 to 0.9583) meet the threshold of 0.91")
	w.checkSays(900000005002, "upstream_image pass", "lmsysorg/sglang")
	w.checkSays(900000005002, "engine_first pass", "follows sglang (run 900000005001)")
	c := w.compare(900000005002)
	c.is(J{"gate": "pass", "curves": []J{{"verdict": "no_baseline", "baseline": nil, "disagg": true}}})
	c.at("curves 0 lines").each("gpus").are(12, 28, 44)
	c.at("curves 0 lines").each("disagg").are(true, true, true)
	c.at("evals").each("gpus").are(12, 12, 12, 28, 28, 28, 44, 44, 44)
	for _, e := range c.at("evals").items() {
		e.is(J{"gate": "pass", "threshold": 0.91, "disagg": true, "verdict": "no_baseline"})
		e.at("new").near(0.955, 0.0035)
	}
}
