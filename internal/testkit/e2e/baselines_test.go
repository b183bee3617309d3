package e2e

import (
	"net/url"
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

func TestAnotherBaselineCanBeChosen(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	measuredAs := func(record J, n int, image string) Files {
		return with(run(record, []J{f.Row(J{"tput_per_gpu": 1000 + n, "image": image})}), Files{f.Evals: []J{f.Eval(J{"em_strict": 0.95 + float64(n)/1000})}})
	}
	w.ingest(with(measuredAs(f.Official(1, "2026-09-01"), 1, "e/e:v1"), Files{"images.json": J{"e/e:v1": digestA}}),
		measuredAs(f.Official(2, "2026-09-02"), 2, "e/e:v2"), measuredAs(f.Official(3, "2026-09-03"), 3, "e/e:v3"),
		measuredAs(f.Unofficial(4, "2026-09-04"), 4, "e/e:v4"), measuredAs(f.Unofficial(5, "2026-09-04"), 5, "e/e:v5"),
		measuredAs(f.Official(6, "2026-09-06"), 6, "e/e:v6"))

	for query, want := range map[string]struct {
		n            int
		choice, gate string
	}{
		"":                 {3, "at_creation", "warn"}, // Run 6 has been published since.
		"baseline=current": {6, "current", "pass"},
		"baseline_run=5":   {5, "run", "pass"},
		"baseline_run=" + url.QueryEscape(f.URL(2)): {2, "run", "pass"},
		"baseline_date=2026-09-02":                  {2, "date", "pass"},
		"baseline_image=docker.io/e/e:v2":           {2, "image", "pass"},
		"baseline_image=" + digestA:                 {1, "image", "pass"},
		"baseline_image=" + digestA[7:]:             {1, "image", "pass"},
	} {
		c := w.get("/api/v2/runs/4/comparison?" + query)
		c.is(J{"baseline_choice": want.choice})
		c.at("curves 0 lines 0 points 0 metrics tput_per_gpu baseline").is(1000 + want.n)
		c.at("evals 0 baseline").is(0.95 + float64(want.n)/1000)
		if stale := c.at("reasons").each("code").text(); (stale == "[stale_baseline]") != (want.gate == "warn") {
			t.Errorf("%s: reasons %s", query, stale)
		}
	}
	w.get("/api/v2/runs/6/comparison?baseline=current").at("curves 0 baseline run_id").is("3") // never itself
	w.get("/api/v2/runs/4/comparison?baseline_date=2026-08-31").is(
		J{"curves": []J{{"baseline": nil, "verdict": "no_baseline"}}, "notes": []J{{"code": "nothing_compared"}}})
	contains(t, w.getStatus(400, "/api/v2/runs/4/comparison?baseline=current&baseline_run=1").at("detail").text(), "only one of")
	contains(t, w.getStatus(404, "/api/v2/runs/4/comparison?baseline_image=e/e:v9").at("detail").text(), "e/e:v9", "did you mean")
	w.get("/api/v2/runs/4/comparison?baseline_image=" + digestA[:15]).at("curves 0 baseline run_id").is("1")
	w.getStatus(404, "/api/v2/runs/4/comparison?baseline_run=77")
}

func TestAConfigKeyNarrowsTheComparisonAndItsGate(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Official(1, "2026-09-01"), []J{f.Row(), f.Row(J{"hw": "b200"})}),
		run(f.Unofficial(2, "2026-09-02"), []J{f.Row(), f.Row(J{"hw": "b200", "tput_per_gpu": 350})}))
	w.compare(2).is(J{"gate": "fail"})
	w.get("/api/v2/runs/2/comparison?config_key=" + rowKey).is(J{"gate": "pass", "curves": []J{{"hardware": "h100"}}})
}

func TestUnknownNamesSuggestNearOnes(t *testing.T) {
	w := scenarioWarehouse(t, "image-bump")
	const key = "qwen3.5-fp8-h100-sglang-mtp"
	for path, near := range map[string]string{
		"runs/34429032158":                                        "34429032159",
		"runs/3442903215/comparison":                              "34429032159",
		"runs/34429032159/comparison?baseline_run=28719988210":    "28719988201",
		"runs/34429032159/comparison?config_key=qwen3.5-fp8-h100": key,
		"baselines?config_key=qwen3.5-fp8-h100-sglang-mpt":        key,
		"history?config_key=qwen35-fp8-h100-sglang-mtp":           key,
	} {
		contains(t, w.getStatus(404, "/api/v2/"+path).at("detail").text(), "did you mean", near)
	}
}

