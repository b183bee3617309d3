package e2e

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

// The lists that a question can be about, by the name of their route.
const (
	ofPoints   = "points"
	ofEvals    = "evals"
	ofRuns     = "runs"
	ofFrontier = "frontier"
)

const (
	onQwen = "model=qwen3.5&isl=8192&osl=1024"
	// The answers name a result by its run and concurrency, and a run by its id.
	h100Points = "1:4 1:8 1:16 1:32 1:64"
	h100Best   = "1:4 1:8 1:32 1:64" // without the spike
	b200Points = "2:4 2:8"
	glmPoints  = "3:4 3:8"
)

var (
	h100Digest = "sha256:5027e95b" + strings.Repeat("1", 56)
	b200Digest = "sha256:5027e95c" + strings.Repeat("2", 56)
)

// A question is asked of every presenter that has its list and all of its parameters.
type question struct{ list, query, want string }

var questions = []question{
	{ofPoints, "", h100Points + " " + b200Points + " " + glmPoints},
	{ofPoints, "run_id=4", "4:4 4:8"},
	{ofPoints, "status=unofficial&conc=8", "4:8"},
	{ofPoints, "gpus=4&multinode=false&disagg=false&benchmark_type=single_turn", b200Points},
	{ofPoints, "vendor=nvidia&tp=4&ep=1&eval_gate=pass", b200Points},
	{ofPoints, "eval_gate=none", glmPoints},
	{ofEvals, "vendor=NVIDIA&tp=8&eval_gate=pass&marginal=false", "1:32"},
	{ofFrontier, onQwen + "&vendor=AMD", ""},
	{ofFrontier, onQwen + "&tp=4", b200Points},
	{ofPoints, "flagged=true&hardware=h100", "1:16"},
	{ofPoints, "config_key=+" + rowKey + "+", h100Points},

	// Names, in any letter case and by any alias.
	{ofPoints, "run_id=1&model=QWEN3.5&hardware=H100&framework=SGLang&precision=FP8", h100Points},
	{ofPoints, "run_id=2&model=Qwen-3.5-397B-A17B&hardware=cluster:b200-nv&framework=TRTLLM&precision=NVFP4", b200Points},
	{ofPoints, "model=GLM-5&spec_method=NONE&offload_mode=OFF", glmPoints},
	{ofPoints, "model=amd/GLM-5.1-MXFP4", "3:8"},
	{ofEvals, "task=GSM8K", "1:32 2:32"},
	{ofEvals, "hardware=B200", "2:32"},
	{ofEvals, "model=qwen-3-5&framework=trtllm&precision=mxfp4", "2:32"},
	{ofFrontier, onQwen + "&framework=SGLang", h100Best},
	{ofFrontier, "model=Qwen-3.5-397B-A17B&isl=8192&osl=1024&hardware=B200&framework=trtllm&precision=NVFP4", b200Points},
	{ofFrontier, "model=GLM-5&isl=8192&osl=1024", glmPoints},

	// Images and digests.
	{ofPoints, "image=docker.io/example/engine:v1", h100Points},
	{ofPoints, "image=" + h100Digest, h100Points},
	{ofPoints, "image=example/engine:v1@" + h100Digest, h100Points},
	{ofPoints, "image=" + h100Digest[:15], h100Points},
	{ofPoints, "image_digest=" + strings.ToUpper(b200Digest[7:]), b200Points},
	{ofPoints, "image_digest=5027e95", h100Points + " " + b200Points},
	{ofPoints, "image=example/engine:v1&image_digest=" + b200Digest, ""},

	// Days.
	{ofPoints, "from=2026-09-02&to=2026-09-02", b200Points},
	{ofPoints, "from=2026-09-03&to=2026-09-01", ""},
	{ofEvals, "from=1969-01-01&to=2026-09-01", "1:32"},
	{ofRuns, "from=2026-09-03", "3 4"},
	{ofRuns, "from=2026-09-03&to=2026-09-01", ""},
	{ofFrontier, onQwen + "&date=2026-09-01", h100Best},
	{ofFrontier, onQwen + "&date=1969-01-01", ""},

	// Runs.
	{ofRuns, "status=unofficial", "4"},
	{ofRuns, "head_sha=+C000&branch=+main&config_key=+" + rowKey, "1"},

	// Axes, and which end of each is better.
	{ofFrontier, onQwen, h100Best + " " + b200Points},
	{ofFrontier, onQwen + "&x=gpus", "1:64 2:8"},
	{ofFrontier, onQwen + "&x=conc", "1:64 2:8"},
	{ofFrontier, onQwen + "&x=std_ttft", h100Best + " " + b200Points},
	{ofFrontier, onQwen + "&x=gpu_kv_cache_usage_pct", "1:64 2:8"},
}

