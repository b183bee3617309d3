package domain

import (
	"maps"
	"slices"
)

// Metrics is an open set of finite numbers, and the few text settings that
// travel with them. Results of one kind share their Names slice.
type Metrics struct {
	Names  []string // sorted
	Values []float64
	Labels map[string]string
}

// NewMetrics builds Metrics from numbers and text settings by name.
func NewMetrics(numbers map[string]float64, labels map[string]string) Metrics {
	m := Metrics{Names: slices.AppendSeq(make([]string, 0, len(numbers)), maps.Keys(numbers))}
	slices.Sort(m.Names)
	m.Values = make([]float64, len(m.Names))
	for i, name := range m.Names {
		m.Values[i] = numbers[name]
	}
	if len(labels) > 0 {
		m.Labels = labels
	}
	return m
}

// Get returns a number and whether it was measured.
func (m Metrics) Get(name string) (float64, bool) {
	i, found := slices.BinarySearch(m.Names, name)
	if !found {
		return 0, false
	}
	return m.Values[i], true
}

// Map returns numbers and text settings together, as replies show them.
func (m Metrics) Map() map[string]any {
	all := make(map[string]any, len(m.Names)+len(m.Labels))
	for i, name := range m.Names {
		all[name] = m.Values[i]
	}
	for name, text := range m.Labels {
		all[name] = text
	}
	return all
}

// SameValues reports whether both hold the same numbers.
func (m Metrics) SameValues(o Metrics) bool {
	return slices.Equal(m.Values, o.Values) && slices.Equal(m.Names, o.Names)
}

// Contradicts returns the first metric that both have, with different values.
func (m Metrics) Contradicts(o Metrics) (name string, found bool) {
	for i, name := range m.Names {
		if other, has := o.Get(name); has && other != m.Values[i] {
			return name, true
		}
	}
	return "", false
}

// With returns a copy in which the numbers of o are added, or replace its own. Its text settings stay.
func (m Metrics) With(o Metrics) Metrics {
	numbers := make(map[string]float64, len(m.Names)+len(o.Names))
	for _, set := range []Metrics{m, o} {
		for i, name := range set.Names {
			numbers[name] = set.Values[i]
		}
	}
	return NewMetrics(numbers, m.Labels)
}
