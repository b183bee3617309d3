package decode

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/inferencex/ixw/internal/domain"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

type J = f.J

func read(name string, files f.Files) *Artifact {
	input := domain.Artifact{Name: name}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		input.Files = append(input.Files, domain.NewFile(path, f.Bytes(files[path])))
	}
	return Read(input)
}

func readRow(t *testing.T, row any) *Row {
	t.Helper()
	rows := read("results_dsr1_1k8k", f.Files{"agg.json": row}).Rows
	if len(rows) != 1 {
		t.Fatalf("got %d rows, want 1", len(rows))
	}
	return rows[0]
}

func readPoint(t *testing.T, row any) *domain.Point {
	t.Helper()
	r := readRow(t, row)
	if r.Point == nil {
		t.Fatalf("%s: %s", r.Outcome, r.Reason)
	}
	return r.Point
}

// deployment spells what a row's topology fields became.
func deployment(c domain.Config) string {
	return fmt.Sprintf("%s; disagg %v, multinode %v, GPUs %d/%d of %d", c.Label(), c.Disagg, c.Multinode, c.Prefill.GPUs, c.Decode.GPUs, c.GPUs)
}

var (
	of2025 = J{"hw": "gb200", "model": "deepseek-ai/DeepSeek-R1", "framework": "dynamo-trtllm", "precision": "fp4", "tp": 36, "conc": 4, "tput_per_gpu": 1}
	pools  = J{"is_multinode": true, "disagg": nil, "prefill_tp": 4, "prefill_ep": 4, "prefill_dp_attention": "true", "prefill_num_workers": 2,
		"decode_tp": 1, "decode_ep": 8, "decode_dp_attention": "false", "decode_num_workers": 3}
)

