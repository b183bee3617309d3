package tracestats

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/domain/redact"
	"github.com/inferencex/ixw/internal/domain/trace"
)

// A namedEngine has what its label is made of.
type namedEngine struct {
	*engine
	role, rank, tag string
}

var engineRoles = map[string]string{prefill: prefill, decode: decode, "backend": decode}

func nameEngine(e *engine) namedEngine {
	labels := e.first.Labels
	return namedEngine{
		engine: e,
		role:   cmp.Or(engineRoles[labels["engine_type"]], engineRoles[labels["dynamo_component"]]),
		rank:   cmp.Or(labels["engine"], labels["engine_idx"], labels["dp_rank"]),
		tag:    cmp.Or(lastFour(labels["worker_id"]), hostOf(e.first.Endpoint)),
	}
}

// lastFour masks first, since the end of a secret cannot be recognised.
func lastFour(worker string) string {
	chars := []rune(redact.Text(worker))
	return string(chars[max(len(chars)-4, 0):])
}

func hostOf(endpoint string) string {
	parsed, err := url.Parse(endpoint)
	if err != nil || parsed.Host == "" {
		return endpoint
	}
	return parsed.Host
}

func (e namedEngine) compare(o namedEngine) int {
	return cmp.Or(cmp.Compare(roleOrder(e.role), roleOrder(o.role)), cmp.Compare(e.number(), o.number()), cmp.Compare(e.tag, o.tag))
}

func (e namedEngine) number() int {
	n, err := strconv.Atoi(e.rank)
	if err != nil {
		return math.MaxInt
	}
	return n
}

// engineLines returns each engine's own samples, under the shortest label that tells it from the others.
func engineLines(engines []*engine) []trace.EngineLine {
	named := make([]namedEngine, len(engines))
	hasRole := map[string]bool{}
	for i, e := range engines {
		named[i] = nameEngine(e)
		hasRole[named[i].role] = true
	}
	slices.SortStableFunc(named, namedEngine.compare)

	lines := make([]trace.EngineLine, len(named))
	uses := map[string]int{}
	for i, e := range named {
		label := cmp.Or(e.rank, e.tag)
		if hasRole[prefill] && hasRole[decode] {
			label = strings.TrimSpace(e.role + " " + label)
		}
		lines[i] = trace.EngineLine{Label: label, Points: meanOf([]*engine{e.engine})}
		uses[label]++
	}
	distinct := repeats{}
	for i, e := range named {
		if uses[lines[i].Label] > 1 {
			lines[i].Label += " (" + e.tag + ")"
		}
		lines[i].Label = distinct.number(lines[i].Label)
	}
	return lines
}

// repeats counts the uses of names.
type repeats map[string]int

// number returns a name as it is the first time, and then with " #2" and so on.
func (r repeats) number(name string) string {
	r[name]++
	if r[name] == 1 {
		return name
	}
	return fmt.Sprintf("%s #%d", name, r[name])
}

// Finish readies charts for readers, whether ixw or the incumbent drew them. It masks the secrets in
// their names, keeps those names distinct, and makes an empty list of what is missing.
func Finish(charts *trace.Charts) {
	ids := repeats{}
	for i := range charts.Sources {
		s := &charts.Sources[i]
		s.Source.ID = ids.number(redact.Text(s.Source.ID))
		for _, name := range []**string{&s.Source.Endpoint, &s.Source.NativeRole, &s.Source.WorkerID, &s.Source.DPRank, &s.Source.Engine} {
			if *name != nil {
				*name = new(redact.Text(**name))
			}
		}
		finishCaches(&s.CacheCharts, &s.PromptTPS, &s.GenerationTPS)
	}
	if lines := linesBySource(charts.Sources); lines != nil {
		charts.KVCacheUsageByEngine = lines
	}
	finishCaches(&charts.CacheCharts, &charts.PrefillTPS, &charts.DecodeTPS)
}

func finishCaches(c *trace.CacheCharts, prompt, generation *trace.Line) {
	labels := repeats{}
	engines := []trace.EngineLine{}
	for _, e := range c.KVCacheUsageByEngine {
		engines = append(engines, trace.EngineLine{Label: labels.number(redact.Text(e.Label)), Points: e.Points})
	}
	c.KVCacheUsageByEngine = engines

	names := repeats{}
	bySource := map[string]trace.Line{}
	for _, name := range slices.Sorted(maps.Keys(c.PromptTokensBySource)) {
		bySource[names.number(redact.Text(name))] = c.PromptTokensBySource[name]
	}
	c.PromptTokensBySource = bySource

	for _, line := range []*trace.Line{&c.KVCacheUsage, &c.HostKVCacheUsage, &c.PrefixCacheHitRate, &c.PrefixCacheHitsTPS, prompt, generation} {
		if *line == nil {
			*line = trace.Line{}
		}
	}
	if c.QueueDepth == nil {
		c.QueueDepth = []trace.Queue{}
	}
}
