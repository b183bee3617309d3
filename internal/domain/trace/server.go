package trace

import "slices"

// ServerMetrics is what is kept of a metrics file.
type ServerMetrics struct {
	// These are of all its series, also those that are not kept. Slices is the length of the longest.
	StartNs int64 `json:"startNs"`
	EndNs   int64 `json:"endNs"`
	Slices  int   `json:"slices"`

	Series []*Series `json:"series"`
}

// A Series is one metric of one endpoint over time. Of a metric that nothing
// charts only the endpoint and labels are kept, since they can name a source.
type Series struct {
	Metric   string            `json:"metric,omitempty"`
	Warmup   bool              `json:"warmup,omitempty"`
	Endpoint string            `json:"endpoint"`
	Labels   map[string]string `json:"labels,omitempty"`
	// Starts are in Unix nanoseconds, and other series may share them.
	// Values are a gauge's means, or else amounts per second.
	Starts []int64   `json:"starts,omitempty"`
	Values []float64 `json:"values,omitempty"`
}

// A Quantity is the names that engines give to one thing. The first that has a series counts.
type Quantity []string

// Metrics that have a rule of their own.
const (
	TRTUsage       = "trtllm_kv_cache_utilization"
	DynamoUsage    = "dynamo_component_gpu_cache_usage_percent"
	ATOMQueries    = "atom:prefix_cache_full_tokens"
	TRTComputed    = "trtllm_prefill_batch_tokens"
	TRTHostUsage   = "trtllm_kv_cache_host_utilization"
	VLLMBySource   = "vllm:prompt_tokens_by_source"
	SGLangRealtime = "sglang:realtime_tokens"
	SGLangCached   = "sglang:cached_tokens"
	HostUsed       = "sglang:hicache_host_used_tokens"
	HostTotal      = "sglang:hicache_host_total_tokens"
)

// The quantities that are charted.
var (
	KVUsage = Quantity{"vllm:kv_cache_usage_perc", "vllm:gpu_cache_usage_perc", "sglang:token_usage", "atom:kv_cache_usage_ratio", TRTUsage}
	Running = Quantity{"vllm:num_requests_running", "sglang:num_running_reqs", "atom:requests_running", "trtllm_num_requests_running"}
	Waiting = Quantity{"vllm:num_requests_waiting", "sglang:num_queue_reqs", "atom:requests_waiting", "trtllm_num_requests_waiting"}
	HitRate = Quantity{"trtllm_kv_cache_hit_rate", "atom:prefix_cache_hit_ratio"}

	Hits = Quantity{"vllm:prefix_cache_hits", SGLangCached, "atom:prefix_cache_cached_tokens",
		"trtllm_prompt_cached_tokens", "trtllm_prompt_cached_tokens_total"}
	Queries = Quantity{"vllm:prefix_cache_queries", "vllm:prompt_tokens", "sglang:prompt_tokens", ATOMQueries,
		"trtllm_prompt_tokens", "trtllm_prompt_tokens_total"}
	Prompt = Quantity{"vllm:prompt_tokens", "sglang:prompt_tokens", "atom:prompt_tokens",
		"trtllm_prompt_tokens", "trtllm_prompt_tokens_total"}
	Generation = Quantity{"vllm:generation_tokens", "sglang:generation_tokens", "atom:generation_tokens",
		"trtllm_generation_tokens", "trtllm_generation_tokens_total"}

	// Summaries know vLLM's older names too, as their second choice.
	SummarisedHits    = slices.Concat(Hits[:1], Quantity{"vllm:gpu_prefix_cache_hits"}, Hits[1:])
	SummarisedQueries = slices.Concat(Queries[:1], Quantity{"vllm:gpu_prefix_cache_queries"}, Queries[1:])
)

var (
	gauges   = slices.Concat(KVUsage, Running, Waiting, HitRate, Quantity{DynamoUsage, TRTHostUsage, HostUsed, HostTotal})
	counters = slices.Concat(SummarisedHits, SummarisedQueries, Prompt, Generation, Quantity{VLLMBySource, SGLangRealtime})
)

// The fields of a slice that can hold its value.
const (
	GaugeField     = "avg"
	CounterField   = "rate"
	HistogramField = "sum"
)

// FieldOf returns the field that holds a metric's values, or "" for one that nothing charts.
func FieldOf(metric string) string {
	switch {
	case slices.Contains(gauges, metric):
		return GaugeField
	case slices.Contains(counters, metric):
		return CounterField
	case metric == TRTComputed:
		return HistogramField
	}
	return ""
}
