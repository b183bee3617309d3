package decode

import (
	"strings"

	"github.com/inferencex/ixw/internal/domain"
)

var statistics = []string{"mean", "median", "p75", "p90", "p95", "p99", "p99.9", "std"}

// nestedMetrics gives the path of each single value in a nested agentic row.
var nestedMetrics = map[string]string{
	"input_tput_tps":                 "request_metrics.throughput.input.tokens_per_second",
	"output_tput_tps":                "request_metrics.throughput.output.tokens_per_second",
	"total_tput_tps":                 "request_metrics.throughput.total.tokens_per_second",
	"duration_seconds":               "request_metrics.throughput.duration_seconds",
	"tput_per_gpu":                   "request_metrics.throughput.per_gpu.total_tput_tps",
	"input_tput_per_gpu":             "request_metrics.throughput.per_gpu.input_tput_tps",
	"output_tput_per_gpu":            "request_metrics.throughput.per_gpu.output_tput_tps",
	"theoretical_cache_hit_rate":     "request_metrics.cache.theoretical_cache_hit_rate",
	"server_gpu_cache_hit_rate":      "server_metrics.cache.gpu_cache_hit_rate",
	"server_cpu_cache_hit_rate":      "server_metrics.cache.cpu_cache_hit_rate",
	"server_external_cache_hit_rate": "server_metrics.cache.external_cache_hit_rate",
	"gpu_kv_cache_usage_pct":         "server_metrics.kv_cache.gpu_usage_pct",
	"total_prompt_tokens":            "server_metrics.tokens.prompt_total",
	"total_generation_tokens":        "server_metrics.tokens.generation_total",
	"total_requests_completed":       "server_metrics.tokens.requests_completed",
}

// nestedDistributions does the same for the distributions that are not latencies.
var nestedDistributions = map[string]string{
	"qps":                    "request_metrics.qps",
	"input_tokens":           "request_metrics.tokens.input",
	"output_tokens_actual":   "request_metrics.tokens.output_actual",
	"output_tokens_expected": "request_metrics.tokens.output_expected",
}

func (m *metricSet) readAgentic(f *fields, p *domain.Point) {
	m.label("offload_mode", p.OffloadMode)
	for name, path := range nestedMetrics {
		m.set(name, f.get(strings.Split(path, ".")...))
	}
	for name, path := range nestedDistributions {
		m.readDistribution(name, f.object(strings.Split(path, ".")...))
	}
	for name := range f.object("request_metrics", "latency") {
		m.readDistribution(name, f.object("request_metrics", "latency", name))
	}
	m.recomputeInteractivity()
	if p.Config.Disagg {
		m.perPool("input", p.Config.GPUs, p.Config.Prefill.GPUs)
		m.perPool("output", p.Config.GPUs, p.Config.Decode.GPUs)
	}
}

func (m *metricSet) readDistribution(name string, values map[string]any) {
	m.set("median_"+name, values["p50"])
	for _, statistic := range statistics {
		m.set(statistic+"_"+name, values[statistic])
	}
}

// recomputeInteractivity makes each percentile the slow tail, as on
// fixed-length rows. Some agentic rows give percentiles of 1/itl, which are the fast one.
func (m *metricSet) recomputeInteractivity() {
	fullResponse := false
	for _, statistic := range statistics {
		_, found := m.numbers[statistic+"_full_response_itl"]
		fullResponse = fullResponse || found
	}
	if fullResponse {
		for _, statistic := range statistics {
			m.replace(statistic+"_itl", statistic+"_full_response_itl")
		}
		m.replace("std_intvty", "std_full_response_intvty")
	}
	for _, statistic := range statistics {
		if statistic == "std" {
			continue
		}
		delete(m.numbers, statistic+"_intvty")
		if itl := m.numbers[statistic+"_itl"]; itl > 0 {
			m.set(statistic+"_intvty", 1/itl)
		}
	}
}

func (m *metricSet) replace(name, from string) {
	delete(m.numbers, name)
	if value, found := m.numbers[from]; found {
		m.numbers[name] = value
	}
}

// perPool rebases a rate from all GPUs to its own pool, as fixed-length rows
// report it, and keeps the original beside it.
func (m *metricSet) perPool(direction string, allGPUs, poolGPUs int) {
	rate, original := direction+"_tput_per_gpu", direction+"_tput_per_total_gpu"
	_, converted := m.numbers[original]
	if value, found := m.numbers[rate]; found && !converted && poolGPUs > 0 {
		m.numbers[original] = value
		m.set(rate, value*float64(allGPUs)/float64(poolGPUs))
	}
}
