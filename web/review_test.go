package web_test

import (
	"net/http"
	"strings"

	"github.com/inferencex/ixw/internal/demo"
)

func imageBump(b *browser) {
	b.open("/")
	b.follow("a.example")
	b.same("address", []string{b.address()}, bump)
	b.lists(".answer .headline", "Pass", "Improved +25.7%", "Above threshold")
	b.shows(".verdict", "Unofficial results", "(+18.9% to +28.4%, 3 points)", "1 point left out", "0.9651", "0.9697")
	b.lists(".axis-title", "Throughput per GPU (tok/s)", "Median interactivity (tok/s/user)")
	b.lists(".legend li", "Baseline", "Run 34429032159 (unofficial)", "Outlier, left off the line")
	b.counts(".plot .mark", 8)
	b.lists(".plot .reference .mark:has(.note.alert) .label", "c8 outlier")
	b.shows(".deltas .excluded", "8 Left out", "+77.8%", "662.5 → 1,177.7")
	b.shows(".deltas .why", "Baseline. Outlier: 662.5", "943.6")
	b.shows(".side:not(.reference)", "5cb93a2", "#2952", "lmsysorg/sglang:v0.5.19-cu130", "sha256:d6e72886")
	b.shows(".side.reference", "28719988201", "2eaf828", "#2060", "lmsysorg/sglang:v0.5.14-cu130", "sha256:5027e95b")

	// Read back against the ticks, the run's last point must lie at its own numbers.
	at := evaluate[[2]float64](b, `{
		const read = (ticks, attribute, place) => {
			const [first, last] = [ticks[0], ticks[ticks.length - 1]].map(t => [parseFloat(t.getAttribute(attribute)), +t.textContent.replace(",", "")]);
			return first[1] + (last[1] - first[1]) * (parseFloat(place.getAttribute(attribute)) - first[0]) / (last[0] - first[0]);
		};
		const place = [...document.querySelectorAll(".mark > svg")].pop();
		[read(document.querySelectorAll(".tick:not(.y)"), "x", place), read(document.querySelectorAll(".tick.y"), "y", place)] }`)
	if x, y := at[0]-60.1, at[1]-2079.1; x*x > 0.01 || y*y > 1 {
		b.Errorf("conc 32 is drawn at %v, want 60.1 and 2079.1", at)
	}
}

func scenarios(b *browser) {
	for id, want := range map[string][]string{
		smoke:          {"Warn", "Improved +18.9%", "Above threshold"},
		regression:     {"Fail", "Regressed -12.3%", "Below threshold"},
		"900000005002": {"Pass", "No baseline", "Above threshold"},
	} {
		b.open(inference(id))
		b.lists(".answer .headline", want...)
	}
}

func newAndLostPoints(b *browser) {
	b.open(inference("900000003002")) // The revert.
	b.lists(".answer .headline", "Warn", "Unchanged", "Not measured")
	b.shows(".reasons", "The line is removed, with its 4 points", "TP4")
	b.counts(".plot .note.lost", 4)
	b.counts(".plot .note.added", 1)
	b.lists(".deltas th[scope=row]:has(.badge)", "64 New", "64 Lost", "128 Lost", "256 Lost", "512 Lost")
}

func severalRuns(b *browser) {
	b.open("/inference?UNOFFICIALruns=" + demo.ImageBump + "," + smoke + "&unofficialrun=77," + smoke)
	b.lists(".answer:first-child .headline", "Pass", "Warn")
	b.shows(".notice", "Run 77 is unknown")
	b.counts(".chart", 1)
	b.shows(".legend", "Baseline 28719988201", "Run 34429032159 (unofficial)", "Run 34422693420 (unofficial)")
	b.shows(".verdict .pair", "Throughput against Run 34429032159: unchanged")
	b.shows(".curve .pair", "Run 34422693420 against Run 34429032159. Unchanged: 0.0% (1 point)")
	b.counts(".shape.around", 1) // Their one shared point would hide the other's.
	b.follow(`.tabs a[href^="/evaluation"]`)
	b.counts(".intervals", 2)

	b.open(bump + "," + smoke + "&baseline_run=" + smoke)
	b.lists(".answer:nth-child(2) .headline", "Unchanged", "No baseline")
	b.shows(".gaps", "this run itself")
}

func axesAndBaseline(b *browser) {
	b.open(bump)
	b.click("#axes summary")
	b.submit("x", "conc", "y", "median_tpot", "scale", "log")
	b.lists(".axis-title", "Median TPOT (ms)", "Concurrency (requests)")

	b.click("#baseline summary")
	b.submit("baseline_run", smoke)
	b.shows(".verdict", "Compared with run "+smoke, "Unchanged")
	b.shows(".axis-title", "Median TPOT (ms)")
	b.shows(".side.reference", smoke)
	b.follow(`.tabs a[href^="/evaluation"]`)
	b.shows(".scored", "baseline: run "+smoke)

	for options, want := range map[string]string{
		"baseline_date=2026-07-04":                     "No baseline",
		"baseline=current":                             "Improved +25.7%",
		"baseline_image=lmsysorg/sglang:v0.5.14-cu130": "Improved +25.7%",
	} {
		b.open(bump + "&" + options)
		b.lists(".answer:nth-child(2) .headline", want)
	}
}

