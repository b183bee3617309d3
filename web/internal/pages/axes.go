package pages

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/metric"
	"github.com/inferencex/ixw/web/internal/chart"
)

// axes are what a reader has chosen to plot.
type axes struct {
	X, Y    metric.Metric
	scale   string
	Choices []choice
}

var scales = []option{{"", "Linear"}, {"log", "Logarithmic"}}

// chooseAxes reads x, y and scale. available are the names that the data has, and usualX is for an address without x.
func chooseAxes(q query, available []string, usualX string) (a axes, err error) {
	if !slices.ContainsFunc(available, func(name string) bool { return strings.HasSuffix(name, "_intvty") }) {
		available = append(available, domain.Interactivity) // Shared addresses name it.
	}
	available = append([]string{usualX, domain.Throughput, metric.Concurrency, metric.GPUs}, available...)
	x, errX := chooseMetric(q, "x", "Horizontal axis", usualX, available)
	y, errY := chooseMetric(q, "y", "Vertical axis", domain.Throughput, available)
	a.scale, err = q.oneOf("scale", "linear", "log")
	a.X, a.Y = metric.Of(x.Chosen), metric.Of(y.Chosen)
	a.Choices = []choice{y, x, {"scale", "Scale", a.scale, scales}}
	return a, cmp.Or(errX, errY, err)
}

func chooseMetric(q query, parameter, label, preset string, available []string) (choice, error) {
	c := choice{Name: parameter, Label: label, Chosen: cmp.Or(q.Get(parameter), preset)}
	if !slices.Contains(available, c.Chosen) {
		return c, domain.Invalidf("%s: these results have no metric %q%s", parameter, c.Chosen, domain.DidYouMean(domain.Near(c.Chosen, available)))
	}
	for _, m := range metric.All(available) {
		c.Options = append(c.Options, option{m.Name, m.Title()})
	}
	return c, nil
}

func (a axes) plane() analysis.Plane { return analysis.PlaneOf(a.X.Name, a.Y.Name) }

// plot returns an empty plot on the axes.
func (a axes) plot(subject string) *chart.Plot {
	spacing := chart.FromZero
	if a.scale == "log" {
		spacing = chart.Log
	}
	return &chart.Plot{Title: a.Y.Label + " against " + a.X.Label + ": " + subject,
		X: chart.Axis{Title: a.X.Title(), Spacing: spacing}, Y: chart.Axis{Title: a.Y.Title(), Spacing: spacing}}
}

// mark places stored values, and ends the tooltip's heading with them.
func (a axes) mark(heading string, x, y float64) chart.Mark {
	return chart.Mark{X: a.X.InUnit(x), Y: a.Y.InUnit(y), Tip: heading + "\n" + a.Y.Describe(y) + "\n" + a.X.Describe(x)}
}
