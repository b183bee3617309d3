// Package metric describes the metrics that the producer is known to report.
package metric

import "strings"

// Which end of a metric is better. A metric that only describes has neither.
const (
	Higher = "higher"
	Lower  = "lower"
)

// PerGPU is the unit of the rates that a price can be applied to.
const PerGPU = "tokens/s per GPU"

// A Metric says what a name means. All is empty for an unknown one.
type Metric struct{ Description, Unit, Better string }

// OfPoints and OfEvals are the known metrics, by name. Results may have others.
var (
	OfPoints = pointMetrics()
	OfEvals  = map[string]Metric{
		"em_strict":      {"Exact matches, with strict extraction of the answer", fraction, Higher},
		"em_flexible":    {"Exact matches, with flexible extraction of the answer", fraction, Higher},
		"score":          {"The task's headline score", fraction, Higher},
		"em_strict_se":   {"Standard error of em_strict", fraction, ""},
		"em_flexible_se": {"Standard error of em_flexible", fraction, ""},
		"score_se":       {"Standard error of score", fraction, ""},
		"n_eff":          {"Questions scored", "questions", ""},
	}
)

// Sizes are the properties of a result that can stand wherever a metric sorts, limits or is summed up.
var Sizes = map[string]Metric{
	"conc": {"Concurrency", "requests", ""},
	"gpus": {"Size of the deployment", "GPUs", Lower},
}

const fraction = "fraction from 0 to 1"

var statistics = map[string]string{"mean": "Mean", "median": "Median", "std": "Standard deviation of",
	"p75": "75th percentile of", "p90": "90th percentile of", "p95": "95th percentile of", "p99": "99th percentile of", "p99.9": "99.9th percentile of"}

var distributions = map[string]Metric{
	"ttft":                   {"time to first token", "s", Lower},
	"tpot":                   {"time per output token", "s", Lower},
	"itl":                    {"time between tokens", "s", Lower},
	"e2el":                   {"end-to-end latency", "s", Lower},
	"intvty":                 {"time per token, inverted: the interactivity", "tokens/s per user", Higher},
	"full_response_itl":      {"time between tokens over a whole response", "s", Lower},
	"full_response_intvty":   {"time between tokens over a whole response, inverted", "tokens/s per user", Higher},
	"qps":                    {"request rate", "requests/s", Higher},
	"input_tokens":           {"input length", "tokens", ""},
	"output_tokens_actual":   {"output length", "tokens", ""},
	"output_tokens_expected": {"output length in the trace", "tokens", ""},
}

func pointMetrics() map[string]Metric {
	all := map[string]Metric{
		"tput_per_gpu":              {"Input and output throughput, over all GPUs", PerGPU, Higher},
		"input_tput_per_gpu":        {"Input throughput; when disaggregated, over the prefill GPUs alone", PerGPU, Higher},
		"output_tput_per_gpu":       {"Output throughput; when disaggregated, over the decode GPUs alone", PerGPU, Higher},
		"input_tput_per_total_gpu":  {"Input throughput of a disaggregated agentic point, over all GPUs", PerGPU, Higher},
		"output_tput_per_total_gpu": {"Output throughput of a disaggregated agentic point, over all GPUs", PerGPU, Higher},
		"total_tput_tps":            {"Input and output throughput of the deployment", "tokens/s", Higher},
		"input_tput_tps":            {"Input throughput of the deployment", "tokens/s", Higher},
		"output_tput_tps":           {"Output throughput of the deployment", "tokens/s", Higher},

		"duration_seconds":         {"Length of the measurement", "s", ""},
		"total_requests_completed": {"Requests completed", "requests", ""},
		"total_prompt_tokens":      {"Input of all requests", "tokens", ""},
		"total_generation_tokens":  {"Output of all requests", "tokens", ""},

		"server_gpu_cache_hit_rate":      {"Prefix cache hits in GPU memory", fraction, Higher},
		"server_cpu_cache_hit_rate":      {"Prefix cache hits in host memory", fraction, Higher},
		"server_external_cache_hit_rate": {"Prefix cache hits in an external store", fraction, Higher},
		"theoretical_cache_hit_rate":     {"Prefix cache hits that the traces allow", fraction, ""},
		"gpu_kv_cache_usage_pct":         {"Mean occupancy of the KV cache", fraction, ""},

		"avg_power_w":              {"Mean draw of one GPU", "W", Lower},
		"p75_power_w":              {"75th percentile of one GPU's draw", "W", Lower},
		"p90_power_w":              {"90th percentile of one GPU's draw", "W", Lower},
		"prefill_avg_power_w":      {"Mean draw of one prefill GPU", "W", Lower},
		"decode_avg_power_w":       {"Mean draw of one decode GPU", "W", Lower},
		"avg_total_gpu_power_w":    {"Mean draw of all GPUs", "W", Lower},
		"p75_total_gpu_power_w":    {"75th percentile of all GPUs' draw", "W", Lower},
		"p90_total_gpu_power_w":    {"90th percentile of all GPUs' draw", "W", Lower},
		"avg_cpu_socket_power_w":   {"Mean draw of one CPU socket", "W", Lower},
		"avg_total_cpu_power_w":    {"Mean draw of all CPU sockets", "W", Lower},
		"avg_total_module_power_w": {"Mean draw of all whole modules", "W", Lower},
		"total_gpu_energy_j":       {"Energy of all GPUs", "J", Lower},
		"total_cpu_energy_j":       {"Energy of all CPU sockets", "J", Lower},
		"total_module_energy_j":    {"Energy of all whole modules", "J", Lower},

		"joules_per_total_token":         {"Energy per input or output token", "J/token", Lower},
		"joules_per_input_token":         {"Energy per input token; comparable within one power_metric_schema_version", "J/token", Lower},
		"joules_per_output_token":        {"Energy per output token; comparable within one power_metric_schema_version", "J/token", Lower},
		"prefill_joules_per_input_token": {"Energy of the prefill GPUs per input token", "J/token", Lower},
		"decode_joules_per_output_token": {"Energy of the decode GPUs per output token", "J/token", Lower},
		"joules_per_successful_query":    {"Energy per completed request", "J/request", Lower},

		"avg_temp_c":                  {"Mean GPU temperature", "°C", ""},
		"peak_temp_c":                 {"Highest GPU temperature", "°C", ""},
		"avg_util_pct":                {"Mean GPU utilisation", "percent", ""},
		"avg_mem_used_mb":             {"Mean memory in use on one GPU", "MiB", ""},
		"power_valid":                 {"Whether the GPU power readings passed validation; absent if never judged", "0 or 1", ""},
		"cpu_power_valid":             {"Whether the CPU power readings passed validation", "0 or 1", ""},
		"power_metric_schema_version": {"At 2, the joules_per_ metrics count the whole deployment's energy", "version", ""},
	}
	for name, d := range distributions {
		for statistic, words := range statistics {
			m := Metric{words + " " + d.Description, d.Unit, d.Better}
			if statistic == "std" {
				m.Better = ""
			}
			if statistic == "std" && strings.HasSuffix(name, "intvty") {
				m.Description = "As the producer reports it. On fixed-length points it is 1 / std_tpot, which is no spread"
			}
			all[statistic+"_"+name] = m
		}
	}
	return all
}

// OverOnePool reports whether a disaggregated point's rate counts only some of the GPUs that have to be paid for.
func OverOnePool(name string) bool {
	return name == "input_tput_per_gpu" || name == "output_tput_per_gpu"
}
