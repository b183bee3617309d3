package graph_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/introspection"
	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/graph/internal/engine"
	"github.com/inferencex/ixw/ingest"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/pgtest"
)

func TestRefusalsHaveACodeAndSayWhatToDo(t *testing.T) {
	t.Parallel()
	s := demoSite(t)
	bomb := "{ runs(first: 1) { nodes { ...f0 } } } fragment f9 on Run { id }"
	for i := range 9 {
		bomb += fmt.Sprintf(" fragment f%d on Run { %s }", i, strings.Join(each(strings.Split("abcdef", ""), func(alias string) string {
			return fmt.Sprintf("%s: mergeRun { ...f%d }", alias, i+1)
		}), " "))
	}
	for _, c := range []struct{ query, code, hint string }{
		{`{ points(filter: {hardware: "h10"}) { totalCount } }`, "UNKNOWN_NAME", "did you mean h100"},
		{`{ evals(filter: {model: "dsr"}) { totalCount } }`, "UNKNOWN_NAME", "did you mean dsr1"},
		{`{ compare(from: {current: true}, filter: {framework: "sglnag"}) { totalCount } }`, "UNKNOWN_NAME", "did you mean sglang"},
		{`{ points(first: 0) { nodes { metric(name: "tput_per_gp") } } }`, "UNKNOWN_NAME", "did you mean tput_per_gpu"},
		{`{ points { nodes { metrics(names: ["tput_per_gpu", "median_ttf"]) { value } } } }`, "UNKNOWN_NAME", "did you mean median_ttft"},
		{`{ points(orderBy: {metric: "zzzzzz"}) { totalCount } }`, "UNKNOWN_NAME", "catalog { metrics { name } }"},
		{`{ aggregates { nodes { stats(metric: "median_tft") { max } } } }`, "UNKNOWN_NAME", "did you mean median_ttft"},
		{`{ ranking(at: 50, filter: {scope: latest, status: any}) { totalCount } }`, "BAD_ARGUMENT", "only official results"},
		{`{ ranking(at: 50, filter: {vendor: "NVIDA"}) { totalCount } }`, "UNKNOWN_NAME", "did you mean NVIDIA"},
		{`{ trends(at: 50, filter: {scope: latest}) { totalCount } }`, "BAD_ARGUMENT", "official history"},
		{`{ trends(at: 50, count: 367) { totalCount } }`, "BAD_ARGUMENT", "from 1 to 366"},
		{`{ evalAggregates(groupBy: [image]) { totalCount } }`, "BAD_ARGUMENT", "evals have no `image`"},
		{`{ points { nodes { cost(prices: {hardware: "b20", usdPerGpuHour: 1}) { usdPerGpuHour } } } }`, "UNKNOWN_NAME", "did you mean b200"},
		{`{ run(id: "34429032158") { id } }`, "NOT_FOUND", "34429032159"},
		{`{ history(configKey: "qwen3.5-fp8-h100-sglang-mpt") { totalCount } }`, "NOT_FOUND", "did you mean qwen3.5-fp8-h100-sglang-mtp"},
		{`{ points(filter: {from: "5 July"}) { totalCount } }`, "BAD_ARGUMENT", "filter.from: expected a day"},
		{`{ points(filter: {asOf: "2026-07-05", scope: history}) { totalCount } }`, "BAD_ARGUMENT", "use `to`"},
		{`{ frontiers(axes: {x: "avg_power_w"}) { totalCount } }`, "BAD_ARGUMENT", "has both avg_power_w and tput_per_gpu"},
		{`{ compare(from: {}) { totalCount } }`, "BAD_ARGUMENT", "exactly one"},
		{`{ runs(after: "abc") { nodes { id } } }`, "BAD_CURSOR", "leave it out"},
		{`{ points(first: 1001) { totalCount } }`, "PAGE_TOO_LARGE", "endCursor"},
		{`{ run(id: 1) {` + strings.Repeat(" mergeRun {", 11) + " id" + strings.Repeat(" }", 13), "TOO_DEEP", "a query of its own"},
		{`{ runs(first: 1000) { nodes { points(first: 1000) { nodes { id } } } } }`, "TOO_COSTLY", "smaller `first`"},
		{`{ runs { nodes { comparison { gate } } } }`, "TOO_COSTLY", "runs.nodes.comparison"},
		{bomb, "TOO_COSTLY", "split the query"},
		{`{ runs { nodes {` + strings.Repeat(" id", 2000) + ` } } }`, "TOO_LARGE", "variables"},
		{`{ runs { nodes { stat } } }`, "GRAPHQL_VALIDATION_FAILED", `"status"`},
		{`mutation { runs }`, "GRAPHQL_VALIDATION_FAILED", "mutation"},
		{`{ runs {`, "GRAPHQL_PARSE_FAILED", "EOF"},
	} {
		_, reply := s.post(t, c.query, nil)
		if message := fmt.Sprint(at(reply, "errors.0.message")); differ("", at(reply, "errors.*.extensions.code"), []any{c.code}) != "" || !strings.Contains(message, c.hint) {
			t.Errorf("%.100s: %.400s, want one %s with %q", c.query, fmt.Sprint(at(reply, "errors")), c.code, c.hint)
		}
	}

	_, reply := s.post(t, `{ points(filter: {hardware: "mi355"}) { totalCount } }`, nil)
	agree(t, at(reply, "errors.0.extensions.suggestions.0"), "mi355x")
	_, reply = s.post(t, `query($f: PointFilter) { points(filter: $f) { totalCount } }`, J{"f": J{"scope": "LATEST"}})
	agree(t, reply, J{"data": nil})
	_, reply = s.post(t, `{ a: run(id: 1) { id } b: run(id: "34429032159") { status } }`, nil)
	agree(t, reply, J{"data": J{"a": nil, "b": J{"status": "official"}}, "errors": []any{J{"path": []any{"a"}}}})
	agree(t, at(s.ask(t, "%s", introspection.Query), "__schema.queryType.name"), "Query")
}

