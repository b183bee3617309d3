package loadclient

import (
	"fmt"
	"strings"
)

// units gives, for each unit that a row has, what one of aiperf's is worth in it.
var (
	seconds   = map[string]float64{"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1, "sec": 1, "seconds": 1}
	perSecond = map[string]float64{"tokens/sec": 1, "tokens/s": 1}
	tokens    = map[string]float64{"tokens": 1}
	share     = map[string]float64{"%": 0.01}
)

// statistics pairs the row's names with aiperf's.
var statistics = [][2]string{{"mean", "avg"}, {"median", "p50"}, {"std", "std"}, {"p75", "p75"}, {"p90", "p90"}, {"p95", "p95"}, {"p99", "p99"}}

func readAIPerf(r *reading) {
	const config = "input_config."
	r.copyText("model", config+"endpoint.model_names.0", config+"models.items.0.name")
	r.copyNumber("conc", config+"loadgen.concurrency")
	r.copyNumber(requestRate, config+"loadgen.request_rate")
	phases, _ := at(r.record, config+"phases").([]any)
	for i := range phases {
		if phase := fmt.Sprintf("%sphases.%d.", config, i); r.text(phase+"name") == "profiling" {
			r.copyNumber("conc", phase+"concurrency")
			r.copyNumber(requestRate, phase+"rate")
		}
	}

	r.good, _ = r.number("request_count.avg")
	r.failed, _ = r.number("error_request_count.avg")
	r.output = r.measure("output_token_throughput", "avg", perSecond)
	r.total = r.measure("total_token_throughput", "avg", perSecond)
	duration := r.measure("benchmark_duration", "avg", seconds)
	if r.total == 0 && duration > 0 {
		r.total = r.tokensOver("total_isl.avg", "total_osl.avg", duration)
	}
	if isTrue(r.record["was_cancelled"]) {
		r.Failure = "the benchmark was cancelled"
	}

	r.readLatency("ttft", "time_to_first_token")
	r.readLatency("tpot", "inter_token_latency")
	r.readLatency("e2el", "request_latency")
	if strings.HasPrefix(r.text("metadata.scenario"), "inferencex-agentx") {
		r.readReplay(duration)
		return
	}
	r.readLatency("itl", "inter_chunk_latency")
	r.copyNumber("isl", config+"input.prompt.input_tokens.mean", config+"datasets.0.prompts.isl.mean")
	r.copyNumber("osl", config+"input.prompt.output_tokens.mean", config+"datasets.0.prompts.osl.mean")
	r.readMeanLengths("total_isl.avg", "total_osl.avg")
}

// readReplay adds what only an agentic row has.
func (r *reading) readReplay(duration float64) {
	r.Fields[scenario] = "agentic-coding"
	r.Fields["duration_seconds"] = duration
	r.Fields["total_tput_tps"] = r.total
	r.Fields["output_tput_tps"] = r.output
	r.Fields["input_tput_tps"] = r.total - r.output
	r.readLatency("itl", "inter_token_latency")
	r.readLatency("full_response_itl", "full_response_inter_token_latency")
	r.readLengths("input_tokens", "input_sequence_length")
	r.readLengths("output_tokens_actual", "output_sequence_length")
	if r.record["theoretical_prefix_cache_hit"] != nil {
		r.Fields["theoretical_cache_hit_rate"] = r.measure("theoretical_prefix_cache_hit", "avg", share)
	}
}

func (r *reading) readLatency(latency, metric string) {
	for _, s := range statistics {
		r.putLatency(s[0], latency, r.measure(metric, s[1], seconds))
	}
}

func (r *reading) readLengths(name, metric string) {
	for _, s := range statistics {
		if n := r.measure(metric, s[1], tokens); n > 0 {
			r.Fields[s[0]+"_"+name] = n
		}
	}
}

// measure returns one statistic of a metric in the row's unit, or 0 if the file lacks it.
func (r *reading) measure(metric, statistic string, units map[string]float64) float64 {
	n, stated := r.number(metric + "." + statistic)
	unit := strings.ToLower(r.text(metric + ".unit"))
	if stated && units[unit] == 0 {
		r.failf("%s has the unknown unit %.20q", metric, unit)
	}
	return n * units[unit]
}
