package analysis

import (
	"cmp"
	"math"
	"slices"
)

const (
	// frontierBand is wide because interpolation between a few points is coarse.
	frontierBand      = 0.20
	frontierPositions = 9
)

// An XY is one point on two axes. Index is the caller's, to find the point again.
type XY struct {
	X, Y  float64
	Index int
}

// A Frontier is the points that no other beats on both axes, by ascending X.
type Frontier []XY

// ParetoBy returns the frontier of the usable points, on axes where more is better unless lower is. Of equal points the first stays.
func ParetoBy(points []XY, lowerX, lowerY bool) Frontier {
	better := func(lower bool, a, b float64) int {
		if lower {
			return cmp.Compare(a, b)
		}
		return cmp.Compare(b, a)
	}
	sorted := slices.DeleteFunc(slices.Clone(points), func(p XY) bool { return !usable(p.X) || !usable(p.Y) })
	slices.SortStableFunc(sorted, func(a, b XY) int { return cmp.Or(better(lowerX, a.X, b.X), better(lowerY, a.Y, b.Y)) })
	var kept Frontier
	for _, p := range sorted {
		if len(kept) == 0 || better(lowerY, p.Y, kept[len(kept)-1].Y) < 0 {
			kept = append(kept, p)
		}
	}
	if !lowerX {
		slices.Reverse(kept)
	}
	return kept
}

// A Reading is a frontier's value at some X, and the measured points that it rests on.
type Reading struct {
	Y        float64
	Evidence []XY // the one point measured there, or the two around it
}

// Interpolated reports whether the value lies between two measurements.
func (r Reading) Interpolated() bool { return len(r.Evidence) > 1 }

// At reads the frontier by Steffen's monotone cubic, as the dashboard draws it. It never extrapolates.
func (f Frontier) At(x float64) (Reading, bool) {
	right, measured := slices.BinarySearchFunc(f, x, func(p XY, x float64) int { return cmp.Compare(p.X, x) })
	if measured {
		return Reading{f[right].Y, f[right : right+1]}, true
	}
	if right == 0 || right == len(f) {
		return Reading{}, false
	}
	a, b := f[right-1], f[right]
	width := b.X - a.X
	t := (x - a.X) / width
	y := (1+2*t)*(1-t)*(1-t)*a.Y + t*t*(3-2*t)*b.Y + width*t*(1-t)*((1-t)*f.tangent(right-1)-t*f.tangent(right))
	return Reading{y, f[right-1 : right+1]}, usable(y)
}

func (f Frontier) secant(i int) float64 { return (f[i+1].Y - f[i].Y) / (f[i+1].X - f[i].X) }

func (f Frontier) tangent(i int) float64 {
	last := len(f) - 1
	switch {
	case last == 1:
		return f.secant(0)
	case i == 0:
		return (3*f.secant(0) - f.tangent(1)) / 2
	case i == last:
		return (3*f.secant(last-1) - f.tangent(last-1)) / 2
	}
	before, after := f.secant(i-1), f.secant(i)
	left, right := f[i].X-f[i-1].X, f[i+1].X-f[i].X
	parabola := (before*right + after*left) / (left + right)
	return math.Copysign(min(2*math.Abs(before), 2*math.Abs(after), math.Abs(parabola)), before)
}

// A FrontierChange is how Y moved at equal X. The figures are set when Points is not 0.
type FrontierChange struct {
	Summary
	From, To float64 // the range of X that both sides cover
}

// CompareFrontiers reads both sides at positions spread evenly, in ratio, over their overlap.
func CompareFrontiers(baseline, latest Frontier) FrontierChange {
	if len(baseline) < 2 || len(latest) < 2 {
		return FrontierChange{Summary: Summary{Verdict: NotComparable}}
	}
	from, to := max(baseline[0].X, latest[0].X), min(baseline[len(baseline)-1].X, latest[len(latest)-1].X)
	if from >= to {
		return FrontierChange{Summary: Summary{Verdict: NoOverlap}}
	}
	pairs := make([]Pair, frontierPositions)
	for k := range pairs {
		x := to
		if k < frontierPositions-1 {
			x = min(to, from*math.Exp(logRatio(from, to)*float64(k)/(frontierPositions-1)))
		}
		before, _ := baseline.At(x)
		after, _ := latest.At(x)
		pairs[k] = Pair{before.Y, after.Y}
	}
	band := Band{Width: frontierBand}
	change := FrontierChange{Summarize(pairs, band), from, to}
	if change.Points > 0 {
		if change.Verdict = band.judge(math.Log1p(change.TypicalPct / 100)); change.Verdict == Unchanged {
			change.Verdict = Inconclusive
		}
	}
	return change
}

// Outdoes reports whether a measured point of f lies clearly above the other frontier. A chord
// between distant points runs far above what was there to measure, so it cannot show that itself.
func (f Frontier) Outdoes(other Frontier) bool {
	for _, p := range f {
		reading, covered := other.At(p.X)
		if last := len(other) - 1; last >= 0 && p.X > other[last].X { // Beyond its end, it could do no better than there.
			reading, covered = Reading{Y: other[last].Y}, true
		}
		if covered && logRatio(reading.Y, p.Y) > frontierBand {
			return true
		}
	}
	return false
}
