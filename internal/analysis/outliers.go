package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/inferencex/ixw/internal/domain"
)

// tolerance is how far below its neighbours' line a point may lie: 10%.
var tolerance = math.Log(1.10)

// saturationSlope is the log-log slope under which throughput has stopped growing.
const saturationSlope = 0.1

// A Sample is a line's throughput at one concurrency.
type Sample struct {
	Conc  int
	Value float64
}

// Samples returns the throughput of each point.
func Samples(points []*domain.Point) []Sample {
	samples := make([]Sample, len(points))
	for i, p := range points {
		samples[i] = Sample{p.Conc, p.Throughput()}
	}
	return samples
}

// Outliers is what FindOutliers makes of one line.
type Outliers struct {
	Checked bool // false with fewer than three usable points
	Flags   []domain.Flag
	// SaturatedAfter is the concurrency beyond which throughput stops growing, or 0.
	SaturatedAfter int
}

// FindOutliers flags the points that break a line's shape.
//
// On log-log axes a healthy line bends downwards, so each point lies on or
// above the chord between its neighbours. Saturation bends the same way and
// raises no flag. One bad point also distorts its neighbours' chords, so only
// the worst is flagged before the rest are judged again without it.
//
// A flag that the previous run's line also has is labelled a stable kink.
func FindOutliers(samples []Sample, previous []domain.Flag) Outliers {
	line := distinctUsable(samples)
	if len(line) < 3 {
		return Outliers{}
	}
	found := Outliers{Checked: true}
	for limit := len(line) / 3; len(found.Flags) < limit; {
		i, flag := worstPoint(line)
		if i < 0 {
			break
		}
		if HasFlag(previous, flag) {
			flag = AsStableKink(flag)
		}
		found.Flags = append(found.Flags, flag)
		line = slices.Delete(line, i, i+1)
	}
	slices.SortFunc(found.Flags, func(a, b domain.Flag) int { return cmp.Compare(a.Conc, b.Conc) })
	if below, top := line[len(line)-2], line[len(line)-1]; (top.y()-below.y())/(top.x()-below.x()) < saturationSlope {
		found.SaturatedAfter = below.Conc
	}
	return found
}

// HasFlag reports whether flags holds one of the same kind at the same concurrency.
func HasFlag(flags []domain.Flag, flag domain.Flag) bool {
	return slices.ContainsFunc(flags, func(f domain.Flag) bool { return f.Conc == flag.Conc && f.Kind == flag.Kind })
}

// AsStableKink relabels a flag that the previous run had too.
func AsStableKink(flag domain.Flag) domain.Flag {
	flag.Label = domain.StableKink
	flag.Reason = fmt.Sprintf("Stable kink: the previous run shows the same %s at conc %d.", flag.Kind, flag.Conc)
	return flag
}

// distinctUsable sorts the usable samples. A concurrency measured twice has no
// single value to judge, so it is left out.
func distinctUsable(samples []Sample) []Sample {
	times := map[int]int{}
	for _, s := range samples {
		times[s.Conc]++
	}
	line := slices.DeleteFunc(slices.Clone(samples), func(s Sample) bool {
		return s.Conc <= 0 || !usable(s.Value) || times[s.Conc] > 1
	})
	slices.SortFunc(line, func(a, b Sample) int { return cmp.Compare(a.Conc, b.Conc) })
	return line
}

func (s Sample) x() float64 { return math.Log(float64(s.Conc)) }
func (s Sample) y() float64 { return math.Log(s.Value) }

// worstPoint returns the index and flag of the highest-scoring point, or -1.
func worstPoint(line []Sample) (int, domain.Flag) {
	r := residuals(line)
	worst, worstScore, worstKind := -1, 0.0, ""
	for i := range r {
		score, kind := 0.0, ""
		switch {
		case r[i] < -tolerance && (i == 0 || line[i+1].Value > line[i-1].Value):
			score, kind = -r[i]-tolerance, domain.Dip
		case i > 0 && r[i] > 1.5*tolerance && neighboursSag(r, i):
			score, kind = r[i]-1.5*tolerance, domain.Spike
		}
		if score > worstScore {
			worst, worstScore, worstKind = i, score, kind
		}
	}
	if worst < 0 {
		return -1, domain.Flag{}
	}
	return worst, describe(line, worst, worstKind, r[worst])
}

// residuals returns how far each point lies above its expected value. The top
// point has no expected value, and so no entry.
func residuals(line []Sample) []float64 {
	r := make([]float64, len(line)-1)
	// A request is no slower under less load, which bounds the first point from below.
	r[0] = line[0].y() - (line[1].y() - (line[1].x() - line[0].x()))
	for i := 1; i < len(r); i++ {
		left, right := line[i-1], line[i+1]
		share := (line[i].x() - left.x()) / (right.x() - left.x())
		r[i] = line[i].y() - (left.y() + share*(right.y()-left.y()))
	}
	return r
}

// neighboursSag tells a spike from a knee: a spike lifts the chords of its
// interior neighbours, so that each of them seems to dip.
func neighboursSag(r []float64, i int) bool {
	limit := -tolerance / 2
	if i == len(r)-1 {
		limit = -tolerance
	}
	interior := 0
	for _, j := range []int{i - 1, i + 1} {
		if j >= 1 && j < len(r) {
			if r[j] >= limit {
				return false
			}
			interior++
		}
	}
	return interior > 0
}

func describe(line []Sample, i int, kind string, residual float64) domain.Flag {
	flag := domain.Flag{Conc: line[i].Conc, Kind: kind, Label: domain.Outlier,
		Expected: math.Exp(line[i].y() - residual), DeviationPct: pct(residual)}
	side, evidence := "below", fmt.Sprintf("conc %d implies", line[i+1].Conc)
	if kind == domain.Spike {
		side = "above"
	}
	if i > 0 {
		evidence = fmt.Sprintf("conc %d and %d imply", line[i-1].Conc, line[i+1].Conc)
	}
	flag.Reason = fmt.Sprintf("Outlier: %.1f tok/s/GPU at conc %d is %.1f%% %s the %.1f that %s.",
		line[i].Value, flag.Conc, math.Abs(flag.DeviationPct), side, flag.Expected, evidence)
	return flag
}

// FlagsAt returns the flags of one concurrency.
func FlagsAt(flags []domain.Flag, conc int) []domain.Flag {
	var at []domain.Flag
	for _, flag := range flags {
		if flag.Conc == conc {
			at = append(at, flag)
		}
	}
	return at
}
