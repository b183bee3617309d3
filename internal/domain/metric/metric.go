// Package metric is the one table of metrics: what each means, which end of it is better, and how people see it.
// Stored values, JSON and exports are in a metric's StoredUnit. Pages, comments and the terminal show its Unit.
package metric

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
)

// Which end of a metric is better. A metric that only describes has neither.
const (
	Higher = "higher"
	Lower  = "lower"
)

// The sizes are no measurements, but can stand wherever a metric sorts, limits or is an axis.
const (
	Concurrency = "conc"
	GPUs        = "gpus"
)

// A Metric says what a name means.
type Metric struct {
	Name        string // as stored
	Description string // empty for an unknown name
	Better      string

	// Label names it in a sentence or on an axis, and Short where room is scarce. ZH is Chinese.
	Label, LabelZH string
	Short, ShortZH string

	unit
}

// A unit is how values are stored and shown.
type unit struct {
	StoredUnit string
	Unit       string  // as people see it
	scale      float64 // turns a stored value into Unit
	decimals   int
}

var (
	percentile = regexp.MustCompile(`^p[0-9][0-9.]*$`)
	// cost finds the latencies, spreads, power and energy among names that the table lacks.
	cost = regexp.MustCompile(`^std_|joules|energy_j|power_w|ttft|ttlt|tpot|_itl|e2el`)
)

// Of describes a metric of a point or an eval, or a size. The set is open: an unknown name is its own label, and has no unit.
func Of(name string) Metric {
	if m, listed := table[name]; listed {
		return m
	}
	if latency, isSpread := strings.CutPrefix(name, "repeat_spread_"); isSpread && !strings.HasPrefix(latency, "repeat_") {
		return spreadOf(Of(latency))
	}
	prefix, quantity, _ := strings.Cut(name, "_")
	if d, listed := distributions[quantity]; listed && percentile.MatchString(prefix) {
		return percentileOf(prefix).of(quantity, d)
	}
	m := Metric{Name: name, Label: name, LabelZH: name, Short: name, ShortZH: name, unit: plain("")}
	if cost.MatchString(name) {
		m.Better = Lower
	}
	return m
}

// spreadOf describes how far the repeats of a latency lie apart.
func spreadOf(of Metric) Metric {
	m := table["repeat_spread"]
	m.Name += "_" + of.Name
	m.Description = "From the lowest to the highest " + of.Name + " of the repeats, over the median"
	m.Label, m.LabelZH = m.Label+": "+of.Label, m.LabelZH+"："+of.LabelZH
	m.Short, m.ShortZH = of.Short+" "+m.Short, of.ShortZH+" "+m.ShortZH
	return m
}

// IsSize reports whether a name is Concurrency or GPUs.
func IsSize(name string) bool { return name == Concurrency || name == GPUs }

// All describes the distinct names: throughputs and sizes first, then medians, then the rest.
func All(names []string) []Metric {
	sorted := slices.SortedFunc(slices.Values(names), func(a, b string) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
	})
	var metrics []Metric
	for _, name := range slices.Compact(sorted) {
		metrics = append(metrics, Of(name))
	}
	return metrics
}

var foremost = []string{"tput_per_gpu", "output_tput_per_gpu", "input_tput_per_gpu", Concurrency, GPUs}

func rank(name string) int {
	if i := slices.Index(foremost, name); i >= 0 {
		return i
	}
	if strings.HasPrefix(name, "median_") {
		return len(foremost)
	}
	return len(foremost) + 1
}

// MedianOrMean lets a mean stand in for a median that was not measured, as in some agentic results.
func MedianOrMean(name string, measured []string) string {
	mean := strings.Replace(name, "median_", "mean_", 1)
	if !slices.Contains(measured, name) && slices.Contains(measured, mean) {
		return mean
	}
	return name
}

// interactivities can each be a chart's horizontal axis. The first is the usual one.
var interactivities = []string{"median_intvty", "mean_intvty", "p90_intvty", "p90_e2e_norm_intvty"}

// SharedInteractivity takes the names that each part of a chart has measured, and returns the first kind of
// interactivity that the most parts have. It returns "" if none has any.
func SharedInteractivity(parts [][]string) (shared string) {
	most := 0
	for _, name := range interactivities {
		having := 0
		for _, measured := range parts {
			if slices.Contains(measured, name) {
				having++
			}
		}
		if having > most {
			shared, most = name, having
		}
	}
	return shared
}

// ofTraceAlone stands in the view dashboard.benchmark_results too.
var ofTraceAlone = regexp.MustCompile(`(^|_)trace_(isl|osl|kv_cache_usage|cache_hit_rate|error_rate|failed_requests)$`)

// IsOfTraceAlone reports whether a metric is one that ixw takes from traces, and that no producer's row has.
func IsOfTraceAlone(name string) bool { return ofTraceAlone.MatchString(name) }

// LowerIsBetter reports whether less is better. Where neither end is, a frontier seeks more.
func (m Metric) LowerIsBetter() bool { return m.Better == Lower }

// IsRatePerGPU reports whether a price per GPU can be applied to it.
func (m Metric) IsRatePerGPU() bool { return m.unit == perGPU }

// OverOnePool reports whether a disaggregated point's rate counts only some of the GPUs that have to be paid for.
func (m Metric) OverOnePool() bool {
	return m.Name == "input_tput_per_gpu" || m.Name == "output_tput_per_gpu"
}

// Title is the label with the unit.
func (m Metric) Title() string {
	if m.Unit == "" {
		return m.Label
	}
	return m.Label + " (" + m.Unit + ")"
}

// Heading heads a narrow column, such as "TTFT ms".
func (m Metric) Heading() string { return m.withColumnUnit(m.Short) }

// HeadingZH is Heading in Chinese.
func (m Metric) HeadingZH() string { return m.withColumnUnit(m.ShortZH) }

func (m Metric) withColumnUnit(short string) string {
	if m.IsRatePerGPU() {
		return short + " " + m.Unit + "/GPU"
	}
	return strings.TrimSpace(short + " " + m.Unit)
}

// InUnit converts a stored value.
func (m Metric) InUnit(stored float64) float64 { return stored * m.scale }

// Stored is the inverse of InUnit.
func (m Metric) Stored(inUnit float64) float64 { return inUnit / m.scale }

// Text spells a stored value in the metric's unit, without naming it. Only 0 is ever shown as 0.
func (m Metric) Text(stored float64) string {
	value := m.InUnit(stored)
	size := math.Abs(value)
	roundsAway := size != 0 && size < math.Pow10(-m.decimals)
	if m.decimals == bySize || roundsAway || size >= 1e12 {
		return Number(value)
	}
	return Fixed(value, m.decimals)
}

// Digits is Text without commas between thousands, for a column of plain text.
func (m Metric) Digits(stored float64) string { return strings.ReplaceAll(m.Text(stored), ",", "") }

// Roughly is Text for an estimate, whose decimals would claim too much.
func (m Metric) Roughly(stored float64) string {
	value := m.InUnit(stored)
	if value >= 100 && value < 1e12 {
		return Fixed(value, 0)
	}
	return m.Text(stored)
}

// Describe returns a line such as "Median TPOT: 5.19 ms".
func (m Metric) Describe(stored float64) string {
	return strings.TrimSpace(m.Label + ": " + m.Text(stored) + " " + m.Unit)
}