// A presenter asks for one list in its own syntax.
type presenter struct {
	name, list string
	takes      string // its parameters, or "" for all
	needs      string // one that it cannot do without
	ask        func(w *warehouse, list string, query url.Values) []string
}

var presenters = []presenter{
	{name: "REST", list: ofPoints, ask: askREST},
	{name: "REST", list: ofEvals, ask: askREST},
	{name: "REST", list: ofRuns, ask: askREST},
	{name: "REST", list: ofFrontier, ask: askREST},
	{name: "GraphQL", list: ofPoints, ask: askGraphQL},
	{name: "GraphQL", list: ofEvals, ask: askGraphQL},
	{name: "GraphQL", list: ofRuns, ask: askGraphQL},
	{name: "GraphQL", list: ofFrontier, ask: askGraphQL},
	{name: "MCP", list: ofRuns, ask: askMCP},
	{name: "MCP", list: ofFrontier, ask: askMCP},
	{name: "MCP", list: ofPoints, ask: askGraphQLTool},
	{name: "MCP", list: ofEvals, ask: askGraphQLTool},
	{name: "export", list: ofPoints, ask: askExport},
	{name: "export", list: ofEvals, ask: askExport},
	{name: "CLI", list: ofPoints, ask: askCLI},
	{name: "CLI", list: ofEvals, ask: askCLI},
	{name: "CLI", list: ofRuns, ask: askCLI},
	{name: "page", list: ofPoints, ask: askPage, takes: "run_id model hardware framework precision", needs: "run_id"},
	{name: "page", list: ofEvals, ask: askPage, takes: "model hardware framework precision task config_key vendor tp ep eval_gate marginal"},
	{name: "page", list: ofRuns, ask: askPage},
	{name: "page", list: ofFrontier, ask: askPage},
}

func (p presenter) canAsk(list string, query url.Values) bool {
	for name := range query {
		if p.takes != "" && !slices.Contains(strings.Fields(p.takes), name) {
			return false
		}
	}
	return p.list == list && (p.needs == "" || query.Has(p.needs))
}

func TestEveryPresenterGivesTheSameAnswer(t *testing.T) {
	t.Parallel()
	all := newWarehouse(t)
	all.ingest(runsToAskAbout()...)
	for _, q := range questions {
		query, err := url.ParseQuery(q.query)
		if err != nil {
			t.Fatal(err)
		}
		for _, p := range presenters {
			if !p.canAsk(q.list, query) {
				continue
			}
			t.Run(p.name+" "+q.list+"?"+q.query, func(t *testing.T) {
				t.Parallel()
				got := slices.Sorted(slices.Values(p.ask(all.within(t), q.list, maps.Clone(query))))
				if want := slices.Sorted(strings.FieldsSeq(q.want)); !slices.Equal(got, want) {
					t.Errorf("got %v, want %v", got, want)
				}
			})
		}
	}

	t.Run("a fraction is stored as one and shown in percent", func(t *testing.T) {
		w := all.within(t)
		w.points("run_id=2&conc=4").are(J{"metrics": J{"gpu_kv_cache_usage_pct": 0.742}})
		w.graphQL(`{ points(filter: {runId: 2, conc: 4}) { nodes { metrics(names: "gpu_kv_cache_usage_pct") { value unit } } } }`, nil).
			at("points nodes 0 metrics").are(J{"value": 0.742, "unit": "fraction from 0 to 1"})
		contains(t, w.body("/inference?model=qwen3.5&y=gpu_kv_cache_usage_pct"), "KV cache usage: 74.2 %")
	})
	t.Run("a baseline cannot be the start of two digests", func(t *testing.T) {
		w := all.within(t)
		contains(t, w.getStatus(400, "/api/v2/runs/4/comparison?baseline_image=5027e95").at("detail").text(), h100Digest, b200Digest)
	})
	t.Run("a shared address has TTFT in seconds", func(t *testing.T) {
		w := all.within(t)
		for _, at := range []string{"at=0.08", "at_ms=80"} {
			contains(t, w.body("/inference?model=qwen3.5&x=std_ttft&"+at), "at 80 ms", "at=0.08")
		}
	})
	t.Run("tco-feed alone keeps the spike", func(t *testing.T) {
		w := all.within(t)
		w.get("/api/v1/tco-feed?model=qwen3.5&workloads=8192x1024&tiers=25").at("rows").
			are(J{"hardware": "b200"}, J{"hardware": "h100", "output_tput_per_gpu": 500})
	})
}

