package e2e

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

// newerRoutesAgreeWithTheRecordedOnes checks the routes that have no recordings against those that have.
func (w *warehouse) newerRoutesAgreeWithTheRecordedOnes() {
	w.Helper()
	w.packedRoutesUnpackToThePlainOnes("model=dsr1&isl=8192&osl=1024")

	// The feed and pareto find the frontier apart, and at its measured points the feed must give their throughput.
	for _, hardware := range []string{"b200", "h200", "mi355x"} {
		frontier := w.get("/api/v1/pareto?model=dsr1&rawModel=dsr1&sequence=8k/1k&xMetric=median_intvty&yMetric=output_tput_per_gpu" +
			"&xDirection=max&yDirection=max&hardware=" + hardware).at("frontier")
		found := false
		for _, row := range w.get("/api/v1/tco-feed?model=dsr1&workloads=8192x1024&tiers=" + frontier.at("1 x").text()).at("rows").items() {
			if row.at("hardware").data == hardware {
				row.is(J{"frontier_points": len(frontier.items()), "is_interpolated": false})
				row.at("output_tput_per_gpu").near(frontier.at("1 y").data.(float64), 0.0005)
				found = true
			}
		}
		if !found {
			w.Errorf("the feed lacks %s", hardware)
		}
	}
}

func TestRealDrillDownFilesAreServedAsTheyCame(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	read := func(pattern string) []byte {
		t.Helper()
		paths, _ := filepath.Glob(f.Shared(t, "data/real/"+pattern))
		if len(paths) != 1 {
			t.Fatalf("%s: %v", pattern, fs.ErrNotExist)
		}
		content, err := os.ReadFile(paths[0])
		if err != nil {
			t.Fatal(err)
		}
		return content
	}
	const july = "agentx-2026-07/run-29003473063"
	w.ingestExits(0, "--run-id", "1", "--publish", f.Shared(t, "data/real/"+july))
	r, body := w.request(http.MethodGet, w.logOf("run_id=1&conc=1")+"&download=1")
	if string(body) != strings.ReplaceAll(string(read(july+"/server_logs_*/results/server.log")), "192.0.2.1", "***REDACTED***") {
		t.Errorf("status %d, and the log differs from the file in more than its one address", r.status)
	}
	// April's one log comes from another runner than the result of that name, so it is another job's.
	w.ingestExits(0, "--run-id", "2", "--publish", f.Shared(t, "data/real/agentx-2026-04"))
	w.asValue(ungap(w.get("/api/v1/benchmark-presence").at("log"))).count(1)

	w.ingest(with(run(f.Official(3, "2026-06-10"), f.Sweep(nil, 4)), Files{"gpu_metrics_a/gpu_metrics.csv": read("side-files-h200/*/gpu_metrics.csv")}))
	readings := w.get("/api/gpu-metrics?runId=3").at("artifacts 0 data")
	readings.count(3864)
	readings.at("0").is(J{"timestamp": "2026/06/10 20:34:26.165", "index": 0, "power": 76.1, "temperature": 30, "smClock": 345, "memClock": 3201, "gpuUtil": 0, "memUtil": 0})
}
