package published

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/metric"
	"github.com/inferencex/ixw/internal/query/view"
)

// A Reading is a frontier's value at one X.
type Reading struct {
	X            float64  `json:"x"`
	Y            *float64 `json:"y" doc:"Null outside the measured range, since nothing is extrapolated"`
	AtLeast      *float64 `json:"at_least" doc:"Where every point has a better x than was asked for: the best measured y. The value here is at least that good"`
	Measured     *float64 `json:"measured" doc:"The best y that a point has reached at this x or a better one. The further y is from it, the more y rests on the curve alone"`
	Rank         *int     `json:"rank" doc:"From 1, by y or at_least. Equal values share a rank. Null without either"`
	Interpolated bool     `json:"interpolated"`
	Evidence     []string `json:"evidence" doc:"The ids of the point that gives the value, or of the two around it"`
	Reason       string   `json:"reason"`
	Cost         *Cost    `json:"cost" doc:"Null without a value or a price, or when y is no rate per GPU"`
	PerMegawatt  *float64 `json:"tokens_per_second_per_megawatt" doc:"Input and output tokens, by the catalog's all-in power of a chip"`

	Rates  Rates         `json:"-"`
	Around []analysis.XY `json:"-"` // the evidence, in its Drawing
}

// Figure returns the value that ranks a reading, or nil.
func (r *Reading) Figure() *float64 { return cmp.Or(r.Y, r.AtLeast) }

// Read reads the frontier. One of several kinds of hardware reads as the best of them:
// no deployment lies between two chips, and a curve through both can run below the better one's own.
func (d Drawing) Read(x float64) *Reading {
	byHardware := map[string][]analysis.XY{}
	for _, xy := range d.All {
		hardware := d.Points[xy.Index].Config.Hardware
		byHardware[hardware] = append(byHardware[hardware], xy)
	}
	best := &Reading{X: x, Evidence: []string{}}
	if len(d.Best) == 0 {
		best.Reason = fmt.Sprintf("Nothing is published that has both %s and %s.", d.X, d.Y)
		return best
	}
	best.Reason = fmt.Sprintf("Not measured: the frontier covers %.4g to %.4g, and nothing is extrapolated.", d.Best[0].X, d.Best[len(d.Best)-1].X)
	for _, hardware := range slices.Sorted(maps.Keys(byHardware)) {
		r := d.readOne(d.Plane.Best(byHardware[hardware]), x)
		if CompareFigures(r.Figure(), best.Figure(), d.LowerY) < 0 {
			best = r
		}
	}
	for _, xy := range best.Around {
		best.Evidence = append(best.Evidence, view.ID(d.Points[xy.Index].ID))
	}
	if best.Figure() != nil {
		best.Rates = d.ratesAt(best)
		best.Measured = d.measuredAt(x)
	}
	return best
}

// measuredAt can only improve with more points. A value on the curve cannot promise that: a new point may lie below it.
func (d Drawing) measuredAt(x float64) (best *float64) {
	for _, xy := range d.Best {
		reaches := CompareFigures(&xy.X, &x, d.LowerX) <= 0
		if reaches && CompareFigures(&xy.Y, best, d.LowerY) < 0 {
			best = &xy.Y
		}
	}
	return best
}

func (d Drawing) readOne(frontier analysis.Frontier, x float64) *Reading {
	r := &Reading{X: x}
	reading, inRange := frontier.At(x)
	bound, exceeds := d.Bound(frontier, x)
	switch {
	case inRange && reading.Interpolated():
		r.Y, r.Around, r.Interpolated = &reading.Y, reading.Evidence, true
		r.Reason = fmt.Sprintf("Interpolated between the points at %.4g and %.4g.", r.Around[0].X, r.Around[1].X)
	case inRange:
		r.Y, r.Around = &reading.Y, reading.Evidence
		r.Reason = "Measured."
	case exceeds:
		r.AtLeast, r.Around = &bound.Y, []analysis.XY{bound}
		r.Reason = fmt.Sprintf("At least this good: measured at %.4g, which is better than the %.4g asked for.", bound.X, x)
	}
	return r
}

// ratesAt turns a reading's value into other rates, by the proportions of the points that it rests on.
func (d Drawing) ratesAt(r *Reading) Rates {
	left, right := r.Around[0], r.Around[len(r.Around)-1]
	rates := Rates{Hardware: d.Points[left.Index].Config.Hardware, AtLeast: r.AtLeast != nil}
	if !metric.Of(d.Y).IsRatePerGPU() {
		return rates
	}
	towardsRight := 0.0
	if r.Interpolated {
		towardsRight = (r.X - left.X) / (right.X - left.X)
	}
	rate := func(name string) float64 {
		before := analysis.OverAllGPUs(d.Points[left.Index], name) / left.Y
		after := analysis.OverAllGPUs(d.Points[right.Index], name) / right.Y
		if before <= 0 || after <= 0 {
			return 0
		}
		return *r.Figure() * (before + towardsRight*(after-before))
	}
	rates.Total, rates.Output = rate(domain.Throughput), rate(analysis.OutputThroughput)
	return rates
}

// Rank sorts the readings of one model and workload, the best first, and numbers those that have a value.
func Rank[T any](items []T, readingOf func(T) *Reading, lowestFirst bool) {
	compare := func(a, b T) int { return CompareFigures(readingOf(a).Figure(), readingOf(b).Figure(), lowestFirst) }
	slices.SortStableFunc(items, compare)
	for i, item := range items {
		r := readingOf(item)
		switch {
		case r.Figure() == nil:
		case i > 0 && compare(items[i-1], item) == 0:
			r.Rank = readingOf(items[i-1]).Rank
		default:
			r.Rank = new(i + 1)
		}
	}
}

// CompareFigures is the order of a ranking. It puts those that are absent last.
func CompareFigures(a, b *float64, lowestFirst bool) int {
	switch {
	case a == nil || b == nil:
		return domain.CompareBool(a == nil, b == nil)
	case lowestFirst:
		return cmp.Compare(*a, *b)
	}
	return cmp.Compare(*b, *a)
}