func TestBenchmarkTopologies(t *testing.T) {
	for want, row := range map[string]J{
		"TP36; disagg true, multinode false, GPUs 36/36 of 36":                                  of2025,
		"prefill 4 GPUs, decode 32 GPUs; disagg true, multinode false, GPUs 4/32 of 36":         f.With(of2025, J{"num_prefill_gpu": 4, "num_decode_gpu": 32}),
		"TP8 EP8 DPA; disagg false, multinode false, GPUs 8/8 of 8":                             f.Row(J{"tp": "8", "ep": 8.0, "dp_attention": "True"}),
		"TP2 PP2 DCP2 PCP2; disagg false, multinode false, GPUs 8/8 of 8":                       f.Row(J{"tp": 2, "pp": 2, "dcp_size": 2, "pcp_size": 2}),
		"TP1; disagg false, multinode false, GPUs 8/8 of 8":                                     f.Row(J{"tp": 1, "num_gpus": 8}),
		"TP8; disagg true, multinode false, GPUs 8/8 of 8":                                      f.Row(J{"framework": "atom-disagg"}),
		"prefill 2×TP4 EP4 DPA, decode 3×TP1 EP8; disagg true, multinode true, GPUs 8/3 of 11":  f.Row(pools, J{"disagg": false}),
		"prefill 2×TP4 EP4 DPA, decode 3×TP1 EP8; disagg true, multinode true, GPUs 8/24 of 32": f.Row(pools, J{"num_prefill_gpu": 8, "num_decode_gpu": 24, "tp": 11}),
		"2×TP4 EP4 DPA; disagg false, multinode true, GPUs 8/8 of 8":                            f.Row(pools, J{"framework": "dynamo-vllm", "decode_num_workers": 0}),
	} {
		if got := deployment(readPoint(t, row).Config); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestEvalTopologies(t *testing.T) {
	for want, row := range map[string]J{
		"TP8; disagg false, multinode false, GPUs 8/8 of 8":                            f.Eval(J{"dp_attention": "none"}),
		"TP4; disagg false, multinode false, GPUs 4/4 of 4":                            f.Eval(J{"tp": 4, "is_multinode": nil, "prefill_tp": nil}),
		"prefill 1×TP8, decode 1×TP8 DPA; disagg true, multinode true, GPUs 8/8 of 16": f.Eval(J{"is_multinode": true, "dp_attention": "prefill=false,decode=true"}),
		"TP8; disagg false, multinode true, GPUs 8/8 of 8":                             f.Eval(J{"is_multinode": true, "framework": "dynamo-vllm", "decode_tp": 0}),
		"2×TP8; disagg false, multinode true, GPUs 16/16 of 16":                        f.Eval(J{"is_multinode": true, "disagg": false, "prefill_num_workers": 2}),
	} {
		if got := deployment(readRow(t, row).Eval.Config); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestARowOf2025(t *testing.T) {
	p := readPoint(t, f.With(of2025, J{"mtp": "on", "isl": ""}))
	if got, want := fmt.Sprint(p.Config.Framework, " ", p.Config.SpecMethod, " ", p.Workload, p.Metrics.Names), "dynamo-trt mtp {1024 8192} [tput_per_gpu]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestMetrics(t *testing.T) {
	agentic := func(change J) J { return f.Row(J{"scenario_type": "agentic-coding"}, change) }
	for name, c := range map[string]struct{ row, want J }{
		"any number is a metric": {f.Row(J{"brand_new": 2, "as_text": " 1.5", "note": "text", "pp": 1, "result_schema_version": 1, "kv_p2p_transfer": "nixl"}),
			J{"brand_new": 2.0, "as_text": 1.5, "pp": 1.0, "kv_p2p_transfer": "nixl"}},
		"invalid power is withheld": {f.Row(J{"power_valid": 0, "avg_power_w": 5, "avg_total_cpu_power_w": 6}), J{"power_valid": 0.0}},
		"CPU power needs its own verdict": {f.Row(J{"avg_power_w": 5, "cpu_power_valid": 1, "avg_total_cpu_power_w": 6}),
			J{"avg_power_w": 5.0, "cpu_power_valid": 1.0, "avg_total_cpu_power_w": 6.0}},
		"flat agentic interactivity is the slow tail": {agentic(J{"offloading": "lmcache", "p90_itl": 0.125, "p90_intvty": 26.3, "p95_intvty": 30, "std_intvty": 3}),
			J{"offload_mode": "on", "kv_offloading": "lmcache", "p90_itl": 0.125, "p90_intvty": 8.0, "std_intvty": 3.0}},
		"nested agentic": {agentic(J{"tput_per_gpu": nil, "kv_offloading": "dram", "kv_offload_backend": J{"name": "lmcache", "version": "0.4"},
			"server_metrics": J{"kv_cache": J{"gpu_usage_pct": 0.19}, "cache": J{"gpu_cache_hit_rate": 0.5, "cpu_cache_hit_rate": nil}},
			"request_metrics": J{"qps": J{"p50": 0, "samples": 9}, "tokens": J{"input": J{"mean": 7}, "output_expected": J{}},
				"throughput": J{"per_gpu": J{"total_tput_tps": 700}},
				"latency":    J{"itl": J{"p50": 1, "p75": 2}, "intvty": J{"p75": 0.5, "std": 9}, "full_response_itl": J{"p50": 0.25}, "full_response_intvty": J{"std": 3}}}}),
			J{"offload_mode": "on", "kv_offloading": "dram", "kv_offload_backend": "lmcache", "kv_offload_backend_version": "0.4",
				"gpu_kv_cache_usage_pct": 0.19, "server_gpu_cache_hit_rate": 0.5, "median_qps": 0.0, "mean_input_tokens": 7.0,
				"median_full_response_itl": 0.25, "median_itl": 0.25, "median_intvty": 4.0, "std_full_response_intvty": 3.0, "std_intvty": 3.0}},
		"disaggregated agentic rates are per pool": {agentic(f.With(pools, J{"num_prefill_gpu": 8, "num_decode_gpu": 24, "input_tput_per_gpu": 600, "output_tput_per_gpu": 75})),
			J{"offload_mode": "off", "input_tput_per_gpu": 2400.0, "input_tput_per_total_gpu": 600.0, "output_tput_per_gpu": 100.0, "output_tput_per_total_gpu": 75.0}},
	} {
		if diff := cmp.Diff(f.With(c.want, J{"tput_per_gpu": 700.0}), readPoint(t, c.row).Metrics.Map(), cmpopts.EquateApprox(1e-12, 0)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestRowsThatCannotBeUsedSayWhy(t *testing.T) {
	for want, row := range map[string]any{
		"failed: no request succeeded":                                         f.Row(J{"num_requests_successful": 0, "tput_per_gpu": nil}),
		"failed: the producer marks the benchmark":                             f.Row(J{"benchmark_outcome": J{"status": "failed"}}),
		"failed: the producer marks the eval":                                  f.Eval(J{"infrastructure_success": false}),
		"failed: the eval has no score":                                        f.Eval(J{"em_strict": nil}),
		"rejected: em_strict is 97":                                            f.Eval(J{"em_strict": 97}),
		"rejected: the row does not say what it measured: it has no hw, model": f.Eval(J{"hw": "UNKNOWN", "model_prefix": "unknown"}),
		"rejected: the row has no conc":                                        f.Row(J{"conc": 0}),
		"rejected: conc is 4.5":                                                f.Row(J{"conc": 4.5}),
		"rejected: tp is 1e+30":                                                f.Row(J{"tp": 1e30}),
		"rejected: the parallelism fields imply":                               f.Row(J{"tp": 1e6, "pp": 1e6}),
		"rejected: disagg is \"maybe\"":                                        f.Row(J{"disagg": "maybe"}),
		"rejected: the row has no tput_per_gpu":                                f.Row(J{"tput_per_gpu": -1}),
		"rejected: image is over the limit of 512":                             f.Row(J{"image": strings.Repeat("x", 600)}),
		"rejected: the text holds a NUL":                                       f.Row(J{"image": "a\x00"}),
		"rejected: the text is not valid UTF-8":                                "{\"hw\": \"\xff\"}",
		"rejected: the file is empty":                                          " ",
		"rejected: not JSON":                                                   "<html>",
		"rejected: invalid JSON":                                               `[{"hw" "h100"}]`,
		"rejected: expected a JSON object":                                     `[null]`,
	} {
		if r := readRow(t, row); !strings.HasPrefix(string(r.Outcome)+": "+r.Reason, want) {
			t.Errorf("got %s: %s, want %s", r.Outcome, r.Reason, want)
		}
	}
}

func TestPerJobEvals(t *testing.T) {
	batch := f.EvalMeta(J{"isl": "0", "osl": "0", "eval_concs": []int{4, 8, 16}, "completed_eval_concs": []int{4, 8}, "failed_eval_concs": []int{16}})
	rows := read("eval_a_8k1k", f.Files{"meta_env.json": batch,
		"m/results_2026-01-21T00-34-31.7_conc4.json":   f.HarnessResult(0),
		"m/results_2026-01-21T00-35-00.1_conc8_2.json": J{"lm_eval_version": "1", "results": J{"mmlu": J{"acc,none": 0.5, "acc_stderr,none": 0.01}}},
		"m/results_2026-01-21T00-36-00.1_conc16.json":  f.HarnessResult(0.9),
	}).Rows
	var got []string
	for _, r := range rows {
		if e := r.Eval; e != nil {
			got = append(got, fmt.Sprint(e.Task, " ", e.Conc, " ", e.Workload.Label(), " ", r.MeasuredAt, " ", e.Metrics.Map()))
		} else {
			got = append(got, string(r.Outcome))
		}
	}
	if diff := cmp.Diff([]string{
		"gsm8k 4 8192/1024 2026-01-21T00-34-31.7 map[em_flexible:0.96 em_strict:0 em_strict_se:0.005 n_eff:1319 score:0 score_se:0.005]",
		"mmlu 8 8192/1024 2026-01-21T00-35-00.1 map[score:0.5 score_se:0.01]",
		"failed",
	}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	early := readRow(t, f.Eval(J{"isl": nil, "osl": nil, "source": "eval_results/eval_dsr1_8k1k_x/results_2026-01-21T00-34-31.json"}))
	if got := early.Eval.Workload.Label(); got != "8192/1024" {
		t.Errorf("lengths from source = %s, want 8192/1024", got)
	}
}