func bigSweepIsUsable(b *browser) {
	const fallen, risen = "gptoss120b b200 sglang fp8 1027/1024", "gptoss120b b200 sglang fp8 1001/1024"
	b.open(inference(bigSweep))
	b.lists(".answer .headline", "Fail", "Regressed on 1 of 250", "Not measured")
	b.shows(".answers", "-50.0%", "1 regressed, 1 improved, 248 unchanged")
	b.lists(".curves tbody tr:nth-child(-n+2)", "Fail "+fallen+" Regressed -50.0% (3 points).",
		"Pass "+risen+" Improved +20.0% (3 points).")
	b.counts(".chart", 10)

	b.submit("hardware", "mi300x")
	b.shows("#curves", "50 curves", "1 to 10 of 50")
	b.shows(".answers", "Fail") // A filter hides curves, and never the run's verdict.
	seen := map[string]bool{}
	for page := 1; page <= 5; page++ {
		for _, label := range b.texts(".curve h2") {
			if strings.Contains(label, "mi300x") {
				seen[label] = true
			}
		}
		if page < 5 {
			b.follow("a[rel=next]")
		}
	}
	if b.counts("a[rel=next]", 0); len(seen) != 50 {
		b.Errorf("five pages show %d distinct curves of mi300x, want 50", len(seen))
	}
	b.submit("hardware", "", "verdict", "improved")
	b.lists(".curve h2", risen)
	b.same("the place after filtering", []string{evaluate[string](b, `location.hash`)}, "#curves")

	anchor := b.attributes(".deltas tbody", "id")[0]
	b.open(inference(bigSweep) + "&page=9")
	b.follow(".verdict .labelled a")
	b.shows(":target", "-50.0%")
	b.open(inference(bigSweep) + "&page=9&show=" + anchor)
	b.shows("#"+anchor, "+20.0%")
	b.same("the next page", b.attributes("#curves a[rel=next]", "href"), "/inference?page=2&unofficialRun=202#curves")
}

func evals(b *browser) {
	b.open(evaluation(regression))
	b.shows(".scored", "Fail", "Regressed", "0.9401 to 0.8749", "Significantly worse", "Fails 0.90")
	b.shows(".legend", "Baseline", "standard error", "Threshold")
	ordered := evaluate[bool](b, `{
		const [run, baseline] = [...document.querySelectorAll(".intervals .bar")].map(bar => bar.getBoundingClientRect());
		const threshold = document.querySelector(".intervals .threshold").getBoundingClientRect();
		run.width > 0 && run.right < threshold.x && threshold.x < baseline.left }`)
	if !ordered {
		b.Error("the threshold does not lie between the run's error bar and the baseline's")
	}
	b.open(evaluation(demo.ImageBump))
	b.shows(".scored", "Pass", "No significant change", "Passes 0.94")
	b.open(evaluation(bigSweep))
	b.shows("main", "There are no evals here")
}

func badAddresses(b *browser) {
	for path, want := range map[string]string{
		inference("latest"):                    `"latest" is not a run`,
		inference("1,2,3,4,5,6,7,8,9"):         "at most 8 runs",
		bump + "&y=median_tft":                 `did you mean`,
		bump + "&baseline_date=yesterday":      "baseline_date: expected a day",
		bump + "&baseline=current&page=0":      "page: expected a whole number",
		bump + "&baseline=current&format=xlsx": "format: expected csv",
		"/inference?at=NaN":                    "at: expected a number",
		"/?q=%00":                              "NUL",
		"/?cursor=x":                           "cursor",
	} {
		b.refuses(http.StatusBadRequest, path, want)
	}
	for path, want := range map[string]string{
		bump + "&baseline_run=77":    "Run 77 is not in the warehouse",
		bump + "&attempt=3":          "no attempt 3",
		bump + ",77&format=csv":      "some of this page's data is missing",
		"/configs/" + bumpKey + "s":  bumpKey,
		"/inference?model=gpt2":      "nothing is published for",
		"/evaluation?config_key=abc": "No result has the config key",
		"/nowhere":                   "no page at",
	} {
		b.refuses(http.StatusNotFound, path, want)
	}
}

func meansForMedians(b *browser) {
	b.open(inference(meansOnly))
	b.counts(".plot .mark", 1)
	b.shows("main", "Mean interactivity (tok/s/user)", "Mean TTFT")
}
