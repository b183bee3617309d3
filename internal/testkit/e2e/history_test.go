package e2e

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/inferencex/ixw/internal/analysis"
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

func TestBandsAreLearnedFromEarlierRepeatsOfOneImage(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	for n := 1; n <= 6; n++ {
		w.ingest(night(n, 1000*math.Exp(0.035*float64(n%2))))
	}
	tried := func(id int64, day string, changes ...J) value {
		w.ingest(run(f.Unofficial(id, day), []J{f.Row(J{"tput_per_gpu": 940}), f.Row(append(changes, J{"tp": 4})...)}))
		return w.compare(id)
	}
	lineWith := func(c value, tp float64) (found value) {
		for _, curve := range c.at("curves").items() {
			for _, line := range curve.at("lines").items() {
				if line.at("topology decode_tp").data == tp {
					found = line
				}
			}
		}
		return found
	}

	c := tried(101, "2026-09-07")
	own := lineWith(c, 8)
	own.is(J{"verdict": "unchanged", "band_source": "config", "band_repeats": 5})
	own.at("band").near(0.07, 1e-6)
	contains(t, own.at("points 0 metrics tput_per_gpu reason").text(), "Unchanged: -6.0%", "5 repeats of this config")
	lineWith(c, 4).is(J{"band_source": "hardware", "band_repeats": 5})
	lineWith(tried(102, "2026-09-07", J{"hw": "b200"}), 4).is(J{"band_source": "default", "band": 0.04})
	lineWith(tried(103, "2026-09-05T18:00:00Z"), 8).is(J{"band_source": "default", "verdict": "regressed"})

	w.ingest(night(8, 1500), night(9, 1000)) // later than the run
	lineWith(w.compare(101), 8).is(J{"band_repeats": 5})
	w.ingest(night(3, 1000, J{"image": "example/engine:v2"})) // Two of the repeats were none.
	lineWith(w.compare(101), 8).is(J{"band_source": "default", "verdict": "regressed"})
}

func TestATagThatMovedMakesNoRepeat(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	for n := 1; n <= 6; n++ {
		w.ingest(with(night(n, 1000), Files{"images.json": J{"example/engine:v1": []string{digestA, digestB}[n/6]}}))
	}
	w.ingest(run(f.Unofficial(7, "2026-09-07"), []J{f.Row()}))
	w.compare(7).at("curves 0 lines 0 band_source").is("default")
	w.ixw("runs", "set-digest", "6", "example/engine:v1", digestA)
	w.compare(7).at("curves 0 lines 0").is(J{"band_source": "config", "band": 0.03})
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
