package chart

import "html/template"

// z95 is how many standard errors a 95% interval reaches to either side.
const z95 = 1.96

// An Estimate is a score with its standard error, which is 0 when unknown.
type Estimate struct {
	Value, SE float64
	Style     Style
	Tip       string
	// Label stands above the mark.
	Label string
}

// Intervals is a few estimates, one below the other, against a threshold.
type Intervals struct {
	Title     string
	Estimates []Estimate
	Threshold float64

	scale scale
}

// Align gives the charts one axis, so that they can be read against each other. HTML needs it first.
func Align(charts []*Intervals) {
	var values []float64
	for _, c := range charts {
		values = append(values, unit(c.Threshold))
		for _, e := range c.Estimates {
			values = append(values, unit(e.Value-z95*e.SE), unit(e.Value+z95*e.SE))
		}
	}
	if len(values) == 0 {
		return
	}
	shared := Axis{Spacing: Fitted}.fit(values)
	for _, c := range charts {
		c.scale = shared
	}
}

// unit keeps an interval's end among the possible scores.
func unit(score float64) float64 { return min(max(score, 0), 1) }

type drawnEstimate struct {
	Estimate
	Top, At, Low, High, Low95, High95 percent
}

// HTML draws the estimates. IntervalsLegend explains them.
func (c *Intervals) HTML() (template.HTML, error) {
	at := func(score float64) percent { return c.scale.at(unit(score)) }
	estimates := make([]drawnEstimate, len(c.Estimates))
	for i, e := range c.Estimates {
		top := percent(100 * (float64(i) + 0.6) / float64(len(c.Estimates)))
		estimates[i] = drawnEstimate{e, top, at(e.Value), at(e.Value - e.SE), at(e.Value + e.SE), at(e.Value - z95*e.SE), at(e.Value + z95*e.SE)}
	}
	return render("intervals", map[string]any{"Title": c.Title, "Ticks": c.scale.Ticks, "Estimates": estimates,
		"Threshold": c.Threshold, "ThresholdAt": at(c.Threshold)})
}

// IntervalsLegend names the styles of some Intervals, and explains their bars and threshold.
type IntervalsLegend []Series

// HTML draws the legend.
func (l IntervalsLegend) HTML() (template.HTML, error) { return render("intervals legend", l) }
