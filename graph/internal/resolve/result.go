package resolve

import (
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/metric"
	"github.com/inferencex/ixw/internal/query/view"
)

// ConfigFields are the fields that a config lends to its results and lines.
type ConfigFields struct {
	Model, Hardware, Framework, Precision, SpecMethod string
	Disagg                                            bool
	Topology                                          Topology
	GPUs                                              int
}

func fieldsOf(c *domain.Config) ConfigFields {
	return ConfigFields{c.Model, c.Hardware, c.Framework, c.Precision, c.SpecMethod, c.Disagg, view.TopologyOf(c.Topology), c.GPUs}
}

// A Result is the fields that points and evals share.
type Result struct {
	ConfigFields
	ID, ConfigKey, BenchmarkType string
	ISL, OSL                     *int
	Held, Withdrawn              bool
	Source                       Source

	numbers domain.Metrics
}

func resultOf(r *domain.Result) Result {
	return Result{ConfigFields: fieldsOf(&r.Config), ID: view.ID(r.ID), ConfigKey: r.Key.Name, BenchmarkType: r.Workload.BenchmarkType(),
		ISL: view.Optional(r.Workload.ISL), OSL: view.Optional(r.Workload.OSL), Held: r.Held, Withdrawn: r.Withdrawn, Source: Source(r.Source),
		numbers: r.Metrics}
}

// Metric is one number.
func (r *Result) Metric(name string) *float64 {
	if value, measured := r.numbers.Get(name); measured {
		return &value
	}
	return nil
}

// A Measurement is the value of one metric.
type Measurement struct {
	Name  string
	Value float64
	Unit  *string
}

// Metrics lists numbers.
func (r *Result) Metrics(names []string) []*Measurement {
	var all []*Measurement
	for i, name := range r.numbers.Names {
		if among(names, name) {
			all = append(all, &Measurement{name, r.numbers.Values[i], view.Optional(metric.Of(name).StoredUnit)})
		}
	}
	return all
}
