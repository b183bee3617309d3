package tracestats

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/inferencex/ixw/internal/domain/trace"
)

const (
	// Endpoints whose means differ by no more than these report the same engine.
	mirroredGauge = 0.02
	mirroredRate  = 0.05 // of the largest

	heldGaps    = 5 // for how many of its usual gaps an engine's sample stands
	longestTick = 300 * time.Second
	mostTicks   = 500_000
)

// shardLabels tell apart the processes of one engine, which all report the same.
var shardLabels = []string{"tp_rank", "pp_rank", "ep_rank", "moe_ep_rank"}

// An engine is one metric of one engine. Its times ascend, in nanoseconds after the start of the metrics.
type engine struct {
	first  *trace.Series // for its endpoint and labels
	times  []int64
	values []float64
}

func (e *engine) span() int64 { return e.times[len(e.times)-1] - e.times[0] }

// A combiner makes one line of the series of many engines, whose slices need not line up.
type combiner struct {
	startNs int64
	tick    int64 // 0 if no series has two slices
	// separate says that no endpoint mirrors another.
	separate bool
}

// tickOf returns the usual gap of the longest series.
func tickOf(series []*trace.Series) int64 {
	var longest []int64
	for _, s := range series {
		if len(s.Starts) > len(longest) {
			longest = s.Starts
		}
	}
	return medianGap(slices.Sorted(slices.Values(longest)), int64(longestTick))
}

// medianGap takes the upper of two middle values. It returns 0 without a gap of at most longest.
func medianGap(times []int64, longest int64) int64 {
	var gaps []int64
	for i := 1; i < len(times); i++ {
		if gap := times[i] - times[i-1]; gap > 0 && gap <= longest {
			gaps = append(gaps, gap)
		}
	}
	if len(gaps) == 0 {
		return 0
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/2]
}

// labelsWithout spells a series' labels, apart from some. It returns "" if none is left.
func labelsWithout(s *trace.Series, ignored []string) string {
	labels := maps.Clone(s.Labels)
	for _, name := range ignored {
		delete(labels, name)
	}
	if len(labels) == 0 {
		return ""
	}
	return fmt.Sprintf("%q", labels)
}

// engines tells apart the engines among the series of one quantity.
func (c combiner) engines(series []*trace.Series) []*engine {
	identity := func(s *trace.Series) string { return cmp.Or(labelsWithout(s, shardLabels), s.Endpoint) }
	var engines []*engine
	for _, alike := range split(series, identity) {
		var endpoints []*engine
		for _, shards := range split(alike, func(s *trace.Series) string { return s.Endpoint }) {
			e := &engine{first: shards[0]}
			for _, g := range groupByStart(shards) {
				e.times = append(e.times, g.start-c.startNs)
				e.values = append(e.values, g.mean())
			}
			endpoints = append(endpoints, e)
		}
		if c.areMirrors(endpoints) {
			endpoints = []*engine{slices.MinFunc(endpoints, fullestFirst)}
		}
		engines = append(engines, endpoints...)
	}
	return engines
}

func (c combiner) areMirrors(endpoints []*engine) bool {
	means := make([]float64, len(endpoints))
	for i, e := range endpoints {
		if c.separate || e.first.Metric == trace.DynamoUsage {
			return false
		}
		means[i] = Mean(e.values)
	}
	spread := slices.Max(means) - slices.Min(means)
	if trace.FieldOf(endpoints[0].first.Metric) == trace.GaugeField {
		return spread <= mirroredGauge
	}
	return spread <= mirroredRate*slices.Max(means)
}

func fullestFirst(a, b *engine) int {
	return cmp.Or(cmp.Compare(b.span(), a.span()), cmp.Compare(len(b.times), len(a.times)), cmp.Compare(a.first.Endpoint, b.first.Endpoint))
}

// sum adds the engines at the multiples of the tick.
func (c combiner) sum(series []*trace.Series) trace.Line {
	engines := c.engines(series)
	times := sampleTimes(engines)
	if c.tick > 0 && len(times) > 0 {
		first, last := (times[0]+c.tick-1)/c.tick, times[len(times)-1]/c.tick
		if last-first >= mostTicks {
			return nil
		}
		times = times[:0]
		for multiple := first; multiple <= last; multiple++ {
			times = append(times, multiple*c.tick)
		}
	}
	return combine(engines, times, func(g group) float64 { return g.sum })
}

// meanOf averages the engines at every time at which one has a sample.
func meanOf(engines []*engine) trace.Line { return combine(engines, sampleTimes(engines), group.mean) }

func sampleTimes(engines []*engine) []int64 {
	var times []int64
	for _, e := range engines {
		times = append(times, e.times...)
	}
	slices.Sort(times)
	return slices.Compact(times)
}

// combine leaves out the times at which no engine has a value.
func combine(engines []*engine, times []int64, valueOf func(group) float64) trace.Line {
	groups := make([]group, len(times))
	for _, e := range engines {
		held := medianGap(e.times, math.MaxInt64/heldGaps) * heldGaps
		from, _ := slices.BinarySearch(times, e.times[0])
		sample := 0
		for i := from; i < len(times) && times[i] <= e.times[len(e.times)-1]; i++ {
			for sample+1 < len(e.times) && e.times[sample+1] <= times[i] {
				sample++
			}
			if times[i]-e.times[sample] <= held {
				groups[i].sum += e.values[sample]
				groups[i].count++
			}
		}
	}
	var line trace.Line
	for i, g := range groups {
		if g.count > 0 {
			line = append(line, trace.Sample{T: seconds(times[i]), Value: valueOf(g)})
		}
	}
	return line
}
