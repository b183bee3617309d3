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

// ReadGPUUse counts the GPUs that a job kept busy. Loading a model or a stray probe
// also wakes a GPU, so one is busy only if it worked at least half as often as the busiest.
func ReadGPUUse(file io.Reader) (domain.GPUUse, error) {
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
	return use, err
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
