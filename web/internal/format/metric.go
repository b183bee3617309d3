package format

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
)

// Concurrency is no metric, but can be an axis.
const Concurrency = "conc"

// A Metric is how one measured quantity is shown.
type Metric struct {
	Name  string // as stored
	Label string
	Unit  string // empty when unknown
	// factor turns a stored value into Unit.
	factor float64
}

var named = []Metric{
	{domain.Throughput, "Throughput per GPU", "tok/s", 1},
	{"output_tput_per_gpu", "Output throughput per GPU", "tok/s", 1},
	{"input_tput_per_gpu", "Input throughput per GPU", "tok/s", 1},
	{Concurrency, "Concurrency", "requests", 1},
}

// distributions come as statistics, such as median_ttft and p99_ttft.
var distributions = map[string]Metric{
	"intvty": {Label: "interactivity", Unit: "tok/s/user", factor: 1},
	"ttft":   {Label: "TTFT", Unit: "s", factor: 1},
	"tpot":   {Label: "TPOT", Unit: "ms", factor: 1000},
	"itl":    {Label: "ITL", Unit: "ms", factor: 1000},
	"e2el":   {Label: "end-to-end latency", Unit: "s", factor: 1},
}

var statistics = map[string]string{"median": "Median", "mean": "Mean", "std": "Std. dev. of"}

var unitSuffixes = map[string]string{"_w": "W", "_j": "J", "_c": "°C", "_pct": "%", "_mb": "MB", "_seconds": "s", "_tps": "tok/s"}

// MetricOf describes a metric. The set is open, so one that is not known keeps its stored name.
func MetricOf(name string) Metric {
	if i := rank(name); i < len(named) {
		return named[i]
	}
	statistic, quantity, _ := strings.Cut(name, "_")
	if m, known := distributions[quantity]; known {
		return Metric{name, cmp.Or(statistics[statistic], statistic) + " " + m.Label, m.Unit, m.factor}
	}
	m := Metric{Name: name, Label: name, factor: 1}
	if strings.Contains(name, "joules_per_") {
		m.Unit = "J"
	} else if last := strings.LastIndex(name, "_"); last >= 0 {
		m.Unit = unitSuffixes[name[last:]]
	}
	return m
}

func rank(name string) int {
	if i := slices.IndexFunc(named, func(m Metric) bool { return m.Name == name }); i >= 0 {
		return i
	}
	if strings.HasPrefix(name, "median_") {
		return len(named)
	}
	return len(named) + 1
}

// Metrics describes the distinct names, throughputs first and then medians.
func Metrics(names []string) []Metric {
	sorted := slices.SortedFunc(slices.Values(names), func(a, b string) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b)) })
	var metrics []Metric
	for _, name := range slices.Compact(sorted) {
		metrics = append(metrics, MetricOf(name))
	}
	return metrics
}

// Title is the label with the unit.
func (m Metric) Title() string {
	if m.Unit == "" {
		return m.Label
	}
	return m.Label + " (" + m.Unit + ")"
}

// InUnit converts a stored value.
func (m Metric) InUnit(stored float64) float64 { return stored * m.factor }

// Stored is the inverse of InUnit.
func (m Metric) Stored(inUnit float64) float64 { return inUnit / m.factor }

// Text spells a stored value in the metric's unit, without naming it.
func (m Metric) Text(stored float64) string {
	if m.Name == Concurrency {
		return Fixed(stored, 0)
	}
	return Number(m.InUnit(stored))
}

// Roughly is Text for an estimate, whose decimals would claim too much.
func (m Metric) Roughly(stored float64) string {
	if value := m.InUnit(stored); value >= 100 && value < 10_000 {
		return Fixed(value, 0)
	}
	return m.Text(stored)
}

// Describe returns a line such as "Median TPOT: 5.19 ms".
func (m Metric) Describe(stored float64) string {
	return strings.TrimSpace(m.Label + ": " + m.Text(stored) + " " + m.Unit)
}
