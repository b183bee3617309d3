package e2e

import (
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

const qwenFrontier = "/api/v2/frontier?model=qwen3.5&isl=8192&osl=1024"

func TestAnOperatorsHardwareIsRankedAndPricedAlsoAfterARestore(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ixw("catalog", "add", "hardware", "x900", "--vendor", " amd", "--hyperscaler-price", "9", "--all-in-kw", "2")
	w.ixw("catalog", "add", "hardware", "x900", "--hyperscaler-price", "3.6")
	w.exits(2, "catalog", "add", "hardware", "x900", "--retail-price", "-1")
	w.exits(2, "catalog", "add", "model", "m9", "--vendor", "Acme")
	w.ingest(run(f.Official(1, "2026-09-01"), interactive(nil, 100, 1000, 40, 2000), interactive(J{"hw": "x900"}, 60, 5000)))

	for _, w := range []*warehouse{w, w.rebuilt(0)} {
		w.get(qwenFrontier+"&at=50").at("items").are(
			J{"hardware": "x900", "vendor": "AMD", "at": J{"rank": 1, "y": nil, "at_least": 5000, "tokens_per_second_per_megawatt": 2.5e6,
				"cost": J{"usd_per_million_total_tokens": 0.2, "usd_per_gpu_hour": 3.6, "price_basis": "hyperscaler", "at_most": true}}},
			J{"hardware": "h100", "at": J{"rank": 2, "at_least": nil, "cost": J{"at_most": false}}})
	}
}

func TestTheHistoryOfAFrontierIsItsReadingOnEachDay(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Official(1, "2026-09-01"), interactive(nil, 100, 1000, 40, 2000)),
		with(run(f.Official(2, "2026-09-02"), interactive(J{"tp": 4}, 60, 3000)), Files{f.Changelog: f.AppendOnly}),
		run(f.Official(3, "2026-09-03"), interactive(nil, 30, 900)),
		run(f.Official(4, "2026-09-04"), interactive(nil, 50, 9000)),
		run(f.Official(5, "2026-09-05"), interactive(nil, 50, 1800)),
		run(f.Unofficial(6, "2026-09-06"), interactive(nil, 50, 7000)))
	w.ixw("runs", "withdraw", "4", "--reason", "bad node")

	const question = "model=qwen3.5&isl=8192&osl=1024&at=50&tier=retail"
	values := w.get("/api/v2/frontier/history?" + question).at("items 0 values")
	values.are(J{"date": "2026-09-01", "interpolated": true}, J{"date": "2026-09-02", "at_least": 3000},
		J{"date": "2026-09-03", "y": nil, "at_least": nil}, J{"date": "2026-09-05", "y": 1800, "cost": J{"usd_per_gpu_hour": 2}})
	for _, value := range values.items() {
		reading := w.get("/api/v2/frontier?" + question + "&date=" + value.at("date").text()).at("items 0 at")
		value.is(f.With(reading.data.(J), J{"rank": nil}))
	}
	w.get("/api/v2/frontier/history?" + question + "&date=2026-09-02").at("items 0 values").count(2)
	contains(t, w.getStatus(400, "/api/v2/frontier/history?model=qwen3.5&isl=8192&osl=1024").at("detail").text(), "at: ")
	contains(t, w.getStatus(400, qwenFrontier+"&tier=cheap").at("detail").text(), "hyperscaler or retail")
}
