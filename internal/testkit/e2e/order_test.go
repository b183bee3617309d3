package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inferencex/ixw/ingest"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

const historyRuns = 9

// randomHistory returns runs crowded onto few curves and days, so that they
// tie, replace, extend, repeat and reuse each other.
func randomHistory(r *rand.Rand) []Files {
	pick := func(choices ...any) any { return choices[r.IntN(len(choices))] }
	chance := func(percent int) bool { return r.IntN(100) < percent }
	row := func() J {
		row := f.Row(J{"conc": pick(4, 8, 16, 32), "tp": pick(8, 8, 4), "isl": pick(8192, 8192, 1024), "tput_per_gpu": 500 + r.IntN(1500),
			"hw": pick("h100", "h100", "h100", "h100-cw_01", "x900"), "image": pick("e/e:v1", "e/e:v1", "e/e:v1", "docker.io/e/e:v1", "e/e:v2")})
		if chance(15) {
			return f.With(row, f.Agentic, J{"offloading": pick("none", "lmcache"), "num_requests_successful": pick(0, 9, 9)})
		}
		return row
	}
	results := func(folder Files) Files {
		if chance(75) {
			rows := make([]J, 1+r.IntN(7))
			for i := range rows {
				rows[i] = row()
			}
			folder[f.Benchmarks] = rows
		}
		for range r.IntN(3) {
			folder[fmt.Sprintf("bmk_%d/agg.json", r.IntN(3))] = row()
		}
		if chance(50) {
			folder[f.Evals] = []J{f.Eval(J{"conc": pick(4, 32), "em_strict": pick(0.93, 0.95, 0.97)})}
		}
		if chance(50) {
			folder[f.Stats] = J{"h100": J{"n_success": r.IntN(5), "total": 5}}
		}
		if chance(30) {
			folder["images.json"] = J{"e/e:v1": fmt.Sprintf("%064d", r.IntN(3))}
		}
		return folder
	}

	var folders []Files
	for id := int64(1); id <= historyRuns; id++ {
		day, hour := 1+r.IntN(3), r.IntN(2)
		created := fmt.Sprintf("2026-09-0%dT0%d:00:00Z", day, hour)
		record, isMerge := f.Official(id, created), id > historyRuns-3
		if !isMerge && chance(50) {
			record = f.Unofficial(id, created)
		}
		for attempt, attempts := 1, 1+r.IntN(3); attempt <= attempts; attempt++ {
			folder := Files{"run.json": f.With(record, J{"run_attempt": attempt, "run_started_at": fmt.Sprintf("2026-09-0%dT0%d:00:00Z", day+attempt-1, hour)})}
			if chance(50) {
				folder[f.Changelog] = f.Entries(J{"config-keys": []any{pick("qwen3.5-fp8-h100-sglang-a", "qwen3.5-fp8-h100-sglang-b")}, "append-only": chance(60)})
			}
			if isMerge {
				folder[f.Reuse], attempts = J{"source_run_id": 1 + r.IntN(3), "source_run_attempt": 1 + r.IntN(2)}, 1
			}
			if !isMerge || chance(40) {
				results(folder)
			}
			folders = append(folders, folder)
		}
	}
	return folders
}

func historyRoutes() []string {
	routes := []string{latest, latest + "&view=calculator&sequence=8k/1k", "/api/v1/benchmarks/history?model=qwen3.5&isl=8192&osl=1024",
		"/api/v1/benchmarks/history?model=qwen3.5&benchmarkType=agentic_traces", "/api/v1/availability", "/api/v1/evaluations", "/api/v1/reliability",
		"/api/v1/submissions", "/api/v1/latest-images", "/api/v2/runs", "/api/v2/points?limit=1000&status=any", "/api/v2/points?limit=3",
		"/api/v2/flags", "/api/v2/evals", "/api/v2/baselines?config_key=" + rowKey + "-a", "/api/v2/history?config_key=" + rowKey}
	for day := 1; day <= 3; day++ {
		date := fmt.Sprint("date=2026-09-0", day)
		routes = append(routes, latest+"&"+date, latest+"&exact=true&"+date, "/api/v1/workflow-info?"+date)
	}
	for id := 1; id <= historyRuns; id++ {
		for _, route := range []string{"/api/v2/runs/%d", "/api/v2/runs/%d/comparison", "/api/v2/runs/%d/comparison?attempt=1",
			"/api/unofficial-run?runId=%d", latest + "&exactRun=true&runId=%d"} {
			routes = append(routes, fmt.Sprintf(route, id))
		}
	}
	return routes
}

// withoutIDs blanks the warehouse's own ids, which all lie above 2^40.
func withoutIDs(data any) any {
	switch data := data.(type) {
	case map[string]any:
		for key, field := range data {
			data[key] = withoutIDs(field)
			if text, isText := field.(string); isText && len(text) == 13 && (key == "id" || strings.HasSuffix(key, "_id")) {
				data[key] = "an id"
			}
		}
	case []any:
		for _, item := range data {
			withoutIDs(item)
		}
	}
	return data
}

func repliesAfter(t *testing.T, paths []string) map[string]any {
	t.Helper()
	w := newWarehouse(t)
	err := ingest.Paths(t.Context(), w.store, paths, ingest.Options{Report: func(o ingest.Outcome) {
		if o.Err != nil {
			t.Errorf("%s: %v", o.Path, o.Err)
		}
	}})
	if err != nil {
		t.Fatal(err)
	}
	w.store.AwaitWatchers(t.Context())
	replies := map[string]any{}
	for _, route := range historyRoutes() {
		r, body := w.request("GET", route)
		var data any
		if err := json.Unmarshal(body, &data); err != nil || r.status >= 500 {
			t.Fatalf("GET %s: status %d, %v: %s", route, r.status, err, body)
		}
		replies[route] = withoutIDs(data)
	}
	return replies
}

func TestAnyOrderOfIngestionGivesTheSameReplies(t *testing.T) {
	tryOrders(t, 0, 1)
}

func tryOrders(t *testing.T, seeds ...uint64) {
	t.Parallel()
	for _, seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 2026))
			var paths []string
			for _, folder := range randomHistory(r) {
				paths = append(paths, folder.Write(t))
			}
			want := repliesAfter(t, paths)
			if len(want[latest].([]any)) == 0 {
				t.Fatal("the history publishes nothing, so it shows nothing")
			}

			reversed := slices.Clone(paths)
			slices.Reverse(reversed)
			shuffled := slices.Concat(paths, paths[:len(paths)/2], reversed[:len(paths)/3])
			r.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
			for _, order := range [][]string{reversed, shuffled} {
				if diff := cmp.Diff(want, repliesAfter(t, order)); diff != "" {
					t.Fatalf("replies depend on the order (-first +other):\n%.6000s", diff)
				}
			}
		})
	}
}
