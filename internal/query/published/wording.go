package published

import (
	"math"

	"github.com/inferencex/ixw/internal/domain/metric"
)

// What pages and the terminal show for a figure that is not known.
const unknown = "–"

// Span spells the range of x that a frontier covers.
func (f Frontier) Span() string {
	x := metric.Of(f.XMetric)
	return x.Text(f.Points[0].X) + " to " + x.Text(f.Points[len(f.Points)-1].X)
}

// Text spells a reading's value, marked if it is an estimate or a limit.
func (r *Reading) Text(y metric.Metric) string {
	switch {
	case r.AtLeast != nil && y.LowerIsBetter():
		return "at most " + y.Roughly(*r.AtLeast)
	case r.AtLeast != nil:
		return "at least " + y.Roughly(*r.AtLeast)
	case r.Y == nil:
		return unknown
	case r.Interpolated:
		return "≈ " + y.Roughly(*r.Y)
	}
	return y.Text(*r.Y)
}

// MeasuredText spells how much of a reading has been measured.
func (r *Reading) MeasuredText(y metric.Metric) string {
	if r.Measured == nil {
		return unknown
	}
	return y.Roughly(*r.Measured)
}

// PerMegawattText spells the tokens per second and megawatt, in millions.
func (r *Reading) PerMegawattText() string {
	if r.PerMegawatt == nil {
		return unknown
	}
	text := threeDigits(*r.PerMegawatt/1e6) + " M"
	if r.AtLeast != nil {
		return "≥ " + text
	}
	return text
}

// TotalText spells the cost of a million input and output tokens. The cost may be nil.
func (c *Cost) TotalText() string {
	if c == nil {
		return unknown
	}
	return c.dollars(c.Total)
}

// OutputText is TotalText for output tokens.
func (c *Cost) OutputText() string {
	if c == nil || c.Output == nil {
		return unknown
	}
	return c.dollars(*c.Output)
}

// PriceText spells the price of a GPU and hour.
func (c *Cost) PriceText() string {
	if wholeCents := math.Round(c.Price*100)/100 == c.Price; wholeCents {
		return "$" + metric.Fixed(c.Price, 2)
	}
	return "$" + threeDigits(c.Price)
}

func (c *Cost) dollars(amount float64) string {
	if c.AtMost {
		return "≤ $" + threeDigits(amount)
	}
	return "$" + threeDigits(amount)
}

func threeDigits(value float64) string {
	decimals := 2 - math.Floor(math.Log10(value))
	return metric.Fixed(value, int(min(max(decimals, 2), 9)))
}
