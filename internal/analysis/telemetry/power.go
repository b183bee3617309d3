package telemetry

import (
	"maps"
	"math"
	"slices"
	"time"
)

// mostCells bounds a PowerGrid, which has a cell for each GPU and second whether it has a reading or not.
const mostCells = 8_000_000

// A Device is one GPU of a series.
type Device struct {
	Series *Series
	GPU    int
}

// A PowerGrid is the mean watts of GPUs in each second that has a reading.
type PowerGrid struct {
	StartMs int64 // a whole second
	// T holds the mean time of each second's readings, in seconds after StartMs.
	T []float64
	// Devices holds the places, among those asked for, of the ones with readings. Power has a row along T for each.
	Devices []int
	Power   [][]*float64
}

type mean struct {
	sum   float64
	count int
}

func (m mean) plus(value float64) mean { return mean{sum: m.sum + value, count: m.count + 1} }
func (m mean) value() float64          { return m.sum / float64(m.count) }

// PowerOf takes the readings from one time to another, or with zero times all.
// It returns nil if there are none, or if they are too scattered to be a job's.
func PowerOf(devices []Device, from, to time.Time) *PowerGrid {
	grid := &PowerGrid{}
	rowsOf := map[*Series]map[int][]row{}
	offsets := map[int64]mean{} // in milliseconds, by second
	var watts []map[int64]mean
	for place, device := range devices {
		if rowsOf[device.Series] == nil {
			rowsOf[device.Series] = device.Series.byGPU()
		}
		own := map[int64]mean{}
		for _, r := range rowsOf[device.Series][device.GPU] {
			value := device.Series.value(Power, r)
			if value == nil || !to.IsZero() && (r.ms < from.UnixMilli() || r.ms > to.UnixMilli()) {
				continue
			}
			second := r.ms / 1000
			own[second] = own[second].plus(*value)
			offsets[second] = offsets[second].plus(float64(r.ms % 1000))
		}
		if len(own) > 0 {
			grid.Devices, watts = append(grid.Devices, place), append(watts, own)
		}
	}
	if len(watts) == 0 || len(watts)*len(offsets) > mostCells {
		return nil
	}
	seconds := slices.Sorted(maps.Keys(offsets))
	grid.StartMs = seconds[0] * 1000
	for _, second := range seconds {
		grid.T = append(grid.T, (float64(second-seconds[0])*1000+math.Round(offsets[second].value()))/1000)
	}
	for _, own := range watts {
		line := make([]*float64, len(seconds))
		for i, second := range seconds {
			if m, found := own[second]; found {
				line[i] = new(math.Round(m.value()*100) / 100)
			}
		}
		grid.Power = append(grid.Power, line)
	}
	return grid
}
