package e2e

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

// launchedSweep has a recipe, and a row, a log and GPU readings for each job.
func launchedSweep(record J, node, setting, arguments string, clock int, speed float64) Files {
	folder := Files{"run.json": record,
		"configs/nvidia-master.yaml": strings.Replace(f.PlannedMaster, "{tp: 8,", "{tp: 8, additional-settings: ["+setting+"],", 1)}
	for _, row := range f.PlannedRows(J{"model": "Qwen/Qwen3.5-FP8"}, 8, 16, 32) {
		job := fmt.Sprintf("qwen3.5_8k1k_fp8_sglang_conc%d_%s", row["conc"], node)
		row["tput_per_gpu"] = speed * row["tput_per_gpu"].(float64)
		folder["bmk_"+job+"/agg.json"] = row
		folder["server_logs_"+job+"/server.log"] = fmt.Sprintf("loading\nserver_args=ServerArgs(port=%d, max_running_requests=%d, %s)\n", clock, row["conc"], arguments)
		folder["gpu_metrics_"+job+"/gpu_metrics.csv"] = fmt.Sprintf("timestamp,index,utilization.gpu,clocks.current.sm\n0,0,0,300\n1,0,99,%d\n", clock)
	}
	return folder
}

func TestACommentSaysWhyALineMovedAlsoAfterAnUpgradeAndRetention(t *testing.T) {
	w := commentingWarehouse(t)
	w.ingest(launchedSweep(f.Official(1, "2026-09-01"), "h100-cw_00", "BATCH=64", "chunk_size=16384, api_key=None", 1980, 1),
		launchedSweep(f.Unofficial(2, "2026-09-02"), "h100-cw_01", "BATCH=32", "chunk_size=4096, api_key='hunter2'", 1600, 0.85))
	before := w.markdown("runs/2/comparison", "both")
	matchesGoldenComment(t, "explained", before)
	contains(t, before, "`--chunk-size` `16384` → `4096`", "the GPU clock fell from 1,980 to 1,600 MHz")
	if _, body := w.request(http.MethodGet, "/api/v2/runs/2/comparison"); bytes.Contains(body, []byte("hunter2")) {
		t.Error("the comparison shows a key from the log")
	}
	w.get("/api/v2/runs/2/comparison").at("curves 0 lines 0 evidence clues").are(J{"topic": "clocks", "baseline": 1980, "new": 1600})

	conn, err := pgx.Connect(t.Context(), w.databaseURL)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	w.execute(conn, `UPDATE file_facts SET (unread, arguments, gpu_load) = (true, NULL, NULL)`)
	w.ixw("migrate")
	if removed, err := w.store.ExpireAttachments(t.Context(), time.Now().Add(time.Hour)); err != nil || removed == 0 {
		t.Fatalf("retention removed %d files: %v", removed, err)
	}
	for _, w := range []*warehouse{w, w.exportedCopy()} {
		contains(t, w.ixw("compare", "2"), "--chunk-size 16384 → 4096", "the recipe's additional-settings.BATCH 64 → 32",
			"node h100-cw_00 → h100-cw_01", "the GPU clock fell from 1,980 to 1,600 MHz")
	}
}

// Otherwise a run could make a comparison, or a writer, hold its points times its files.
func TestAJobsFilesAreReadForABoundedNumberOfItsPoints(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(Files{"run.json": f.Unofficial(1, "2026-09-01"), "bmk_job/agg.json": f.Sweep(nil, concsUpTo(300)...),
		"server_logs_job/server.log":      "server_args=ServerArgs(chunk_size=4096)\n",
		"gpu_metrics_job/gpu_metrics.csv": "timestamp,index,utilization.gpu\n0,0,99\n"})
	err := w.store.Read(t.Context(), func(s *store.Snapshot) error {
		points, _, err := s.Results(t.Context(), 1, 1)
		err = errors.Join(err, s.LoadGPUUse(t.Context(), 1, points))
		var ids []int64
		withReadings := 0
		for _, p := range points {
			ids = append(ids, p.ID)
			withReadings += len(p.GPUUse)
		}
		logs, logsErr := s.PointFiles(t.Context(), ids, domain.ServerLog)
		files, filesErr := s.JobFiles(t.Context(), ids)
		if withReadings != 256 || len(logs) != 256 || len(files) != 2 {
			t.Errorf("%d points have readings and %d a log, want 256; the job's 2 files are held %d times", withReadings, len(logs), len(files))
		}
		return errors.Join(err, logsErr, filesErr)
	})
	if err != nil {
		t.Fatal(err)
	}
	contains(t, w.body("/api/v1/server-log?id="+w.idOf("run_id=1&conc=300")), "chunk_size")
}

func TestAPointsPageCutsALongCommand(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(Files{"run.json": f.Unofficial(1, "2026-09-01"), "bmk_agentic_job/row.json": f.Row(f.Agentic),
		"agentic_job/vllm_command.txt": "vllm serve " + strings.Repeat("word ", 40_000)})
	page := w.body("/points/" + w.idOf("run_id=1"))
	contains(t, page, "vllm serve word", "…")
	if words := strings.Count(page, "word "); words > 8000/len("word ") {
		t.Errorf("the page has %d of the command's words", words)
	}
}

func TestResultsOnDiskHaveTheirLaunchArgumentsCompared(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	before := launchedSweep(f.Official(1, "2026-09-01"), "h100-cw_00", "BATCH=64", "chunk_size=16384", 1980, 1).Write(t)
	after := launchedSweep(f.Unofficial(2, "2026-09-02"), "h100-cw_00", "BATCH=64", "chunk_size=4096", 1980, 1).Write(t)
	w.ingestPaths(before)

	contains(t, w.ixw("compare", after), "What changed: --chunk-size 16384 → 4096.")
	contains(t, w.ixw("compare", after, "--baseline-path", before), "What changed: --chunk-size 16384 → 4096.")
}

// The pair is one point that InferenceX measured twice, as SemiAnalysisAI/InferenceX-app keeps it.
func TestTheRealPairsCommentNamesItsCacheHitRate(t *testing.T) {
	w := commentingWarehouse(t)
	for i, record := range []J{f.Official(1, "2026-09-24"), f.Unofficial(2, "2026-09-25")} {
		row, err := os.ReadFile(filepath.Join(f.Shared(t, "data/real/agentx-2026-09"), fmt.Sprintf("attempt%d.json", i+1)))
		if err != nil {
			t.Fatal(err)
		}
		w.ingest(Files{"run.json": record, f.Benchmarks: row})
	}
	comment := w.markdown("runs/2/comparison", "en")
	matchesGoldenComment(t, "real-pair", comment)
	contains(t, comment, "Queueing or prefill is slower (median TTFT +37.2%)", "the GPU cache hit rate fell from 0.36 to 0.29")
}
