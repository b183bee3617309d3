package review

import (
	"maps"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/metric"
	"github.com/inferencex/ixw/internal/query/published"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/review/words"
)

// A Column is one metric in a line's table, in a terminal or in a comment.
type Column struct{ Metric string }

// Title names the metric with its unit.
func (c Column) Title() words.Phrase {
	m := metric.Of(c.Metric)
	if m.Label == m.Name {
		return words.Name(m.Name)
	}
	return words.Phrase{English: m.Heading(), Chinese: m.HeadingZH()}
}

const outputThroughput = "output_tput_per_gpu"

var columnMetrics = []string{domain.Throughput, outputThroughput, "median_ttft", "median_tpot", "median_e2el", domain.RepeatCount, domain.RepeatSpread}

// mostChosenMetrics keeps a table readable, and a comment within its room.
const mostChosenMetrics = 20

// ChooseMetrics reads lists of metrics, with commas between. Each must be known or measured.
func ChooseMetrics(lists, measured []string) (chosen []string, err error) {
	for name := range strings.SplitSeq(strings.Join(lists, ","), ",") {
		name = strings.TrimSpace(name)
		if !slices.Contains(measured, name) {
			name = strings.ToLower(name)
		}
		switch {
		case name == "" || slices.Contains(chosen, name):
			continue
		case !slices.Contains(measured, name) && (metric.Of(name).Description == "" || metric.IsSize(name)):
			return nil, domain.Invalidf("metrics: %.100q is no metric of these points%s", name, domain.DidYouMean(domain.Near(name, measured)))
		case len(chosen) == mostChosenMetrics:
			return nil, domain.Invalidf("metrics: a table shows at most %d", mostChosenMetrics)
		}
		chosen = append(chosen, name)
	}
	return chosen, nil
}

// Columns returns the chosen metrics or, without any, those of the usual ones that were measured.
func Columns(chosen, measured []string) (columns []Column) {
	for _, name := range chosen {
		columns = append(columns, Column{name})
	}
	if len(chosen) > 0 {
		return columns
	}
	for _, name := range columnMetrics {
		name = metric.MedianOrMean(name, measured)
		if slices.Contains(measured, name) {
			columns = append(columns, Column{name})
		}
	}
	return columns
}

// namesIn gathers the distinct names that the items have, sorted.
func namesIn[T any](items []T, namesOf func(*T) []string) []string {
	names := map[string]bool{}
	for i := range items {
		for _, name := range namesOf(&items[i]) {
			names[name] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// Measured names the metrics that either side has on the line.
func (line *LineComparison) Measured() []string {
	return namesIn(line.Points, func(p *PointComparison) []string { return slices.Collect(maps.Keys(p.Metrics)) })
}

// Measured names those of all its lines.
func (c *CurveComparison) Measured() []string { return namesIn(c.Lines, (*LineComparison).Measured) }

// Measured names those of all its curves.
func (c *Comparison) Measured() []string { return namesIn(c.Curves, (*CurveComparison).Measured) }

// MeasuredOn names the metrics of a published line.
func MeasuredOn(line *published.Line) []string {
	return namesIn(line.Points, func(p *view.Point) []string { return slices.Collect(maps.Keys(p.Metrics)) })
}

// MeasuredIn names those of a config key's published lines.
func MeasuredIn(b *published.KeyBaseline) []string { return namesIn(b.Lines, MeasuredOn) }

// Of shows a stored point's value.
func (c Column) Of(p *view.Point) string {
	if value, isNumber := p.Metrics[c.Metric].(float64); isNumber {
		return c.number(&value)
	}
	return c.number(nil)
}

func (c Column) number(value *float64) string {
	if value == nil {
		return "-"
	}
	return metric.Of(c.Metric).Digits(*value)
}

// Change shows "baseline → new (delta)", or as much of it as there is.
func (c Column) Change(m MetricChange) string {
	switch {
	case m.Baseline == nil:
		return c.number(m.New)
	case m.DeltaPct == nil:
		return c.number(m.Baseline) + " → " + c.number(m.New)
	}
	return c.number(m.Baseline) + " → " + c.number(m.New) + " (" + Percent(*m.DeltaPct) + ")"
}

// Narrow is Columns without the usual one that a terminal has no room for.
func Narrow(chosen, measured []string) []Column {
	return Columns(chosen, slices.DeleteFunc(slices.Clone(measured), func(name string) bool { return name == outputThroughput }))
}
