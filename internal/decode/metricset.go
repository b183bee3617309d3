package decode

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/limits"
	"github.com/inferencex/ixw/internal/domain/redact"
)

// A metricSet collects one row's metrics. It serves row after row, to spare allocations.
type metricSet struct {
	row     *fields
	names   []string // sorted
	values  []float64
	labels  map[string]string
	leftOut []string // each with its reason
	// lostLatencies are those among them that a verdict would have rested on.
	lostLatencies []string
}

func (m *metricSet) begin(row *fields) {
	*m = metricSet{row: row, names: m.names[:0], values: m.values[:0]}
}

func (m *metricSet) get(name string) (float64, bool) {
	return domain.Metrics{Names: m.names, Values: m.values}.Get(name)
}

func (m *metricSet) put(name string, n float64) {
	if last := len(m.names) - 1; last < 0 || m.names[last] < name { // Most come in order.
		m.names, m.values = append(m.names, name), append(m.values, n)
	} else if i, found := slices.BinarySearch(m.names, name); found {
		m.values[i] = n
	} else {
		m.names, m.values = slices.Insert(m.names, i, name), slices.Insert(m.values, i, n)
	}
}

func (m *metricSet) remove(names ...string) {
	for _, name := range names {
		if i, found := slices.BinarySearch(m.names, name); found {
			m.names, m.values = slices.Delete(m.names, i, i+1), slices.Delete(m.values, i, i+1)
		}
	}
}

var separatedNumber = regexp.MustCompile(`^"\s*-?[\d.]*\d,[\d,.]+\s*"$`)

// read stores v if it is a number. What is meant as one but cannot be used is never passed over in silence.
func (m *metricSet) read(name string, v value) {
	if m.row.err != nil || v == nil {
		return
	}
	n, isNumber := v.number()
	switch size := math.Abs(n); {
	case isNumber && !finite(n):
		m.leaveOut(name, "which is not a finite number")
	case isNumber && n != 0 && (size < limits.MinMetric || size > limits.MaxMetric):
		m.row.failf("%.60s is %s, which is out of range: expected 0 or a size from %g to %g", name, v, limits.MinMetric, limits.MaxMetric)
	case isNumber && n < 0 && isMeasurement(name):
		m.leaveOut(name, "which is negative")
	case isNumber:
		m.put(name, n)
		if err := limits.Text.Check(len(name)); err != nil {
			m.row.failf("the metric %.60s… is %w", name, err)
		}
		m.row.fail(limits.Metrics.Check(len(m.names)))
	case v.isBlank() || meansNone(v.word()):
	case isMeasurement(name):
		m.row.failf("%.60s is %s, expected a number with a decimal point, and no separators or unit", name, v)
	case separatedNumber.Match(v):
		m.leaveOut(name, fmt.Sprintf("since %s has a comma", v))
	}
}

var judgedLatency = regexp.MustCompile(`^(median|mean)_(ttft|tpot|itl|e2el)$`)

func (m *metricSet) leaveOut(name, why string) {
	m.leftOut = append(m.leftOut, fmt.Sprintf("%.60s, %s", name, why))
	if judgedLatency.MatchString(name) {
		m.lostLatencies = append(m.lostLatencies, name)
	}
}

// isMeasurement reports whether a name is that of a rate, a statistic or a power reading, which can only be a number.
func isMeasurement(name string) bool {
	statistic, _, _ := strings.Cut(name, "_")
	return slices.Contains(statistics, statistic) || strings.Contains("_"+name, "_tput_") || slices.Contains(gpuPowerMetrics, name)
}

func (m *metricSet) label(name, text string) {
	if text == "" {
		return
	}
	if m.labels == nil {
		m.labels = map[string]string{}
	}
	m.labels[name] = redact.Setting(name, text)
	m.remove(name) // a version such as "1.2"
}

// result returns a copy of the metrics. Rows of one layout nearly always have the same names, and share one list.
func (m *metricSet) result() domain.Metrics {
	shared := &m.row.own.metricNames
	if !slices.Equal(*shared, m.names) {
		*shared = slices.Clip(slices.Clone(m.names))
	}
	return domain.Metrics{Names: *shared, Values: slices.Clone(m.values), Labels: m.labels}
}