// within is the same warehouse for a subtest.
func (w *warehouse) within(t *testing.T) *warehouse {
	shared := *w
	shared.T = t
	return &shared
}

// runsToAskAbout are three official runs on three days, and an unofficial one. The first has a spike at conc 16.
func runsToAskAbout() []Files {
	sweep := func(change J, concs ...int) []J {
		rows := f.Sweep(change, concs...)
		for i, conc := range concs {
			rows[i] = f.With(rows[i], J{"median_intvty": 400 / float64(conc), "std_ttft": float64(conc) / 100,
				"output_tput_per_gpu": 10 * conc, "gpu_kv_cache_usage_pct": 0.742})
		}
		return rows
	}
	h100 := sweep(nil, 4, 8, 16, 32, 64)
	h100[2] = f.With(h100[2], J{"tput_per_gpu": 5000, "output_tput_per_gpu": 500})
	b200 := J{"hw": "b200", "framework": "trt", "precision": "fp4", "tp": 4, "prefill_tp": 4, "decode_tp": 4, "image": "example/engine:v2"}
	glm := func(model string) J { return J{"infmax_model_prefix": model, "image": "example/engine:v3"} }
	return []Files{
		with(run(f.Official(1, "2026-09-01"), h100), Files{f.Evals: []J{f.Eval()}, "images.json": J{"example/engine:v1": h100Digest}}),
		with(run(f.Official(2, "2026-09-02"), sweep(b200, 4, 8)), Files{f.Evals: []J{f.Eval(b200)}, "images.json": J{"example/engine:v2": b200Digest}}),
		run(f.Official(3, "2026-09-03"), sweep(glm("glm5"), 4), sweep(glm("glm5.1"), 8)),
		run(f.Unofficial(4, "2026-09-04"), sweep(J{"hw": "h200"}, 4, 8)),
	}
}

func askREST(w *warehouse, list string, query url.Values) []string {
	items := w.get("/api/v2/" + list + "?" + query.Encode()).at("items")
	if list == ofFrontier {
		return namesWithin(items, "")
	}
	return namesIn(items, list)
}

func askExport(w *warehouse, list string, query url.Values) []string {
	query.Set("format", "csv")
	return w.namesInCSV(w.body("/api/v2/" + list + "?" + query.Encode()))
}

func askCLI(w *warehouse, list string, query url.Values) []string {
	var flags []string
	for name := range query {
		flags = append(flags, "--"+strings.ReplaceAll(name, "_", "-")+"="+query.Get(name))
	}
	if list == ofRuns {
		return namesIn(w.parse(w.ixw(append([]string{"runs", "--json"}, flags...)...)), list)
	}
	return w.namesInCSV(w.ixw(append([]string{"export", list}, flags...)...))
}

func askPage(w *warehouse, list string, query url.Values) []string {
	path := map[string]string{ofPoints: "/inference", ofEvals: "/evaluation", ofRuns: "/", ofFrontier: "/inference"}[list]
	query.Set("format", "csv")
	query.Set("unofficialRun", query.Get("run_id"))
	if query.Has("isl") {
		query.Set("workload", query.Get("isl")+"/"+query.Get("osl"))
	}
	// A run's page has a row for each metric of a point.
	return slices.Compact(w.namesInCSV(w.body(path + "?" + query.Encode())))
}

