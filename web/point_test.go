package web_test

import (
	"net/http"
	"strings"

	"github.com/inferencex/ixw/internal/demo"
	"github.com/inferencex/ixw/internal/testkit/fixture"
)

const (
	tracedRun  = 308
	tracedConc = `.deltas tbody th[scope=row] a`
)

// longTrace has more requests than a page could show one by one, and a log with a secret and markup.
func longTrace() Files {
	var requests strings.Builder
	for i := range 3000 {
		requests.WriteString(fixture.Request(float64(i), 1000+i))
	}
	requests.WriteString(fixture.Request(5, 7, J{"was_cancelled": true}) + fixture.Request(0, 7, J{"benchmark_phase": "warmup"}))
	requests.WriteString(strings.Repeat(fixture.FailedRequest(9), 3))
	log := "start\n" + strings.Repeat("an ordinary line\n", 3000) + "\x1b[31mERROR\x1b[0m <b>refused</b> hf_" + strings.Repeat("a", 34) + "\nend\n"
	return Files{"run.json": fixture.Unofficial(tracedRun, "2026-05-08"), "agentic_a/" + fixture.RequestFile: requests.String(), "agentic_a/server.log": log,
		"bmk_agentic_a/row.json": fixture.Row(fixture.Agentic, J{"infmax_model_prefix": "llama70b", "hw": "b300"})}
}

func agenticPoint(b *browser) {
	b.open(inference(demo.Agentic))
	b.shows("h1", "Synthetic example")
	b.shows(".curve", "example/synthetic-traces", "lmcache", "p90 end-to-end interactivity", "Mean prefix cache hit rate")
	b.counts(`.plot .mark[href^="/points/"]`, 6)
	b.follow(tracedConc)
	b.shows("h1", "concurrency 2")
	b.shows(".standing", "Unofficial result")
	b.shows("#provenance", demo.Agentic, "example/synthetic-engine:v2", "example/synthetic-traces", "lmcache", "synthetic_conc2.json")
	b.counts("#requests figure", 5)
	b.counts("#server figure", 5)
	b.counts("#gpus figure", 3)
	b.shows("#gpus", "4 GPUs")
	b.shows("#log", "This log is synthetic")
	b.isUsable()

	b.open("/inference?model=minimaxm2.5")
	b.shows("header", "Data set: example/synthetic-traces")
}

func pointsLog(b *browser) {
	b.allowScripts(false)
	b.open(inference(tracedRun))
	b.shows(".axis-title", "p90 end-to-end interactivity") // Its row has no interactivity, but its trace does.
	b.follow(tracedConc)
	point := b.address()
	b.shows("#requests", "3,000 answered, 4 failed or cancelled, and 1 in the warm-up")
	b.shows(".verdict", "3 of its requests failed (0.1%)")
	b.shows("#server", "No metrics of the server")
	if _, page := b.get(http.StatusOK, point); len(page) > 150_000 || strings.Contains(page, "refused") {
		b.Errorf("the page has %d bytes, or all of the log", len(page))
	}
	b.submit("find", "REFUSED")
	b.lists(".matches pre", "ERROR <b>refused</b> ***REDACTED***")
	b.lists(".matches mark", "refused")
	b.follow(".matches a")
	b.shows(".log", "ERROR <b>refused</b>", "end")

	b.refuses(http.StatusNotFound, "/points/5", "No point has the id 5")
	b.refuses(http.StatusBadRequest, "/points/five", "whole number")
	b.refuses(http.StatusNotFound, point+"?file=other.log", "has no log")
	b.refuses(http.StatusBadRequest, point+"?offset=-1", "whole number")
	b.refuses(http.StatusBadRequest, point+"?find="+strings.Repeat("a", 257), "at most 256")
}

func fixedLengthPoint(b *browser) {
	b.open(bump)
	b.follow(tracedConc)
	b.shows("#provenance", demo.ImageBump, "sha256:")
	b.counts("#requests, #server", 0)
	b.shows("main", "No GPU readings", "No log is stored")
}
