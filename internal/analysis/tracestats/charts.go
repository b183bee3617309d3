package tracestats

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/domain/trace"
)

// The names of the parts of the prompt tokens, where the engine has none of its own.
const (
	computedTokens = "compute (miss)"
	cachedTokens   = "cache hit"
	deviceTokens   = "cache hit (HBM)"
	hostTokens     = "cache hit (CPU offload)"
)

// Chart draws a server's metrics. Its framework says how the series belong to engines and sources.
func Chart(metrics *trace.ServerMetrics, framework string, disagg bool) *trace.Charts {
	series := metrics.Series
	c := charter{isTRT: strings.Contains(framework, "trt")}
	if framework == llmdFramework {
		series = withoutFrontEnds(series)
		c.separate = true
	}
	c.startNs, c.tick = metrics.StartNs, tickOf(series)
	whole := c.chart(series)
	charts := &trace.Charts{
		StartNs:     metrics.StartNs,
		EndNs:       metrics.EndNs,
		DurationS:   seconds(max(metrics.EndNs-metrics.StartNs, 0)),
		Slices:      metrics.Slices,
		CacheCharts: whole.CacheCharts,
		PrefillTPS:  whole.PromptTPS,
		DecodeTPS:   whole.GenerationTPS,
	}
	if disagg {
		charts.Sources = c.chartSources(series, framework)
	}
	return charts
}

type charter struct {
	combiner
	isTRT bool
}

func (c charter) chart(series []*trace.Series) trace.SourceCharts {
	sum := func(metrics ...string) trace.Line { return c.sum(firstNamed(series, metrics...)) }
	mean := func(metrics ...string) trace.Line { return meanOf(c.engines(firstNamed(series, metrics...))) }
	var charts trace.SourceCharts

	caches := c.engines(c.usageSeries(series))
	charts.KVCacheUsage = meanOf(caches)
	if len(caches) > 1 {
		charts.KVCacheUsageByEngine = engineLines(caches)
	}
	charts.HostKVCacheUsage = ratio(sum(trace.HostUsed), sum(trace.HostTotal))
	if len(charts.HostKVCacheUsage) == 0 {
		charts.HostKVCacheUsage = mean(trace.TRTHostUsage)
	}
	for _, at := range align(sum(trace.Running...), sum(trace.Waiting...)) {
		charts.QueueDepth = append(charts.QueueDepth, trace.Queue{T: at.t, Running: at.a, Waiting: at.b, Total: at.a + at.b})
	}

	hits, queries, computed := sum(trace.Hits...), sum(trace.Queries...), sum(trace.TRTComputed)
	charts.PrefixCacheHitsTPS = hits
	charts.GenerationTPS = sum(trace.Generation...)
	charts.PromptTPS = sum(trace.Prompt...)
	if firstNamed(series, trace.Prompt...) == nil && len(computed) > 0 { // Hits alone would pass for all of the prompts.
		charts.PromptTPS = add(hits, computed, 1)
	}

	charts.PrefixCacheHitRate = ratio(hits, queries)
	if len(charts.PrefixCacheHitRate) == 0 {
		charts.PrefixCacheHitRate = mean(trace.HitRate...)
	}
	if len(charts.PrefixCacheHitRate) == 0 && firstNamed(series, trace.Queries...) == nil {
		charts.PrefixCacheHitRate = ratio(hits, charts.PromptTPS)
	}

	charts.PromptTokensBySource = c.statedTokenSources(series)
	if charts.PromptTokensBySource == nil {
		asked := charts.PromptTPS
		if firstNamed(series, trace.ATOMQueries) != nil {
			asked = queries
		}
		if len(computed) == 0 {
			computed = add(asked, hits, -1)
		}
		charts.PromptTokensBySource = map[string]trace.Line{deviceTokens: slices.Clone(hits), computedTokens: computed}
	}
	dropIdle(charts.PromptTokensBySource)
	return charts
}

// usageSeries prefers Dynamo's reading of a TRT engine's cache, wherever there is one.
func (c charter) usageSeries(series []*trace.Series) []*trace.Series {
	usage := firstNamed(series, trace.KVUsage...)
	if !c.isTRT || len(usage) > 0 && usage[0].Metric != trace.TRTUsage {
		return usage
	}
	dynamo := firstNamed(series, trace.DynamoUsage)
	replaced := map[string]bool{}
	for _, s := range dynamo {
		replaced[s.Endpoint] = true
	}
	return append(dynamo, only(usage, func(s *trace.Series) bool { return !replaced[s.Endpoint] })...)
}

// statedTokenSources returns nil unless the engine says where its prompt tokens came from.
func (c charter) statedTokenSources(series []*trace.Series) map[string]trace.Line {
	stated := firstNamed(series, trace.VLLMBySource)
	if stated == nil {
		stated = append(firstNamed(series, trace.SGLangRealtime), firstNamed(series, trace.SGLangCached)...)
	}
	if stated == nil {
		return nil
	}
	lines := map[string]trace.Line{}
	for _, part := range split(stated, tokenSource) {
		lines[tokenSource(part[0])] = c.sum(part)
	}
	delete(lines, "")
	return lines
}

func tokenSource(s *trace.Series) string {
	switch s.Metric {
	case trace.VLLMBySource:
		return cmp.Or(s.Labels["source"], s.Labels["reason"], s.Labels["kind"])
	case trace.SGLangRealtime:
		if s.Labels["mode"] == "prefill_compute" {
			return computedTokens
		}
		return ""
	}
	// A series without the label is "cache hit (cache hit)", as the dashboard has it.
	switch cache := cmp.Or(s.Labels["cache_source"], cachedTokens); cache {
	case "device":
		return deviceTokens
	case "host":
		return hostTokens
	case "total":
		return cachedTokens
	default:
		return cachedTokens + " (" + cache + ")"
	}
}

// dropIdle removes the samples that are not above 0, and the lines that have no others.
func dropIdle(lines map[string]trace.Line) {
	for name, line := range lines {
		lines[name] = slices.DeleteFunc(line, func(s trace.Sample) bool { return s.Value <= 0 })
	}
	maps.DeleteFunc(lines, func(_ string, line trace.Line) bool { return len(line) == 0 })
}

// A pair is two lines at one time. A side that has no sample there is 0.
type pair struct {
	t, a, b float64
	both    bool
}

func align(a, b trace.Line) []pair {
	var pairs []pair
	for len(a) > 0 || len(b) > 0 {
		switch {
		case len(b) == 0 || len(a) > 0 && a[0].T < b[0].T:
			pairs = append(pairs, pair{t: a[0].T, a: a[0].Value})
			a = a[1:]
		case len(a) == 0 || b[0].T < a[0].T:
			pairs = append(pairs, pair{t: b[0].T, b: b[0].Value})
			b = b[1:]
		default:
			pairs = append(pairs, pair{t: a[0].T, a: a[0].Value, b: b[0].Value, both: true})
			a, b = a[1:], b[1:]
		}
	}
	return pairs
}

// add returns a plus b times a factor.
func add(a, b trace.Line, factor float64) trace.Line {
	var line trace.Line
	for _, at := range align(a, b) {
		line = append(line, trace.Sample{T: at.t, Value: at.a + factor*at.b})
	}
	return line
}

// ratio returns a over b, where both have a sample and b is above 0.
func ratio(a, b trace.Line) trace.Line {
	var line trace.Line
	for _, at := range align(a, b) {
		if at.both && at.b > 0 {
			line = append(line, trace.Sample{T: at.t, Value: at.a / at.b})
		}
	}
	return line
}
