package web_test

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/testkit/fixture"
)

const (
	hostile = `=1+1"'></title></textarea></svg><img class=planted src=x onerror=document.title=1><script>document.title=1</script>{{.}}`

	hostileBefore, hostileRun = 601, 602
)

// hostileRuns have markup in every text that a pull request's author can set.
func hostileRuns() []Files {
	folder := func(record J, image string) Files {
		row := J{"infmax_model_prefix": "glm5", "framework": hostile, "precision": hostile, "image": image, hostile: 1}
		return Files{"run.json": fixture.With(record, J{"name": hostile + strings.Repeat("W", 120), "head_sha": hostile, "html_url": "javascript:document.title=1"}),
			fixture.Benchmarks: append(sweep(1, row), fixture.Row(J{"hw": hostile}), fixture.Row(J{"conc": hostile})),
			fixture.Evals:      []J{fixture.Eval(J{"model_prefix": "glm5", "framework": hostile, "task": hostile})},
			fixture.Changelog:  fixture.Entries(J{"config-keys": []string{hostile}, "description": []string{hostile}, "pr-link": "javascript:document.title=1"})}
	}
	return []Files{folder(fixture.Official(hostileBefore, "2026-06-01"), "a"+hostile), folder(fixture.Official(hostileRun, "2026-06-02"), "b"+hostile)}
}

func hostileText(b *browser) {
	b.resize(phoneWidth)
	b.open(inference(hostileRun))
	history := b.attributes(`.deltas a[href^="/configs/"]`, "href")
	for _, path := range []string{"/?q=" + url.QueryEscape(hostile), inference(hostileRun), evaluation(hostileRun), details(hostileRun),
		"/inference?model=glm5", "/evaluation?model=glm5", history[slices.IndexFunc(history, func(path string) bool { return strings.Contains(path, "glm5") })]} {
		b.open(path)
		b.counts(".planted, body script, a[href^=javascript]", 0)
		if text := evaluate[string](b, `document.querySelector("main").textContent`); !strings.Contains(text, "<img class=planted") {
			b.Errorf("%s does not show the markup as text", path)
		}
		b.fitsWidth()
	}
	b.refuses(http.StatusBadRequest, inference(url.QueryEscape(hostile)), "is not a run")
	if name := b.records("/?status=withdrawn&format=csv")[0]["name"]; !strings.HasPrefix(name, "'"+hostile) {
		b.Errorf("the CSV has the name %q, which a spreadsheet would run", name)
	}

	// Twice, since the second answer comes from the cache.
	for _, path := range []string{bump, bump, details(77)} {
		status := map[bool]int{true: http.StatusOK, false: http.StatusNotFound}[path == bump]
		header, _ := b.get(status, path)
		if policy := header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'; script-src 'self';") || strings.Contains(policy, "unsafe") {
			b.Errorf("%s has the policy %q", path, policy)
		}
	}
}
