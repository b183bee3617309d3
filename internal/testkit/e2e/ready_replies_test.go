package e2e

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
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

// randomWrite stores an attempt of one of a few runs, or changes a run's state. Some changes are refused, which is fine.
func (w *warehouse) randomWrite(random *rand.Rand, attempts map[int64]int) string {
	id := 1 + random.Int64N(5)
	if attempts[id] > 0 && random.IntN(2) == 0 {
		action := []string{"withdraw?", "restore?", "publish?date=2026-09-02&", "withdraw?attempt=1&"}[random.IntN(4)]
		path := fmt.Sprintf("/api/v2/runs/%d/%sreason=test", id, action)
		w.request(http.MethodPost, path, "Authorization", "Bearer "+adminToken)
		return path
	}
	attempts[id]++
	record := f.Official(id, fmt.Sprintf("2026-09-0%dT0%d:00:00Z", 1+id/3, id), J{"run_attempt": attempts[id]})
	if id == 3 {
		record = f.With(record, J{"event": "pull_request", "head_branch": "topic"})
	}
	model := []string{"qwen3.5", "dsr1", "newmodel"}[random.IntN(3)]
	folder := run(record, f.Sweep(f.With(ofModel(model), J{"median_intvty": 50, "output_tput_per_gpu": 100}), 4, 8<<random.IntN(4)))
	if random.IntN(4) == 0 {
		folder = with(folder, Files{f.Changelog: f.AppendOnly, f.Evals: []J{f.Eval()}})
	}
	w.ingest(folder)
	return fmt.Sprintf("attempt %d of run %d, of %s", attempts[id], id, model)
}

func TestCachedRepliesEqualUncachedOnesAfterAnyWrites(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	paths := []string{"/api/v1/availability?", "/api/v1/evaluations?", "/api/v1/workflow-info?date=2026-09-02", "/api/v2/runs?", "/api/v2/catalog?",
		"/api/v2/runs/3/comparison?"}
	for _, model := range []string{"qwen3.5", "dsr1", "newmodel"} {
		paths = append(paths,
			"/api/v1/benchmarks?model="+model,
			"/api/v1/benchmarks?date=2026-09-02&runId=4&model="+model,
			"/api/v1/benchmarks/history?isl=8192&osl=1024&model="+model,
			"/api/v1/tco-feed?model="+model,
			"/api/v2/frontier?isl=8192&osl=1024&model="+model)
	}
	random, attempts := rand.New(rand.NewPCG(15, 5)), map[int64]int{}
	var writes []string
	for step := range 30 {
		if step == 20 { // This key joins the replies of a model that no write of a run touches.
			w.ixw("catalog", "add", "model", "newmodel", "--name", "DeepSeek-R1-0528")
			writes = append(writes, "the catalog")
		} else {
			writes = append(writes, w.randomWrite(random, attempts))
		}
		for _, path := range paths {
			cached, cachedBody := w.request(http.MethodGet, path)
			fresh, freshBody := w.request(http.MethodGet, path+strings.Repeat("&", step+1)) // an address that nobody has asked for
			if cached.status != fresh.status || cached.Get("ETag") != fresh.Get("ETag") || !bytes.Equal(cachedBody, freshBody) {
				t.Fatalf("%s is stale after %q:\n%.500s\nwant\n%.500s", path, writes, cachedBody, freshBody)
			}
		}
	}
}
