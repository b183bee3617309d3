package web_test

import (
	"net/http"
	"path/filepath"
	"strings"

	"github.com/inferencex/ixw/api"
	"github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/pgtest"
)

func frontiers(b *browser) {
	b.open("/inference")
	b.follow(`nav[aria-label=Model] a[href*=llama70b]`)
	b.shows("h1", "Llama")
	b.submit("at", "100")
	b.lists(".ranking th", "B200", "H100")
	// B200 has 1,714.3 tok/s at 107.1 per user, and 2,666.7 at 83.3.
	b.shows(".ranking tr:first-child", "≈ 2,000", "measured: 1,714")
	b.shows(".ranking caption", "Throughput per GPU at 100 tok/s/user")
	b.counts(".beside .mark", 6)
	b.shows(".legend", "B200", "H100")

	b.submit("date", "2026-01-02")
	b.shows("header", "as published on 2026-01-02")
	b.lists(".ranking tr", "H100 only covers 55.6 to 83.3")
	b.submit("date", "2025-01-01")
	b.shows("main", "No published point fits")

	b.open("/inference?model=llama70b&workload=agentic")
	b.shows("main", "No published point fits") // Its one point has no interactivity.
	b.click("#axes summary")
	b.submit("x", "num_requests_total")
	b.submit("at", "10")
	b.lists(".ranking tr", "H200 700.0 tok/s")
	b.linksToData()
}

func costsAndTrends(b *browser) {
	b.open("/inference?model=llama70b&at=1")
	b.lists(".ranking tr", "B200 at least 2,667 tok/s", "H100 at least 2,311 tok/s")
	b.lists(".costs tbody tr", "H100 ≤ $0.141 – ≥ 1.69 M $1.17 hyperscaler", "B200 ≤ $0.180 – ≥ 1.56 M $1.73 hyperscaler")
	b.submit("tier", "retail", "price.b200", "0.9")
	b.lists(".costs tbody tr", "B200 ≤ $0.0937 – ≥ 1.56 M $0.90 custom", "H100 ≤ $0.240 – ≥ 1.69 M $2.00 retail")
	b.linksToData()
	first := b.records(b.address() + "&format=csv")[0]
	b.same("the ranking in the CSV", []string{first["hardware"], first["rank"], first["at_y"], first["usd_per_gpu_hour"], first["price_basis"]},
		"b200", "1", "", "0.9", "custom")
	b.submit("price.b200", "")
	b.shows(".costs tbody tr", "$3.70 retail")
	b.refuses(400, "/inference?model=llama70b&price.b200=cheap", "such as b200=3.20")
	b.refuses(400, "/inference?model=llama70b&price.b20=1", "b200")

	// H100 has its first week, the blip, the week after it, the step and its last week. B200 has one run.
	b.counts("#trend .mark", 6)
	b.follow(`#trend .mark[href*="2026-01-22"]`)
	b.lists(".ranking tr", "H100 at least 1,244 tok/s")
}

func filtersOfTheAPI(b *browser) {
	b.open("/inference?model=llama70b&at=100&vendor=amd")
	b.shows("main", "No published point fits")
	b.follow(".narrowed a")
	b.lists(".ranking th", "B200", "H100")
	b.open("/inference?model=llama70b&tp=2&hardware=H100")
	b.lists(".narrowed a", "hardware: H100 ×", "tp: 2 ×")
	b.shows("main", "No published point fits")
	b.open("/inference?model=gptoss&isl=1003")
	b.shows("header", "1003 tokens in")
	b.refuses(404, "/inference?model=llama70b&isl=7", "nothing is published")
	b.refuses(400, "/inference?model=llama70b&tp=many", "expected a whole number")

	for path, rows := range map[string]int{
		"/?pr=2952&":                                   2,
		"/evaluation?vendor=AMD&model=dsr1&":           2,
		"/evaluation?eval_gate=fail&":                  1,
		"/configs/" + historyKey + "?from=2026-02-12&": 6,
	} {
		if got := len(b.records(path + "format=csv")); got != rows {
			b.Errorf("%s has %d rows, want %d", path, got, rows)
		}
	}
	b.open("/configs/" + historyKey + "?workload=1024/1024&tp=2")
	b.shows("main", "No series fits")
	b.same("its JSON", b.attributes(".data a:first-child", "href"), "/api/v2/history?config_key="+historyKey+"&isl=1024&osl=1024&tp=2")

	for _, path := range []string{"/?", "/alerts?", "/runners?", bump + "&", evaluation(regression) + "&", details(regression) + "?", details(regression) + "/standing?"} {
		b.open(path + "ep=8")
		b.shows(".narrowed", "This page cannot filter by ep")
		file, _ := b.get(http.StatusOK, path+"ep=8&format=csv")
		b.same("the CSV's note", file.Values("Ignored-Filter"), "ep")
	}
}

