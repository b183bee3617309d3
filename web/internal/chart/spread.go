package chart

import (
	"html/template"
	"math"
)

// A Spread is a change in percent, or a range of them, drawn as a bar from the line of no change.
// It repeats figures that stand beside it, so screen readers skip it.
type Spread struct {
	Low, High float64
	// Reach is the size of change that fills one side. Spreads with the same can be read against each other.
	Reach float64
}

// HTML draws the bar: solid as far as all changes go, and pale as far as any does.
func (s Spread) HTML() (template.HTML, error) {
	at := func(change float64) percent { return percent(50 + 50*math.Max(-1, math.Min(1, change/s.Reach))) }
	type bar struct{ From, Width percent }
	between := func(low, high float64) bar { return bar{at(low), at(high) - at(low)} }
	return render("spread", map[string]bar{"Any": between(min(s.Low, 0), max(s.High, 0)), "All": between(min(s.High, 0), max(s.Low, 0))})
}
