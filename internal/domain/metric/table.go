package metric

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// bySize, as a number of decimals, rounds as Number does.
const bySize = -1

var (
	perGPU    = unit{StoredUnit: "tokens/s per GPU", Unit: "tok/s", scale: 1, decimals: 1}
	perUser   = unit{StoredUnit: "tokens/s per user", Unit: "tok/s/user", scale: 1, decimals: 1}
	perSecond = unit{StoredUnit: "tokens/s", Unit: "tok/s", scale: 1, decimals: 1}
	seconds   = unit{StoredUnit: "s", Unit: "s", scale: 1, decimals: 2}
	wholeMS   = unit{StoredUnit: "s", Unit: "ms", scale: 1000, decimals: 0}
	fineMS    = unit{StoredUnit: "s", Unit: "ms", scale: 1000, decimals: 2}
	fraction  = unit{StoredUnit: "fraction from 0 to 1", Unit: "%", scale: 100, decimals: 1}
	percent   = unit{StoredUnit: "percent", Unit: "%", scale: 1, decimals: 1}
	score     = unit{StoredUnit: "fraction from 0 to 1", scale: 1, decimals: 4}
	yesOrNo   = unit{StoredUnit: "0 or 1", scale: 1}
	version   = unit{StoredUnit: "version", scale: 1}
	watts     = plain("W")
	joules    = plain("J")
	perToken  = plain("J/token")
)

func plain(name string) unit { return unit{StoredUnit: name, Unit: name, scale: 1, decimals: bySize} }

func count(of string) unit { return unit{StoredUnit: of, Unit: of, scale: 1} }

func row(u unit, better, label, labelZH, description string) Metric {
	return Metric{unit: u, Better: better, Label: label, LabelZH: labelZH, Short: label, ShortZH: labelZH, Description: description}
}

func (m Metric) short(english, chinese string) Metric {
	m.Short, m.ShortZH = english, chinese
	return m
}

var sizes = map[string]Metric{
	Concurrency: row(count("requests"), "", "Concurrency", "并发", "Concurrency"),
	GPUs:        row(count("GPUs"), Lower, "Deployment size", "部署规模", "Size of the deployment"),
}

var ofEvals = map[string]Metric{
	"em_strict":      row(score, Higher, "Strict match", "严格匹配", "Exact matches, with strict extraction of the answer"),
	"em_flexible":    row(score, Higher, "Flexible match", "宽松匹配", "Exact matches, with flexible extraction of the answer"),
	"score":          row(score, Higher, "Score", "得分", "The task's headline score"),
	"em_strict_se":   row(score, "", "Standard error of the strict match", "严格匹配的标准误", "Standard error of em_strict"),
	"em_flexible_se": row(score, "", "Standard error of the flexible match", "宽松匹配的标准误", "Standard error of em_flexible"),
	"score_se":       row(score, "", "Standard error of the score", "得分的标准误", "Standard error of score"),
	"n_total":        row(count("questions"), "", "Questions in the task", "任务总题数", "Questions in the task, on an eval that scored fewer"),
	"n_eff":          row(count("questions"), "", "Questions scored", "计分题数", "Questions scored"),
}

