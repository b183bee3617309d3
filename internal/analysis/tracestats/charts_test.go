package tracestats

import (
	"strings"
	"testing"

	"github.com/inferencex/ixw/internal/domain/trace"
)

// series reads "metric endpoint label=value ...", and has a value for each second from 0.
func series(name string, values ...float64) *trace.Series {
	words := strings.Fields(name)
	s := &trace.Series{Metric: words[0], Endpoint: "http://" + words[1] + "/metrics", Labels: map[string]string{}, Values: values}
	for _, word := range words[2:] {
		label, value, _ := strings.Cut(word, "=")
		s.Labels[label] = value
	}
	for i := range values {
		s.Starts = append(s.Starts, int64(i)*1e9)
	}
	return s
}

func at(s *trace.Series, seconds ...float64) *trace.Series {
	for i, second := range seconds {
		s.Starts[i] = int64(second * 1e9)
	}
	return s
}

// line takes times and values in turn.
func line(numbers ...float64) (l trace.Line) {
	for i := 0; i < len(numbers); i += 2 {
		l = append(l, trace.Sample{T: numbers[i], Value: numbers[i+1]})
	}
	return l
}

func chart(framework string, all ...*trace.Series) *trace.Charts {
	charts := Chart(&trace.ServerMetrics{Series: all}, framework, true)
	Finish(charts)
	return charts
}

const (
	usage  = "vllm:kv_cache_usage_perc "
	tokens = "vllm:generation_tokens "
)

func TestRatesAreSummedOverEngines(t *testing.T) {
	for name, c := range map[string]struct {
		series []*trace.Series
		want   trace.Line
	}{
		"shards are averaged":          {[]*trace.Series{series(tokens+"a e=0 tp_rank=0", 10), series(tokens+"a e=0 tp_rank=1", 20)}, line(0, 15)},
		"engines are added":            {[]*trace.Series{series(tokens+"a e=0", 10), series(tokens+"a e=1", 10)}, line(0, 20)},
		"endpoints without labels too": {[]*trace.Series{series(tokens+"a tp_rank=0", 10), series(tokens+"b tp_rank=0", 10)}, line(0, 20)},
		"the longest mirror counts":    {[]*trace.Series{series(tokens+"a e=0", 100), series(tokens+"b e=0", 96, 96)}, line(0, 96, 1, 96)},
		"then the least URL":           {[]*trace.Series{series(tokens+"b e=0", 100), series(tokens+"a e=0", 96)}, line(0, 96)},
		"6% apart is no mirror":        {[]*trace.Series{series(tokens+"a e=0", 100), series(tokens+"b e=0", 94)}, line(0, 194)},
		"offset slices are held": {
			[]*trace.Series{series(tokens+"a", 1, 2, 3, 4), at(series(tokens+"b", 10, 20, 30), 0.4, 1.4, 2.4)}, line(0, 1, 1, 12, 2, 23, 3, 4)},
		"for five gaps": {
			[]*trace.Series{at(series(tokens+"a", 1, 1, 2, 3), 0, 1, 2, 10)}, line(0, 1, 1, 1, 2, 2, 3, 2, 4, 2, 5, 2, 6, 2, 7, 2, 10, 3)},
		"the upper median is the tick": {[]*trace.Series{at(series(tokens+"a", 1, 2, 3), 0, 1, 4)}, line(0, 1, 3, 2)},
		"a long gap is no tick":        {[]*trace.Series{at(series(tokens+"a", 1, 2), 7, 400)}, line(7, 1, 400, 2)},
		"too many ticks":               {[]*trace.Series{at(series(tokens+"a", 1, 2, 3), 0, 1, 600_000)}, nil},
		"the first name counts":        {[]*trace.Series{series("sglang:generation_tokens a", 5), series(tokens+"a", 7)}, line(0, 7)},
		"TRT's _total":                 {[]*trace.Series{series("trtllm_generation_tokens_total a", 5)}, line(0, 5)},
	} {
		same(t, name, chart("vllm", c.series...).DecodeTPS, c.want)
	}
}

