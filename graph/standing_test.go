package graph_test

import (
	"testing"

	"github.com/inferencex/ixw/internal/testkit/fixture"
)

func TestAStandingIsThatOfREST(t *testing.T) {
	t.Parallel()
	s := demoSite(t)
	want := at(s.rest(t, "runs/34429032159/standing?at=100&tier=retail"), "items.0")
	got := at(s.ask(t, `{ standing(run: 34429032159, at: 100, tier: retail) { items { summary places { rank y usdPerMillionTotalTokens } } } }`), "standing.items.0")
	agree(t, at(got, "summary"), at(want, "summary"))
	agree(t, at(got, "places.0.rank"), 1)
	agree(t, at(got, "places.*.y"), at(want, "frontiers.*.at.y"))
	agree(t, at(got, "places.0.usdPerMillionTotalTokens"), at(want, "frontiers.0.at.cost.usd_per_million_total_tokens"))

	got = s.ask(t, `{ standing(results: %q, at: 100, prices: [{hardware: "newchip", usdPerGpuHour: 36}],
		set: ["hardware=newchip", "framework=vllm", "precision=fp8", "tp=1", "isl=8192", "osl=1024"]) {
		items { places { hardware own atLeast usdPerMillionTotalTokens } } } }`, fixture.Bytes(fixture.VLLM(4, 100_000)))
	agree(t, at(got, "standing.items.0.places.0"), J{"hardware": "newchip", "own": true, "atLeast": 100_000, "usdPerMillionTotalTokens": 0.1})
}