func publishedEvals(b *browser) {
	b.open("/evaluation")
	b.shows(".scored .score", "0.9401", "0.9697")
	b.follow(`.facts a[href*=marginal]`)
	b.counts(".scored", 2)
	b.shows(".scored", "gb300", "Marginal")
	if _, file := b.get(http.StatusOK, "/evaluation?margin=marginal&format=csv"); strings.Count(file, ",pass,true") != 2 {
		b.Errorf("the CSV does not mark the marginal evals:\n%s", file)
	}

	b.open("/evaluation")
	b.shows(".scored:first-child", "mi355x", "Fail") // It is furthest below its threshold.
	b.submit("model", "qwen3.5")
	b.lists(".scored .score", "0.9697") // The image bump's 0.9651 is unofficial.
	b.counts(".intervals .bar", 1)
	b.submit("date", "2026-07-04")
	b.shows("main", "No published eval fits")

	b.open("/evaluation?model=Qwen/Qwen3.5-397B-A17B-FP8")
	b.lists(".scored .score", "0.9697")
}

func history(b *browser) {
	const pulls = "https://github.com/SemiAnalysisAI/InferenceX/pull/"
	b.open("/configs/" + historyKey)
	b.counts(".plot .mark", 3*len(weeklyLevels))
	b.submit("conc", "8")
	b.same("links of steps", b.attributes(".plot a:has(.note.step)", "href"), pulls+"506")
	b.same("links of blips", b.attributes(".plot a:has(.note.alert)", "href"), pulls+"503")
	b.same("links of image changes", b.attributes(".plot a.rule", "href"), pulls+"506")
	b.lists(".history > .events > li", "2026-02-12 107 · #506 Step conc 8 +30.0% Improved Image example/engine:v1 → example/engine:v2",
		"2026-01-22 104 · #503 Blip conc 8 -30.0% Regressed")
	b.submit("metric", "median_intvty")
	b.shows(".axis-title", "Median interactivity (tok/s/user)")
	b.counts(".plot .mark", len(weeklyLevels))

	b.open("/configs/dsr1-fp4-b200-dynamo-sglang-mtp") // Only an unofficial run has it.
	b.shows("main", "no history yet")
}

func realRuns(b *browser) {
	var paths []string
	for _, name := range []string{"26129885146-1", "26306422380-1", "27489075807-1"} {
		paths = append(paths, filepath.Join(fixture.Shared(b, "data/runs"), name))
	}
	s := pgtest.Open(b, pgtest.URL(b))
	b.loadPaths(s, paths)
	b.serve(s, api.Options{})
	for path, want := range map[string]string{
		"/":                             "enable MiniMax M3 CUDA graphs",
		inference(26306422380):          "12 curves, worst first",
		evaluation(26306422380):         "10 of 10 pass",
		details(27489075807):            "#1750",
		"/inference":                    "DeepSeek-R1-0528 across hardware",
		"/evaluation":                   "gsm8k on dsr1",
		"/configs/dsr1-fp4-b200-sglang": "last published on 2026-05-22",
	} {
		b.open(path)
		b.shows("main", want)
	}
}
