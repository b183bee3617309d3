package chart

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestAxesHoldTheirValuesAndHaveAFewTicks(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	for range 3000 {
		low := math.Pow(10, random.Float64()*60-30) * []float64{1, 1, -1, 0}[random.IntN(4)]
		high := low + math.Abs(low)*[]float64{0, 1e-12, 0.01, 1, 30, 1e9}[random.IntN(6)]
		for _, spacing := range []Spacing{FromZero, Fitted, Log} {
			axis := Axis{Spacing: spacing}
			if !axis.shows(low) {
				continue
			}
			s := axis.fit([]float64{low, high})
			places := []percent{s.at(low), s.at(high)}
			for _, tick := range s.Ticks {
				places = append(places, tick.At)
			}
			outside := slices.ContainsFunc(places, func(at percent) bool { return !(at >= -0.01 && at <= 100.01) })
			if outside || len(s.Ticks) < 2 || len(s.Ticks) > 9 {
				t.Fatalf("spacing %d from %g to %g: values and ticks lie at %v", spacing, low, high, places)
			}
		}
	}
}

func TestAPlotCountsThePointsThatItCannotShow(t *testing.T) {
	plot := Plot{Y: Axis{Spacing: Log}, Series: []Series{{Marks: []Mark{{X: 1, Y: 5}, {X: 2, Y: 0}, {X: math.NaN(), Y: 1}, {X: 1e300, Y: 1}}}}}
	drawn, err := plot.HTML()
	if err != nil || strings.Count(string(drawn), `class="mark`) != 1 || !strings.Contains(string(drawn), "cannot show: 3") {
		t.Errorf("got %v and %s, want one mark and three counted", err, drawn)
	}
}
