package graph_test

import (
	"fmt"
	"testing"

	"github.com/inferencex/ixw/ingest"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/warehouse"
)

func TestTheIntroductoryQueries(t *testing.T) {
	t.Parallel()
	s := newSite(t, scenarios+"/image-bump")
	data := s.ask(t, `{ run(id: "34429032159") { status comparison { gate curves { verdict lines { configKey typicalPct points { conc excluded } } } } } }`)
	agree(t, at(data, "run"), J{"status": "unofficial", "comparison": J{"gate": "pass", "curves": []any{J{"verdict": "improved", "lines": []any{
		J{"configKey": "qwen3.5-fp8-h100-sglang-mtp", "points": []any{J{"conc": 4, "excluded": false}, J{"conc": 8, "excluded": true}, J{"conc": 16}, J{"conc": 32}}}}}}}})
	agree(t, fmt.Sprintf("%.2f", at(data, "run.comparison.curves.0.lines.0.typicalPct")), "25.65")

	data = s.ask(t, `{ points(filter: {configKey: "qwen3.5-fp8-h100-sglang-mtp", hardware: "h100", disagg: false, conc: 8}, first: 10) {
		totalCount nodes { conc metric(name: "tput_per_gpu") image { ref digest } run { id date } flags { kind reason } } } }`)
	agree(t, at(data, "points"), J{"totalCount": 1, "nodes": []any{J{"conc": 8, "metric": 662.5, "image": J{"ref": "lmsysorg/sglang:v0.5.14-cu130"},
		"run": J{"id": "28719988201", "date": "2026-07-05"}, "flags": []any{J{"kind": "dip"}}}}})
	agree(t, fmt.Sprintf("%.15s", at(data, "points.nodes.0.image.digest")), "sha256:5027e95b")
}

func TestPagesMakeUpTheirList(t *testing.T) {
	t.Parallel()
	s := demoSite(t)
	for field, identity := range map[string]string{
		"runs(": "id", "runs(direction: asc": "id", "changelog(": "description run { id }", "points(": "id", "evals(filter: {status: any}": "id",
		`points(orderBy: {metric: "conc", direction: asc}`: "id", `points(filter: {scope: latest}, orderBy: {metric: "tput_per_gpu"}`: "id",
		"curves(": "id", "configs(": "id", "images(filter: {status: any}": "ref digest", "aggregates(groupBy: [conc, hardware]": "group { label }",
		"frontiers(": "group { label }", "ranking(at: 50": "group { label }", `history(configKey: "qwen3.5-fp8-h100-sglang-mtp"`: "conc",
		`compare(from: {date: "2020-01-01"}`: "label",
		"trends(at: 50":                      "group { label }", "evalAggregates(groupBy: [run]": "group { label }", "reliability(groupBy: [hardware, month]": "hardware month",
	} {
		whole := at(s.ask(t, `{ list: %s first: 1000) { totalCount nodes { %s } } }`, field, identity), "list")
		size := max(1, len(list(at(whole, "nodes")))/3)
		var paged []any
		for after, more := "null", true; more; {
			page := at(s.ask(t, `{ list: %s first: %d, after: %s) { edges { node { %s } } pageInfo { hasNextPage endCursor } } }`, field, size, after, identity), "list")
			paged = append(paged, list(at(page, "edges.*.node"))...)
			after, more = literal(at(page, "pageInfo.endCursor")), at(page, "pageInfo.hasNextPage") == true
		}
		if agree(t, J{field: whole}, J{field: J{"nodes": paged, "totalCount": len(paged)}}); len(paged) < 2 {
			t.Errorf("%s) has no second page", field)
		}
	}
}

