package tracestats

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/domain/trace"
)

const llmdFramework = "llmd-vllm"

// The roles of sources.
const (
	router   = "router"
	prefill  = "prefill"
	decode   = "decode"
	combined = "combined"
)

var (
	roles       = []string{router, prefill, decode, combined}
	trtRoles    = map[string]string{prefill: prefill, decode: decode, "backend": decode, "aggregated": combined}
	dynamoRoles = map[string]string{prefill: prefill, "backend": decode, "frontend": router, router: router}

	trtRoleLabels  = []string{"disaggregation_mode", "dynamo_component"}
	llmdRoleLabels = []string{"engine_type", "llm-d.ai/role"}
)

// roleOrder puts an unknown role last.
func roleOrder(role string) int {
	if i := slices.Index(roles, role); i >= 0 {
		return i
	}
	return len(roles)
}

// An adapter says whose series it is.
type adapter func(*trace.Series) trace.Source

// adapterFor returns nil for a framework whose series name no source.
func adapterFor(framework string, series []*trace.Series) adapter {
	switch {
	case strings.Contains(framework, "trt"):
		return trtAdapter(series)
	case strings.HasPrefix(framework, "dynamo-"):
		return dynamoSource
	case framework == llmdFramework:
		return llmdAdapter(series)
	}
	return nil
}

func trtAdapter(series []*trace.Series) adapter {
	ofEndpoint := endpointRoles(series, trtRoleLabels)
	return func(s *trace.Series) trace.Source {
		native := cmp.Or(s.Labels[trtRoleLabels[0]], ofEndpoint[s.Endpoint])
		source := newSource("trtllm", trtRoles[native], native, s.Endpoint, s.Labels["worker_id"])
		source.ID = strings.Join([]string{source.Adapter, source.Role, s.Endpoint}, "|")
		return source
	}
}

func dynamoSource(s *trace.Series) trace.Source {
	native, worker := s.Labels["dynamo_component"], s.Labels["worker_id"]
	source := newSource("dynamo", dynamoRoles[native], native, s.Endpoint, worker)
	source.ID = strings.Join([]string{source.Adapter, source.Role, cmp.Or(worker, s.Endpoint)}, "|")
	return source
}

func llmdAdapter(series []*trace.Series) adapter {
	ofEndpoint := endpointRoles(series, llmdRoleLabels)
	return func(s *trace.Series) trace.Source {
		native := ofEndpoint[s.Endpoint]
		source := newSource("llmd", native, native, s.Endpoint, s.Endpoint)
		source.ID = source.Adapter + "|" + s.Endpoint
		return source
	}
}

func newSource(adapter, role, nativeRole, endpoint, worker string) trace.Source {
	if !slices.Contains(roles, role) {
		role = trace.Unknown
	}
	return trace.Source{Adapter: adapter, Role: role, NativeRole: stated(nativeRole), Endpoint: stated(endpoint), WorkerID: stated(worker)}
}

func stated(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func textOf(stated *string) string {
	if stated == nil {
		return ""
	}
	return *stated
}

// endpointRoles returns, by endpoint, the first of the labels that any of its series has.
func endpointRoles(series []*trace.Series, labels []string) map[string]string {
	found := map[string]string{}
	for _, label := range labels {
		for _, s := range series {
			found[s.Endpoint] = cmp.Or(found[s.Endpoint], s.Labels[label])
		}
	}
	return found
}

// withoutFrontEnds drops the series that one of llm-d's front ends only passes on from a worker.
func withoutFrontEnds(series []*trace.Series) []*trace.Series {
	roleOf := endpointRoles(series, llmdRoleLabels)
	isWorker := func(s *trace.Series) bool {
		return roleOf[s.Endpoint] != router && slices.Contains(roles, roleOf[s.Endpoint])
	}
	key := func(s *trace.Series) string { return s.Metric + " " + labelsWithout(s, llmdRoleLabels) }
	ofWorkers := map[string]bool{}
	for _, s := range only(series, isWorker) {
		ofWorkers[key(s)] = true
	}
	return only(series, func(s *trace.Series) bool { return isWorker(s) || !ofWorkers[key(s)] })
}

func (c charter) chartSources(series []*trace.Series, framework string) []trace.SourceCharts {
	sourceOf := adapterFor(framework, series)
	if sourceOf == nil {
		return nil
	}
	var sources []trace.SourceCharts
	for _, own := range split(series, func(s *trace.Series) string { return sourceOf(s).ID }) {
		charts := c.chart(own)
		charts.Source = sourceOf(own[0])
		for _, s := range own {
			charts.Source.WorkerID = cmp.Or(charts.Source.WorkerID, stated(s.Labels["worker_id"]))
		}
		sources = append(sources, charts)
	}
	slices.SortFunc(sources, func(a, b trace.SourceCharts) int {
		return cmp.Or(cmp.Compare(roleOrder(a.Source.Role), roleOrder(b.Source.Role)),
			cmp.Compare(textOf(a.Source.Endpoint), textOf(b.Source.Endpoint)), cmp.Compare(a.Source.ID, b.Source.ID))
	})
	return sources
}

// linesBySource returns a line of KV usage for each source, or nil where a line for each engine is as short.
func linesBySource(all []trace.SourceCharts) []trace.EngineLine {
	sources := slices.DeleteFunc(slices.Clone(all), func(s trace.SourceCharts) bool { return len(s.KVCacheUsage) == 0 })
	if len(sources) < 2 || !slices.ContainsFunc(sources, func(s trace.SourceCharts) bool { return len(s.KVCacheUsageByEngine) > 1 }) {
		return nil
	}
	inRole := map[string]int{}
	for _, s := range sources {
		inRole[s.Source.Role]++
	}
	var lines []trace.EngineLine
	for _, s := range sources {
		line := trace.EngineLine{Label: s.Source.Role, Points: s.KVCacheUsage}
		if inRole[s.Source.Role] > 1 {
			line.Label = strings.TrimSpace(line.Label + " " + lastFour(textOf(s.Source.WorkerID)))
		}
		if len(s.KVCacheUsageByEngine) > 1 {
			line.Points = meanAtEqualTimes(s.KVCacheUsageByEngine)
		}
		lines = append(lines, line)
	}
	return lines
}

func meanAtEqualTimes(engines []trace.EngineLine) trace.Line {
	values := map[float64][]float64{}
	for _, e := range engines {
		for _, sample := range e.Points {
			values[sample.T] = append(values[sample.T], sample.Value)
		}
	}
	line := trace.Line{}
	for _, t := range slices.Sorted(maps.Keys(values)) {
		line = append(line, trace.Sample{T: t, Value: Mean(values[t])})
	}
	return line
}