func TestKVUsageIsAveragedOverEngines(t *testing.T) {
	const trt, dynamo = trace.TRTUsage + " ", trace.DynamoUsage + " "
	for name, c := range map[string]struct {
		framework string
		series    []*trace.Series
		want      trace.Line
	}{
		"at every sample time": {"vllm", []*trace.Series{series(usage+"a", .2, .4), at(series(usage+"b", .6, .8), .5, 1.5)}, line(0, .2, .5, .4, 1, .5, 1.5, .8)},
		"mirrors":              {"vllm", []*trace.Series{series(usage+"a e=0", .10), series(usage+"b e=0", .11)}, line(0, .1)},
		"llm-d has no mirrors": {"llmd-vllm", []*trace.Series{series(usage+"a e=0", .10), series(usage+"b e=0", .11)}, line(0, .105)},
		"llm-d's front end":    {"llmd-vllm", []*trace.Series{series(usage+"front e=0", .9), series(usage+"b e=0 engine_type=decode", .1)}, line(0, .1)},
		"Dynamo replaces TRT":  {"dynamo-trt", []*trace.Series{series(trt+"a", .9), series(dynamo+"a", .2), series(trt+"b", .4)}, line(0, .3)},
		"and has no mirrors":   {"dynamo-trt", []*trace.Series{series(dynamo+"a e=0", .10), series(dynamo+"b e=0", .11)}, line(0, .105)},
		"but only for TRT":     {"dynamo-vllm", []*trace.Series{series(dynamo+"a", .2)}, nil},
		"ATOM":                 {"atom", []*trace.Series{series("atom:kv_cache_usage_ratio a", .2)}, line(0, .2)},
	} {
		same(t, name, chart(c.framework, c.series...).KVCacheUsage, c.want)
	}
}

func TestHitRatesAndTheSourcesOfPromptTokens(t *testing.T) {
	const hbm, miss, trtHits = "cache hit (HBM)", "compute (miss)", "trtllm_prompt_cached_tokens a"
	type lines = map[string]trace.Line
	for name, c := range map[string]struct {
		series           []*trace.Series
		hitRate, prefill trace.Line
		sources          lines
	}{
		"vLLM states them": {
			[]*trace.Series{series("vllm:prefix_cache_hits a", 6, 0), series("vllm:prefix_cache_queries a", 4, 0),
				series(trace.VLLMBySource+" a source=x", 3, 0), series(trace.VLLMBySource+" a reason=y", 0, 0), series(trace.VLLMBySource+" a", 1)},
			line(0, 1.5), nil, lines{"x": line(0, 3)}},
		"SGLang": {
			[]*trace.Series{series("sglang:prompt_tokens a", 20), series(trace.SGLangRealtime+" a mode=prefill_compute", 9), series(trace.SGLangRealtime+" a mode=decode", 8),
				series(trace.SGLangCached+" a cache_source=device", 1), series(trace.SGLangCached+" a cache_source=host", 2),
				series(trace.SGLangCached+" a cache_source=disk", 3), series(trace.SGLangCached+" a", 4)},
			line(0, .5), line(0, 20), lines{miss: line(0, 9), hbm: line(0, 1), "cache hit (CPU offload)": line(0, 2), "cache hit (disk)": line(0, 3), "cache hit (cache hit)": line(0, 4)}},
		"prompt minus hits": {
			[]*trace.Series{series(trtHits, 3), series("trtllm_prompt_tokens a", 4)}, line(0, .75), line(0, 4), lines{hbm: line(0, 3), miss: line(0, 1)}},
		"hits plus computed": {
			[]*trace.Series{series(trtHits, 3), series(trace.TRTComputed+" a", 9)}, line(0, .25), line(0, 12), lines{hbm: line(0, 3), miss: line(0, 9)}},
		"a stated hit rate": {
			[]*trace.Series{series(trtHits, 3), series("trtllm_kv_cache_hit_rate a", .4)}, line(0, .4), nil, lines{hbm: line(0, 3)}},
		"ATOM's queries minus hits": {
			[]*trace.Series{series("atom:prefix_cache_cached_tokens a", 2), series(trace.ATOMQueries+" a", 8), series("atom:prompt_tokens a", 5)},
			line(0, .25), line(0, 5), lines{hbm: line(0, 2), miss: line(0, 6)}},
	} {
		got := chart("any", c.series...)
		same(t, name+": hit rate", got.PrefixCacheHitRate, c.hitRate)
		same(t, name+": prefill", got.PrefillTPS, c.prefill)
		same(t, name+": sources", got.PromptTokensBySource, c.sources)
	}
}

