// Package telemetry summarises the readings of GPUs.
package telemetry

import (
	"cmp"
	"iter"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/inferencex/ixw/internal/analysis/tracestats"
)

// A Metric is one thing that is read of a GPU.
type Metric int

// The metrics.
const (
	Power Metric = iota
	Temperature
	SMClock
	MemClock
	GPUUtil
	MemUtil
	EdgeTemp
	MemTemp
	GFXVoltage
	SoCVoltage
	MemVoltage
	FClk
	SoCClk
	MMActivity

	metrics
)

var metricNames = [metrics]string{"power_w", "temperature_c", "sm_clock_mhz", "mem_clock_mhz", "gpu_util_pct", "mem_util_pct",
	"edge_temp_c", "mem_temp_c", "gfx_voltage_mv", "soc_voltage_mv", "mem_voltage_mv", "fclk_mhz", "socclk_mhz", "mm_activity_pct"}

// String returns the metric's name, which ends in its unit.
func (m Metric) String() string { return metricNames[m] }

// A Reading is one GPU at one moment. What was not collected is nil.
type Reading struct {
	At     time.Time // to the millisecond
	GPU    int
	Values [metrics]*float64
}

// A Series is the readings of one host's GPUs. The zero value is ready to use. It serves one goroutine.
type Series struct {
	rows   []row
	sorted bool
	// A column is nil until it has a value, and NaN where it has none.
	columns [metrics][]float64
	added   int
}

type row struct {
	ms         int64
	gpu, place int32
}

// largest keeps every sum of squares finite.
const largest = 1e30

// Add takes readings in any order. Of those of one GPU and time the first counts.
func (s *Series) Add(r Reading) {
	for metric, value := range r.Values {
		if value == nil || math.Abs(*value) > largest {
			continue
		}
		for len(s.columns[metric]) < s.added {
			s.columns[metric] = append(s.columns[metric], math.NaN())
		}
		s.columns[metric] = append(s.columns[metric], *value)
	}
	s.rows = append(s.rows, row{ms: r.At.UnixMilli(), gpu: int32(r.GPU), place: int32(s.added)})
	s.added++
	s.sorted = false
}

func (s *Series) inOrder() []row {
	if !s.sorted {
		slices.SortFunc(s.rows, func(a, b row) int {
			return cmp.Or(cmp.Compare(a.ms, b.ms), cmp.Compare(a.gpu, b.gpu), cmp.Compare(a.place, b.place))
		})
		s.rows = slices.CompactFunc(s.rows, func(a, b row) bool { return a.ms == b.ms && a.gpu == b.gpu })
		s.sorted = true
	}
	return s.rows
}

func (s *Series) value(metric Metric, r row) *float64 {
	column := s.columns[metric]
	if int(r.place) >= len(column) || math.IsNaN(column[r.place]) {
		return nil
	}
	return &column[r.place]
}

// Len returns the number of readings.
func (s *Series) Len() int { return len(s.inOrder()) }

// Readings goes through them by time and GPU.
func (s *Series) Readings() iter.Seq[Reading] {
	return func(yield func(Reading) bool) {
		for _, r := range s.inOrder() {
			reading := Reading{At: time.UnixMilli(r.ms).UTC(), GPU: int(r.gpu)}
			for metric := range metrics {
				reading.Values[metric] = s.value(metric, r)
			}
			if !yield(reading) {
				return
			}
		}
	}
}

// Span returns the times of the first and the last reading, of which there must be some.
func (s *Series) Span() (first, last time.Time) {
	rows := s.inOrder()
	return time.UnixMilli(rows[0].ms).UTC(), time.UnixMilli(rows[len(rows)-1].ms).UTC()
}

func (s *Series) byGPU() map[int][]row {
	rows := map[int][]row{}
	for _, r := range s.inOrder() {
		rows[int(r.gpu)] = append(rows[int(r.gpu)], r)
	}
	return rows
}

// GPUs returns the indexes of those that have readings, ascending.
func (s *Series) GPUs() []int { return slices.Sorted(maps.Keys(s.byGPU())) }

// Interval returns the median seconds between two readings of one GPU, or nil if none has two.
func (s *Series) Interval() *float64 {
	var gaps []float64
	for _, rows := range s.byGPU() {
		for i := 1; i < len(rows); i++ {
			gaps = append(gaps, float64(rows[i].ms-rows[i-1].ms)/1000)
		}
	}
	if len(gaps) == 0 {
		return nil
	}
	slices.Sort(gaps)
	return new(tracestats.Percentile(gaps, 0.5))
}

// A Stat summarises one metric of one GPU over a whole job, idle time included.
type Stat struct {
	GPU    int     `json:"gpuIndex"`
	Metric string  `json:"metric"`
	Count  int     `json:"count"`
	Min    float64 `json:"min"`
	Max    float64 `json:"max"`
	Mean   float64 `json:"mean"`
	Median float64 `json:"median"`
	P95    float64 `json:"p95"`
	P99    float64 `json:"p99"`
	StdDev float64 `json:"stddev"` // divided by n
}

// Stats returns one for each GPU and each metric that it has.
func (s *Series) Stats() []Stat {
	stats := []Stat{}
	byGPU := s.byGPU()
	for _, gpu := range slices.Sorted(maps.Keys(byGPU)) {
		for metric := range metrics {
			var values []float64
			for _, r := range byGPU[gpu] {
				if value := s.value(metric, r); value != nil {
					values = append(values, *value)
				}
			}
			if len(values) > 0 {
				stats = append(stats, statOf(gpu, metric, values))
			}
		}
	}
	return stats
}

func statOf(gpu int, metric Metric, values []float64) Stat {
	slices.Sort(values)
	mean := tracestats.Mean(values)
	squares := 0.0
	for _, value := range values {
		squares += (value - mean) * (value - mean)
	}
	return Stat{
		GPU:    gpu,
		Metric: metric.String(),
		Count:  len(values),
		Min:    values[0],
		Max:    values[len(values)-1],
		Mean:   mean,
		Median: tracestats.Percentile(values, 0.5),
		P95:    tracestats.Percentile(values, 0.95),
		P99:    tracestats.Percentile(values, 0.99),
		StdDev: math.Sqrt(squares / float64(len(values))),
	}
}
