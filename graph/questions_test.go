package graph_test

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inferencex/ixw/ingest"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/testkit/fixture"
)

// An inquiry holds the query files against real runs.
type inquiry struct {
	site
	all, latest, latest8k, evals []raw
}

func TestTheQuestionsOnRealRuns(t *testing.T) {
	t.Parallel()
	runs := fixture.Shared(t, "data/runs")
	q := inquiry{site: newSite(t, runs), all: readRaws(t, runs, fixture.Benchmarks), evals: readRaws(t, runs, "eval_results_all/agg_eval_all.json")}
	q.latest = publishedOn(q.all, "9999")
	q.latest8k = having(q.latest, "isl", "8192", "osl", "1024")
	agree(t, float64(len(q.latest)), 463)

	t.Run("rankings", q.rankings)
	// The last two add runs of their own.
	for _, c := range []struct {
		number int
		check  func(*testing.T, any)
	}{{1, q.bestHardware}, {2, q.cost}, {3, q.frontier}, {4, q.history}, {5, q.compare}, {6, q.bestPoints}, {7, q.effects}, {8, q.coverage},
		{9, q.changesSince}, {10, q.statistics}, {11, q.provenance}, {12, q.evalsOfPoint}, {14, q.flags}, {15, q.agentic}, {13, q.energy}} {
		file := questions(t)[c.number-1]
		t.Run(filepath.Base(file), func(t *testing.T) {
			q.prepare(t, c.number)
			c.check(t, q.ask(t, readText(t, file)))
		})
	}
}

const (
	agenticOffloads  = "data/real/agentx-2026-06/minimaxm2.5-mi355x"
	agenticWithPower = "data/real/agentx-2026-09/attempt2.json"
)

// prepare adds what the real runs lack: agentic results, and power readings that were judged.
func (q inquiry) prepare(t *testing.T, number int) {
	if number == 15 {
		for i, path := range []string{agenticOffloads + "/results_bmk", agenticWithPower} {
			q.ingest(t, ingest.Options{RunID: int64(i + 1), Date: time.Date(2026, 9, 1, 0, 0, 0, 0, time.UTC),
				Publish: &domain.Change{By: "test", Reason: "test"}}, fixture.Shared(t, path))
		}
	}
	if number == 13 {
		reading := func(tp, conc int, joules float64, valid, version int) J {
			return fixture.Row(J{"tp": tp, "conc": conc, "joules_per_total_token": joules, "power_valid": valid, "power_metric_schema_version": version})
		}
		q.ingest(t, ingest.Options{}, runFolder(t, fixture.Official(3, "2026-09-02"), []J{
			reading(8, 4, 2, 1, 2), reading(8, 8, 1.5, 1, 2), reading(8, 16, 0.1, 0, 2), reading(4, 4, 0.2, 1, 1), reading(2, 4, 0.5, 1, 2)}))
	}
}

// ranked returns each hardware's reading at 50 tokens/s per user, the best first.
func (q inquiry) ranked() (readings []J) {
	byHardware := splitBy(q.latest8k, "hw")
	for _, hardware := range slices.Sorted(maps.Keys(byHardware)) {
		frontier := unbeaten(byHardware[hardware], "median_intvty", 1)
		reading := J{"group": J{"hardware": hardware}, "tputPerGpu": nil, "interpolated": false, "evidence": []any{}}
		if y, left := steffen(frontier, 50); left >= 0 {
			reading["tputPerGpu"], reading["interpolated"] = y, true
			reading["evidence"] = each(frontier[left:left+2], func(r raw) any {
				return J{"x": r["median_intvty"], "y": r.tput(), "point": J{"conc": r["conc"], "gpus": r.gpus()}}
			})
		}
		readings = append(readings, reading)
	}
	slices.SortStableFunc(readings, func(a, b J) int { return cmp.Compare(raw(b).number("tputPerGpu"), raw(a).number("tputPerGpu")) })
	return readings
}

