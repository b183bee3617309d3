package e2e

import (
	"net/http"
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

const history = "/api/v1/benchmarks/history?model=qwen3.5&isl=8192&osl=1024"

func TestBadDashboardParametersGetTheirMessages(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	for path, message := range map[string]string{
		"/api/v1/benchmarks?model=qwen&date=x":                         "Unknown model",
		latest + "&date=2026-02-30&exact=yes":                          "Invalid date format (YYYY-MM-DD required)",
		latest + "&exact=yes&runId=x":                                  "exact must be true or false",
		latest + "&runId=012":                                          "runId must be a positive integer GitHub Actions run ID",
		latest + "&runId=-5":                                           "runId must be a positive integer GitHub Actions run ID",
		latest + "&runId=9007199254740992":                             "runId must be a positive integer GitHub Actions run ID",
		latest + "&runId=5&exactRun=1":                                 "exactRun must be true or false",
		latest + "&exactRun=true":                                      "exactRun=true requires runId",
		latest + "&view=table":                                         "Unknown view",
		latest + "&view=calculator":                                    "Unknown calculator scenario",
		latest + "&view=calculator&sequence=8k/1k&scenario=2k":         "Unknown calculator scenario",
		latest + "&view=calculator&sequence=2k":                        "Unknown calculator sequence",
		latest + "&powerValid=yes":                                     "Unknown powerValid filter",
		latest + "&view=calculator&scenario=8k/1k&powerValid=strictV2": "powerValid cannot be combined with view=calculator",
		"/api/v1/benchmarks/history?model=nope&isl=0&osl=1":            "model, isl, and osl are required",
		"/api/v1/workflow-info?date=":                                  "Invalid date format (YYYY-MM-DD required)",
		"/api/unofficial-run?runId=,":                                  "runId must be a comma-separated list of numeric values",
	} {
		w.getStatus(400, path).is(J{"error": message})
	}
	w.getStatus(400, "/api/v1/benchmarks").at("allowed 0").is("DeepSeek-R1-0528")
	for _, path := range []string{latest + "&date=0001-01-01", latest + "&date=0000-01-01&x=%00", "/api/v1/benchmarks/history?model=qwen3.5&isl=1.5&osl=1e30"} {
		w.get(path).count(0)
	}
}

func TestWhichRunWinsACurve(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	sweep := func(id int64, created string, change J) Files {
		return run(f.Official(id, created, change), f.Sweep(nil, int(id)))
	}
	w.ingest(
		sweep(1, "2026-09-01T08:00:00Z", J{"run_started_at": "2026-09-09T00:00:00Z"}), // a late re-run keeps its day
		sweep(2, "2026-09-02T23:59:59Z", J{"run_started_at": nil}),
		sweep(5, "2026-09-02T08:00:00Z", J{"conclusion": "failure"}),
		sweep(4, "2026-09-02T10:00:00Z", nil),
		sweep(3, "2026-09-02T10:00:00Z", nil),
		run(f.Official(6, "2026-09-03"), []J{f.Row(f.Agentic, J{"num_requests_successful": 0})}))

	for query, winner := range map[string][]int{
		"":                                       {4},
		"&exact=true&runId=1":                    {4},
		"&date=2026-09-01":                       {1},
		"&date=2026-08-31":                       {},
		"&date=2026-09-02&runId=5":               {5},
		"&date=2026-09-02&runId=2":               {4},
		"&date=2026-09-02&runId=99":              {4},
		"&date=2026-09-03&exact=true":            {},
		"&date=2026-09-02&exact=true&runId=5":    {4},
		"&date=2026-08-01&runId=2&exactRun=true": {2},
		"&view=calculator&scenario=8k/1k&runId=1&exactRun=true": {4},
	} {
		w.get(latest + query).each("conc").is(winner)
	}
}

func TestADisplayNameSelectsAllItsKeys(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(J{"infmax_model_prefix": "glm5"}, 4)),
		run(f.Official(2, "2026-09-02"), f.Sweep(J{"infmax_model_prefix": "glm5.1"}, 4)))
	for _, name := range []string{"GLM-5", "%20glm-5.1%20", "glm5", "glm-5-1"} {
		w.get("/api/v1/benchmarks?model="+name).each("model").are("glm5", "glm5.1")
	}
	w.points("model=GLM-5").count(2)
	w.points("model=glm5").count(1)
}

