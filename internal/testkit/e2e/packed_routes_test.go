package e2e

import (
	"maps"
	"slices"
	"strings"
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

var tupleOrder = strings.Fields(`hardware framework model precision spec_method disagg is_multinode prefill_tp prefill_ep prefill_dp_attention
	prefill_num_workers decode_tp decode_ep decode_dp_attention decode_num_workers num_prefill_gpu num_decode_gpu`)

func (w *warehouse) asValue(data any) value { w.Helper(); return w.parse(string(f.Bytes(data))) }

// untuple gives names to the first items of an array.
func untuple(tuple value, names ...string) J {
	fields := J{}
	for i, name := range names {
		fields[name] = tuple.data.([]any)[i]
	}
	return fields
}

func ungap(list value) []int {
	numbers, next, pairs := []int{}, 0, list.data.([]any)
	for i := 0; i < len(pairs); i += 2 {
		next += int(pairs[i].(float64))
		for range int(pairs[i+1].(float64)) {
			numbers, next = append(numbers, next), next+1
		}
	}
	return numbers
}

func sortedJSON[T any](rows []T) (texts []string) {
	for _, row := range rows {
		texts = append(texts, string(f.Bytes(row)))
	}
	return slices.Sorted(slices.Values(texts))
}

// packedRoutesUnpackToThePlainOnes unpacks as the dashboard does.
func (w *warehouse) packedRoutesUnpackToThePlainOnes(histories ...string) {
	w.Helper()
	packed := w.get("/api/v1/availability/compact")
	var rows []J
	for _, line := range packed.at("lines").items() {
		row := untuple(line, "model", "isl", "osl", "precision", "hardware", "framework", "spec_method", "disagg", "benchmark_type")
		for field, table := range map[string]string{"model": "models", "precision": "precisions", "hardware": "hardware", "framework": "frameworks",
			"spec_method": "specMethods", "benchmark_type": "benchmarkTypes"} {
			row[field] = packed.at(table).data.([]any)[int(row[field].(float64))]
		}
		for _, day := range ungap(line.at("9")) {
			rows = append(rows, maps.Clone(row))
			rows[len(rows)-1]["date"] = packed.at("dates").data.([]any)[day]
		}
	}
	w.asValue(sortedJSON(rows)).is(sortedJSON(w.get("/api/v1/availability").data.([]any)))

	packed, rows = w.get("/api/v1/evaluations/compact"), nil
	for _, tuple := range packed.at("rows").items() {
		row := untuple(tuple, "id", "config", "task", "date", "conc", "run", "metrics", "spec_algorithm", "spec_draft_model")
		maps.Copy(row, untuple(packed.at("configs "+tuple.at("1").text()), append([]string{"config_id"}, tupleOrder...)...))
		maps.Copy(row, untuple(packed.at("runs "+tuple.at("5").text()), "timestamp", "run_url"))
		delete(row, "config")
		delete(row, "run")
		rows = append(rows, row)
	}
	w.get("/api/v1/evaluations").is(rows)

	for _, query := range histories {
		w.get("/api/v1/benchmarks/history?" + query).is(w.unpackTrends(query))
	}

	sums := map[[2]any]J{}
	for _, row := range w.get("/api/v1/reliability").items() {
		if key := [2]any{row.at("date").data, row.at("hardware").data}; sums[key] != nil {
			for _, count := range []string{"n_success", "total"} {
				sums[key][count] = sums[key][count].(float64) + row.at(count).data.(float64)
			}
		} else if row.at("total").data != 0.0 || row.at("n_success").data != 0.0 {
			sums[key] = row.data.(J)
		}
	}
	w.asValue(sortedJSON(w.get("/api/v1/reliability/daily").data.([]any))).is(sortedJSON(slices.Collect(maps.Values(sums))))

	for _, day := range w.get("/api/v1/workflow-changelogs?from=2026-06-01&to=2026-09-30").at("dates").items() {
		day.is(f.With(w.get("/api/v1/workflow-info?date="+day.at("date").text()).data.(J), J{"configs": nil}))
	}
}

func (w *warehouse) unpackTrends(query string) (rows []J) {
	packed := w.get("/api/v1/benchmarks/history/trends?" + query)
	for _, tuple := range packed.at("rows").items() {
		row := untuple(packed.at("configs "+tuple.at("1").text()),
			slices.Concat(tupleOrder, []string{"benchmark_type", "isl", "osl", "offload_mode", "image", "recipe_fingerprint"})...)
		maps.Copy(row, packed.at("runs "+tuple.at("2").text()).data.(J))
		metrics, pairs := J{}, tuple.at("4").items()
		for i := 0; i < len(pairs); i += 2 {
			metrics[packed.at("metricKeys "+pairs[i].text()).text()] = pairs[i+1].data
		}
		if row["id"], row["conc"], row["metrics"] = tuple.at("0").data, tuple.at("3").data, metrics; len(tuple.data.([]any)) > 5 {
			maps.Copy(row, tuple.at("5").data.(J))
		}
		rows = append(rows, row)
	}
	return rows
}

func TestThePackedRoutesHoldWhatThePlainOnesDo(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	const fixed, agentic = "model=qwen3.5&isl=8192&osl=1024", "model=qwen3.5&benchmarkType=agentic_traces"
	w.get("/api/v1/availability/compact").is(J{"dates": []any{}, "models": []any{}, "lines": []any{}})
	w.get("/api/v1/evaluations/compact").is(J{"configs": []any{}, "runs": []any{}, "rows": []any{}})
	w.get("/api/v1/benchmarks/history/trends?" + fixed).is(J{"metricKeys": []any{}, "configs": []any{}, "runs": []any{}, "rows": []any{}})
	w.get("/api/v1/benchmark-presence").is(J{"trace": []any{}, "log": []any{}})
	w.get("/api/v1/reliability/daily").count(0)

	stats := Files{f.Stats: J{"h100": J{"n_success": 2, "total": 3}, "b200": J{"n_success": 0, "total": 0}}}
	workers := []J{{"role": "decode", "worker_idx": 0, "num_gpus": 8, "avg_power_w": 500}}
	measures := J{"median_intvty": 40, "median_ttft": 2, "avg_power_w": 500, "workers": workers, "power_audit": J{"sample_count": 9, "cpu": J{"source": "rapl"}}}
	w.ingest(
		with(run(f.Official(1, "2026-09-01"), f.Sweep(measures, 4)), with(stats, Files{f.Evals: []J{f.Eval(J{"em_strict_se": 0.004})}})),
		with(run(f.Official(2, "2026-09-01T15:00:00Z"), f.Sweep(f.With(J{"hw": "b200"}), 4)), stats),
		with(run(f.Official(3, "2026-09-02"), f.Sweep(nil, 8)), Files{f.Changelog: f.AppendOnly}),
		run(f.Official(4, "2026-09-03"), []J{f.Row(f.Agentic, J{"p90_itl": 0.02})}),
		run(f.Official(5, "2026-09-04"), f.Sweep(nil, 4)),
		run(f.Unofficial(6, "2026-09-05"), f.Sweep(nil, 4)))

	w.packedRoutesUnpackToThePlainOnes(fixed, agentic)
	w.get("/api/v1/availability/compact").at("lines").each("9").are([]int{0, 1}, []int{0, 2, 1, 1}, []int{2, 1})
	w.get("/api/v1/reliability/daily").are(J{"hardware": "h100", "date": "2026-09-01", "n_success": 4, "total": 6})
	scores := w.get("/api/v1/evaluations/compact").at("rows 0 6")
	scores.is(J{"em_strict": 0.9697, "em_strict_se": 0.004})
	scores.lacks("n_eff")

	trend := w.asValue(w.unpackTrends(fixed)).at("1")
	trend.is(J{"metrics": J{"median_intvty": 40, "avg_power_w": 500}, "workers": workers, "power_audit": J{"cpu": J{"source": "rapl"}}})
	trend.at("metrics").lacks("median_ttft")
	trend.at("power_audit").lacks("sample_count")
	w.asValue(w.unpackTrends(agentic)).are(J{"metrics": J{"p90_itl": 0.02}, "run_started_at": "2026-09-03 12:00:00+00"})

	const changelogs = "/api/v1/workflow-changelogs?from=2026-09-02&to="
	w.get(changelogs+"2026-09-05").at("dates").each("date").are("2026-09-02", "2026-09-03", "2026-09-04")
	w.get(changelogs+"2026-09-03&benchmarkType=agentic_traces").at("dates").each("runConfigs").are([]J{}, []J{{"github_run_id": "4"}})
	w.get(changelogs + "2026-09-01").at("dates").count(0)
	w.getStatus(400, changelogs).is(J{"error": "Invalid date format (YYYY-MM-DD required)"})
	w.getStatus(400, "/api/v1/benchmarks/history/trends?model=qwen3.5").is(J{"error": "model, isl, and osl are required"})
}