func (q inquiry) bestHardware(t *testing.T, data any) {
	agree(t, at(data, "ranking.nodes"), each(q.ranked(), func(r J) any { return r }))
	agree(t, at(data, "ranking.nodes.0.group.hardware"), "gb300")
	rest := q.rest(t, "frontier?model=dsr1&isl=8192&osl=1024&at=50")
	agree(t, at(data, "ranking.nodes.*.tputPerGpu"), at(rest, "items.*.at.y"))
	agree(t, at(data, "ranking.nodes.*.evidence.*.point.id"), at(rest, "items.*.at.evidence.*"))
}

func (q inquiry) cost(t *testing.T, data any) {
	prices := map[any]float64{"h100": 1.17, "h200": 1.22, "b200": 1.73, "b300": 2.26, "gb200": 1.86, "gb300": 2.31, "mi300x": 0.95, "mi325x": 1.10, "mi355x": 1.50}
	agree(t, at(data, "ranking.nodes"), each(q.ranked(), func(r J) any {
		hardware := at(r, "group.hardware")
		costAt := func(price float64) any {
			if r["tputPerGpu"] == nil {
				return nil
			}
			return J{"usdPerGpuHour": price, "usdPerMillionTokens": price / 3600 * 1e6 / raw(r).number("tputPerGpu")}
		}
		return J{"group": r["group"], "catalog": costAt(prices[hardware]), "mine": costAt(cmp.Or(map[any]float64{"b200": 3.2}[hardware], prices[hardware]))}
	}))
}

func (q inquiry) frontier(t *testing.T, data any) {
	agree(t, at(data, "frontiers.nodes.*.points.*"), each(unbeaten(having(q.latest8k, "hw", "b200"), "median_e2el", -1), func(r raw) any {
		return J{"e2el": r["median_e2el"], "tputPerGpu": r.tput(), "point": J{"conc": r["conc"]}}
	}))
}

func (q inquiry) bestPoints(t *testing.T, data any) {
	rows := where(q.latest8k, func(r raw) bool { return r.gpus() <= 8 && r.number("median_ttft") <= 1 })
	agree(t, at(data, "points"), J{"totalCount": len(rows), "nodes": each(sortedBy(rows, "tput_per_gpu", -1)[:10], func(r raw) any {
		return J{"tputPerGpu": r.tput(), "ttft": r["median_ttft"], "gpus": r.gpus(), "conc": r["conc"]}
	})})
}

func (q inquiry) coverage(t *testing.T, data any) {
	var want inAnyOrder
	for _, rows := range splitBy(q.latest, "hw", "framework", "isl", "osl") {
		r, days := rows[0], each(rows, func(r raw) string { return r.text("day") })
		want = append(want, J{"group": J{"model": "dsr1", "hardware": r["hw"], "framework": r["framework"], "isl": r["isl"], "osl": r["osl"]},
			"count": len(rows), "firstDate": slices.Min(days), "lastDate": slices.Max(days)})
	}
	agree(t, at(data, "aggregates.nodes"), want)
	if days := each(list(at(data, "aggregates.nodes.*.lastDate")), func(day any) string { return day.(string) }); !slices.IsSortedFunc(days, func(a, b string) int { return cmp.Compare(b, a) }) {
		t.Errorf("the freshest do not come first: %v", days)
	}
}

func (q inquiry) statistics(t *testing.T, data any) {
	var want inAnyOrder
	for _, rows := range splitBy(q.all, "hw", "precision") {
		values := column(rows, "tput_per_gpu")
		want = append(want, J{"group": J{"hardware": rows[0]["hw"], "precision": rows[0]["precision"]},
			"stats": J{"count": len(rows), "min": slices.Min(values), "median": middle(values), "max": slices.Max(values)}})
	}
	agree(t, at(data, "aggregates.nodes"), want)
}

