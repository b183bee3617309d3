package decode

import (
	"strings"

	"github.com/inferencex/ixw/internal/domain"
)

var statistics = []string{"mean", "median", "p75", "p90", "p95", "p99", "p99.9", "std"}

type nestedMetric struct{ name, path string }

// nestedMetrics gives the path of each single value in a nested agentic row.
var nestedMetrics = []nestedMetric{
	{"input_tput_tps", "request_metrics.throughput.input.tokens_per_second"},
	{"output_tput_tps", "request_metrics.throughput.output.tokens_per_second"},
	{"total_tput_tps", "request_metrics.throughput.total.tokens_per_second"},
	{"duration_seconds", "request_metrics.throughput.duration_seconds"},
	{"tput_per_gpu", "request_metrics.throughput.per_gpu.total_tput_tps"},
	{"input_tput_per_gpu", "request_metrics.throughput.per_gpu.input_tput_tps"},
	{"output_tput_per_gpu", "request_metrics.throughput.per_gpu.output_tput_tps"},
	{"theoretical_cache_hit_rate", "request_metrics.cache.theoretical_cache_hit_rate"},
	{"server_gpu_cache_hit_rate", "server_metrics.cache.gpu_cache_hit_rate"},
	{"server_cpu_cache_hit_rate", "server_metrics.cache.cpu_cache_hit_rate"},
	{"server_external_cache_hit_rate", "server_metrics.cache.external_cache_hit_rate"},
	{"gpu_kv_cache_usage_pct", "server_metrics.kv_cache.gpu_usage_pct"},
	{"total_prompt_tokens", "server_metrics.tokens.prompt_total"},
	{"total_generation_tokens", "server_metrics.tokens.generation_total"},
	{"total_requests_completed", "server_metrics.tokens.requests_completed"},
}

// nestedDistributions does the same for the distributions that are not latencies.
var nestedDistributions = []nestedMetric{
	{"qps", "request_metrics.qps"},
	{"input_tokens", "request_metrics.tokens.input"},
	{"output_tokens_actual", "request_metrics.tokens.output_actual"},
	{"output_tokens_expected", "request_metrics.tokens.output_expected"},
}

func (m *metricSet) readAgentic(f *fields, p *domain.Point) {
	m.label("offload_mode", p.OffloadMode)
	for _, nested := range nestedMetrics {
		m.read(nested.name, f.written(strings.Split(nested.path, ".")...))
	}
	for _, nested := range nestedDistributions {
		m.readDistribution(nested.name, f.object(strings.Split(nested.path, ".")...))
	}
	if latencies := f.object("request_metrics", "latency"); latencies != nil {
		for _, name := range latencies.names {
			m.readDistribution(name, f.object("request_metrics", "latency", name))
		}
	}
	m.recomputeInteractivity()
	if p.Config.Disagg {
		m.perPool("input", p.Config.GPUs, p.Config.Prefill.GPUs)
		m.perPool("output", p.Config.GPUs, p.Config.Decode.GPUs)
	}
}

func (m *metricSet) readDistribution(name string, values *object) {
	m.read("median_"+name, values.written("p50"))
	for _, statistic := range statistics {
		if v := values.written(statistic); v != nil {
			m.read(statistic+"_"+name, v)
		}
	}
}

// recomputeInteractivity makes each percentile the slow tail, as on
// fixed-length rows. Some agentic rows give percentiles of 1/itl, which are the fast one.
func (m *metricSet) recomputeInteractivity() {
	fullResponse := false
	for _, statistic := range statistics {
		_, found := m.get(statistic + "_full_response_itl")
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
		m.remove(statistic + "_intvty")
		if itl, _ := m.get(statistic + "_itl"); itl > 0 {
			m.put(statistic+"_intvty", 1/itl)
		}
	}
}

func (m *metricSet) replace(name, from string) {
	m.remove(name)
	if n, found := m.get(from); found {
		m.put(name, n)
	}
}

// perPool rebases a rate from all GPUs to its own pool, as fixed-length rows
// report it, and keeps the original beside it.
func (m *metricSet) perPool(direction string, allGPUs, poolGPUs int) {
	rate, original := direction+"_tput_per_gpu", direction+"_tput_per_total_gpu"
	_, converted := m.get(original)
	if n, found := m.get(rate); found && !converted && poolGPUs > 0 {
		m.put(original, n)
		m.put(rate, n*float64(allGPUs)/float64(poolGPUs))
	}
}