func askMCP(w *warehouse, list string, query url.Values) (names []string) {
	arguments := J{}
	for name := range query {
		arguments[name] = query.Get(name)
	}
	if list == ofRuns {
		return namesIn(w.agent().ask("find_runs", arguments).at("runs"), list)
	}
	for _, frontier := range w.agent().ask("rank_hardware", arguments).at("frontiers").items() {
		for _, point := range frontier.at("points").items() {
			names = append(names, point.at("run_id").text()+":"+point.at("conc").text())
		}
	}
	return names
}

func askGraphQLTool(w *warehouse, list string, query url.Values) []string {
	return namesByGraphQL(list, query, func(operation string, variables J) value {
		return w.agent().ask("graphql", J{"query": operation, "variables": variables}).at("data")
	})
}

func askGraphQL(w *warehouse, list string, query url.Values) []string {
	return namesByGraphQL(list, query, w.graphQL)
}

func namesByGraphQL(list string, query url.Values, run func(operation string, variables J) value) []string {
	filter, axes := J{}, J{}
	for name := range query {
		var argument any = query.Get(name)
		switch name {
		case "x", "y":
			axes[name] = argument
			continue
		case "isl", "osl", "conc", "gpus", "tp", "ep", "disagg", "multinode", "flagged", "marginal":
			argument = json.RawMessage(query.Get(name))
		case "date":
			name = "as_of"
		}
		if first, second, compound := strings.Cut(name, "_"); compound {
			name = first + strings.ToUpper(second[:1]) + second[1:]
		}
		filter[name] = argument
	}
	const result = "{ conc run { id } }"
	operation := map[string]string{
		ofPoints:   `query($filter: PointFilter) { list: points(filter: $filter) { nodes ` + result + ` } }`,
		ofEvals:    `query($filter: EvalFilter) { list: evals(filter: $filter) { nodes ` + result + ` } }`,
		ofRuns:     `query($filter: RunFilter) { list: runs(filter: $filter) { nodes { id } } }`,
		ofFrontier: `query($filter: PointFilter, $axes: Axes!) { list: frontiers(filter: $filter, axes: $axes) { nodes { points { point ` + result + ` } } } }`,
	}[list]
	nodes := run(operation, J{"filter": filter, "axes": axes}).at("list nodes")
	if list == ofFrontier {
		return namesWithin(nodes, "point")
	}
	return namesIn(nodes, list)
}

// graphQL returns the data of a query that has no errors.
func (w *warehouse) graphQL(query string, variables J) value {
	w.Helper()
	_, body := w.send(http.MethodPost, "/graphql", f.Bytes(J{"query": query, "variables": variables}), "Content-Type", "application/json")
	reply := w.parse(string(body))
	reply.lacks("errors")
	return reply.at("data")
}

func (w *warehouse) body(path string) string {
	w.Helper()
	r, body := w.request(http.MethodGet, path)
	if r.status != http.StatusOK {
		w.Fatalf("GET %s: status %d: %.500s", path, r.status, body)
	}
	return string(body)
}

func namesIn(items value, list string) (names []string) {
	for _, item := range items.items() {
		if list == ofRuns {
			names = append(names, item.at("id").text())
		} else {
			names = append(names, item.at("run id").text()+":"+item.at("conc").text())
		}
	}
	return names
}

// namesWithin names the points of frontiers. point is the path from each of their entries to its point.
func namesWithin(frontiers value, point string) (names []string) {
	for _, frontier := range frontiers.items() {
		names = append(names, namesIn(frontier.at("points").each(point), ofPoints)...)
	}
	return names
}

func (w *warehouse) namesInCSV(text string) (names []string) {
	w.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil || len(rows) == 0 {
		w.Fatalf("%v in %.500s", err, text)
	}
	run, conc := slices.Index(rows[0], "run_id"), slices.Index(rows[0], "conc")
	for _, row := range rows[1:] {
		if conc < 0 {
			names = append(names, row[run])
		} else {
			names = append(names, fmt.Sprint(row[run], ":", row[conc]))
		}
	}
	return names
}