func TestRowsHaveTheFieldsOfTheirView(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	power := J{"power_valid": 1, "power_metric_schema_version": 2, "workers": []J{{"role": "decode"}}, "power_audit": J{"sample_count": 3}}
	w.ingest(run(f.Official(1, "2026-09-01"), []J{
		f.Row(power, J{"mean_ttft": 0.5, "median_ttft": 1e-9, "p99_ttft": 2, "image": "nvcr.io#a/\"b\"<é>:1", "router": J{"name": "r", "version": "1.2"}}),
		f.Row(f.Agentic, J{"conc": 8, "image": ""})}))

	rows := w.get(latest)
	rows.at("0").is(J{"image": "nvcr.io/a/\"b\"<é>:1", "workers": power["workers"], "power_audit": power["power_audit"], "power_invalid_reasons": nil,
		"recipe_fingerprint": nil, "offload_mode": "off", "prefill_num_workers": 0, "curve_run_started_at": "2026-09-01 12:00:00+00",
		"metrics": J{"mean_ttft": 0.5, "median_ttft": 1e-9, "router_name": "r", "router_version": "1.2"}})
	rows.at("0").lacks("workflow_run_id", "run_started_at")
	rows.at("1").is(J{"isl": nil, "osl": nil, "image": nil, "workers": nil, "run_started_at": "2026-09-01 12:00:00+00",
		"workflow_run_id": rows.at("1 curve_workflow_run_id").data})
	w.get(latest + "&powerValid=strictV2").each("conc").are(4)

	w.get(history).at("0 metrics").lacks("mean_ttft")
	w.get(history).are(J{"metrics": J{"p99_ttft": 2}})
	for _, path := range []string{latest + "&view=calculator&sequence=8k/1k", history + "&view=calculator"} {
		row := w.get(path).at("0")
		row.lacks("workers", "power_audit", "power_invalid_reasons")
		row.at("metrics").lacks("p99_ttft", "router_name", "power_valid")
		row.at("metrics median_ttft").is(1e-9)
	}
	w.get("/api/v1/latest-images").are(J{"benchmark_type": "single_turn", "isl": 8192, "disagg": false, "date": "2026-09-01"})
}

func TestAppendOnlyRunsInEveryRoute(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	appendOnly := Files{f.Changelog: f.AppendOnly}
	w.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 64)), run(f.Official(2, "2026-09-02"), f.Sweep(nil, 4, 8)),
		with(run(f.Official(3, "2026-09-03"), f.Sweep(nil, 8, 16)), appendOnly),
		with(run(f.Official(4, "2026-09-04"), f.Sweep(nil, 32)), appendOnly),
		with(run(f.Unofficial(5, "2026-09-05"), f.Sweep(nil, 2)), appendOnly))

	dates := []any{"2026-09-02", "2026-09-03", "2026-09-03", "2026-09-04"}
	w.get(latest).each("date").are(dates...)
	w.get(latest + "&date=2026-09-04&exact=true").each("date").are(dates...)
	w.get(latest+"&runId=3&exactRun=true").each("conc").are(4, 8, 16)

	rows := w.get(history)
	rows.each("conc").are(64, 4, 8, 4, 8, 16, 4, 8, 16, 32)
	rows.at("6").is(J{"id": rows.at("1 id").data, "date": "2026-09-02", "curve_date": "2026-09-04"})
	w.get("/api/v1/workflow-info?date=2026-09-03").at("changelogs").are(J{"append_only": true, "description": "More points"})

	overlay := w.get("/api/unofficial-run?runId=5").at("benchmarks")
	overlay.each("conc").are(2, 32, 8, 16, 4)
	overlay.at("0").is(J{"id": 0, "date": "2026-09-05", "curve_workflow_run_id": -5})
	overlay.at("4").is(J{"id": rows.at("1 id").data, "date": "2026-09-02", "run_url": f.URL(5), "curve_date": "2026-09-05",
		"curve_run_started_at": "2026-09-05T12:00:00Z"})
	w.compare(5).at("curves").are(J{"coverage": J{"baseline": 4, "new": 5, "inherited": 4}})
}

