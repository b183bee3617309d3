package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/inferencex/ixw/ingest"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

func TestAnAttemptThatPostgresRefusesCostsNoOtherOfItsBatch(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.execute(w.connect(), `ALTER TABLE published_lines ADD CHECK (run_id <> 2)`) // among the last of a run's writes
	var paths []string
	for id := range int64(3) {
		paths = append(paths, run(f.Official(id+1, "2026-09-01"), f.Sweep(J{"isl": 100 + id/2}, 4, 8)).Write(t))
	}
	var outcomes []string
	err := ingest.Paths(t.Context(), w.store, paths, ingest.Options{Report: func(o ingest.Outcome) {
		outcomes = append(outcomes, fmt.Sprintf("%d of %d: %d stored, failed %t", o.Done, o.Total, len(o.Attempts), o.Err != nil))
	}})
	want := "1 of 3: 1 stored, failed false; 2 of 3: 0 stored, failed true; 3 of 3: 1 stored, failed false"
	if got := strings.Join(outcomes, "; "); err != nil || got != want {
		t.Fatalf("outcomes = %s, %v; want %s", got, err, want)
	}
	w.store.AwaitWatchers(t.Context())
	w.get("/api/v2/runs").at("items").each("id").are("3", "1")
	w.get("/api/v1/availability").each("isl").are(100, 101)
	w.ixw("verify")
}

func TestManyAttemptsAtOnceAreStoredAndReportedAsOneByOne(t *testing.T) {
	t.Parallel()
	together, apart := newWarehouse(t), newWarehouse(t)
	var paths []string
	var reports []any
	for attempt := 1; attempt <= 5; attempt++ {
		record := f.Official(1, "2026-09-01", J{"run_attempt": attempt, "run_started_at": fmt.Sprintf("2026-09-0%dT12:00:00Z", attempt)})
		rows := append(f.Sweep(nil, 4, 8*attempt), f.Row(J{"conc": 1, "tput_per_gpu": 100 + attempt}))
		paths = append(paths, run(record, rows).Write(t))
		reports = append(reports, apart.ingestPaths(paths[attempt-1]).items()[0].data)
	}
	together.ingestPaths(paths...).are(reports...)
	const latest = "/api/v1/benchmarks?model=qwen3.5"
	together.get(latest).each("metrics").is(apart.get(latest).each("metrics").data)
	together.ingestPaths(paths...).each("unchanged").are(true, true, true, true, true)
	together.ixw("verify")
}
