package graph_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// The questions that hold two sets of points against each other.

func (q inquiry) history(t *testing.T, data any) {
	var want inAnyOrder
	rows := having(q.all, "hw", "b200", "framework", "sglang", "precision", "fp8", "spec_decoding", "none", "isl", "8192")
	for _, series := range split(rows, raw.setup) {
		slices.SortFunc(series, func(a, b raw) int { return cmp.Compare(a.text("rank"), b.text("rank")) })
		expected := J{"conc": series[0]["conc"], "values": each(series, func(r raw) any { return J{"date": r["day"], "value": r.tput()} })}
		if last := series[len(series)-1]; len(series) == 2 && last.tput() > 1.05*series[0].tput() {
			expected["changes"] = []any{J{"kind": "unconfirmed", "changePct": 100 * (last.tput()/series[0].tput() - 1),
				"at": J{"run": J{"id": last["run"]}, "image": J{"ref": last["image"]}}}}
		}
		want = append(want, expected)
	}
	agree(t, at(data, "history.nodes"), want)
	agree(t, at(data, "history.nodes.*.changes.*.reason"), at(q.rest(t, "history?config_key=dsr1-fp8-b200-sglang&isl=8192&osl=1024"), "series.*.changes.*.reason"))
}

// replaced calls visit for each curve whose run has changed since a day.
func replaced(rows []raw, day string, visit func(before, after []raw)) {
	before := split(publishedOn(rows, day), raw.curve)
	for curve, after := range split(publishedOn(rows, "9999"), raw.curve) {
		if before[curve] == nil || before[curve][0]["run"] != after[0]["run"] {
			visit(before[curve], after)
		}
	}
}

func (q inquiry) compare(t *testing.T, data any) {
	var curves, deltas inAnyOrder
	replaced(having(q.all, "hw", "b200", "isl", "8192"), "2026-03-01", func(before, after []raw) {
		curve := J{"run": J{"id": after[0]["run"]}, "baseline": nil}
		if before != nil {
			curve["baseline"] = J{"runId": before[0]["run"]}
		}
		curves, deltas = append(curves, curve), append(deltas, each(ratios(before, after), func(r float64) any { return 100 * (r - 1) })...)
	})
	agree(t, at(data, "compare.nodes"), curves)
	agree(t, slices.DeleteFunc(list(at(data, "compare.nodes.*.lines.*.points.*.metric.deltaPct")), func(d any) bool { return d == nil }), deltas)
}

func (q inquiry) effects(t *testing.T, data any) {
	for name, e := range map[string]struct{ factor, from, to, equal string }{
		"mtp":    {"spec_decoding", "none", "mtp", "hw framework precision disagg"},
		"fp4":    {"precision", "fp8", "fp4", "hw framework spec_decoding disagg"},
		"disagg": {"disagg", "false", "true", "hw precision spec_decoding"},
	} {
		var want inAnyOrder
		for _, rows := range splitBy(q.latest8k, strings.Fields(e.equal)...) {
			from, to := having(rows, e.factor, e.from), having(rows, e.factor, e.to)
			if len(from) == 0 || len(to) == 0 {
				continue
			}
			effect := J{"group": J{"hardware": rows[0]["hw"]}, "atEqualInteractivity": frontierPct(from, to), "atEqualTopologyAndConc": nil}
			if pairs := ratios(from, to); pairs != nil {
				effect["atEqualTopologyAndConc"] = J{"pairCount": len(pairs), "typicalPct": typicalPct(pairs)}
			}
			want = append(want, effect)
		}
		if agree(t, at(data, name+".nodes"), want); len(want) < 3 {
			t.Errorf("%s has only %d effects to check", name, len(want))
		}
	}
}

// changesSince checks that every curve is a replaced one, and the verdict of each whose points all moved far one way.
func (q inquiry) changesSince(t *testing.T, data any) {
	verdicts := map[string]any{}
	for _, node := range list(at(data, "compare.nodes")) {
		verdicts[fmt.Sprint(at(node, "label"), at(node, "run.id"), at(node, "baseline.runId"))] = at(node, "verdict")
	}
	clearCases := 0
	replaced(q.all, "2026-05-15", func(before, after []raw) {
		if before == nil {
			return
		}
		r := after[0]
		label := strings.NewReplacer(" none", "", " false", "", "true", "disagg").Replace(r.key("hw", "framework", "precision", "spec_decoding", "disagg"))
		key := fmt.Sprint("dsr1 "+label+" "+r.text("isl")+"/"+r.text("osl"), r["run"], before[0]["run"])
		if moved := ratios(before, after); moved != nil && (slices.Min(moved) > 1.1 || slices.Max(moved) < 0.9) {
			agree(t, J{key: verdicts[key]}, J{key: map[bool]string{true: "improved", false: "regressed"}[moved[0] > 1]})
			clearCases++
		}
		delete(verdicts, key)
	})
	if len(verdicts) > 0 || clearCases < 5 {
		t.Errorf("%d verdicts were checked, and these curves were not replaced: %v", clearCases, verdicts)
	}
	agree(t, at(data, "compare.nodes.0.verdict"), "regressed")
}
