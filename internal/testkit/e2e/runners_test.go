package e2e

import (
	"fmt"
	"net/http"
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

// rotatingSweep moves its nine points on by one node each day. Node 2 is slow, and on it one more job leaves only a log.
func rotatingSweep(record J, day int) Files {
	folder := Files{"run.json": record,
		"run-stats/run_stats.json": J{"h100-cw": J{"n_success": 9, "total": 10}, "h100-dgxc": J{"n_success": 0, "total": 2}},
		"server_logs_qwen3.5_8k1k_fp8_sglang_conc99_h100-cw_02/server.log": "out of memory\n"}
	for i, row := range f.Sweep(nil, 1, 2, 4, 8, 16, 32, 64, 128, 256) {
		node := (i + day) % 3
		if node == 2 {
			row["tput_per_gpu"] = 0.92 * row["tput_per_gpu"].(float64)
		}
		job := fmt.Sprintf("qwen3.5_8k1k_fp8_sglang_conc%d_h100-cw_0%d", row["conc"], node)
		folder["bmk_"+job+"/agg.json"] = row
		folder["server_logs_"+job+"/server.log"] = "ready\n"
	}
	return folder
}

func TestASlowNodeIsFoundAndClustersKeepTheirJobs(t *testing.T) {
	w := commentingWarehouse(t)
	w.get("/api/v2/runners").at("items").count(0)
	var folders []Files
	for day := 1; day <= 6; day++ {
		folders = append(folders, rotatingSweep(f.Official(int64(day), fmt.Sprintf("2026-09-0%d", day)), day))
	}
	w.ingest(append(folders, rotatingSweep(f.Unofficial(7, "2026-09-06"), 7))...)

	all := w.get("/api/v2/runners").at("items")
	all.are(
		J{"kind": "cluster", "name": "h100-cw", "hardware": "h100", "jobs": J{"succeeded": 54, "total": 60}, "results": 54, "compared": 0, "verdict": "unclear"},
		J{"kind": "node", "name": "h100-cw_00", "cluster": "h100-cw", "jobs": J{"succeeded": 18, "total": 18}, "verdict": "not_slow"},
		J{"name": "h100-cw_01", "verdict": "not_slow"},
		J{"name": "h100-cw_02", "jobs": J{"succeeded": 18, "total": 24}, "results": 18, "compared": 18, "runs": 6, "verdict": "slow",
			"reason": "Typically 8.0% slower than the same points elsewhere."},
		J{"kind": "cluster", "name": "h100-dgxc", "jobs": J{"succeeded": 0, "total": 2 * 6}, "results": 0, "typical_pct": nil})

	// Two days are too few to judge, though their results keep their levels.
	w.get("/api/v2/runners?from=2026-09-02&to=2026-09-03").at("items 3").is(J{"jobs": J{"total": 8}, "compared": 6, "runs": 2, "verdict": "unclear"})
	contains(t, w.getStatus(400, "/api/v2/runners?from=yesterday").at("detail").text(), "from")
	w.get("/api/v1/reliability").at("0").is(J{"hardware": "h100", "n_success": 9, "total": 12})

	_, page := w.request(http.MethodGet, "/runners")
	contains(t, string(page), `<a href="#at-node-h100-cw_02">h100-cw_02</a> (-8.0%)`, "18 of 24")
	_, file := w.request(http.MethodGet, "/runners?format=csv&to=2026-09-01")
	contains(t, string(file), "cluster,h100-dgxc,h100-dgxc,h100,0,2,0,0,0,,unclear")
}

func TestJobSuccessIsNotOverstated(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingestExits(1, Files{"run.json": f.Official(1, "2026-09-01"), f.Stats: J{"h100-cw": J{"n_success": 3, "total": 2}},
		"bmk_q_conc4_h100-cw_01/agg.json": f.Row(J{"conc": 4}), "bmk_q_conc8_h100-cw_01/agg.json": f.Row(J{"conc": "many"})}.Write(t))

	w.get("/api/v2/runners").at("items").each("jobs").are(J{"succeeded": 2, "total": 2, "success_pct": 100}, J{"succeeded": 1, "total": 2})
}
