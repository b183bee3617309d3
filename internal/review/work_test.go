package review

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/testkit/derivetest"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

// inputOfFiles sets the last of a run's attempts against a baseline.
func inputOfFiles(t testing.TB, baseline f.Files, attempts ...f.Files) *Input {
	t.Helper()
	old := derivetest.Run(t, f.With(baseline, f.Files{"run.json": f.Official(1, "2026-09-01")}))
	for i := range attempts {
		attempts[i] = f.With(attempts[i], f.Files{"run.json": f.Unofficial(2, "2026-09-02", f.J{"run_attempt": i + 1})})
	}
	out := derivetest.Run(t, attempts...)
	in := &Input{Run: out.Run, Points: out.Points, Evals: out.Evals,
		Shortfalls: out.Attempts[len(attempts)-1].Shortfalls, Rejections: out.Attempts[len(attempts)-1].Rejections,
		Baselines: map[domain.Curve]domain.Stack{}, BaselineEvals: old.Evals, Thresholds: catalog.Thresholds()}
	for curve, points := range domain.ByCurve(old.Points) {
		in.Baselines[curve] = domain.NewStack(points)
	}
	return in
}

func rowsFile(rows ...f.J) f.Files { return f.Files{f.Benchmarks: rows} }

func TestFailedAndContradictoryRowsReachTheGate(t *testing.T) {
	accounting := func(total, warmUp, errors, dropped int) f.J {
		return f.Row(f.Agentic, f.J{"request_metrics": f.J{}, "num_requests_total": total, "num_requests_successful": total - dropped,
			"request_accounting": f.J{"records_total": total, "records_profiled": total - dropped, "records_dropped_total": dropped,
				"records_warmup_dropped": warmUp, "records_error_dropped": errors}})
	}
	flat := func(successful, total int) f.J {
		return f.Row(f.Agentic, f.J{"num_requests_total": total, "num_requests_successful": successful})
	}
	outcome := func(completed, failed int, limit float64) f.J {
		return f.Row(f.J{"benchmark_outcome": f.J{"status": "passed", "requested": 1000, "completed": completed, "failed": failed, "max_failure_rate": limit}})
	}
	lasting := func(seconds int) f.J { return f.Row(f.Agentic, f.J{"duration_seconds": seconds}) }
	clean := flat(1000, 1000)
	for name, c := range map[string]struct {
		baseline, row f.J
		want          string
	}{
		"600 of 1,000":             {clean, accounting(1000, 0, 600, 600), "fail requests_failed"},
		"a long warm-up":           {clean, accounting(156, 44, 0, 44), "pass"},
		"errors in the warm-up":    {clean, accounting(1000, 500, 200, 500), "pass"},
		"errors after the warm-up": {clean, accounting(1000, 500, 60, 560), "fail requests_failed"},
		"unexplained drops":        {clean, accounting(1000, 0, 0, 600), "warn request_counts_contradict"},
		"flat, over the limit":     {clean, flat(899, 1000), "fail requests_failed"},
		"a clear rise":             {clean, flat(900, 1000), "warn request_errors_rose"},
		"as many as before":        {flat(950, 1000), flat(945, 1000), "pass"},
		"two among few":            {clean, flat(41, 43), "pass"},
		"more than all":            {clean, flat(11, 10), "warn request_counts_contradict"},
		"an outcome":               {f.Row(), outcome(970, 30, 0.05), "warn request_errors_rose"},
		"passed over its limit":    {f.Row(), outcome(970, 30, 0.01), "fail requests_failed"},
		"a loosened limit":         {f.Row(), outcome(800, 200, 0.5), "fail requests_failed"},
		"never completed":          {f.Row(), outcome(500, 0, 0.05), "fail requests_failed"},
		"more than requested":      {f.Row(), outcome(1001, 0, 0.05), "warn request_counts_contradict"},
		"a short replay":           {lasting(3600), lasting(600), "warn replay_cut_short"},
		"rates of other GPUs":      {clean, f.With(clean, f.J{"total_tput_tps": 2800}), "warn rates_contradict"},
		"the producer's warning":   {clean, f.With(clean, f.J{"warnings": []string{"no server metrics"}}), "warn producer_warning"},
		"a latency that is NaN":    {clean, f.With(clean, f.J{"median_ttft": "NaN"}), "warn value_unusable"},
	} {
		if got := codes(judged(inputOfFiles(t, rowsFile(c.baseline), rowsFile(c.row)))); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestFailedJobsReachTheGateOnce(t *testing.T) {
	const results = "eval_a/results_2026-09-01T10-00-00.json"
	none, marked := f.Row(f.J{"conc": 8, "num_requests_successful": 0}), f.Row(f.J{"conc": 8, "benchmark_outcome": f.J{"status": "failed"}})
	nameless := f.With(none, f.J{"hw": ""})
	stats := func(succeeded int) f.J { return f.J{"h100": f.J{"n_success": succeeded, "total": 5}} }
	own := f.With(f.HarnessResult(0.97), f.J{"lm_eval_version": nil, "result_format": "inferencex-eval-v1"})
	broken := f.With(f.HarnessResult(0), f.J{"lm_eval_version": nil, "result_format": "inferencex-eval-v1", "integration_error": f.J{"message": "timed out"}})
	aggregate := func(changes f.J) []f.J { return []f.J{f.Eval(f.J{"source": "eval_results/" + results}, changes)} }
	refused := f.Files{"rejected_rows_bmk/rejected_rows.json": []f.J{{"errors": []string{"no schema fits"}, "row": f.Row(f.J{"conc": 8})}}}
	batch := f.EvalMeta(f.J{"eval_concs": []int{4, 8}, "completed_eval_concs": []int{4}, "failed_eval_concs": []int{8}})
	for name, c := range map[string]struct {
		attempts []f.Files
		want     string
	}{
		"in its own and the merged file": {[]f.Files{{"bmk_a/a.json": none, f.Benchmarks: []f.J{none}, f.Stats: stats(4)}}, "fail benchmark_failed, 1 failed"},
		"the same, without names":        {[]f.Files{{"bmk_a/a.json": nameless, f.Benchmarks: []f.J{nameless}}}, "fail benchmark_failed, 1 failed"},
		"marked as failed":               {[]f.Files{{"bmk_a/a.json": marked}}, "fail benchmark_failed, 1 failed"},
		"inherited":                      {[]f.Files{{"bmk_a/a.json": marked}, {}}, "fail benchmark_failed, 1 failed"},
		"made good by a retry":           {[]f.Files{{"bmk_a/a.json": marked, f.Stats: stats(4)}, {"bmk_b/a.json": f.Row(f.J{"conc": 8, "tput_per_gpu": 1100})}}, "pass"},
		"beside a good one":              {[]f.Files{{"bmk_a/a.json": marked, "bmk_b/a.json": f.Row(f.J{"conc": 8, "tput_per_gpu": 1100})}}, "warn repeat_failed"},
		"in a retry's merged file":       {[]f.Files{{"bmk_a/a.json": marked}, {f.Benchmarks: []f.J{marked, f.Row(f.J{"conc": 8, "tput_per_gpu": 1100})}}}, "pass"},
		"only among the rejected rows":   {[]f.Files{f.With(refused)}, "warn rejected_rows"},
		"rejected, and then retried":     {[]f.Files{f.With(refused), {"bmk_b/a.json": f.Row(f.J{"conc": 8, "tput_per_gpu": 1100})}}, "pass"},
		"only in the stats":              {[]f.Files{{f.Stats: stats(3)}}, "warn jobs_failed"},
		"the producer's own eval":        {[]f.Files{{"eval_a/meta_env.json": f.EvalMeta(), results: own}}, "pass, 1 scored"},
		"an integration error":           {[]f.Files{{"eval_a/meta_env.json": f.EvalMeta(), results: broken, f.Evals: aggregate(f.J{"em_strict": 0})}}, "warn eval_failed, 1 failed"},
		"the same in an aggregate row":   {[]f.Files{{f.Evals: aggregate(f.J{"em_strict": 0, "integration_error": f.J{"type": "x"}})}}, "warn eval_failed, 1 failed"},
		"failed infrastructure":          {[]f.Files{{"eval_a/meta_env.json": f.EvalMeta(), results: own, f.Evals: aggregate(f.J{"infrastructure_success": false})}}, "warn eval_failed, 1 failed"},
		"no score":                       {[]f.Files{{f.Evals: aggregate(f.J{"em_strict": nil})}}, "warn eval_failed, 1 failed"},
		"no tasks":                       {[]f.Files{{"eval_a/meta_env.json": f.EvalMeta(), results: f.J{"lm_eval_version": "1"}}}, "warn eval_failed, 1 failed"},
		"no result file":                 {[]f.Files{{"eval_a/meta_env.json": f.EvalMeta()}}, "warn eval_missing"},
		"one of a batch":                 {[]f.Files{{"eval_a/meta_env.json": batch, "eval_a/results_conc4.json": own}}, "warn eval_missing, 1 scored"},
		"an eval's retry":                {[]f.Files{{"eval_a/meta_env.json": f.EvalMeta(), results: broken}, {"eval_b/meta_env.json": f.EvalMeta(), "eval_b/results.json": own}}, "pass, 1 scored"},
	} {
		c.attempts[0]["bmk_good/a.json"] = f.Row()
		compared := judged(inputOfFiles(t, rowsFile(f.Row()), c.attempts...))
		got := codes(compared)
		for _, note := range compared.Notes {
			if note.Code == "failed_rows" {
				got += fmt.Sprintf(", %d failed", note.Count)
			}
		}
		if len(compared.Evals) > 0 {
			got += fmt.Sprintf(", %d scored", len(compared.Evals))
		}
		if got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestLatenciesThatARunLacksAreSaidBesideTheGate(t *testing.T) {
	baseline := rowsFile(f.Row(f.J{"median_ttft": 0.5, "median_tpot": 0.02}))
	for name, c := range map[string]struct {
		latencies f.J
		isSaid    bool
	}{
		"all there":    {f.J{"median_ttft": 0.5, "median_tpot": 0.02}, false},
		"one is gone":  {f.J{"median_ttft": 0.5}, true},
		"one is 0":     {f.J{"median_ttft": 0, "median_tpot": 0.02}, true},
		"only as mean": {f.J{"mean_ttft": 5, "median_tpot": 0.02}, true},
	} {
		gaps := judged(inputOfFiles(t, baseline, rowsFile(f.Row(c.latencies)))).Gaps().String()
		if strings.Contains(gaps, "latency") != c.isSaid {
			t.Errorf("%s: the gaps are %q", name, gaps)
		}
	}
}

func TestAPartialEvalIsNeitherAGainNorABaseline(t *testing.T) {
	scored := func(task string, n int, score float64) f.Files {
		return f.Files{f.Evals: []f.J{f.Eval(f.J{"task": task, "n_eff": n, "em_strict": score})}}
	}
	limited := f.Files{"eval_a/meta_env.json": f.EvalMeta(), "eval_a/results.json": f.J{"lm_eval_version": "1",
		"n-samples": f.J{"new": f.J{"original": 500, "effective": 10}}, "results": f.J{"new": f.J{"acc,none": 1}}}}
	for name, c := range map[string]struct {
		baseline, run f.Files
		want          string
	}{
		"ten questions":          {scored("gsm8k", 1319, 0.96), scored("gsm8k", 10, 1), "warn eval_partial: not_comparable"},
		"as its file says":       {f.Files{}, limited, "warn eval_partial: no_baseline"},
		"as its baseline shows":  {scored("new", 500, 0.96), scored("new", 10, 1), "warn eval_partial: not_comparable"},
		"a fall still shows":     {scored("new", 5000, 0.99), scored("new", 2000, 0.95), "warn eval_partial eval_regressed: regressed"},
		"after a partial one":    {scored("gsm8k", 10, 1), scored("gsm8k", 1319, 0.96), "pass: no_baseline"},
		"after as small a one":   {scored("gsm8k", 10, 1), scored("gsm8k", 10, 1), "warn eval_partial: no_baseline"},
		"the same large subsets": {scored("gsm8k", 1000, 0.97), scored("gsm8k", 1000, 0.97), "warn eval_partial: unchanged"},
	} {
		compared := judged(inputOfFiles(t, c.baseline, c.run))
		if got := fmt.Sprint(codes(compared), ": ", compared.Evals[0].Verdict); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestLinesMatchByTheirSettings(t *testing.T) {
	backend := func(name, version string, throughput int) f.J {
		return f.Row(f.Agentic, f.J{"kv_offloading": "dram", "kv_offload_backend": f.J{"name": name, "version": version}, "tput_per_gpu": throughput})
	}
	a, b, a2 := backend("a", "1", 700), backend("b", "1", 900), backend("a", "2", 800)
	unnamed, ofJune := f.Row(f.Agentic, f.J{"offload_mode": "on"}), f.Row(f.Agentic, f.J{"offloading": "a"})
	for name, c := range map[string]struct {
		baseline, rows []f.J
		want           string
	}{
		"two backends":         {[]f.J{a, b}, []f.J{b, a}, "a matched 700; b matched 900"},
		"another backend":      {[]f.J{a}, []f.J{b}, "b new; a removed 700"},
		"a new version":        {[]f.J{a}, []f.J{a2}, "a matched 700"},
		"two versions":         {[]f.J{a, a2}, []f.J{a2, a}, "a, backend 1 matched 700; a, backend 2 matched 800"},
		"a version less":       {[]f.J{a, a2}, []f.J{a2}, "a matched 800; a, backend 1 removed 700"},
		"the field of June":    {[]f.J{ofJune}, []f.J{a, b}, "a matched 700; b new"},
		"named only now":       {[]f.J{unnamed}, []f.J{a}, "a matched 700"},
		"either may have been": {[]f.J{unnamed}, []f.J{a, b}, "a new; b new; TP8, offload removed 700"},
	} {
		var lines []string
		for _, line := range judged(inputOfFiles(t, rowsFile(c.baseline...), rowsFile(c.rows...))).Curves[0].Lines {
			text := strings.TrimPrefix(line.Label, "TP8, offload, ") + " " + line.Status
			if before := line.Points[0].Metrics[domain.Throughput].Baseline; before != nil {
				text += fmt.Sprint(" ", *before)
			}
			lines = append(lines, text)
		}
		if got := strings.Join(lines, "; "); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

// BenchmarkGrowth reports the time for ten times the results, over that for the few.
func BenchmarkGrowth(b *testing.B) {
	for name, file := range map[string]func(n int) (string, f.J){
		"evals":   func(n int) (string, f.J) { return f.Evals, f.Eval(f.J{"conc": n}) },
		"images":  func(n int) (string, f.J) { return f.Benchmarks, f.Row(f.J{"image": fmt.Sprint("engine:", n)}) },
		"routers": func(n int) (string, f.J) { return f.Benchmarks, f.Row(f.J{"router": fmt.Sprint("r", n)}) },
	} {
		b.Run(name, func(b *testing.B) {
			var rows []f.J
			var path string
			for n := range 5000 {
				var row f.J
				path, row = file(n + 1)
				rows = append(rows, row)
			}
			var took [2]time.Duration
			few, many := f.Files{path: slices.Clone(rows[:500])}, f.Files{path: rows}
			inputs := []*Input{inputOfFiles(b, few, few), inputOfFiles(b, many, many)}
			for b.Loop() {
				for i, in := range inputs {
					start := time.Now()
					judged(in)
					took[i] += time.Since(start)
				}
			}
			b.ReportMetric(float64(took[1])/float64(took[0]), "x-tenfold")
		})
	}
}
