package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/inferencex/ixw/internal/domain"
)

// The kinds of Event.
const (
	Step        = "step"        // beyond the band, and the next value agrees
	Blip        = "blip"        // beyond the band for one value
	Unconfirmed = "unconfirmed" // beyond the band, with no value after it
	Shift       = "shift"       // small, but lasting
)

const (
	levelWindow = 5 // values that a level is the median of

	// A shift needs this many values on each side, this t statistic and this log ratio.
	shiftSide, shiftT, shiftSize = 5, 4, 0.01
	leastSpread                  = 0.0001
)

// An Event is a value that leaves the level of those before it.
type Event struct {
	Index     int
	Kind      string
	Level     float64
	ChangePct float64
}

// BlipFlag marks the point at which a throughput had a Blip.
func BlipFlag(conc int, blip Event) domain.Flag {
	return domain.Flag{Conc: conc, Kind: domain.Blip, Label: domain.Blip, Expected: blip.Level, DeviationPct: blip.ChangePct,
		Reason: fmt.Sprintf("Blip: %+.1f%% for one run, against the %.1f tok/s/GPU of the runs before it.", blip.ChangePct, blip.Level)}
}

// A Tracker finds steps and blips one value at a time. It has a fixed size, so
// that a series can be stored as its tracker and extended without being read.
type Tracker struct {
	Recent [levelWindow]float64 // logs of the segment's last Count values
	Count  int64
	// Waiting is a value beyond the band, which the next one will explain. It is 0 when there is none.
	Waiting float64
}

// Add takes the next usable value, and returns the event, if any, of the value before it.
func (t *Tracker) Add(value, band float64) (previous Event, found bool) {
	y := math.Log(value)
	if previous, found = t.Open(); found {
		level, waiting := t.level(), math.Log(t.Waiting)
		previous.Kind, t.Waiting = Blip, 0
		if math.Abs(y-level) > band && (y > level) == (waiting > level) {
			previous.Kind, *t = Step, Tracker{}
			t.join(waiting)
		}
	}
	if t.Count > 0 && math.Abs(y-t.level()) > band {
		t.Waiting = value
	} else {
		t.join(y)
	}
	return previous, found
}

// Open returns the last value's event while it is unconfirmed.
func (t *Tracker) Open() (Event, bool) {
	if t.Waiting == 0 {
		return Event{}, false
	}
	return Event{Kind: Unconfirmed, Level: math.Exp(t.level()), ChangePct: pct(math.Log(t.Waiting) - t.level())}, true
}

func (t *Tracker) level() float64 {
	sorted := t.Recent
	slices.Sort(sorted[:t.Count])
	return (sorted[(t.Count-1)/2] + sorted[t.Count/2]) / 2
}

func (t *Tracker) join(y float64) {
	if t.Count == levelWindow {
		t.Count = int64(copy(t.Recent[:], t.Recent[1:]))
	}
	t.Recent[t.Count] = y
	t.Count++
}

// ChangePoints returns the events of one point's metric in run order, by index. Unusable values are skipped.
func ChangePoints(values []float64, band float64) []Event {
	var events []Event
	var tracker Tracker
	var segment []int // indexes of the values since the last step, without blips
	last := -1
	for i, value := range values {
		if !usable(value) {
			continue
		}
		if event, found := tracker.Add(value, band); found {
			event.Index = last
			if events = append(events, event); event.Kind == Step {
				events, segment = append(events, shifts(values, segment)...), []int{last}
			}
		}
		if last = i; tracker.Waiting == 0 {
			segment = append(segment, i)
		}
	}
	if event, found := tracker.Open(); found {
		event.Index = last
		events = append(events, event)
	}
	events = append(events, shifts(values, segment)...)
	slices.SortFunc(events, func(a, b Event) int { return cmp.Compare(a.Index, b.Index) })
	return events
}

// shifts splits a segment where the means of its two sides differ most surely, and then each side.
func shifts(values []float64, segment []int) []Event {
	logs := make([]float64, len(segment))
	for i, index := range segment {
		logs[i] = math.Log(values[index])
	}
	n, split, best := len(logs), 0, 0.0
	var before, after float64
	for k := shiftSide; k <= n-shiftSide; k++ {
		a, squaresA := meanAndSquares(logs[:k])
		b, squaresB := meanAndSquares(logs[k:])
		spread := max(leastSpread, math.Sqrt((squaresA+squaresB)/float64(n-2)))
		if t := math.Abs(b-a) / (spread * math.Sqrt(1/float64(k)+1/float64(n-k))); t > best {
			split, best, before, after = k, t, a, b
		}
	}
	if best < shiftT || math.Abs(after-before) < shiftSize {
		return nil
	}
	return slices.Concat(shifts(values, segment[:split]),
		[]Event{{segment[split], Shift, math.Exp(before), pct(after - before)}}, shifts(values, segment[split:]))
}

func meanAndSquares(values []float64) (mean, squares float64) {
	for _, value := range values {
		mean += value / float64(len(values))
	}
	for _, value := range values {
		squares += (value - mean) * (value - mean)
	}
	return mean, squares
}
