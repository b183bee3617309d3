package analysis

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/inferencex/ixw/internal/domain/catalog"
)

type object = map[string]any

// methods runs a case's input and names the outputs as the case file does.
var methods = map[string]func(*testing.T, json.RawMessage) object{
	"curve_flags": func(t *testing.T, raw json.RawMessage) object {
		in := parse[struct{ Points, Previous [][2]float64 }](t, raw)
		found := FindOutliers(samplesOf(in.Points), FindOutliers(samplesOf(in.Previous), nil).Flags)
		flags := []object{}
		for _, f := range found.Flags {
			flags = append(flags, object{"conc": f.Conc, "kind": f.Kind, "expected": f.Expected, "deviation_pct": f.DeviationPct, "label": f.Label})
		}
		return object{"status": either(found.Checked, "checked", "too_few_points"), "flags": flags, "saturated": found.SaturatedAfter != 0}
	},
	"little": func(t *testing.T, raw json.RawMessage) object {
		load := Load(parse[struct {
			Conc, ISL, OSL, GPUs int
			Throughput           float64 `json:"tput_per_gpu"`
			Latency              float64 `json:"e2el"`
			Tokens               float64
			Paced                bool
		}](t, raw))
		ratio, checked := load.InFlightRatio()
		flag, flagged := CheckConsistency(load)
		return object{"status": either(flagged, flag.Kind, either(checked, "consistent", "not_checked")), "ratio": ratio, "implied_gpus": flag.ImpliedGPUs}
	},
	"frontier": func(t *testing.T, raw json.RawMessage) object {
		in := parse[struct {
			Baseline, New [][2]float64
			At            []float64
		}](t, raw)
		baseline, latest := frontierOf(in.Baseline), frontierOf(in.New)
		read := func(f Frontier, x float64) any {
			if reading, found := f.At(x); found {
				return reading.Y
			}
			return nil
		}
		var at []object
		for _, x := range in.At {
			at = append(at, object{"interactivity": x, "baseline": read(baseline, x), "new": read(latest, x)})
		}
		c := CompareFrontiers(baseline, latest)
		return object{"overlap": []float64{c.From, c.To}, "typical_pct": c.TypicalPct, "min_pct": c.MinPct, "max_pct": c.MaxPct, "verdict": c.Verdict, "at": at}
	},
	"change_points": func(t *testing.T, raw json.RawMessage) object {
		in := parse[struct {
			Values []float64
			Band   float64
		}](t, raw)
		events := []object{}
		for _, e := range ChangePoints(in.Values, in.Band) {
			events = append(events, object{"index": e.Index, "kind": e.Kind, "level": e.Level, "change_pct": e.ChangePct})
		}
		return object{"events": events}
	},
	"point_verdict": func(t *testing.T, raw json.RawMessage) object {
		in := parse[struct {
			Metric        string
			Baseline, New float64
		}](t, raw)
		band := DefaultBand(in.Metric)
		verdict, delta := ComparePoint(in.Baseline, in.New, band)
		return object{"verdict": verdict, "delta_pct": delta, "band": band.Width, "band_source": band.Source}
	},
	"curve_summary": func(t *testing.T, raw json.RawMessage) object {
		in := parse[struct {
			Baseline, New [][2]float64
			Band          float64
		}](t, raw)
		var shared []int
		byConc := map[int]Pair{}
		for i, s := range samplesOf(in.New) {
			shared = append(shared, s.Conc)
			byConc[s.Conc] = Pair{in.Baseline[i][1], s.Value}
		}
		picked := Select(shared, FindOutliers(samplesOf(in.Baseline), nil).Flags, FindOutliers(samplesOf(in.New), nil).Flags)
		var line Line
		for _, conc := range shared {
			line.Points = append(line.Points, LinePoint{Pair: byConc[conc], Conc: conc, Excluded: slices.Contains(picked.Excluded, conc)})
		}
		s := JudgeLine(line, Band{Width: in.Band})
		list := func(concs []int) []int { return append([]int{}, concs...) }
		return object{"used": list(picked.Used), "excluded": list(picked.Excluded), "stable_kinks": list(picked.StableKinks),
			"rerun": list(picked.Rerun), "typical_pct": s.TypicalPct, "min_pct": s.MinPct, "max_pct": s.MaxPct, "verdict": s.Verdict}
	},
	"eval_gate": func(t *testing.T, raw json.RawMessage) object {
		in := parse[struct {
			Model, Task string
			Result      caseScore
		}](t, raw)
		threshold := catalog.Thresholds().For(in.Model, in.Task)
		gate := GateEval(Score(in.Result), threshold)
		return object{"threshold": threshold, "se": gate.SE, "gate": either(gate.Pass, "pass", "fail"), "marginal": gate.Marginal}
	},
	"eval_compare": func(t *testing.T, raw json.RawMessage) object {
		in := parse[struct {
			Baseline, New caseScore
			Paired        *struct{ Lost, Gained, N int }
		}](t, raw)
		c := CompareEvals(Score(in.Baseline), Score(in.New))
		if in.Paired != nil {
			c = c.Paired(in.Paired.Lost, in.Paired.Gained, in.Paired.N)
		}
		return object{"delta": c.Delta, "baseline_se": c.BaselineSE, "new_se": c.NewSE, "within_one_se": c.WithinOneSE,
			"notes": c.Notes, "test": c.Test, "z": c.Z, "se_diff": c.SEDiff, "p": c.P, "ci95": c.CI95, "verdict": c.Verdict}
	},
}

func TestAnalysisCases(t *testing.T) {
	data, err := os.ReadFile("testdata/analysis-cases.json")
	if err != nil {
		t.Fatal(err)
	}
	file := parse[struct {
		Tolerance float64
		Cases     []struct {
			ID, Method string
			Input      json.RawMessage
			Expected   object
		}
	}](t, data)
	for _, c := range file.Cases {
		t.Run(c.ID, func(t *testing.T) {
			encoded, err := json.Marshal(methods[c.Method](t, c.Input))
			if err != nil {
				t.Fatal(err)
			}
			got := parse[object](t, encoded)
			for name, want := range c.Expected {
				if diff := cmp.Diff(want, got[name], cmpopts.EquateApprox(0, file.Tolerance)); diff != "" {
					t.Errorf("%s (-want +got):\n%s", name, diff)
				}
			}
		})
	}
	if len(file.Cases) != 31 {
		t.Errorf("ran %d cases, want 31", len(file.Cases))
	}
}

func frontierOf(points [][2]float64) Frontier {
	var all []XY
	for _, p := range points {
		all = append(all, XY{X: p[0], Y: p[1]})
	}
	return Plane{}.Best(all)
}

type caseScore struct {
	Value float64 `json:"score"`
	SE    float64
	N     int
	Conc  int
}

func parse[T any](t *testing.T, raw []byte) T {
	t.Helper()
	var value T
	if err := json.Unmarshal(raw, &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func samplesOf(points [][2]float64) []Sample {
	var samples []Sample
	for _, p := range points {
		samples = append(samples, Sample{int(p[0]), p[1]})
	}
	return samples
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
