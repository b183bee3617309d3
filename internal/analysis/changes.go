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

// Whether a throughput is a blip depends on this many runs of its curve before and
// after it, so a run that arrives late or is withdrawn changes only its neighbours.
const (
	BlipRunsBefore = 9
	BlipRunsAfter  = 3
)

// BlipAt returns the flag of throughputs[i], if that is a blip. They are one point's in each run of its curve, 0 where a run lacks it.
func BlipAt(throughputs []float64, i, conc int) (domain.Flag, bool) {
	later := throughputs[i+1 : min(len(throughputs), i+1+BlipRunsAfter)]
	next := slices.IndexFunc(later, usable)
	if next < 0 || !usable(throughputs[i]) {
		return domain.Flag{}, false
	}
	band := DefaultBand(domain.Throughput).Width
	var t tracker
	for _, value := range throughputs[max(0, i-BlipRunsBefore) : i+1] {
		if usable(value) {
			t.add(value, band)
		}
	}
	event, _ := t.add(later[next], band)
	if event.Kind != Blip {
		return domain.Flag{}, false
	}
	return domain.Flag{Conc: conc, Kind: domain.Blip, Label: domain.Blip, Expected: event.Level, DeviationPct: event.ChangePct,
		Reason: fmt.Sprintf("Blip: %+.1f%% for one run, against the %.1f tok/s/GPU of the runs before it.", event.ChangePct, event.Level)}, true
}

// A tracker finds steps and blips one value at a time.
type tracker struct {
	recent [levelWindow]float64 // logs of the segment's last count values
	count  int
	// waiting is a value beyond the band, which the next one will explain. It is 0 when there is none.
	waiting float64
}

// add takes the next usable value, and returns the event, if any, of the value before it.
func (t *tracker) add(value, band float64) (previous Event, found bool) {
	y := math.Log(value)
	if previous, found = t.open(); found {
		level, waiting := t.level(), math.Log(t.waiting)
		previous.Kind, t.waiting = Blip, 0
		if math.Abs(y-level) > band && (y > level) == (waiting > level) {
			previous.Kind, *t = Step, tracker{}
			t.join(waiting)
		}
	}
	if t.count > 0 && math.Abs(y-t.level()) > band {
		t.waiting = value
	} else {
		t.join(y)
	}
	return previous, found
}

// open returns the last value's event while it is unconfirmed.
func (t *tracker) open() (Event, bool) {
	if t.waiting == 0 {
		return Event{}, false
	}
	return Event{Kind: Unconfirmed, Level: math.Exp(t.level()), ChangePct: pct(math.Log(t.waiting) - t.level())}, true
}

func (t *tracker) level() float64 {
	values := t.recent
	return medianInPlace(values[:t.count])
}

func (t *tracker) join(y float64) {
	if t.count == levelWindow {
		t.count = copy(t.recent[:], t.recent[1:])
	}
	t.recent[t.count] = y
	t.count++
}

// ChangePoints returns the events of one point's metric in run order, by index. Unusable values are skipped.
func ChangePoints(values []float64, band float64) []Event {
	var events []Event
	var track tracker
	var segment []int // indexes of the values since the last step, without blips
	last := -1
	for i, value := range values {
		if !usable(value) {
			continue
		}
		if event, found := track.add(value, band); found {
			event.Index = last
			if events = append(events, event); event.Kind == Step {
				events, segment = append(events, shifts(values, segment)...), []int{last}
			}
		}
		if last = i; track.waiting == 0 {
			segment = append(segment, i)
		}
	}
	if event, found := track.open(); found {
		event.Index = last
		events = append(events, event)
	}
	events = append(events, shifts(values, segment)...)
	slices.SortFunc(events, func(a, b Event) int { return cmp.Compare(a.Index, b.Index) })
	return events
}

// shifts splits a segment where the means of its two sides differ most surely, and then each side.
func shifts(values []float64, segment []int) []Event {
	n := len(segment)
	if n < 2*shiftSide {
		return nil
	}
	// Running sums make each split cheap. Measuring from the first value keeps them exact enough.
	origin := math.Log(values[segment[0]])
	sums, squares := make([]float64, n+1), 0.0
	for i, index := range segment {
		y := math.Log(values[index]) - origin
		sums[i+1] = sums[i] + y
		squares += y * y
	}
	var split int
	var best, before, after float64
	for k := shiftSide; k <= n-shiftSide; k++ {
		left, right := float64(k), float64(n-k)
		a, b := sums[k]/left, (sums[n]-sums[k])/right
		within := max(0, squares-left*a*a-right*b*b)
		spread := max(leastSpread, math.Sqrt(within/float64(n-2)))
		if t := math.Abs(b-a) / (spread * math.Sqrt(1/left+1/right)); t > best {
			split, best, before, after = k, t, origin+a, origin+b
		}
	}
	if best < shiftT || math.Abs(after-before) < shiftSize {
		return nil
	}
	return slices.Concat(shifts(values, segment[:split]),
		[]Event{{segment[split], Shift, math.Exp(before), pct(after - before)}}, shifts(values, segment[split:]))
}
