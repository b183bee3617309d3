package web_test

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/demo"
	"github.com/inferencex/ixw/internal/testkit/fixture"
)

func search(b *browser) {
	b.open("/")
	b.shows(".runs tbody tr:first-child", "Pass", demo.ImageBump, "Improved +25.7%", "Unofficial")
	first := b.attributes(".runs th > a", "href")
	b.follow("a[rel=next]")
	if second := b.attributes(".runs th > a", "href"); len(second) == 0 || slices.Contains(first, second[0]) {
		b.Errorf("the second page has %q, after %q", second, first)
	}
	b.follow(`a[href="/?status=withdrawn"]`)
	b.lists(".runs td:last-child", "Withdrawn", "Withdrawn")

	for text, want := range map[string]string{
		" " + demo.ImageBump:                                       bump,
		fixture.URL(34429032159) + "/job/5?pr=2952":                bump,
		fixture.URL(34422693420) + "/attempts/1":                   "/inference?attempt=1&unofficialRun=" + smoke,
		"https://dashboard.example" + evaluation(bigSweep):         evaluation(bigSweep),
		"https://dashboard.example/?unofficialrun=" + smoke:        inference(smoke),
		fixture.URL(34429032159) + ".":                             bump,
		"<https://ixw.example/runs/" + smoke + "?attempt=1>":       details(smoke) + "?attempt=1",
		"127.0.0.1:8080/configs/" + bumpKey:                        "/configs/" + bumpKey,
		"https://ixw.example/api/v2/runs/" + smoke + "/comparison": inference(smoke),
	} {
		b.same("address for "+text, []string{b.find(text).address}, want)
	}
	for text, want := range map[string][]string{
		"https://github.com/SemiAnalysisAI/InferenceX/pull/2952/files": {bump, details(cancelled)},
		"2952": {bump, details(cancelled)},
		"github.com/SemiAnalysisAI/InferenceX/pull/2952.": {bump, details(cancelled)},
		"PR #2952":                         {bump, details(cancelled)},
		"(inferencemax/inferencemax#2952)": {bump, details(cancelled)},
		"https://github.com/sgl-project/sglang/pull/2952": nil,
		"Kimi-K2.5": {inference(regression), inference(900000004001)},
		"lmsysorg/sglang:v0.5.19-cu130 (sha256:d6e72886)": {bump, inference(smoke)},
		"sha256:d6e72886…":                                {bump, inference(smoke)},
		"sha256:5027e95b":                                 {inference(28719988201)},
		"2EAF828":                                         {inference(28719988201)},
		"docker.io/example/engine:v2":                     {inference(108), inference(107)},
		"%":                                               nil,
		strings.TrimSuffix(bumpKey, "-mtp"):               {bump, inference(smoke), inference(28719988201)},
	} {
		b.same("runs for "+text, b.find(text).runs, want...)
	}
	b.submit("q", bumpKey)
	b.follow(`a[href^="/configs/"]`)
	b.lists("h1", bumpKey)
}

type found struct {
	address string
	runs    []string
}

var runLink = regexp.MustCompile(`class="prose"><a href="([^"]+)"`)

// find searches without the browser, which is slower and would add nothing.
func (b *browser) find(text string) found {
	b.Helper()
	response, body := b.get(http.StatusOK, "/?q="+url.QueryEscape(text))
	f := found{address: response.url.RequestURI()}
	for _, match := range runLink.FindAllStringSubmatch(body, -1) {
		f.runs = append(f.runs, match[1])
	}
	return f
}

func runDetails(b *browser) {
	b.open(details(untidy))
	b.shows(".verdict", "Withdrawn results")
	b.shows("#report tbody", "Attempt 1", "5 3 1 0 1 0")
	b.lists("#report li .badge", "Rejected", "Held")
	b.shows("#report", "abacus9", "agg_bmk.json, row 4", "agg_bmk.json, row 5")
	b.submit("outcome", "held")
	b.lists("#report:target li .badge", "Held")
	b.shows("#changes", "The run: measured on a throttled node", "By operator")

	b.open(details(smoke))
	b.lists("#report tbody th", "Attempt 1", "Attempt 2 In use")
	b.open(details("900000003002"))
	b.counts("#checks li", 8)
	b.shows("#checks", "Sign-off checks Fail", "Fail Changelog")
	b.shows("#changelog", "dsv4-fp4-b300-sglang", "No link")
}

func copyComment(b *browser) {
	b.command("Emulation.setFocusEmulationEnabled", J{"enabled": true})
	b.command("Browser.grantPermissions", J{"origin": b.base, "permissions": []string{"clipboardReadWrite", "clipboardSanitizedWrite"}})
	b.open(details(demo.ImageBump))
	b.follow(`#comment a[href*="lang=both"]`)
	b.click("#comment button")
	b.await("#comment [role=status]", "Copied")
	_, want := b.get(http.StatusOK, "/api/v2/runs/"+demo.ImageBump+"/comparison?format=markdown&lang=both")
	if got := evaluate[string](b, `navigator.clipboard.readText()`); got != want || !strings.Contains(got, "https://ixw.example"+bump) {
		b.Errorf("the clipboard has\n%s\nwant the API's\n%s", got, want)
	}
}
