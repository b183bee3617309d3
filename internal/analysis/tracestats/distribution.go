// Package tracestats summarises and charts the traces of agentic replays.
package tracestats

import (
	"math"
	"slices"

	"github.com/inferencex/ixw/internal/domain/trace"
)

// Percentile interpolates linearly between ascending values, of which there must be some. q is from 0 to 1.
func Percentile(ascending []float64, q float64) float64 {
	position := float64(len(ascending)-1) * q
	below := int(position)
	above := min(below+1, len(ascending)-1)
	return ascending[below] + (ascending[above]-ascending[below])*(position-float64(below))
}

// Mean returns that of values, of which there must be some.
func Mean(values []float64) float64 {
	sum := 0.0
	for _, value := range values {
		sum += value
	}
	return sum / float64(len(values))
}

// distributionOf sorts values. It returns nil for none.
func distributionOf(values []float64) *trace.Distribution {
	if len(values) == 0 {
		return nil
	}
	slices.Sort(values)
	return &trace.Distribution{
		Mean: Mean(values),
		P50:  Percentile(values, 0.5),
		P75:  Percentile(values, 0.75),
		P90:  Percentile(values, 0.9),
		P95:  new(Percentile(values, 0.95)),
		P99:  Percentile(values, 0.99),
		N:    len(values),
	}
}

// bins counts lengths by their bin.
type bins struct {
	counts map[int]int64
	zeros  int64
}

// sketchOf returns nil without a length that is 0 or more.
func sketchOf(lengths []float64) *trace.Sketch {
	b := bins{counts: map[int]int64{}}
	for _, length := range lengths {
		rounded := math.Round(length)
		switch {
		case length < 0:
		case rounded == 0:
			b.zeros++
		default:
			fraction, exponent := math.Frexp(rounded) // The fraction is from a half up to 1.
			b.counts[trace.BinsPerOctave*(exponent-1)+int(trace.BinsPerOctave*(2*fraction-1))]++
		}
	}
	return b.sketch()
}

// MergeSketches adds sketches, of which any may be nil. It returns nil if they hold nothing.
func MergeSketches(sketches []*trace.Sketch) *trace.Sketch {
	b := bins{counts: map[int]int64{}}
	for _, sketch := range sketches {
		if sketch == nil {
			continue
		}
		b.zeros += sketch.ZeroCount
		for i, count := range sketch.Counts {
			if count > 0 {
				b.counts[sketch.MinBin+i] += count
			}
		}
	}
	return b.sketch()
}

func (b bins) sketch() *trace.Sketch {
	if len(b.counts) == 0 && b.zeros == 0 {
		return nil
	}
	s := &trace.Sketch{Version: trace.SketchVersion, BinsPerOctave: trace.BinsPerOctave, N: b.zeros, ZeroCount: b.zeros, Counts: []int64{}}
	if len(b.counts) == 0 {
		return s
	}
	first, last := math.MaxInt, 0
	for bin := range b.counts {
		first, last = min(first, bin), max(last, bin)
	}
	s.MinBin, s.Counts = first, make([]int64, last-first+1)
	for bin, count := range b.counts {
		s.Counts[bin-first] = count
		s.N += count
	}
	return s
}
