package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

func TestTheIncumbentsRecordedRepliesReplay(t *testing.T) {
	t.Parallel()
	runs, replay := f.Shared(t, "data/runs"), f.Shared(t, "tools/replay-golden")
	w := newWarehouse(t)
	contains(t, w.ixw("ingest", runs), "Total of 669 attempts, 2194 rows read: 2186 accepted, 0 held, 0 failed, 0 rejected, 8 superseded")
	w.serve()

	output, err := exec.CommandContext(t.Context(), "python3", replay, w.baseURL).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	contains(t, string(output), "67 passed, 0 failed")
	w.newerRoutesAgreeWithTheRecordedOnes()
}

func TestEveryRealProducerFileIngests(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	for _, c := range []struct {
		path                                         string
		read, accepted, failed, rejected, superseded int
	}{
		{"2025-10-jobs", 134, 84, 0, 20, 30},
		{"2025-10-sweeps", 956, 956, 0, 0, 0},
		{"2025-10-sweeps/older", 404, 309, 0, 0, 95},
		{"2025-10-sweeps/older/18577146883-4294637174-results_70b_8k1k__agg_70b_8k1k.json", 0, 0, 0, 0, 0},
		{"2025-11-sweeps", 307, 307, 0, 0, 0},
		{"fixed-2026-06", 2, 2, 0, 0, 0},
		{"agentx-2026-04", 20, 20, 0, 0, 0},
		{"agentx-2026-06/glm5.1-mi355x", 24, 12, 0, 0, 12},
		{"agentx-2026-06/kimik2.5-b200", 56, 22, 2, 10, 22},
		{"agentx-2026-06/minimaxm2.5-mi355x", 32, 16, 0, 0, 16},
		{"agentx-2026-06/qwen3.5-mi355x", 42, 26, 0, 0, 16},
		{"zips-2026-06", 39, 14, 0, 25, 0},
		{"zips-2026-06/results_bmk-1.zip", 20, 0, 0, 20, 0},
		{"zips-2026-06/results_bmk-16.zip", 14, 14, 0, 0, 0},
		{"agentx-2026-07/run-29003473063", 5, 5, 0, 0, 0},
		{"agentx-2026-07/run-29337493492", 2, 2, 0, 0, 0},
		{"agentx-2026-09", 2, 1, 0, 0, 1},
		{"evals/supplemental-evals.json", 66, 48, 0, 0, 18},
		{"evals/results_2026-10-20T12-44-07.949988.json", 1, 0, 0, 1, 0},
	} {
		reports := w.ingestExits(min(c.rejected, 1), f.Shared(t, "data/real/"+c.path))
		reports.path = c.path
		reports.are(J{"status": "unofficial", "read": c.read, "accepted": c.accepted, "held": 0, "failed": c.failed, "rejected": c.rejected, "superseded": c.superseded})
		w.get("/api/v2/runs/" + reports.at("0 run_id").text() + "/comparison")
	}
	_, complaint := w.exits(1, "ingest", f.Shared(t, "data/real/side-files-h200"))
	contains(t, complaint, "does not say what was measured: give --hardware, --framework, --precision, --tp, --isl, --osl")
}

// real ingests real files as one run, beside a folder of master files if one is named.
func (w *warehouse) real(runID, path, configs string) value {
	w.Helper()
	dir := w.TempDir()
	err := os.CopyFS(dir, os.DirFS(f.Shared(w, "data/real/"+path)))
	if err == nil && configs != "" {
		err = os.CopyFS(filepath.Join(dir, "configs"), os.DirFS(f.Shared(w, "data/real/"+configs)))
	}
	if err != nil {
		w.Fatal(err)
	}
	w.ingestExits(0, "--run-id", runID, dir)
	return w.points("limit=1000&run_id=" + runID)
}

func TestRealRowsFindTheirConfigKeys(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)

	sources := map[string]int{}
	for _, p := range w.real("1", "2025-11-sweeps", "configs-2025-11").items() {
		sources[p.at("config_key_source").text()]++
		p.at("config_key_candidates").count(0)
		if p.at("config_key_source").text() == "derived" {
			p.is(J{"hardware": "gb200", "disagg": true})
		}
	}
	if sources["master"] != 253 || sources["derived"] != 54 {
		t.Errorf("sources of keys = %v, want 253 master and 54 derived", sources)
	}

	for _, p := range w.real("2", "agentx-2026-07/run-29003473063", "configs-2026-07").items() {
		p.is(J{"config_key": "kimik2.7-fp4-mi355x-vllm-agentic", "config_key_source": "master", "config_key_candidates": []string{}})
	}
	w.real("3", "fixed-2026-06", "configs").count(2) // All 208 recipes and the thresholds can be read.
}

func TestRealRowsKeepTheirMeaning(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)

	w.real("1", "agentx-2026-09", "").are(J{"model": "dsv41flash", "hardware": "h100", "runner": "cluster:h100-dgxc", "gpus": 8,
		"benchmark_type": "agentic_traces", "dataset": "semianalysisai/cc-traces-weka-062126", "source": J{"file": "attempt2.json"},
		"image": J{"digest": "sha256:5921361fcf358cdde4df1968c941c14157f418613b099ad7f3e5aeed6427ae15", "digest_source": "reference"}})

	for _, p := range w.real("2", "agentx-2026-06/glm5.1-mi355x", "").items() {
		p.at("metrics p90_intvty").is(1 / p.at("metrics p90_itl").data.(float64))
	}
	for _, p := range w.real("3", "agentx-2026-04", "").items() {
		p.is(J{"gpus": 8, "topology": J{"decode_ep": 8}})
	}

	w.real("4", "2025-10-sweeps", "")
	w.points("run_id=4&hardware=gb200&spec_method=mtp&limit=1000").count(21)
	for _, p := range w.points("run_id=4&hardware=gb200&limit=1000").items() {
		p.is(J{"disagg": true, "gpus": p.at("topology decode_tp").data}) // tp is the total, and the halves are not added
	}
}
