//go:build faults

package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"sync"
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

// cacheFigure reads one of the reply cache's metrics.
func (w *warehouse) cacheFigure(name string) int {
	w.Helper()
	_, body := w.request(http.MethodGet, "/metrics", "Authorization", "Bearer "+adminToken)
	match := regexp.MustCompile(`(?m)^ixw_cache_` + name + ` (\S+)$`).FindSubmatch(body)
	if match == nil {
		w.Fatalf("no ixw_cache_%s in %.500s", name, body)
	}
	figure, _ := strconv.ParseFloat(string(match[1]), 64)
	return int(figure)
}

func TestManyCallersOfOneUncachedReplyCauseOneComputation(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4, 8)))
	w.serve()
	locker, watcher := w.connect(), w.connect()
	w.execute(locker, `BEGIN; LOCK published_curves`) // The first computation cannot end before all callers are there.

	const callers = 30
	var all sync.WaitGroup
	for i := range callers {
		all.Go(func() {
			encoding := []string{"", "gzip", "br"}[i%3]
			t.Run(fmt.Sprint("caller ", i), func(t *testing.T) {
				r, body := (&warehouse{T: t, baseURL: w.baseURL}).request(http.MethodGet, latest, "Accept-Encoding", encoding)
				if r.status != http.StatusOK || r.Get("Content-Encoding") != encoding || len(body) < 100 {
					t.Errorf("status %d, encoding %q, %d bytes", r.status, r.Get("Content-Encoding"), len(body))
				}
			})
		})
	}
	const computing = `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'relation'`
	w.eventually("all callers wait", func() bool { return w.cacheFigure("misses_total") == callers && w.number(watcher, computing) > 0 })
	if n := w.number(watcher, computing); n != 1 {
		t.Errorf("%d computations at once, want 1", n)
	}
	// The lock queues behind the waiting computation, so a later one would never end.
	w.execute(locker, `ROLLBACK; BEGIN; LOCK published_curves`)
	all.Wait()
}

func TestDistinctParametersCannotGrowTheCachePastItsBound(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	heavy := J{}
	for i := range 150 {
		heavy[fmt.Sprintf("a_metric_with_a_rather_long_name_%d", i)] = 1234.5678
	}
	concs := make([]int, 100)
	for i := range concs {
		concs[i] = i + 1
	}
	w.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(heavy, concs...)))
	w.serve("--rate-limit", "0")

	const bound = 64 << 20
	for n, sent := 0, 0; sent < 2*bound; n++ {
		r, body := w.request(http.MethodGet, fmt.Sprint(latest, "&n=", n))
		if sent += len(body); r.status != http.StatusOK || len(body) < 500_000 {
			t.Fatalf("status %d with %d bytes", r.status, len(body))
		}
	}
	if held := w.cacheFigure("bytes"); held < bound/2 || held > bound {
		t.Errorf("the cache holds %d bytes, want most of %d", held, bound)
	}
}