var ofPoints = withStatistics(map[string]Metric{
	"tput_per_gpu": row(perGPU, Higher, "Throughput per GPU", "每 GPU 吞吐",
		"Input and output throughput, over all GPUs").short("total", "总吞吐"),
	"input_tput_per_gpu": row(perGPU, Higher, "Input throughput per GPU", "每 GPU 输入吞吐",
		"Input throughput; when disaggregated, over the prefill GPUs alone").short("input", "输入吞吐"),
	"output_tput_per_gpu": row(perGPU, Higher, "Output throughput per GPU", "每 GPU 输出吞吐",
		"Output throughput; when disaggregated, over the decode GPUs alone").short("output", "输出吞吐"),
	"input_tput_per_total_gpu": row(perGPU, Higher, "Input throughput per GPU of both pools", "全部 GPU 均摊的输入吞吐",
		"Input throughput of a disaggregated agentic point, over all GPUs"),
	"output_tput_per_total_gpu": row(perGPU, Higher, "Output throughput per GPU of both pools", "全部 GPU 均摊的输出吞吐",
		"Output throughput of a disaggregated agentic point, over all GPUs"),

	"total_tput_tps":  row(perSecond, Higher, "Throughput of the deployment", "部署总吞吐", "Input and output throughput of the deployment"),
	"input_tput_tps":  row(perSecond, Higher, "Input throughput of the deployment", "部署输入吞吐", "Input throughput of the deployment"),
	"output_tput_tps": row(perSecond, Higher, "Output throughput of the deployment", "部署输出吞吐", "Output throughput of the deployment"),

	"duration_seconds":         row(seconds, "", "Duration", "测量时长", "Length of the measurement"),
	"total_requests_completed": row(count("requests"), "", "Requests completed", "完成请求数", "Requests completed"),
	"request_rate":             row(unit{StoredUnit: "requests/s", scale: 1}, "", "Offered rate of requests", "请求发送速率", "Rate at which the load client sent requests, if it was limited"),
	"total_prompt_tokens":      row(count("tokens"), "", "Total input", "输入总量", "Input of all requests"),
	"total_generation_tokens":  row(count("tokens"), "", "Total output", "输出总量", "Output of all requests"),

	"request_error_rate":  row(fraction, Lower, "Share of failed requests", "请求失败率", "Failed requests among all, without the warm-up").short("failed", "失败率"),
	"num_requests_failed": row(count("requests"), "", "Requests failed", "失败请求数", "Failed requests, without the warm-up"),
	"max_failure_rate":    row(fraction, "", "Allowed share of failed requests", "允许的请求失败率", "The producer's limit on request_error_rate"),
	"repeat_count":        row(unit{StoredUnit: "measurements", scale: 1}, "", "Repeats", "重复测量次数", "Measurements in one attempt, of which this is the median").short("repeats", "次数"),
	"repeat_spread":       row(fraction, "", "Spread of the repeats", "重复测量的极差", "From the lowest to the highest throughput or score, over the median").short("spread", "极差"),

	"trace_error_rate":      row(fraction, "", "Share of failed requests in the trace", "轨迹中的请求失败率", "Failed requests among the measured ones of the point's trace"),
	"trace_failed_requests": row(count("requests"), "", "Requests failed in the trace", "轨迹中的失败请求数", "Measured requests of the point's trace that got no answer"),

	"server_gpu_cache_hit_rate":      row(fraction, Higher, "GPU cache hit rate", "GPU 缓存命中率", "Prefix cache hits in GPU memory"),
	"server_cpu_cache_hit_rate":      row(fraction, Higher, "Host cache hit rate", "主机缓存命中率", "Prefix cache hits in host memory"),
	"server_external_cache_hit_rate": row(fraction, Higher, "External cache hit rate", "外部缓存命中率", "Prefix cache hits in an external store"),
	"theoretical_cache_hit_rate":     row(fraction, "", "Theoretical cache hit rate", "理论缓存命中率", "Prefix cache hits that the traces allow"),
	"gpu_kv_cache_usage_pct":         row(fraction, "", "KV cache usage", "KV 缓存占用率", "Mean occupancy of the KV cache"),

	"avg_power_w":              row(watts, Lower, "Mean power per GPU", "单 GPU 平均功率", "Mean draw of one GPU"),
	"p75_power_w":              row(watts, Lower, "p75 power per GPU", "单 GPU p75 功率", "75th percentile of one GPU's draw"),
	"p90_power_w":              row(watts, Lower, "p90 power per GPU", "单 GPU p90 功率", "90th percentile of one GPU's draw"),
	"prefill_avg_power_w":      row(watts, Lower, "Mean power per prefill GPU", "预填充单 GPU 平均功率", "Mean draw of one prefill GPU"),
	"decode_avg_power_w":       row(watts, Lower, "Mean power per decode GPU", "解码单 GPU 平均功率", "Mean draw of one decode GPU"),
	"avg_total_gpu_power_w":    row(watts, Lower, "Mean power of all GPUs", "全部 GPU 平均功率", "Mean draw of all GPUs"),
	"p75_total_gpu_power_w":    row(watts, Lower, "p75 power of all GPUs", "全部 GPU p75 功率", "75th percentile of all GPUs' draw"),
	"p90_total_gpu_power_w":    row(watts, Lower, "p90 power of all GPUs", "全部 GPU p90 功率", "90th percentile of all GPUs' draw"),
	"avg_cpu_socket_power_w":   row(watts, Lower, "Mean power per CPU", "单 CPU 平均功率", "Mean draw of one CPU socket"),
	"avg_total_cpu_power_w":    row(watts, Lower, "Mean power of all CPUs", "全部 CPU 平均功率", "Mean draw of all CPU sockets"),
	"avg_total_module_power_w": row(watts, Lower, "Mean power of all modules", "全部模组平均功率", "Mean draw of all whole modules"),
	"total_gpu_energy_j":       row(joules, Lower, "Energy of all GPUs", "全部 GPU 能耗", "Energy of all GPUs"),
	"total_cpu_energy_j":       row(joules, Lower, "Energy of all CPUs", "全部 CPU 能耗", "Energy of all CPU sockets"),
	"total_module_energy_j":    row(joules, Lower, "Energy of all modules", "全部模组能耗", "Energy of all whole modules"),

	"joules_per_total_token": row(perToken, Lower, "Energy per token", "每 token 能耗",
		"Energy per input or output token"),
	"joules_per_input_token": row(perToken, Lower, "Energy per input token", "每输入 token 能耗",
		"Energy per input token; comparable within one power_metric_schema_version"),
	"joules_per_output_token": row(perToken, Lower, "Energy per output token", "每输出 token 能耗",
		"Energy per output token; comparable within one power_metric_schema_version"),
	"prefill_joules_per_input_token": row(perToken, Lower, "Prefill energy per input token", "每输入 token 预填充能耗",
		"Energy of the prefill GPUs per input token"),
	"decode_joules_per_output_token": row(perToken, Lower, "Decode energy per output token", "每输出 token 解码能耗",
		"Energy of the decode GPUs per output token"),
	"joules_per_successful_query": row(plain("J/request"), Lower, "Energy per request", "每请求能耗",
		"Energy per completed request"),

	"avg_temp_c":      row(plain("°C"), "", "Mean GPU temperature", "GPU 平均温度", "Mean GPU temperature"),
	"peak_temp_c":     row(plain("°C"), "", "Highest GPU temperature", "GPU 最高温度", "Highest GPU temperature"),
	"avg_util_pct":    row(percent, "", "Mean GPU utilisation", "GPU 平均利用率", "Mean GPU utilisation"),
	"avg_mem_used_mb": row(plain("MiB"), "", "Mean memory per GPU", "单 GPU 平均显存占用", "Mean memory in use on one GPU"),

	"power_valid": row(yesOrNo, "", "GPU power is valid", "GPU 功率读数有效",
		"Whether the GPU power readings passed validation; absent if never judged"),
	"cpu_power_valid": row(yesOrNo, "", "CPU power is valid", "CPU 功率读数有效",
		"Whether the CPU power readings passed validation"),
	"power_metric_schema_version": row(version, "", "Version of the power metrics", "功率指标版本",
		"At 2, the joules_per_ metrics count the whole deployment's energy"),
})

