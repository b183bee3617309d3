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