func TestRequestsOverHTTP(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for body, want := range map[string]int{"": 400, "{": 400, "[]": 400, "null": 400, `{"query": 1}`: 400, `{"query": "{a}", "variables": 1}`: 400,
		`{"query": "{runs{totalCount}}", "operationName": "b"}`: 422, strings.Repeat(" ", 200_000): 413} {
		r := s.send(t, http.MethodPost, "/graphql", []byte(body))
		if r.Code != want || at(parse(t, r.Body.Bytes()), "errors.0.extensions.code") == nil {
			t.Errorf("%.60q: %d %s, want %d with a code", body, r.Code, r.Body, want)
		}
	}

	count := "/graphql?query=" + url.QueryEscape("{ runs { totalCount } }")
	for runs := range 2 {
		agree(t, parse(t, s.send(t, http.MethodGet, count, nil).Body.Bytes()), J{"data": J{"runs": J{"totalCount": runs}}})
		s.ingest(t, ingest.Options{}, runFolder(t, fixture.Unofficial(int64(runs+1), "2026-07-01"), fixture.Sweep(nil, 4)))
	}
	const byID = `query($id: ID!) { run(id: $id) { id } }`
	for _, id := range []string{"1", "2", "1"} { // The cache tells variables apart.
		_, reply := s.post(t, byID, J{"id": id})
		agree(t, at(reply, "data.run.id"), id)
	}
}