func TestLatestAsOfAndHistory(t *testing.T) {
	t.Parallel()
	appended := fixture.Files{"run.json": fixture.Official(3, "2026-07-03"), fixture.Benchmarks: fixture.Sweep(nil, 8, 16),
		"changelog-metadata/changelog_metadata.json": fixture.AppendOnly}.Write(t)
	s := newSite(t, runFolder(t, fixture.Official(1, "2026-07-01"), fixture.Sweep(nil, 2, 4)), runFolder(t, fixture.Official(2, "2026-07-02"), fixture.Sweep(nil, 4, 8)),
		appended, runFolder(t, fixture.Unofficial(4, "2026-07-04"), fixture.Sweep(nil, 4)))
	points := func(filter string) string {
		nodes := at(s.ask(t, `{ points(filter: {%s}) { nodes { conc current run { id } } } }`, filter), "points.nodes")
		return fmt.Sprint(each(list(nodes), func(p any) string {
			return fmt.Sprint(at(p, "run.id"), ":", at(p, "conc"), map[any]string{true: "*"}[at(p, "current")])
		}))
	}
	for filter, want := range map[string]string{
		"": "[3:8* 3:16* 2:4* 2:8 1:2 1:4]", "scope: latest": "[3:8* 3:16* 2:4*]", `asOf: "2026-07-02"`: "[2:4* 2:8]", `asOf: "2026-06-30"`: "[]",
		"status: unofficial": "[4:4]", `runId: ["4", "1"], concRange: {min: 3}`: "[4:4 1:4]", "conc: []": "[]", `scope: latest, conc: [2, 4]`: "[2:4*]",
	} {
		agree(t, J{filter: points(filter)}, J{filter: want})
	}
	curve := `{ curves { nodes { run { id } then: run(asOf: "2026-07-01") { id } lines { run { id } points { conc } } points { totalCount } } } }`
	agree(t, at(s.ask(t, "%s", curve), "curves.nodes"), []any{J{"run": J{"id": "3"}, "then": J{"id": "1"}, "points": J{"totalCount": 6},
		"lines": []any{J{"run": J{"id": "3"}, "points": []any{J{"conc": 8}, J{"conc": 16}}}, J{"run": J{"id": "2"}, "points": []any{J{"conc": 4}}}}}})

	if _, _, err := warehouse.Change(t.Context(), s.store, domain.Change{RunID: 3, Action: domain.Withdraw, By: "test", Reason: "wrong image"}); err != nil {
		t.Fatal(err)
	}
	s.store.AwaitWatchers(t.Context())
	agree(t, points("scope: latest")+points("status: withdrawn"), "[2:4* 2:8*][3:8 3:16]")
	agree(t, at(s.ask(t, `{ run(id: 3) { status stateChanges { action reason } } }`), "run"),
		J{"status": "withdrawn", "stateChanges": []any{J{"action": "withdraw", "reason": "wrong image"}}})
}

func TestLinksLeadBothWays(t *testing.T) {
	t.Parallel()
	s := demoSite(t)
	data := s.ask(t, `{
		merge: run(id: "900000001001") { sourceRun { id mergeRun { id } } }
		retried: run(id: "34422693420") { attempts { number points { totalCount } evals { totalCount } report { read } }
			points { nodes { attempt { number } evals { source { attempt } points { conc } } } } }
		disagg: run(id: "900000005002") { lines { points { line { label } } evals { gate } } }
		images(filter: {hardware: "h100", scope: history}) { nodes { ref points { totalCount nodes { config { points { totalCount } } } } } } }`)
	agree(t, at(data, "merge.sourceRun"), J{"id": "34429032159", "mergeRun": J{"id": "900000001001"}})
	agree(t, at(data, "retried"), J{
		"attempts": []any{J{"points": J{"totalCount": 1}, "evals": J{"totalCount": 0}}, J{"points": J{"totalCount": 0}, "evals": J{"totalCount": 1}}},
		"points":   J{"nodes": []any{J{"attempt": J{"number": 1}, "evals": []any{J{"source": J{"attempt": 2}, "points": []any{J{}}}}}}}})
	for path, count := range map[string]int{"disagg.lines": 3, "disagg.lines.*.points.*": 9, "disagg.lines.*.evals.*": 9} {
		agree(t, J{path: float64(len(list(at(data, path))))}, J{path: count})
	}
	for filter, runs := range map[string][]any{"scope: latest": {"34429032159"}, `asOf: "2026-08-01"`: {"28719988201"}, "": {"34429032159", "28719988201"}} {
		agree(t, at(s.ask(t, `{ curves(filter: {hardware: "h100"}) { nodes { evals(filter: {%s}) { nodes { run { id } } } } } }`, filter), "curves.nodes.0.evals.nodes.*.run.id"), runs)
	}
	agree(t, at(data, "images.nodes.*.points.totalCount"), []any{4, 4})
	agree(t, at(data, "images.nodes.0.points.nodes.0.config.points.totalCount"), 8)
}

func TestFrontiersNeverGuess(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	line := func(change J) (rows []J) {
		for i, row := range fixture.Sweep(change, 4, 8, 16) {
			rows = append(rows, fixture.With(row, J{"median_intvty": 80 - 20*i}))
		}
		return rows
	}
	s.ingest(t, ingest.Options{}, runFolder(t, fixture.Official(1, "2026-07-01"), line(nil), line(J{"isl": 1024})))
	data := s.ask(t, `{ frontiers { nodes { group { isl } measured: at(x: 60) { ...r } between: at(x: 70) { ...r } beyond: at(x: 80.1) { ...r } } } }
		fragment r on Reading { y interpolated evidence { point { conc } } cost { usdPerGpuHour } }`)
	agree(t, at(data, "frontiers.nodes.*.group.isl"), []any{1024, 8192})
	agree(t, at(data, "frontiers.nodes.0"), J{
		"measured": J{"y": 4000 * 8 / 28.0, "interpolated": false, "evidence": []any{J{"point": J{"conc": 8}}}},
		"between":  J{"interpolated": true, "evidence": []any{J{"point": J{"conc": 8}}, J{"point": J{"conc": 4}}}},
		"beyond":   J{"y": nil, "cost": nil, "evidence": []any{}}})
}
