package tracestats

import (
	"time"

	"github.com/inferencex/ixw/internal/domain/trace"
)

// A Tally summarises requests one at a time, and keeps three numbers of each. The zero value is ready to use.
type Tally struct {
	isl, osl, secondsPerToken []float64
	outcomes                  trace.Outcomes
	timeline                  *trace.Timeline
}

// Add counts a request.
func (t *Tally) Add(r *trace.Record) {
	if r.Timed {
		if t.timeline == nil {
			t.timeline = &trace.Timeline{Version: trace.TimelineVersion, StartNs: r.Credit, EndNs: r.End}
		}
		t.timeline.StartNs = min(t.timeline.StartNs, r.Credit)
		t.timeline.EndNs = max(t.timeline.EndNs, r.End)
	}
	if !r.Measured() {
		return
	}
	t.outcomes.Total++
	if r.Failed() {
		t.outcomes.Failed++
	}
	if r.ISL != nil {
		t.isl = append(t.isl, *r.ISL)
	}
	if r.OSL != nil {
		t.osl = append(t.osl, *r.OSL)
	}
	if isPositive(r.LatencyMs) && isPositive(r.TTFTMs) && isPositive(r.ISL) && isPositive(r.OSL) {
		t.secondsPerToken = append(t.secondsPerToken, *r.LatencyMs/1000 / *r.OSL)
	}
}

func isPositive(value *float64) bool { return value != nil && *value > 0 }

// Summary returns that of the requests so far. Its Timeline is nil unless one of them is timed.
func (t *Tally) Summary() *trace.Summary {
	if t.timeline != nil {
		t.timeline.DurationS = seconds(max(t.timeline.EndNs-t.timeline.StartNs, 0))
	}
	return &trace.Summary{
		ISL:             distributionOf(t.isl),
		OSL:             distributionOf(t.osl),
		SecondsPerToken: distributionOf(t.secondsPerToken),
		Lengths:         trace.Lengths{ISL: sketchOf(t.isl), OSL: sketchOf(t.osl)},
		Outcomes:        t.outcomes,
		Timeline:        t.timeline,
	}
}

func seconds(nanoseconds int64) float64 { return float64(nanoseconds) / float64(time.Second) }
