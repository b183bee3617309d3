package gpus

import (
	"math"
	"time"

	"github.com/inferencex/ixw/internal/analysis/overtime"
	"github.com/inferencex/ixw/internal/analysis/telemetry"
)

// A Course is a job's readings over time, in a size that grows with neither its length nor its GPUs.
type Course struct {
	// Grid counts seconds from Start, the first reading.
	overtime.Grid
	Start time.Time
	GPUs  int
	Bands map[telemetry.Metric]Band
}

// A Band has, for each interval, the mean of all GPUs and those of the lowest and the highest one.
type Band struct{ Mean, Lowest, Highest overtime.Line }

// CourseOf sums up some metrics of all series. It returns nil for no series.
func CourseOf(all []*Series, metrics ...telemetry.Metric) *Course {
	if len(all) == 0 {
		return nil
	}
	first, last := all[0].Span()
	moments := 0
	c := &Course{Bands: map[telemetry.Metric]Band{}}
	for _, series := range all {
		from, to := series.Span()
		if from.Before(first) {
			first = from
		}
		if to.After(last) {
			last = to
		}
		gpus := len(series.GPUs())
		c.GPUs += gpus
		moments = max(moments, series.Len()/gpus)
	}
	c.Start = first
	c.Grid = overtime.NewGrid(0, last.Sub(first).Seconds(), moments-1)
	for _, metric := range metrics {
		c.Bands[metric] = c.bandOf(all, metric)
	}
	return c
}

func (c *Course) bandOf(all []*Series, metric telemetry.Metric) Band {
	ofGPUs := c.Values()
	for _, series := range all {
		byGPU := map[int]*overtime.Values{}
		for reading := range series.Readings() {
			if byGPU[reading.GPU] == nil {
				byGPU[reading.GPU] = c.Values()
			}
			byGPU[reading.GPU].Add(reading.At.Sub(c.Start).Seconds(), reading.Values[metric])
		}
		for _, gpu := range series.GPUs() {
			for i, mean := range byGPU[gpu].Mean() {
				if !math.IsNaN(mean) {
					ofGPUs.Add(c.Step*(float64(i)+0.5), &mean)
				}
			}
		}
	}
	return Band{Mean: ofGPUs.Mean(), Lowest: ofGPUs.Percentile(0, 2), Highest: ofGPUs.Percentile(1, 2)}
}
