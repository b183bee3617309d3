package review

import (
	"slices"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
)

// A Column is one metric in a line's table, in a terminal or in a comment.
type Column struct {
	Title    string
	Metric   string
	scale    float64
	decimals int
}

const outputThroughput = "output_tput_per_gpu"

var columns = []Column{
	{"tok/s/GPU", domain.Throughput, 1, 1},
	{"output tok/s/GPU", outputThroughput, 1, 1},
	{"TTFT ms", "median_ttft", 1000, 0},
	{"TPOT ms", "median_tpot", 1000, 2},
	{"E2E s", "median_e2el", 1, 2},
}

// columnsIn returns those that some point has. Agentic rows of June 2026 have no medians, so a mean may stand in.
func columnsIn[M any](points []map[string]M) (present []Column) {
	has := func(metric string) bool {
		for _, metrics := range points {
			if _, found := metrics[metric]; found {
				return true
			}
		}
		return false
	}
	for _, c := range columns {
		if !has(c.Metric) {
			c.Title, c.Metric = "mean "+c.Title, strings.Replace(c.Metric, "median_", "mean_", 1)
		}
		if has(c.Metric) {
			present = append(present, c)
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
	return strconv.FormatFloat(*value*c.scale, 'f', c.decimals, 64)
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
