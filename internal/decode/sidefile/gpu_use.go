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
	// mostGPUs is far above any job's.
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

// GPUSummers sum up each kind of file that shows GPUs at work.
var GPUSummers = map[domain.AttachmentKind]func(io.Reader) (GPUSummary, error){
	domain.GPUMetrics:   SumUpGPUs,
	domain.PowerSamples: sumUpPowerSamples,
}

// SumUpGPUs reads the readings of one node.
func SumUpGPUs(file io.Reader) (GPUSummary, error) {
	tally := newGPUTally()
	err := EachGPUReading(file, func(r *GPUReading) error {
		tally.add("", r)
		return nil
	})
	return tally.summary(), err
}

func sumUpPowerSamples(file io.Reader) (GPUSummary, error) {
	tally := newGPUTally()
	err := EachPowerSample(file, func(s PowerSample) {
		tally.add(s.Host, &GPUReading{Index: new(float64(s.Index)), GPUUtil: s.Util, Temperature: s.Temperature, Power: s.Power})
	})
	return tally.summary(), err
}

type device struct {
	host  string
	index float64
}

type activity struct {
	busyReadings int
	woke         bool
}

type gpuTally struct {
	gpus map[device]activity
	load means
}

func newGPUTally() gpuTally { return gpuTally{gpus: map[device]activity{}, load: means{}} }

func (t gpuTally) add(host string, r *GPUReading) {
	d := device{host: host, index: *r.Index}
	g, seen := t.gpus[d]
	if r.GPUUtil == nil || !seen && len(t.gpus) == mostGPUs {
		return
	}
	if *r.GPUUtil >= busyPercent {
		g.busyReadings++
		t.load.add(domain.GPUClock, r.SMClock)
		t.load.add(domain.GPUTemperature, r.Temperature)
		t.load.add(domain.GPUPower, r.Power)
	}
	g.woke = g.woke || *r.GPUUtil > 0
	t.gpus[d] = g
}

// summary calls a GPU busy only if it worked at least half as often as the busiest, since loading a model or a stray probe also wakes one.
func (t gpuTally) summary() GPUSummary {
	most := 0
	for _, g := range t.gpus {
		most = max(most, g.busyReadings)
	}
	use := domain.GPUUse{Seen: len(t.gpus)}
	for _, g := range t.gpus {
		if !g.woke {
			use.Idle++
		} else if most > 0 && 2*g.busyReadings >= most {
			use.Busy++
		}
	}
	return GPUSummary{Use: use, Load: t.load.values()}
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
