package chart

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/inferencex/ixw/internal/domain/metric"
)

// A Spacing is how an axis spreads its values.
type Spacing int

// The spacings.
const (
	FromZero Spacing = iota
	Fitted           // linear, around the values
	Log
	Ordinal // the indexes of Labels, evenly
	Days    // values of Day
)

// An Axis has a title that names its unit.
type Axis struct {
	Title   string
	Spacing Spacing
	Labels  []string
}

// Beyond these no measurement is real, and the arithmetic of ticks would overflow.
const largest, smallest = 1e100, 1e-100

func (a Axis) shows(value float64) bool {
	return math.Abs(value) <= largest && (a.Spacing != Log || value >= smallest)
}

// A percent is a position along an axis.
type percent float64

func (p percent) String() string { return strconv.FormatFloat(float64(p), 'f', 2, 64) }

type tick struct {
	value float64
	Label string
	At    percent
}

type scale struct {
	low, high float64
	log       bool
	Ticks     []tick
}

func (s scale) at(value float64) percent {
	if s.log {
		return percent(100 * (math.Log(value) - math.Log(s.low)) / (math.Log(s.high) - math.Log(s.low)))
	}
	return percent(100 * (value - s.low) / (s.high - s.low))
}

// upright places the ticks of a vertical axis, since SVG counts from the top.
func (s scale) upright() scale {
	for i := range s.Ticks {
		s.Ticks[i].At = 100 - s.Ticks[i].At
	}
	return s
}

// mostIntervals keeps the labels of a phone's chart apart.
const mostIntervals = 6

// fit needs at least one value, and only those that the axis shows.
func (a Axis) fit(values []float64) (s scale) {
	low, high := slices.Min(values), slices.Max(values)
	switch a.Spacing {
	case Log:
		s = logScale(low, high)
	case Ordinal:
		s = ordinalScale(a.Labels)
	case Days:
		s = dayScale(low, high)
	case FromZero:
		s = linearScale(min(low, 0), max(high, 0))
	case Fitted:
		s = linearScale(low, high)
	}
	for i := range s.Ticks {
		s.Ticks[i].At = s.at(s.Ticks[i].value)
	}
	return s
}

func linearScale(low, high float64) scale {
	margin := max((high-low)*0.04, math.Abs(high)*0.001)
	if margin < smallest {
		margin = 1
	}
	if high += margin; low != 0 {
		low -= margin
	}
	step := roundStep((high - low) / mostIntervals)
	s := scale{low: low, high: high}
	for n := math.Ceil(low / step); n*step <= high; n++ {
		s.Ticks = append(s.Ticks, tick{value: n * step, Label: tickLabel(n*step, step)})
	}
	return s
}

// roundStep returns the first of 1, 2, 5, 10, 20 and so on that is at least least.
func roundStep(least float64) float64 {
	decade := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*decade >= least {
			return factor * decade
		}
	}
	return 10 * decade
}

func tickLabel(value, step float64) string {
	switch {
	case value == 0:
		return "0"
	case math.Abs(value) >= 1e7 || step < 1e-6:
		return strconv.FormatFloat(value, 'g', 4, 64)
	case step >= 5000:
		return metric.Fixed(value/1000, 0) + "k"
	}
	return metric.Fixed(value, max(0, -int(math.Floor(math.Log10(step)+1e-9))))
}

func logScale(low, high float64) scale {
	s := scale{low: low / 1.25, high: high * 1.25, log: true}
	decades := math.Log10(s.high / s.low)
	if decades < 1 {
		s.Ticks = slices.DeleteFunc(linearScale(s.low, s.high).Ticks, func(t tick) bool { return t.value < s.low || t.value > s.high })
		return s
	}
	factors := []float64{1}
	if decades < 2.5 {
		factors = []float64{1, 2, 5}
	}
	for exponent := math.Floor(math.Log10(s.low)); exponent <= math.Log10(s.high); exponent += math.Ceil(decades / mostIntervals) {
		for _, factor := range factors {
			if value := factor * math.Pow(10, exponent); value >= s.low && value <= s.high {
				s.Ticks = append(s.Ticks, tick{value: value, Label: tickLabel(value, value)})
			}
		}
	}
	return s
}

// ordinalScale counts its ticks back from the last label, which is the one that readers look for.
func ordinalScale(labels []string) scale {
	const mostLabels = 3 // dates, on a phone
	margin := max(0.5, float64(len(labels))*0.05)
	s := scale{low: -margin, high: float64(len(labels)-1) + margin}
	for i := len(labels) - 1; i >= 0 && len(s.Ticks) < mostLabels; i -= max(1, (len(labels)-1)/(mostLabels-1)) {
		s.Ticks = append(s.Ticks, tick{value: float64(i), Label: labels[i]})
	}
	return s
}

const secondsPerDay = 24 * 60 * 60

// Day places a moment on an axis of Days.
func Day(t time.Time) float64 { return float64(t.Unix()) / secondsPerDay }

// dayScale labels the first, the middle and the last day, since a phone has room for three dates.
func dayScale(first, last float64) scale {
	margin := max(1, (last-first)*0.07)
	s := scale{low: first - margin, high: last + margin}
	for _, day := range slices.Compact([]float64{first, math.Floor((first + last) / 2), last}) {
		s.Ticks = append(s.Ticks, tick{value: day, Label: time.Unix(int64(day)*secondsPerDay, 0).UTC().Format(time.DateOnly)})
	}
	return s
}