func TestRunsInProgressAndEvalsOnlyRuns(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	running := J{"status": "in_progress", "conclusion": nil}
	w.ingest(run(f.Official(1, "2026-09-01", running), f.Sweep(nil, 4)),
		with(run(f.Official(2, "2026-09-02"), f.Sweep(J{"spec_decoding": "mtp", "spec_algorithm": "eagle3"}, 8)), Files{f.Evals: []J{f.Eval(J{"spec_decoding": "mtp"})},
			f.Stats: J{"h100": J{"n_success": 1, "total": 1}}, f.Changelog: f.Entries(J{"evals-only": true}, J{"evals-only": true})}),
		Files{"run.json": f.Unofficial(3, "2026-09-03", running)}, Files{"run.json": f.Unofficial(4, "2026-09-03")})

	w.get(latest).each("conc").are(4)
	w.points("").each("conc").are(4)
	w.get("/api/v1/availability").count(0)
	w.get("/api/v1/reliability").count(0)
	w.get("/api/v1/evaluations").are(J{"spec_algorithm": "eagle3", "spec_draft_model": nil})
	w.get("/api/v1/workflow-info?date=2026-09-01").is(J{"runs": []J{}, "runConfigs": []J{{"github_run_id": "1"}}})
	w.compare(1).is(J{"gate": "pending"})
	w.exits(3, "compare", "1", "--gate")

	w.getStatus(404, "/api/unofficial-run?runId=1,3").is(J{"code": "RUN_IN_PROGRESS", "runId": "3"})
	w.getStatus(404, "/api/unofficial-run?runId=4").is(J{"code": "NO_RESULTS"})
	w.getStatus(404, "/api/unofficial-run?runId=99999999999999999999").is(J{"code": "RUN_NOT_FOUND"})
	w.get("/api/unofficial-run?runId=2,%201,,2").at("runInfos").each("id").are(2, 1)
}

func TestJobCountsAddClustersButNotAttempts(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	jobs := func(succeeded, total int) J {
		return J{"n_success": succeeded, "total": total, "result_schema_version": 1}
	}
	w.ingest(Files{"run.json": f.Official(1, "2026-09-01"), f.Stats: J{"b200-dgxc": jobs(1, 4)}},
		Files{"run.json": f.Official(1, "2026-09-01", J{"run_attempt": 2}), f.Stats: J{"b200-dgxc": jobs(4, 7), "b200-nb": jobs(1, 1), "x900-lab": jobs(2, 2)}})
	w.get("/api/v1/reliability").are(J{"hardware": "b200", "n_success": 5, "total": 8})

	w.ixw("catalog", "add", "hardware", "x900")
	w.get("/api/v1/reliability").each("hardware").are("b200", "x900")
}

func TestInvalidateNeedsTheToken(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	post := func(query, authorization string, want int) string {
		t.Helper()
		r, body := w.request(http.MethodPost, "/api/v1/invalidate"+query, "Authorization", authorization)
		if r.status != want {
			t.Errorf("%q with %q: status %d, want %d", query, authorization, r.status, want)
		}
		return string(body)
	}
	contains(t, post("", "Bearer wrong", 401), "Unauthorized")
	w.parse(post("", "Bearer "+adminToken, 200)).is(J{"invalidated": true, "blobsDeleted": 0})
	w.parse(post("?scope=video&immediate=true", "Bearer "+adminToken, 200)).is(J{"scope": "video", "immediate": true})
	w.parse(post("?scope=x", "Bearer "+adminToken, 400)).is(J{"error": "unknown scope"})
	w.parse(post("?immediate=x", "Bearer "+adminToken, 400)).is(J{"error": "immediate must be true or false"})

	w.serve() // with no token set
	post("", "Bearer ", 401)
	post("", "", 401)
}
