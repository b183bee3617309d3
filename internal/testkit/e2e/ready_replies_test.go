package e2e

import (
	"net/http"
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

func ofModel(prefix string) J { return J{"infmax_model_prefix": prefix} }

func TestAWriteLeavesTheRepliesThatItCannotChange(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4, 8)))
	staysCached := func(path string, write Files) {
		t.Helper()
		before, _ := w.request(http.MethodGet, path)
		builds := w.scrape()["ixw_cache_builds_total"]
		w.ingest(write)
		status := w.statusOf(path, "If-None-Match", before.Get("ETag"))
		if more := w.scrape()["ixw_cache_builds_total"] - builds; status != http.StatusNotModified || more != 0 {
			t.Errorf("%s: status %d after %v builds, want 304 after none", path, status, more)
		}
	}
	staysCached(latest, run(f.Official(2, "2026-09-02"), f.Sweep(ofModel("dsr1"), 4)))
	staysCached("/api/v1/benchmarks/history?model=qwen3.5&isl=8192&osl=1024", run(f.Official(3, "2026-09-03"), f.Sweep(ofModel("dsr1"), 4)))
	staysCached(latest+"&date=2026-09-01&runId=1", run(f.Official(4, "2026-09-04"), f.Sweep(ofModel("dsr1"), 4)))
	staysCached("/api/v1/availability", run(f.Unofficial(5, "2026-09-05"), f.Sweep(nil, 4)))
}

func TestAReplyInUseIsRebuiltBeforeItsNextReader(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4)))
	w.get(latest).count(1)
	size := w.scrape()["ixw_cache_bytes"]
	w.ingest(run(f.Official(2, "2026-09-02"), f.Sweep(nil, 4, 8)))
	w.eventually("the larger reply is in the cache", func() bool { return w.scrape()["ixw_cache_bytes"] > size })
	w.get(latest).count(2)
	if misses := w.scrape()["ixw_cache_misses_total"]; misses != 1 {
		t.Errorf("%v readers waited, want only the first", misses)
	}
}
