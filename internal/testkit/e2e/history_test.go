package e2e

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/store"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

const rowKey = "qwen3.5-fp8-h100-sglang"

// night is official run n, on the nth of September, with one point.
func night(n int, throughput float64, changes ...J) Files {
	return run(f.Official(int64(n), fmt.Sprintf("2026-09-%02d", n)), []J{f.Row(append(changes, J{"tput_per_gpu": throughput})...)})
}

func (w *warehouse) blips() value { w.Helper(); return w.get("/api/v2/flags?kind=blip").at("items") }

func TestABlipFollowsLateAndWithdrawnRuns(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(night(1, 1000), night(3, 700))
	w.blips().count(0) // It may yet be a step.

	w.ingest(night(4, 1000))
	w.blips().are(J{"kind": "blip", "expected": 1000, "deviation_pct": -30, "point": J{"run": J{"id": "3"}}})
	contains(t, w.blips().at("0 reason").text(), "Blip: -30.0% for one run")
	w.points("flagged=true").each("run id").are("3")
	w.compare(4).at("curves 0 lines 0 points 0").is(J{"excluded": false, "baseline_flags": []J{{"kind": "blip"}}})

	w.ixw("reprocess")
	w.ingest(night(3, 700))
	w.blips().each("point run id").are("3")

	w.ingest(night(2, 700)) // Two low runs in a row are a step.
	w.blips().count(0)
	w.ixw("runs", "withdraw", "3", "--reason", "bad node")
	w.blips().each("point run id").are("2")
	w.ixw("runs", "restore", "3")
	w.blips().count(0)
}

func TestStoredBlipsAreThoseOfTheSeriesAsItStands(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		r, w := rand.New(rand.NewPCG(seed, 4)), newWarehouse(t)
		var folders []Files
		throughputs := make([]float64, 25)
		for _, i := range r.Perm(len(throughputs)) {
			throughputs[i] = []float64{1000, 1000, 1010, 800, 1200}[r.IntN(5)]
			folders = append(folders, night(i+1, throughputs[i]))
		}
		for _, folder := range folders[:3] {
			w.ingest(folder)
		}
		w.ingest(folders[3:]...)
		withdrawn := r.IntN(len(throughputs))
		w.ixw("runs", "withdraw", fmt.Sprint(withdrawn+1), "--reason", "bad node")
		throughputs[withdrawn] = 0

		var want []string
		for _, event := range analysis.ChangePoints(throughputs, 0.04) {
			if event.Kind == analysis.Blip {
				want = append([]string{fmt.Sprint(event.Index + 1)}, want...)
			}
		}
		if len(want) == 0 {
			t.Fatalf("seed %d has no blip, so it shows nothing", seed)
		}
		w.blips().each("point run id").is(want)
	}
}

func TestAVerdictRestsOnTheRunsPublishedBeforeIt(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	trial := func(id int64, at string) Files { return run(f.Unofficial(id, at), []J{f.Row(J{"tput_per_gpu": 1000})}) }
	w.ingest(night(1, 1000), night(2, 1000), night(3, 1000), night(4, 1000), night(5, 1045),
		trial(101, "2026-09-06"), trial(102, "2026-09-01T18:00:00Z"))
	line := func(id int, query string) value {
		return w.get(fmt.Sprintf("/api/v2/runs/%d/comparison?%s", id, query)).at("curves 0 lines 0")
	}
	asBefore := J{"verdict": "unchanged", "band_source": "config", "band_repeats": 4, "usual": J{"decides": true}}

	line(101, "").is(asBefore)
	line(101, "").at("typical_pct").near(-4.3, 0.01)
	contains(t, line(101, "").at("summary").text(), "the baseline ran 4.5% above this line's usual level")
	line(101, "baseline=current").is(asBefore)
	for _, picked := range []string{"baseline_run=5", "baseline_date=2026-09-05", "baseline_image=example/engine:v1"} {
		line(101, picked).is(J{"verdict": "regressed", "band_source": "config"})
	}
	line(102, "").is(J{"band_source": "default", "band": 0.04})

	w.ingest(night(7, 1500), night(8, 1500))
	line(101, "").is(asBefore)
	line(101, "baseline=current").is(J{"verdict": "regressed", "band_repeats": 6})
	w.ingest(night(3, 1045), night(4, 1045))
	line(101, "").is(J{"verdict": "regressed"})
}