func (q inquiry) provenance(t *testing.T, data any) {
	rows := having(q.latest8k, "hw", "b200", "framework", "sglang", "precision", "fp8", "spec_decoding", "none", "conc", "8")
	agree(t, at(data, "points.nodes.0.run.id"), "26306422380")
	agree(t, at(data, "points.nodes"), inAnyOrder(each(rows, func(r raw) any {
		record := r["record"].(raw)
		return J{"metric": r.tput(), "run": J{"id": r["run"], "url": record["html_url"], "headSha": record["head_sha"]},
			"attempt": J{"number": record["run_attempt"]}, "image": J{"ref": r["image"], "digest": nil}, "source": J{"file": fixture.Benchmarks, "row": r["row"]}}
	})))
}

func (q inquiry) evalsOfPoint(t *testing.T, data any) {
	layout := func(r raw) string {
		if r["is_multinode"] == true {
			return r.key("prefill_tp", "prefill_ep", "prefill_num_workers", "decode_tp", "decode_ep", "decode_num_workers")
		}
		return r.key("tp", "ep", "dp_attention")
	}
	found := 0
	for _, node := range list(at(data, "points.nodes")) {
		tput := at(q.ask(t, `{ point(id: %q) { metric(name: "tput_per_gpu") } }`, at(node, "id")), "point.metric")
		point := where(q.latest8k, func(r raw) bool { return r.tput() == tput })[0]
		evals := where(q.evals, func(e raw) bool {
			const same = "run hw framework precision spec_decoding isl"
			return e.key(strings.Fields(same)...) == point.key(strings.Fields(same)...) && layout(e) == layout(point)
		})
		found += len(evals)
		agree(t, at(node, "evals"), inAnyOrder(each(evals, func(e raw) any {
			return J{"conc": e["conc"], "score": e["em_strict"], "threshold": 0.91, "gate": map[bool]string{true: "pass", false: "fail"}[e.number("em_strict") >= 0.91]}
		})))
	}
	if found == 0 {
		t.Error("no point has an eval to check")
	}
}

// flags holds the points against Little's law. No published line has a dip.
func (q inquiry) flags(t *testing.T, data any) {
	var want inAnyOrder
	for _, r := range q.latest {
		latency := cmp.Or(r.number("mean_e2el"), r.number("median_e2el"))
		if ratio := r.tput() * r.gpus() * latency / (0.9 * (r.number("isl") + r.number("osl")) * r.number("conc")); ratio < 0.6 || ratio > 1.25 {
			want = append(want, J{"kind": "too_low", "point": J{"conc": r["conc"], "metric": r.tput(), "run": J{"id": r["run"]}}})
		}
	}
	agree(t, at(data, "flags"), J{"totalCount": 2, "nodes": want})
}

func (q inquiry) agentic(t *testing.T, data any) {
	rows := each(list(parse(t, []byte(readText(t, fixture.Shared(t, agenticOffloads+"/"+fixture.Benchmarks))))), func(r any) raw { return r.(J) })
	want := inAnyOrder{J{"group": J{"model": "dsv41flash", "dataset": "semianalysisai/cc-traces-weka-062126"}, "count": 1}}
	for off, rows := range split(rows, func(r raw) string { return fmt.Sprint(r["offloading"] == "none") }) {
		values := column(rows, "tput_per_gpu")
		want = append(want, J{"group": J{"model": "minimaxm2.5", "dataset": nil, "offloadMode": map[string]string{"true": "off", "false": "on"}[off]},
			"count": len(rows), "throughput": J{"median": middle(values), "max": slices.Max(values)}, "ttft": J{"median": middle(column(rows, "p90_ttft"))}})
	}
	agree(t, at(data, "aggregates.nodes"), want)
}

func (q inquiry) energy(t *testing.T, data any) {
	agree(t, at(data, "aggregates.nodes"), []any{
		J{"group": J{"config": J{"label": "TP2"}}, "stats": J{"min": 0.5, "unit": "J/token"}},
		J{"group": J{"config": J{"model": "dsv41flash"}}, "stats": J{"min": 0.828771}},
		J{"group": J{"config": J{"label": "TP8"}}, "stats": J{"min": 1.5, "minPoint": J{"conc": 8}}}})
}