// distributions come as statistics, such as median_ttft and p99_ttft.
var distributions = map[string]Metric{
	"ttft":   row(wholeMS, Lower, "TTFT", "TTFT", "time to first token"),
	"tpot":   row(fineMS, Lower, "TPOT", "TPOT", "time per output token"),
	"itl":    row(fineMS, Lower, "ITL", "ITL", "time between tokens"),
	"e2el":   row(seconds, Lower, "end-to-end latency", "端到端延迟", "end-to-end latency").short("E2E", "端到端"),
	"intvty": row(perUser, Higher, "interactivity", "交互速度", "time per token, inverted: the interactivity"),
	"qps":    row(plain("requests/s"), Higher, "request rate", "请求速率", "request rate"),

	"full_response_itl":      row(fineMS, Lower, "full-response ITL", "完整响应 ITL", "time between tokens over a whole response"),
	"full_response_intvty":   row(perUser, Higher, "full-response interactivity", "完整响应交互速度", "time between tokens over a whole response, inverted"),
	"input_tokens":           row(plain("tokens"), "", "input length", "输入长度", "input length"),
	"output_tokens_actual":   row(plain("tokens"), "", "output length", "输出长度", "output length"),
	"output_tokens_expected": row(plain("tokens"), "", "expected output length", "预期输出长度", "output length in the trace"),

	"e2e_norm_intvty": row(perUser, Higher, "end-to-end interactivity", "端到端交互速度",
		"end-to-end latency per output token, inverted").short("E2E interactivity", "端到端交互速度"),
	"trace_isl":            row(plain("tokens"), "", "traced input length", "轨迹输入长度", "input length, from the point's trace"),
	"trace_osl":            row(plain("tokens"), "", "traced output length", "轨迹输出长度", "output length, from the point's trace"),
	"trace_kv_cache_usage": row(fraction, "", "KV cache in use", "KV 缓存占用", "occupancy of the KV cache over time, from the point's trace"),
	"trace_cache_hit_rate": row(fraction, Higher, "prefix cache hit rate", "前缀缓存命中率", "prefix cache hit rate over time, from the point's trace"),
}

