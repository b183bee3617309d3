package e2e

import (
	"strings"
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

func masterWith(key string) string {
	return key + `: {model-prefix: qwen3.5, runner: h100, precision: fp8, framework: sglang, scenarios: {
  fixed-seq-len: [{isl: 8192, osl: 1024, search-space: [{tp: 8, conc-list: [4]}]}]}}`
}

func TestConfigFilesAreThoseOfTheTestedCommit(t *testing.T) {
	w, github := connected(t)
	onMain, tested := strings.Repeat("a", 40), strings.Repeat("b", 40)
	github.SetFiles(onMain, Files{"configs/nvidia-master.yaml": masterWith("on-main")})
	github.SetFiles(tested, Files{"configs/apple-master.yaml": masterWith("tested"), "configs/deprecated/amd-master.yaml": masterWith("deprecated"),
		"configs/runners.yaml": "[", "infx/evals/thresholds.yaml": "default: {gsm8k: 0.99}"})
	manual := J{"path": ".github/workflows/e2e-tests.yml", "event": "workflow_dispatch", "head_sha": onMain}
	results := Files{f.Benchmarks: f.Sweep(nil, 4), f.Evals: []J{f.Eval()}}
	github.Add(with(results, Files{"run.json": f.Official(1, "2026-09-01", manual), f.Changelog: f.With(f.Entries(J{}), J{"head_ref": tested})}))
	github.Add(with(results, Files{"run.json": f.Official(2, "2026-09-01", manual, J{"name": "e2e Test - " + tested})}))
	github.Add(with(results, Files{"run.json": f.Official(3, "2026-09-01", manual)}))
	for id := int64(1); id <= 3; id++ {
		w.pullHere(github, id)
	}

	w.points("run_id=1").are(J{"config_key": "tested"})
	w.points("run_id=2").are(J{"config_key": "tested"})
	w.points("run_id=3").are(J{"config_key": "on-main"})
	w.compare(1).at("evals 0 threshold").is(0.99)
}

func TestArtifactsWithoutAZipAreRead(t *testing.T) {
	w, github := connected(t)
	rows := f.Sweep(nil, 4, 8, 16)
	github.Add(Files{"run.json": f.Official(1, "2026-09-01"), f.Benchmarks: "", f.Evals: "", "bmk_a/x": "", "bmk_b/x": "", "bmk_c/x": "", "other/x": ""})
	github.StoreUnzipped("results_bmk", "agg_bmk.json", rows[:1])
	github.StoreUnzipped("eval_results_all", "eval_results_all", []J{f.Eval()})
	github.StoreUnzipped("bmk_a", "agg_a.json", rows[0])
	github.StoreUnzipped("bmk_b", "agg_b.json", rows[1])
	github.StoreUnzipped("bmk_c", "bmk_c.json", rows[2])
	github.StoreUnzipped("other", "other.json", rows)

	contains(t, strings.Join(w.pullHere(github, 1).Warnings, "\n"), `ignored "other.json"`)
	w.get("/api/v2/runs/1").is(J{"point_count": 3, "eval_count": 1, "report": J{"rejected": 0}})
}
