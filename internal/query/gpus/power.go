package gpus

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/inferencex/ixw/internal/analysis/telemetry"
	"github.com/inferencex/ixw/internal/decode/sidefile"
	"github.com/inferencex/ixw/internal/domain/redact"
)

// windowMargin shows what led up to a point's measurement, and what followed it.
const windowMargin = time.Minute

// A PowerSeries is the watts of a job's GPUs, second by second.
type PowerSeries struct {
	Artifact      string       `json:"artifact"`
	BucketSeconds int          `json:"bucketSeconds"`
	StartMs       int64        `json:"startMs"`
	T             []float64    `json:"t"`
	GPUs          []int        `json:"gpus"`
	Power         [][]*float64 `json:"power"`
	// Source names the validation file that a bundle was cut by.
	Source string `json:"source,omitempty"`
	// Devices is set where GPUs only counts, since an index alone would not name a GPU.
	Devices []Device `json:"devices,omitempty"`
}

// A Device is one GPU among those of several hosts or files.
type Device struct {
	ID   string `json:"id"`
	Role string `json:"role,omitempty"`

	gpu telemetry.Device
}

// AnswersTo returns the name of the validation file whose point the series is of.
func (p *PowerSeries) AnswersTo() string {
	_, job := sidefile.KindOf(p.Artifact)
	return cmp.Or(p.Source, sidefile.ValidationPrefix+job+".json")
}

// Power returns one series for all CSVs together, or one for each validation file of a bundle, in order of start.
func (r *Readings) Power() []*PowerSeries {
	if r.artifact.Bundle == nil {
		return r.powerOfCSVs()
	}
	var all []*PowerSeries
	for _, file := range slices.Sorted(maps.Keys(r.contexts)) {
		start, end, stated := r.contexts[file].Window()
		if !stated || !strings.HasPrefix(path.Base(file), sidefile.ValidationPrefix) {
			continue
		}
		if series := r.powerOf(r.bundleDevices(r.contexts[file]), start.Add(-windowMargin), end.Add(windowMargin)); series != nil {
			series.Source = path.Base(file)
			all = append(all, series)
		}
	}
	slices.SortStableFunc(all, func(a, b *PowerSeries) int { return cmp.Compare(a.StartMs, b.StartMs) })
	return all
}

func (r *Readings) powerOfCSVs() []*PowerSeries {
	var devices []Device
	for _, series := range r.Series {
		for _, gpu := range series.GPUs() {
			devices = append(devices, Device{ID: fmt.Sprintf("%s/%d", series.FileName, gpu), gpu: telemetry.Device{Series: &series.Series, GPU: gpu}})
		}
	}
	power := r.powerOf(devices, time.Time{}, time.Time{})
	if power == nil {
		return nil
	}
	if len(r.Series) == 1 {
		for i, device := range power.Devices {
			power.GPUs[i] = device.gpu.GPU
		}
		power.Devices = nil
	}
	return []*PowerSeries{power}
}

var roleRanks = map[string]int{"prefill": -2, "decode": -1}

// bundleDevices returns the GPUs by role, host and index.
func (r *Readings) bundleDevices(validation *sidefile.Context) []Device {
	var devices []Device
	for _, series := range r.Series {
		for _, gpu := range slices.Sorted(maps.Keys(series.uuids)) {
			id := series.host + "/" + series.uuids[gpu]
			role := cmp.Or(validation.Roles[id], r.manifest.RoleOf(series.host, gpu))
			if roleRanks[role] == 0 {
				role = ""
			}
			devices = append(devices, Device{ID: redact.Text(id), Role: role, gpu: telemetry.Device{Series: &series.Series, GPU: gpu}})
		}
	}
	slices.SortStableFunc(devices, func(a, b Device) int { return cmp.Compare(roleRanks[a.Role], roleRanks[b.Role]) })
	return devices
}

func (r *Readings) powerOf(devices []Device, from, to time.Time) *PowerSeries {
	gpus := make([]telemetry.Device, len(devices))
	for i, device := range devices {
		gpus[i] = device.gpu
	}
	grid := telemetry.PowerOf(gpus, from, to)
	if grid == nil {
		return nil
	}
	power := &PowerSeries{Artifact: r.artifact.Name, BucketSeconds: 1, StartMs: grid.StartMs, T: grid.T, Power: grid.Power}
	for i, place := range grid.Devices {
		power.GPUs = append(power.GPUs, i)
		power.Devices = append(power.Devices, devices[place])
	}
	return power
}