// A statistic has the words that go before those of a distribution.
type statistic struct{ prefix, label, chinese, description string }

var statistics = []statistic{
	{prefix: "mean", label: "Mean", chinese: "平均", description: "Mean"},
	{prefix: "median", label: "Median", chinese: "中位", description: "Median"},
	{prefix: "std", label: "Std. dev. of", chinese: "标准差：", description: "Standard deviation of"},
	percentileOf("p75"), percentileOf("p90"), percentileOf("p95"), percentileOf("p99"), percentileOf("p99.9"),
}

func percentileOf(prefix string) statistic {
	return statistic{prefix: prefix, label: prefix, chinese: prefix, description: prefix[1:] + "th percentile of"}
}

func (s statistic) of(quantity string, m Metric) Metric {
	m.Name = s.prefix + "_" + quantity
	m.Description = s.description + " " + m.Description
	m.Label = s.label + " " + m.Label
	m.LabelZH = joinChinese(s.chinese, m.LabelZH)
	if s.prefix != "median" { // A short name stands for the median.
		m.Short = s.prefix + " " + m.Short
		m.ShortZH = joinChinese(s.chinese, m.ShortZH)
	}
	if s.prefix == "std" {
		m.Better = Lower
		if strings.HasSuffix(quantity, "intvty") {
			m.Description = "As the producer reports it. On fixed-length points it is 1 / std_tpot, which is no spread"
		}
	}
	return m
}

// joinChinese puts a space only beside Latin letters and digits.
func joinChinese(first, second string) string {
	if first[len(first)-1] < utf8.RuneSelf || second[0] < utf8.RuneSelf {
		return first + " " + second
	}
	return first + second
}

func withStatistics(metrics map[string]Metric) map[string]Metric {
	for quantity, d := range distributions {
		for _, s := range statistics {
			m := s.of(quantity, d)
			metrics[m.Name] = m
		}
	}
	return metrics
}

var table = byName(sizes, ofPoints, ofEvals)

func byName(parts ...map[string]Metric) map[string]Metric {
	all := map[string]Metric{}
	for _, part := range parts {
		for name, m := range part {
			m.Name = name
			all[name] = m
		}
	}
	return all
}

// OfPoints and OfEvals are the names that the table lists, sorted. Results may have others.
var (
	OfPoints = slices.Sorted(maps.Keys(ofPoints))
	OfEvals  = slices.Sorted(maps.Keys(ofEvals))
)
