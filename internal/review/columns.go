package review

import (
	"maps"
	"slices"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/metric"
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

var columnMetrics = []string{domain.Throughput, outputThroughput, "median_ttft", "median_tpot", "median_e2el"}

// columnsIn returns those that some point has.
func columnsIn[M any](points []map[string]M) (present []Column) {
	var measured []string
	for _, metrics := range points {
		measured = slices.AppendSeq(measured, maps.Keys(metrics))
	}
	for _, name := range columnMetrics {
		name = metric.MedianOrMean(name, measured)
		if slices.Contains(measured, name) {
			present = append(present, Column{name})
		}
	}
	return present
}

// ColumnsOf returns the columns of a compared line.
func ColumnsOf(line *LineComparison) []Column {
	metrics := make([]map[string]MetricChange, len(line.Points))
	for i, p := range line.Points {
		metrics[i] = p.Metrics
	}
	return columnsIn(metrics)
}

// PointColumns returns the columns of stored points.
func PointColumns(points []view.Point) []Column {
	metrics := make([]map[string]any, len(points))
	for i := range points {
		metrics[i] = points[i].Metrics
	}
	return columnsIn(metrics)
}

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

// Narrow drops the one column that a terminal has no room for.
func Narrow(all []Column) []Column {
	return slices.DeleteFunc(all, func(c Column) bool { return c.Metric == outputThroughput })
}
