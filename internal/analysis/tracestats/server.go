package tracestats

import (
	"cmp"
	"slices"

	"github.com/inferencex/ixw/internal/domain/trace"
)

// SummariseServer summarises the use of the KV cache, its hit rate and the queue, without warm-up.
func SummariseServer(metrics *trace.ServerMetrics) *trace.Summary {
	measured := only(metrics.Series, func(s *trace.Series) bool { return !s.Warmup })
	var usage, hitRates, waiting []float64
	for _, g := range groupByStart(firstNamed(measured, trace.KVUsage...)) {
		usage = append(usage, g.mean())
	}
	for _, g := range groupByStart(firstNamed(measured, trace.Waiting...)) {
		waiting = append(waiting, g.sum)
	}
	hits := groupByStart(firstNamed(measured, trace.SummarisedHits...))
	for _, queries := range groupByStart(firstNamed(measured, trace.SummarisedQueries...)) {
		i, found := slices.BinarySearchFunc(hits, queries, byStart)
		if found && queries.sum > 0 {
			hitRates = append(hitRates, hits[i].sum/queries.sum)
		}
	}
	return &trace.Summary{KVCacheUsage: distributionOf(usage), CacheHitRate: distributionOf(hitRates), Waiting: distributionOf(waiting)}
}

// A group is the slices that have one start.
type group struct {
	start int64
	sum   float64
	count int
}

func (g group) mean() float64 { return g.sum / float64(g.count) }

func byStart(a, b group) int { return cmp.Compare(a.start, b.start) }

// groupByStart returns the groups in order of time.
func groupByStart(series []*trace.Series) []group {
	var groups []group
	places := map[int64]int{}
	for _, s := range series {
		for i, start := range s.Starts {
			place, found := places[start]
			if !found {
				place = len(groups)
				places[start] = place
				groups = append(groups, group{start: start})
			}
			groups[place].sum += s.Values[i]
			groups[place].count++
		}
	}
	slices.SortFunc(groups, byStart)
	return groups
}

// firstNamed returns the series of the first of the metrics that has any.
func firstNamed(series []*trace.Series, metrics ...string) []*trace.Series {
	for _, metric := range metrics {
		named := only(series, func(s *trace.Series) bool { return s.Metric == metric })
		if len(named) > 0 {
			return named
		}
	}
	return nil
}

func only(series []*trace.Series, keep func(*trace.Series) bool) []*trace.Series {
	var kept []*trace.Series
	for _, s := range series {
		if keep(s) {
			kept = append(kept, s)
		}
	}
	return kept
}

// split divides series by a key, and returns the parts in the order of their first series.
func split(series []*trace.Series, keyOf func(*trace.Series) string) [][]*trace.Series {
	var parts [][]*trace.Series
	places := map[string]int{}
	for _, s := range series {
		key := keyOf(s)
		place, found := places[key]
		if !found {
			place = len(parts)
			places[key] = place
			parts = append(parts, nil)
		}
		parts[place] = append(parts[place], s)
	}
	return parts
}
