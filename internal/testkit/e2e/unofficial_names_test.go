package e2e

import (
	"strings"
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

func TestAnUnofficialRunsNamesAreAcceptedAndInNoList(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4)))
	const lists = `{ catalog { frameworks precisions specMethods metrics { name stored } } }`
	rest, graph := w.body("/api/v2/catalog?"), w.graphQL(lists, nil)
	unchanged := func(address string) {
		t.Helper()
		if now := w.body(address); now != rest {
			t.Errorf("the catalog has become %s", now)
		}
		w.graphQL(lists, nil).is(graph.data)
	}

	w.ingest(run(f.Unofficial(2, "2026-09-02"), f.Sweep(J{"framework": "novel", "novel_rate": 7.5}, 4)))
	unchanged("/api/v2/catalog?&")
	w.graphQL(`{ run(id: 2) { points(filter: {framework: "novel"}) { nodes { metric(name: "novel_rate") } } } }`, nil).
		at("run points nodes 0 metric").is(7.5)
	w.graphQL(`{ compare(from: {current: true}, to: {run: "2"}) { totalCount } }`, nil).at("compare totalCount").is(1)

	w.ixw("runs", "publish", "2")
	contains(t, w.body("/api/v2/catalog"), `"novel"`, `"novel_rate"`)
	w.ixw("runs", "withdraw", "2", "--reason", "test")
	unchanged("/api/v2/catalog")
}

func TestOnlyOfficialConfigKeysAreSuggested(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4)), run(f.Unofficial(2, "2026-09-02"), f.Sweep(J{"hw": "h200"}, 4)))
	unofficial := strings.Replace(f.PlannedKey, "h100", "h200", 1)

	slip := w.getStatus(404, "/api/v2/baselines?config_key="+strings.Replace(f.PlannedKey, "h100", "h20", 1)).at("detail").text()
	for _, reply := range []string{slip, w.body("/?q=sglang")} {
		if !strings.Contains(reply, f.PlannedKey) || strings.Contains(reply, unofficial) {
			t.Errorf("want %s and not %s in:\n%s", f.PlannedKey, unofficial, reply)
		}
	}
	w.get("/api/v2/history?config_key=" + unofficial)
}