func TestABaselineIsTheKeysNewestOfficialResults(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	under := func(key string, folder Files) Files {
		return with(folder, Files{f.Changelog: f.Entries(J{"config-keys": []string{key}})})
	}
	w.ingest(under(rowKey+"-a", with(run(f.Official(1, "2026-09-01"), line(686.1, 662.5, 1297.7, 1618.7)), Files{f.Evals: []J{f.Eval()}})),
		under(rowKey+"-a", run(f.Official(2, "2026-09-02"), f.Sweep(nil, 4))),
		under(rowKey+"-b", run(f.Official(3, "2026-09-03"), f.Sweep(nil, 8))),
		under(rowKey+"-a", run(f.Unofficial(4, "2026-09-04"), f.Sweep(nil, 16))))

	const baseline = "/api/v2/baselines?config_key=" + rowKey
	w.get(baseline + "-a").is(J{"lines": []J{{"run": J{"id": "2"}, "current": false, "points": []J{{"conc": 4}}}},
		"evals": []J{{"run": J{"id": "1"}, "score": 0.9697, "threshold": 0.94, "gate": "pass"}}})
	w.get(baseline + "-b").is(J{"lines": []J{{"run": J{"id": "3"}, "current": true}}, "evals": []J{}})
	w.get(baseline+"-a&date=2026-09-01").at("lines 0 points").each("flags").are([]J{}, []J{{"kind": "dip"}}, []J{}, []J{})
	w.get(baseline + "-b&date=2026-09-02").is(J{"lines": []J{}})
	contains(t, w.getStatus(400, "/api/v2/baselines").at("detail").text(), "config_key")
}

// interactive returns a line of one topology from pairs of interactivity and throughput.
func interactive(change J, pairs ...float64) (rows []J) {
	for i := 0; i < len(pairs); i += 2 {
		rows = append(rows, f.Row(J{"conc": 4 << (i / 2), "median_intvty": pairs[i], "tput_per_gpu": pairs[i+1]}, change))
	}
	return rows
}

func TestOtherTopologiesAreComparedAtEqualInteractivity(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Official(1, "2026-09-01"), interactive(nil, 100, 1000, 50, 2000)),
		run(f.Unofficial(2, "2026-09-02"), interactive(J{"tp": 4}, 100, 500, 50, 1000)),
		run(f.Unofficial(3, "2026-09-02"), interactive(J{"tp": 4}, 100, 1100, 50, 2200)),
		run(f.Unofficial(4, "2026-09-02"), interactive(J{"tp": 4}, 40, 3000, 20, 4000)))

	halved := w.compare(2)
	halved.at("curves 0").is(J{"verdict": "regressed", "frontier": J{"verdict": "regressed", "typical_pct": -50, "overlap": []int{50, 100}}})
	contains(t, halved.at("reasons").each("code").text(), "frontier_regressed", "line_removed")
	contains(t, halved.at("curves 0 frontier summary").text(), "equal interactivity", "interpolated")
	w.compare(3).at("curves 0").is(J{"verdict": "inconclusive", "frontier": J{"typical_pct": 10}})
	w.compare(4).at("curves 0").is(J{"verdict": "no_overlap", "frontier": J{"typical_pct": nil}})
}

func TestFrontiersRankHardwareAndExtrapolateNothing(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Official(1, "2026-09-01"), interactive(nil, 100, 1000, 50, 2000), interactive(J{"tp": 4}, 60, 900),
		interactive(J{"hw": "mi300x"}, 40, 3000, 20, 4000)),
		run(f.Official(2, "2026-09-02"), interactive(J{"hw": "h200"}, 75, 1800, 30, 2500)),
		run(f.Unofficial(3, "2026-09-03"), interactive(J{"hw": "b200"}, 75, 9000)))

	const frontier = "/api/v2/frontier?model=qwen3.5&isl=8192&osl=1024"
	read := w.get(frontier + "&at=75").at("items")
	read.are(J{"hardware": "h200", "at": J{"y": 1800, "interpolated": false}},
		J{"hardware": "h100", "points": []J{{"x": 50}, {"x": 100}}, "at": J{"y": 1500, "interpolated": true}},
		J{"hardware": "mi300x", "at": J{"y": nil, "evidence": []string{}}})
	read.at("1 at evidence").is(read.at("1 points").each("id").data)
	w.get(frontier+"&date=2026-09-01").at("items").each("hardware").are("h100", "mi300x")
	contains(t, w.getStatus(400, frontier+"&hardware=h10").at("detail").text(), "hardware", "h100")
	contains(t, w.getStatus(400, "/api/v2/frontier?model=qwen3.5").at("detail").text(), "isl and osl")
}

func TestEvalsAreListedWithTheirGateAndTheCatalogWithItsNames(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(with(night(1, 700), Files{f.Evals: []J{f.Eval(), f.Eval(J{"conc": 64, "em_strict": 0.9}), f.Eval(J{"conc": 128, "em_strict": 0.945})}}),
		Files{"run.json": f.Unofficial(2, "2026-09-02"), f.Evals: []J{f.Eval(J{"task": "gpqa"})}})

	w.get("/api/v2/evals").at("items").are(J{"conc": 32, "gate": "pass", "marginal": false, "threshold": 0.94},
		J{"conc": 64, "gate": "fail"}, J{"conc": 128, "gate": "pass", "marginal": true})
	w.get("/api/v2/evals?status=any&task=GPQA").at("items").each("run id").are("2")
	w.get("/api/v2/evals?hardware=b200").at("items").count(0)
	names := w.get("/api/v2/catalog")
	names.is(J{"config_keys": []string{rowKey}, "frameworks": []string{"sglang"}, "precisions": []string{"fp8"}})
	contains(t, names.at("metrics").text(), "tput_per_gpu")
	contains(t, names.at("hardware").each("key").text(), "h100", "mi355x")
}
