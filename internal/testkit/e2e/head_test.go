package e2e

import (
	"net/http"
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

func TestEveryGetAnswersHeadToo(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4)))
	paths := []string{"/api/v2/points?format=csv", "/api/v2/evals?format=parquet"}
	for _, route := range w.servedRoutes() {
		if route.Method == http.MethodGet && route.Path != "/metrics" {
			paths = append(paths, examplePath(route))
		}
	}
	for _, path := range paths {
		head, _ := w.request(http.MethodHead, path) // First, so that it fills the cache.
		get, body := w.request(http.MethodGet, path)
		if head.status != get.status || head.Get("ETag") != get.Get("ETag") || get.status == http.StatusOK && len(body) == 0 {
			t.Errorf("%s: HEAD gives %d %s, and GET %d %s with %d bytes", path, head.status, head.Get("ETag"), get.status, get.Get("ETag"), len(body))
		}
	}
}
