// Package overtime sums up any number of measurements in a few intervals of time, so that a chart of them has a fixed size.
package overtime

import (
	"math"
	"slices"

	"github.com/inferencex/ixw/internal/analysis/tracestats"
)

// MostIntervals is as many as a reader can point at.
const MostIntervals = 90

// A Grid is equal intervals of time, in seconds.
type Grid struct {
	From, Step float64
	Intervals  int
}

// NewGrid cuts the time from first to last into at most MostIntervals, and at least one.
func NewGrid(first, last float64, intervals int) Grid {
	const shortest = 0.001
	intervals = min(max(intervals, 1), MostIntervals)
	return Grid{From: first, Step: max(last-first, shortest) / float64(intervals), Intervals: intervals}
}

// To is where the last interval ends.
func (g Grid) To() float64 { return g.From + g.Step*float64(g.Intervals) }

// index gives a time beyond the grid to the nearest interval.
func (g Grid) index(t float64) int {
	return int(min(max((t-g.From)/g.Step, 0), float64(g.Intervals-1)))
}

// A Line has a value for each interval of a grid, or NaN where there is none.
type Line []float64

// Values gathers measurements by their interval.
type Values struct {
	grid       Grid
	byInterval [][]float64
}

// Values returns an empty collection.
func (g Grid) Values() *Values { return &Values{grid: g, byInterval: make([][]float64, g.Intervals)} }

// Add takes a measurement, or nil for one that is missing.
func (v *Values) Add(t float64, value *float64) {
	if value != nil {
		i := v.grid.index(t)
		v.byInterval[i] = append(v.byInterval[i], *value)
	}
}

// Mean returns each interval's mean.
func (v *Values) Mean() Line { return v.each(1, tracestats.Mean) }

// Percentile returns the value at q, from 0 to 1, of each interval that has at least fewest.
func (v *Values) Percentile(q float64, fewest int) Line {
	return v.each(fewest, func(values []float64) float64 {
		slices.Sort(values)
		return tracestats.Percentile(values, q)
	})
}

func (v *Values) each(fewest int, statistic func([]float64) float64) Line {
	line := make(Line, len(v.byInterval))
	for i, values := range v.byInterval {
		line[i] = math.NaN()
		if len(values) >= max(fewest, 1) {
			line[i] = statistic(values)
		}
	}
	return line
}

// An Occupancy is how many things were under way in each interval, on average.
type Occupancy struct {
	grid Grid
	// Line is nil until something has been added.
	Line Line
}

// Occupancy returns an empty one.
func (g Grid) Occupancy() *Occupancy { return &Occupancy{grid: g} }

// Add takes something that lasted from start to end.
func (o *Occupancy) Add(start, end float64) {
	g := o.grid
	if o.Line == nil {
		o.Line = make(Line, g.Intervals)
	}
	for i := g.index(start); i <= g.index(end); i++ {
		from := g.From + g.Step*float64(i)
		overlap := min(end, from+g.Step) - max(start, from)
		o.Line[i] += max(overlap, 0) / g.Step
	}
}