func TestQueuesAndHostCaches(t *testing.T) {
	got := chart("sglang", series("sglang:num_running_reqs a", 2, 3), series("sglang:num_queue_reqs a", 5),
		series(trace.HostUsed+" a", 1, 1), series(trace.HostTotal+" a", 4, 0))
	same(t, "queue", got.QueueDepth, []trace.Queue{{Running: 2, Waiting: 5, Total: 7}, {T: 1, Running: 3, Total: 3}})
	same(t, "SGLang's host cache", got.HostKVCacheUsage, line(0, .25))
	same(t, "TRT's host cache", chart("trt", series(trace.TRTHostUsage+" a", .3)).HostKVCacheUsage, line(0, .3))
}

func TestEngineLabels(t *testing.T) {
	const prefill, decode = " dynamo_component=prefill", " dynamo_component=backend"
	for want, c := range map[string]struct {
		framework string
		engines   []string
	}{
		"":                                  {"vllm", []string{"a engine=0"}},
		"2, 10":                             {"vllm", []string{"a engine=10", "a engine=2"}},
		"a:1, wxyz":                         {"vllm", []string{"b worker_id=uvwxyz", "a:1"}},
		"prefill 1, decode 0":               {"vllm", []string{"a dp_rank=0" + decode, "b engine_idx=1 engine_type=prefill"}},
		"0 (a), 0 (a) #2, 0 (b)":            {"vllm", []string{"b engine=0", "a engine=0 x=1", "a engine=0 x=2"}},
		"***REDACTED***, ***REDACTED*** #2": {"vllm", []string{"203.0.113.1", "203.0.113.2"}},
		"prefill, decode 1111, decode 2222": {"dynamo-vllm", []string{"a engine=0" + prefill, "a engine=1" + prefill, "b worker_id=w1111" + decode, "c worker_id=w2222" + decode}},
	} {
		var all []*trace.Series
		for i, engine := range c.engines {
			all = append(all, series(usage+engine, float64(i)/10))
		}
		var labels []string
		for _, e := range chart(c.framework, all...).KVCacheUsageByEngine {
			labels = append(labels, e.Label)
		}
		same(t, "labels", strings.Join(labels, ", "), want)
	}
}

func TestSources(t *testing.T) {
	for framework, c := range map[string]struct{ series, want []string }{
		"dynamo-trt": {
			[]string{"c", "b dynamo_component=backend", "b", "a disaggregation_mode=aggregated dynamo_component=prefill"},
			[]string{"trtllm|decode|http://b/metrics", "trtllm|combined|http://a/metrics", "trtllm|unknown|http://c/metrics"}},
		"dynamo-sglang": {
			[]string{"b dynamo_component=backend worker_id=w dp_rank=0", "b dynamo_component=backend worker_id=w dp_rank=1", "c dynamo_component=frontend"},
			[]string{"dynamo|router|http://c/metrics", "dynamo|decode|w"}},
		"llmd-vllm": {
			[]string{"203.0.113.1 engine_type=decode", "203.0.113.2 llm-d.ai/role=prefill"},
			[]string{"llmd|http://***REDACTED***/metrics", "llmd|http://***REDACTED***/metrics #2"}},
		"sglang": {[]string{"a dynamo_component=prefill"}, nil},
	} {
		var all []*trace.Series
		for _, name := range c.series {
			all = append(all, series(tokens+name, 1))
		}
		var ids []string
		for _, s := range chart(framework, all...).Sources {
			ids = append(ids, s.Source.ID)
		}
		same(t, framework, ids, c.want)
		same(t, framework+" on one node", Chart(&trace.ServerMetrics{Series: all}, framework, false).Sources, []trace.SourceCharts{})
	}
}

func TestAServersSummaryLeavesOutWarmUp(t *testing.T) {
	warmup := series(usage+"a", 1)
	warmup.Warmup = true
	got := SummariseServer(&trace.ServerMetrics{Series: []*trace.Series{warmup, series(usage+"a e=0", .2, .4), series(usage+"a e=1", .4),
		series("vllm:gpu_prefix_cache_hits a", 1, 0), series("vllm:gpu_prefix_cache_queries a", 4, 0), series("vllm:prompt_tokens a", 9, 9)}})
	same(t, "means and counts", []any{got.KVCacheUsage.Mean, got.KVCacheUsage.N, got.CacheHitRate.Mean, got.CacheHitRate.N}, []any{.35, 2, .25, 1})
}