func TestARunningQueryIsStopped(t *testing.T) {
	t.Parallel()
	database := pgtest.URL(t)
	s := open(t, database)
	s.ingest(t, ingest.Options{}, runFolder(t, fixture.Official(1, "2026-07-01"), fixture.Sweep(nil, 4, 8, 16, 32)))
	stopped := func(limits engine.Limits) any {
		var reply engine.Reply
		err := s.store.Read(t.Context(), func(snapshot *store.Snapshot) (err error) {
			reply, err = engine.New(nil, limits).Run(t.Context(), snapshot, &graphql.RawParams{Query: `{ points { nodes { id conc run { id } } } }`})
			return err
		})
		if err != nil {
			reply, _ = engine.Stopped(err)
		}
		if reply.Response == nil || len(reply.Errors) != 1 {
			t.Fatalf("the query ended with %v and %v", reply.Response, err)
		}
		return reply.Errors[0].Extensions["code"]
	}
	agree(t, stopped(engine.Limits{Time: time.Minute, Fields: 10, Rows: 4}), "TOO_COSTLY")
	agree(t, stopped(engine.Limits{Time: time.Minute, Fields: 1000, Rows: 3}), "TOO_MANY_ROWS")

	locker, err := pgx.Connect(t.Context(), database)
	if err == nil {
		_, err = locker.Exec(t.Context(), `BEGIN; LOCK points`)
	}
	if err != nil {
		t.Fatal(err)
	}
	agree(t, stopped(engine.Limits{Time: 200 * time.Millisecond, Fields: 1000, Rows: 4}), "TIMEOUT")
	if err := locker.Close(t.Context()); err != nil {
		t.Fatal(err)
	}
	agree(t, s.ask(t, `{ points { totalCount } }`), J{"points": J{"totalCount": 4}})
}

func TestStatementsDoNotGrowWithRows(t *testing.T) {
	t.Parallel()
	const query = `{
		runs(first: 20) { nodes { attempts { run { id } points(first: 4) { totalCount } } stateChanges { by } mergeRun { id } curves { run { id } }
			lines { evals { gate } } evals(first: 4) { nodes { points { id } } }
			points(first: 4) { totalCount nodes { current attempt { number } evals { gate } line { points { conc } } } } } }
		points { nodes { curve { lines { run { id } } } config { evals(first: 2) { nodes { id } } } image { points(first: 2) { totalCount } } } }
		aggregates(groupBy: [run, config, curve]) { nodes { group { run { id } config { id } curve { id } } stats(metric: "conc") { maxPoint { current } } } }
		ranking(at: 50, groupBy: [curve]) { nodes { evidence { point { evals { id } } } } }
		history(configKey: "qwen3.5-fp8-h100-sglang", first: 20) { nodes { values { run { id } point { id } } } }
		compare(from: {date: "2026-07-01"}, first: 20) { nodes { run { id } baselineRun { id } lines { points { point { id } baselinePoint { id } } } } } }`
	statements := func(curves int) (count int64, points int) {
		var folders []string
		for run := range 2 * curves {
			workload := J{"isl": 1024 * (1 + run/2), "image": fmt.Sprint("engine:v", run)}
			rows := fixture.Sweep(workload, 4, 8, 16)
			for i, row := range rows {
				row["median_intvty"] = 80 - 20*i
			}
			folders = append(folders, fixture.Files{"run.json": fixture.Official(int64(run+1), fmt.Sprint("2026-07-0", 1+run%2)),
				fixture.Benchmarks: rows, "eval_results_all/agg_eval_all.json": []J{fixture.Eval(workload)}}.Write(t))
		}
		s := pgtest.Open(t, pgtest.URL(t)) // with no server, whose own reads would be counted
		site{store: s}.ingest(t, ingest.Options{}, folders...)
		before := s.Statements()
		if err := s.Read(t.Context(), func(snapshot *store.Snapshot) error {
			reply, err := engine.New(nil, engine.Limits{Time: time.Minute, Fields: 1e6, Rows: 1e6}).Run(t.Context(), snapshot, &graphql.RawParams{Query: query})
			if err != nil || reply.Errors != nil {
				t.Fatal(err, reply.Response)
			}
			points = len(list(at(parse(t, reply.Data), "runs.nodes.*.points.nodes.*.line.points.*")))
			return nil
		}); err != nil {
			t.Fatal(err)
		}
		return s.Statements() - before, points
	}
	few, fewPoints := statements(1)
	many, manyPoints := statements(10)
	// Fields share the runs and points that they have read, and their order is chance. A statement for each curve would add 9.
	const byChance = 4
	if t.Logf("%d statements", few); many > few+byChance || fewPoints != 18 || manyPoints != 180 {
		t.Errorf("%d statements for %d points, and %d for %d", few, fewPoints, many, manyPoints)
	}
}