func TestTheVerdictOnACurveDoesNotDependOnWhatElseIsSelected(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	h200, mi300x := J{"hw": "h200"}, J{"hw": "mi300x"}
	folders := []Files{run(f.Official(1, "2026-09-01"), []J{f.Row(h200, J{"tput_per_gpu": 1000}), f.Row(mi300x)}), night(2, 700, mi300x), night(8, 965, h200)}
	for n := 3; n <= 7; n++ {
		folders = append(folders, night(n, 1000, h200))
	}
	w.ingest(folders...)

	dayOne := review.Choice{Date: time.Date(2026, 9, 1, 0, 0, 0, 0, time.UTC)}
	err := w.store.Read(t.Context(), func(s *store.Snapshot) error {
		all, err := review.ComparePublished(t.Context(), s, store.CurveSet{}, dayOne, review.Choice{}, false)
		if err != nil {
			return err
		}
		isRegressed := func(c review.ChangedCurve) bool { return c.Curve.Hardware == "h200" && c.Verdict == analysis.Regressed }
		if len(all.WorstFirst) != 2 || !slices.ContainsFunc(all.WorstFirst, isRegressed) {
			t.Errorf("beside another curve: %v", all.WorstFirst)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	w.get("/api/v2/runs/8/comparison?baseline_date=2026-09-01").at("curves").are(J{"hardware": "h200", "verdict": "regressed"})
}

func TestManyPublishedCurvesAreRankedTogetherAndReadByThePage(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	var before, after []J
	for isl := 1; isl <= 250; isl++ {
		before = append(before, f.Row(J{"isl": isl, "tput_per_gpu": 1000}))
		after = append(after, f.Row(J{"isl": isl, "tput_per_gpu": cmp.Or(map[int]int{7: 800, 150: 500, 249: 700}[isl], 1000)}))
	}
	w.ingest(run(f.Official(1, "2026-09-01"), before), run(f.Official(2, "2026-09-02"), after))

	page := w.get("/graphql?query=" + url.QueryEscape(`{compare(from: {date: "2026-09-01"}, first: 4) {totalCount nodes {verdict curve {isl}}}}`)).at("data compare")
	page.at("totalCount").is(250)
	page.at("nodes").are(J{"verdict": "regressed", "curve": J{"isl": 150}}, J{"verdict": "regressed", "curve": J{"isl": 249}},
		J{"verdict": "regressed", "curve": J{"isl": 7}}, J{"verdict": "unchanged", "curve": J{"isl": 1}})
}

func TestHistoryNamesTheImageAndPullRequestOfAStep(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	v2 := J{"image": "example/engine:v2"}
	bump := with(night(3, 1200, v2), Files{f.Changelog: f.Entries(J{"config-keys": []string{rowKey}, "description": []string{"Update"},
		"pr-link": "https://github.com/SemiAnalysisAI/InferenceX/pull/77"})})
	w.ingest(night(1, 1000), night(2, 1000), bump, night(4, 1200, v2), night(5, 600, v2), night(6, 1200, v2), night(7, 900, v2),
		run(f.Unofficial(8, "2026-09-08"), []J{f.Row()}))

	series := w.get("/api/v2/history?config_key=" + rowKey).at("series")
	series.count(1)
	series.at("0 values").each("value").are(1000, 1000, 1200, 1200, 600, 1200, 900)
	series.at("0 changes").are(
		J{"kind": "step", "index": 2, "verdict": "improved", "change_pct": 20, "pr": 77, "image_changed": true, "previous_image": J{"ref": "example/engine:v1"},
			"reason": "Step: +20.0% from 2026-09-03, confirmed by the next run; the image changes here, to example/engine:v2 (pull request 77)."},
		J{"kind": "blip", "index": 4, "verdict": "regressed", "reason": "Blip: -50.0% for one run, on 2026-09-05; same image."},
		J{"kind": "unconfirmed", "index": 6})
	w.get("/api/v2/history?to=2026-09-02&config_key="+rowKey).at("series 0 values").each("run id").are("1", "2")
	contains(t, w.getStatus(400, "/api/v2/history?metric=tput_per_gp&config_key="+rowKey).at("detail").text(), "metric", "tput_per_gpu")
}

func TestNumbersThatCannotAllBeTrueAreFlagged(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	// 700 tok/s on each of 8 GPUs serve 4 requests of 8,294 tokens in 5.92 s.
	w.ingest(run(f.Official(1, "2026-09-01"), []J{f.Row(J{"median_e2el": 5.9}),
		f.Row(J{"tp": 4, "mean_e2el": 47, "median_e2el": 11.8}), f.Row(J{"tp": 2, "median_e2el": 1})}))

	w.get("/api/v2/flags").at("items").are(
		J{"kind": "too_low", "label": "inconsistent", "point": J{"gpus": 2}}, J{"kind": "too_high", "implied_gpus": 1, "point": J{"gpus": 4}})
	contains(t, w.get("/api/v2/flags?kind=too_high").at("items 0 reason").text(), "4.0 times more requests in flight than conc 4")
	w.points("flagged=false").each("gpus").are(8)
	c := w.compare(1)
	c.is(J{"gate": "warn"})
	c.at("reasons").each("code").are("inconsistent", "inconsistent")
}

func TestAStepKeepsItsCausesAndOutlastsARangeOfDays(t *testing.T) {
	t.Parallel()
	const pulls = "https://github.com/SemiAnalysisAI/InferenceX/pull/"
	w, v2 := newWarehouse(t), J{"image": "example/engine:v2"}
	twoPulls := f.Entries(J{"config-keys": []string{"dsr1-fp8-b200-sglang"}, "pr-link": pulls + "7"}, J{"config-keys": []string{rowKey}, "pr-link": pulls + "8"})
	w.ingest(night(1, 1000), night(2, 1000), night(3, 1000, J{"image": nil}), with(night(4, 1300, v2), Files{f.Changelog: twoPulls}), night(5, 1300, v2))

	step := J{"kind": "step", "pr": 8, "image_changed": true, "previous_image": J{"ref": "example/engine:v1"}}
	for days, index := range map[string]int{"": 3, "&from=2026-09-04": 0, "&to=2026-09-04": 3} {
		w.get("/api/v2/history?config_key=" + rowKey + days).at("series 0 changes").are(f.With(step, J{"index": index}))
	}
}
