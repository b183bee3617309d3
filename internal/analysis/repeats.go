package analysis

import (
	"cmp"
	"math"
)

// EnoughRepeats is how many measurements each side needs before their spread may narrow a band.
const EnoughRepeats = 3

// narrowestByRepeats is a share of the default band. Repeats in one sitting miss some of the noise between runs.
const narrowestByRepeats = 0.5

// Repeats describes the measurements that a value is the median of. It is zero for a single one.
type Repeats struct {
	Count  int
	Spread float64 // from the lowest to the highest, as a share of the median
}

// deviation estimates the standard deviation from the range, by Blom's formula for the range of normal values.
func (r Repeats) deviation() float64 {
	n := float64(r.Count)
	highest := (n - 0.375) / (n + 0.25)
	return math.Log1p(r.Spread) / (2 * math.Sqrt2 * math.Erfinv(2*highest-1))
}

// A repeatedSide is how one side of a line was typically measured.
type repeatedSide struct {
	count     float64
	deviation float64 // 0 unless most points were repeated
}

func typicalRepeats(points []LinePoint, of func(LinePoint) Repeats) repeatedSide {
	var counts, deviations []float64
	for _, p := range points {
		r := of(p)
		counts = append(counts, float64(max(r.Count, 1)))
		if r.Count > 1 && r.Spread >= 0 {
			deviations = append(deviations, r.deviation())
		}
	}
	if 2*len(deviations) <= len(points) {
		return repeatedSide{count: 1}
	}
	return repeatedSide{count: math.Floor(Median(counts)), deviation: Median(deviations)}
}

// medianError is the standard error of the side's median. A side that was measured once is taken to scatter as the other does.
func (s repeatedSide) medianError(other repeatedSide) float64 {
	const overMean = 1.2533
	return cmp.Or(s.deviation, other.deviation) * min(1, overMean/math.Sqrt(s.count))
}

// repeatMargin returns how far the sides' medians may differ by chance, at about 95%, and the lesser side's count.
// More points do not shrink it, since a slow sitting slows them all.
func repeatMargin(points ...LinePoint) (margin float64, fewest int) {
	before := typicalRepeats(points, func(p LinePoint) Repeats { return p.BaselineRepeats })
	after := typicalRepeats(points, func(p LinePoint) Repeats { return p.NewRepeats })
	freedom := max(before.count+after.count-2, 2)
	return studentT(freedom) * math.Hypot(before.medianError(after), after.medianError(before)), int(min(before.count, after.count))
}

// studentT is the 97.5th percentile, by its series in the degrees of freedom.
func studentT(freedom float64) float64 {
	return 1.960 + 2.372/freedom + 2.823/(freedom*freedom) + 2.556/(freedom*freedom*freedom) + 1.590/math.Pow(freedom, 4)
}

// byRepeats widens a band to the scatter of the repeats. It narrows only that of throughput against a
// picked baseline with no history, since repeats say nothing of other days and machines.
func (t *trial) byRepeats(band Band) Band {
	var points []LinePoint
	for _, p := range t.Points {
		if !p.Excluded && usable(p.Baseline) && usable(p.New) {
			points = append(points, p)
		}
	}
	margin, fewest := repeatMargin(points...)
	mayNarrow := fewest >= EnoughRepeats && t.Chosen && band.Kind == Rate && band.Source == FromDefault
	if margin > band.Width || mayNarrow {
		band.Width = max(margin, narrowestByRepeats*band.Width)
		band.Source, band.Repeats = FromRepeats, fewest
	}
	return band
}

// hidesAChange reports whether a gain within the band of the repeats cannot be called unchanged.
func hidesAChange(gain float64, band, usual Band) bool {
	return band.Width > usual.Width && (math.Abs(gain) > usual.Width || band.Width > widestBand*usual.Width)
}
