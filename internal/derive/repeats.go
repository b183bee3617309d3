package derive

import (
	"cmp"
	"math"
	"slices"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
)

// repeats describes the measurements that a claim is the median of. It is zero for a single one.
type repeats struct {
	count int
	shown map[string]float64 // metrics that it gains or replaces
}

// A reading recognises one measurement in the files of several attempts.
type reading struct {
	identity domain.Identity
	headline float64
}

// headline is the number that a result is judged by.
func (c *claim) headline() float64 {
	if c.point != nil {
		return c.point.Throughput()
	}
	value, _ := c.eval.Metrics.Get(analysis.ScoreNames(c.eval)[0])
	return value
}

// firstAttempts returns the attempt in which each reading first appears.
func firstAttempts(claims []*claim) map[reading]int {
	first := map[reading]int{}
	for _, c := range slices.Backward(claims) {
		first[reading{c.identity, c.headline()}] = c.view.number()
	}
	return first
}

// medianOf picks among claims of equal rank, so that their order in a file decides nothing.
// A merged file holds a retry beside the row that it replaces, and only an earlier attempt's files tell which is which.
func medianOf(tied []*claim, firstAttempt map[reading]int) *claim {
	attemptOf := func(c *claim) int { return firstAttempt[reading{c.identity, c.headline()}] }
	newest := attemptOf(slices.MaxFunc(tied, func(a, b *claim) int { return attemptOf(a) - attemptOf(b) }))
	tied = slices.DeleteFunc(tied, func(c *claim) bool { return attemptOf(c) < newest })
	slices.SortFunc(tied, func(a, b *claim) int {
		return cmp.Or(cmp.Compare(a.headline(), b.headline()), slices.Compare(a.result.Metrics.Values, b.result.Metrics.Values), cmp.Compare(b.order, a.order))
	})
	// The same values in another file are a copy.
	tied = slices.CompactFunc(tied, func(a, b *claim) bool {
		return a.row.File != b.row.File && a.result.Metrics.SameValues(b.result.Metrics)
	})
	middle := tied[(len(tied)-1)/2]
	median := tied[slices.IndexFunc(tied, func(c *claim) bool { return c.result.Metrics.SameValues(middle.result.Metrics) })]
	if tied[len(tied)-1].headline() > tied[0].headline() {
		median.repeats = summarise(tied, median)
	}
	return median
}

// summarise takes measurements in the order of their headlines.
func summarise(all []*claim, median *claim) repeats {
	width := all[len(all)-1].headline() - all[0].headline()
	r := repeats{count: len(all), shown: map[string]float64{
		domain.RepeatCount:  float64(len(all)),
		domain.RepeatSpread: width / cmp.Or(median.headline(), 1),
	}}
	for _, name := range median.result.Metrics.Names {
		if band := analysis.DefaultBand(name); band.Kind != analysis.Rate {
			r.addLatency(all, name, band.LowerIsBetter)
		}
	}
	return r
}

// addLatency gives a latency or interactivity its own median, or of two the worse: the run
// with the middle throughput may have had the one cold start.
func (r repeats) addLatency(all []*claim, name string, lowerIsBetter bool) {
	var values []float64
	for _, c := range all {
		value, _ := c.result.Metrics.Get(name)
		if value <= 0 {
			return
		}
		values = append(values, value)
	}
	slices.Sort(values)
	if !lowerIsBetter {
		r.shown[name] = values[(len(values)-1)/2]
		return
	}
	r.shown[name] = values[len(values)/2]
	r.shown[domain.SpreadOf(name)] = min((values[len(values)-1]-values[0])/r.shown[name], math.MaxFloat64)
}

// showRepeats adds the count, medians and spreads to the metrics. Rows are recognised by their values, so it comes last.
func (c *claim) showRepeats() {
	if c.repeats.count > 0 {
		c.result.Metrics = c.result.Metrics.With(domain.NewMetrics(c.repeats.shown, nil))
	}
}
