package e2e

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

// dashboardRows runs a statement as the dashboard does, and returns its rows.
func (w *warehouse) dashboardRows(statement string) value {
	w.Helper()
	conn := w.connect()
	defer func() { _ = conn.Close(w.Context()) }()
	w.execute(conn, `SET search_path = dashboard; SET TIME ZONE 'UTC'`)
	var rows string
	if err := conn.QueryRow(w.Context(), `SELECT coalesce(jsonb_agg(r), '[]') FROM (`+statement+`) r`).Scan(&rows); err != nil {
		w.Fatalf("%s: %v", statement, err)
	}
	return w.parse(rows)
}

// dashboardHas demands that a statement's rows are the served ones, in any order and as far as its columns go.
func (w *warehouse) dashboardHas(statement string, served ...value) {
	w.Helper()
	rows := w.dashboardRows(statement).items()
	spell := func(items []value) (spelled []string) {
		for _, item := range items {
			fields := J{}
			for name := range rows[0].data.(J) {
				fields[name] = item.at(name).data
			}
			text, _ := json.Marshal(fields) // It was JSON before.
			spelled = append(spelled, string(text))
		}
		return slices.Sorted(slices.Values(spelled))
	}
	if len(rows) != len(served) {
		w.Errorf("%s: %d rows, and the API has %d", statement, len(rows), len(served))
	} else if got, want := spell(rows), spell(served); !slices.Equal(got, want) {
		w.Errorf("%s:\nhas  %s\nwant %s", statement, strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func (w *warehouse) dashboardSchemaAgreesWithItsRoutes() {
	w.Helper()
	const (
		config = `c.hardware, c.framework, c.model, c.precision, c.spec_method, c.disagg, c.is_multinode, c.prefill_tp, c.prefill_ep, c.prefill_dp_attention,
			c.prefill_num_workers, c.decode_tp, c.decode_ep, c.decode_dp_attention, c.decode_num_workers, c.num_prefill_gpu, c.num_decode_gpu`
		point = `SELECT x.id::text, ` + config + `, x.benchmark_type, x.offload_mode, x.isl, x.osl, x.conc, x.image, x.recipe_fingerprint, x.metrics, x.workers,
			x.power_invalid_reasons, x.power_audit, x.date, r.html_url || '/attempts/' || r.run_attempt AS run_url FROM `
		joined = ` x JOIN configs c ON c.id = x.config_id JOIN latest_workflow_runs r ON r.id = x.workflow_run_id`
	)
	w.dashboardHas(point+`latest_benchmarks`+joined, w.get(latest).items()...)
	w.dashboardHas(`SELECT x.id::text, x.config_id, `+config+`, x.task, x.date, x.conc, x.metrics, r.html_url AS run_url FROM eval_results`+joined,
		w.get("/api/v1/evaluations").items()...)
	w.dashboardHas(`TABLE availability`, w.get("/api/v1/availability").items()...)
	w.dashboardHas(`SELECT hardware, date, n_success, total FROM run_stats`, w.get("/api/v1/reliability").items()...)
	w.dashboardHas(`SELECT id::text, conc FROM benchmark_results`, w.points("limit=1000").items()...)
	w.dashboardRows(`SELECT id FROM configs EXCEPT SELECT config_id FROM benchmark_results EXCEPT SELECT config_id FROM eval_results`).count(0)

	var runs, entries []value
	for _, day := range []string{"2026-09-01", "2026-09-02", "2026-09-03"} {
		info := w.get("/api/v1/workflow-info?date=" + day)
		runs = append(runs, info.at("runs").items()...)
		entries = append(entries, info.at("changelogs").items()...)
	}
	w.dashboardHas(`SELECT github_run_id::text, name, conclusion, run_attempt, html_url, date,
		to_char(created_at, 'YYYY-MM-DD"T"HH24:MI:SS"Z"') AS created_at FROM workflow_runs`, runs...)
	w.dashboardHas(`SELECT r.github_run_id::text AS workflow_run_id, e.date, base_ref, head_ref, config_keys, description, pr_link, e.append_only
		FROM changelog_entries e JOIN workflow_runs r ON r.id = e.workflow_run_id`, entries...)
}

func TestTheDashboardSchemaAgreesWithItsRoutesAfterAnyHistory(t *testing.T) {
	t.Parallel()
	w := withRandomHistory(t, rand.New(rand.NewPCG(1, 2026)))
	w.dashboardSchemaAgreesWithItsRoutes()
	p := w.points("current=true").at("0")
	w.ixw("runs", "withdraw", p.at("run id").text(), "--point", p.at("id").text(), "--reason", "noise")
	w.dashboardSchemaAgreesWithItsRoutes()
}

func TestTheDashboardSchemaHasTheNewerColumnsAndNothingUnpublished(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	powered := f.Row(J{"recipe_fingerprint": strings.Repeat("ab", 32), "spec_decoding": "mtp", "spec_algorithm": "eagle", "median_ttft": 1e-7,
		"workers": []J{{"role": "decode", "worker_idx": 0, "num_gpus": 8, "avg_power_w": 500.5}}, "power_audit": J{"source": "a.json"}, "power_invalid_reasons": []string{"gap"}})
	official := run(f.Official(1, "2026-09-01", J{"pull_requests": []J{{"number": 7}}}), []J{powered, f.Row(), f.Row(J{"pp": 2, "conc": 8})})
	official[f.Evals] = []J{f.Eval(J{"hw": "b200"})}
	official[f.Stats] = J{"h100": J{"n_success": 3, "total": 4}}
	official[f.Changelog] = f.Entries(
		J{"config-keys": []string{"a-dynamo-trtllm", "b-sglang-disagg", "c-atom-disagg", "d-trtllm"}, "description": []string{"Aliases"},
			"pr-link": "https://github.com/SemiAnalysisAI/InferenceX/pull/XXX"},
		J{"config-keys": []string{"e"}, "description": []string{"Linked"}, "pr-link": "https://github.com/SemiAnalysisAI/InferenceX/pull/12"})
	w.ingest(official, run(f.Unofficial(2, "2026-09-02"), f.Sweep(J{"hw": "mi355x"}, 4)), run(f.Official(3, "2026-09-03"), f.Sweep(J{"hw": "h200"}, 4)))

	w.dashboardSchemaAgreesWithItsRoutes()
	w.dashboardRows(`SELECT DISTINCT hardware FROM configs ORDER BY 1`).each("hardware").are("b200", "h100", "h200")
	w.dashboardRows(`SELECT power_invalid_reasons, workers FROM latest_benchmarks WHERE recipe_fingerprint IS NOT NULL`).
		are(J{"power_invalid_reasons": []any{"gap"}, "workers": []any{J{"avg_power_w": 500.5}}})
	w.dashboardRows(`SELECT id FROM agentic_trace_replay UNION ALL SELECT conversation_count FROM datasets`).count(0)
	w.dashboardRows(`SELECT relname FROM pg_class
		WHERE relnamespace = 'dashboard'::regnamespace AND relkind IN ('r', 'v') AND obj_description(oid, 'pg_class') IS NULL`).count(0)
}
