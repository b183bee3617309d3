package sidefile

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
)

const (
	busyPercent = 50
	// mostGPUs is far above any node's.
	mostGPUs = 1024
)

// A GPUSummary is what is kept of a file of readings.
type GPUSummary struct {
	Use  domain.GPUUse
	Load domain.Measurements // nil if no GPU worked
}

// ReadGPUUse counts the GPUs that a job kept busy.
func ReadGPUUse(file io.Reader) (domain.GPUUse, error) {
	summary, err := SumUpGPUs(file)
	return summary.Use, err
}

// SumUpGPUs reads a file of readings. Loading a model or a stray probe also wakes
// a GPU, so one is busy only if it worked at least half as often as the busiest.
func SumUpGPUs(file io.Reader) (GPUSummary, error) {
	load := means{}
	type gpu struct {
		busyReadings int
		woke         bool
	}
	gpus, most := map[float64]gpu{}, 0
	err := EachGPUReading(file, func(r *GPUReading) error {
		g, seen := gpus[*r.Index]
		if r.GPUUtil == nil || !seen && len(gpus) == mostGPUs {
			return nil
		}
		if *r.GPUUtil >= busyPercent {
			g.busyReadings++
			load.add(domain.GPUClock, r.SMClock)
			load.add(domain.GPUTemperature, r.Temperature)
			load.add(domain.GPUPower, r.Power)
		}
		g.woke = g.woke || *r.GPUUtil > 0
		gpus[*r.Index], most = g, max(most, g.busyReadings)
		return nil
	})
	use := domain.GPUUse{Seen: len(gpus)}
	for _, g := range gpus {
		if !g.woke {
			use.Idle++
		} else if most > 0 && 2*g.busyReadings >= most {
			use.Busy++
		}
	}
	return GPUSummary{Use: use, Load: load.values()}, err
}

type means map[string]mean

type mean struct{ sum, count float64 }

func (m means) add(name string, value *float64) {
	const implausible = 1e6 // for a clock, a temperature or a power
	if value != nil && *value > 0 && *value < implausible {
		m[name] = mean{sum: m[name].sum + *value, count: m[name].count + 1}
	}
}

func (m means) values() domain.Measurements {
	if len(m) == 0 {
		return nil
	}
	values := domain.Measurements{}
	for name, mean := range m {
		values[name] = mean.sum / mean.count
	}
	return values
}

// JobOf returns the name that a point's artifact shares with its readings. It is the inverse of ResultsOfJob.
func JobOf(point domain.Source) string {
	artifact, _, _ := strings.Cut(point.File, "/")
	if job, isAgentic := strings.CutPrefix(artifact, "bmk_agentic_"); isAgentic {
		return job
	}
	return strings.TrimPrefix(artifact, "bmk_")
}

// BriefReadings returns the shortest file of readings with this use, to send in place of the whole one.
func BriefReadings(use domain.GPUUse) []byte {
	file := bytes.NewBufferString("timestamp,index,utilization.gpu\n")
	for i := range use.Seen {
		percent := 1
		if i < use.Busy {
			percent = 100
		} else if i >= use.Seen-use.Idle {
			percent = 0
		}
		fmt.Fprintf(file, "0,%d,%d\n", i, percent)
	}
	return file.Bytes()
}
