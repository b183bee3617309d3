package e2e

import (
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

func TestABaselineMayBeAnAttemptOrAShortDigestAndLinksKeepIt(t *testing.T) {
	w := commentingWarehouse(t)
	pinned := J{"image": "example/engine@sha256:" + strings.Repeat("ab", 32), "tput_per_gpu": 1000}
	w.ingest(
		run(f.Official(1, "2026-09-01"), []J{f.Row(pinned)}),
		run(f.Unofficial(2, "2026-09-02"), []J{f.Row(J{"tput_per_gpu": 2000})}),
		run(f.Unofficial(2, "2026-09-02", J{"run_attempt": 2}), []J{f.Row(J{"tput_per_gpu": 1000})}),
		run(f.Unofficial(3, "2026-09-03"), []J{f.Row(J{"tput_per_gpu": 1000})}))
	first := "baseline_run=" + url.QueryEscape(f.URL(2)+"/attempts/1")
	for query, want := range map[string]J{
		"3/comparison?baseline_run=2":                 {"verdict": "unchanged", "baseline": J{"run_id": "2", "attempt": 2}},
		"3/comparison?" + first:                       {"verdict": "regressed", "baseline": J{"run_id": "2", "attempt": 1}},
		"2/comparison?" + first:                       {"verdict": "regressed", "baseline": J{"run_id": "2", "attempt": 1}},
		"2/comparison?baseline_run=2":                 {"verdict": "no_baseline"},
		"3/comparison?baseline_image=sha256:abababab": {"verdict": "unchanged", "baseline": J{"run_id": "1"}},
	} {
		w.get("/api/v2/runs/" + query).at("curves").are(want)
	}
	contains(t, w.getStatus(404, "/api/v2/runs/3/comparison?baseline_run="+url.QueryEscape(f.URL(2)+"/attempts/3")).at("detail").text(), "no attempt 3")
	contains(t, w.ixw("compare", "3", "--baseline-run", f.URL(2)+"/attempts/1"), "Baseline: run 2, attempt 1", "http://127.0.0.1:8080/inference?unofficialRun=3&baseline_run=")

	links := regexp.MustCompile(`\(`+commentBase+`([^)#]*)#?([^)]*)\)`).FindAllStringSubmatch(w.markdown("runs/3/comparison?attempt=1&"+first, "en"), -1)
	if len(links) < 4 {
		t.Fatalf("the comment links to %q, and not to the evidence and three pages", links)
	}
	for _, link := range links {
		_, page := w.request(http.MethodGet, link[1])
		contains(t, link[1], "attempt=1")
		contains(t, string(page), "Compared with attempt 1 of run 2.", `id="`+link[2])
	}
	_, refusal := w.request(http.MethodGet, "/inference?unofficialRun=3&baseline_image=sha256:0000000")
	contains(t, string(refusal), "o official run has used", `name="baseline_image" value="sha256:0000000"`)
}

func TestTablesShowAnyMetricAndAWarningCanFailTheCommand(t *testing.T) {
	w := commentingWarehouse(t)
	w.ingest(
		run(f.Official(1, "2026-09-01"), f.Sweep(J{"p99_ttft": 1, "avg_power_w": 500}, 4, 8)),
		run(f.Unofficial(2, "2026-09-02"), f.Sweep(J{"p99_ttft": 1, "avg_power_w": 550}, 4)))
	const path = "runs/2/comparison?metrics=p99_ttft,avg_power_w"
	contains(t, w.markdown(path, "both"), "| 4 | 1000 → 1000 (0.0%) | ", "(+10.0%)")
	contains(t, w.markdown("baselines?config_key=qwen3.5-fp8-h100-sglang&metrics=avg_power_w", "en"), "| 8 | 500")
	contains(t, w.getStatus(400, "/api/v2/runs/2/comparison?format=markdown&metrics=p99_tft").at("detail").text(), "did you mean p99_ttft")

	table, _ := w.exits(3, "compare", "2", "--metrics", "avg_power_w", "--fail-on", "warn")
	contains(t, table, "Gate: warn", "(+10.0%)")
	if remote, _ := w.client().exits(0, "compare", "2", "--metrics", "p99_ttft", "--metrics", "avg_power_w", "--format", "markdown", "--gate"); remote != w.markdown(path, "en") {
		t.Errorf("through a server, the comment is:\n%s", remote)
	}
}

func TestResultsThatAreNotStoredGetTheWarningsOfAnIngest(t *testing.T) {
	w := commentingWarehouse(t)
	rows := []J{f.Row(J{"framework": "sglnag"}), f.Row(J{"hw": "z900"})}
	warning := w.ingest(run(f.Unofficial(1, "2026-09-01"), rows)).at("0 warnings 0").text()
	_, said, _ := strings.Cut(warning, ": ") // after the file's name
	contains(t, said, "sglnag")

	_, posted := w.send(http.MethodPost, "/api/v2/comparisons", f.Bytes(rows), "Content-Type", "application/json")
	contains(t, strings.ReplaceAll(string(posted), `\"`, `"`), said, `the catalog lacks the hardware "z900"`)
	contains(t, w.ixw("compare", filepath.Join(Files{"agg_bmk.json": rows}.Write(t), "agg_bmk.json")), said)
}
