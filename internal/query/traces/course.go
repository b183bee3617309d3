package traces

import (
	"context"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/inferencex/ixw/internal/analysis/overtime"
	"github.com/inferencex/ixw/internal/domain/trace"
	"github.com/inferencex/ixw/internal/store"
)

// A Course is a trace's requests over time, in a size that does not grow with them. Its times are seconds after the timeline's start.
type Course struct {
	overtime.Grid
	// Each request is in one of these three.
	Answered, Unanswered, WarmUp Share
	// These are of the measured requests, by when they were sent.
	TTFTSeconds, TPOTMs, ISL, OSL Spread
}

// A Share is some of the requests: their number, and how many were in flight.
type Share struct {
	Requests int
	InFlight *overtime.Occupancy
}

// A Spread is the middle and the tail of each interval. Only one with ten values has a tail.
type Spread struct{ Median, P90 overtime.Line }

func spreadOf(values *overtime.Values) Spread {
	return Spread{Median: values.Percentile(0.5, 1), P90: values.Percentile(0.9, 10)}
}

// courses holds them by the hash of their timeline, since a large one takes seconds to read, and each search of a log shows it again.
var courses, _ = lru.New[string, *Course](128) // It refuses only a size below 1.

// Course returns nil for a trace without a timeline. Callers share the result.
func (t *Trace) Course(ctx context.Context, from store.Contents) (*Course, error) {
	if t.Timeline == nil {
		return nil, nil
	}
	key := string(t.TimelineJSON().SHA256)
	if known, found := courses.Get(key); found {
		return known, nil
	}
	grid := overtime.NewGrid(0, t.Timeline.DurationS, overtime.MostIntervals)
	c := &Course{Grid: grid}
	c.Answered.InFlight, c.Unanswered.InFlight, c.WarmUp.InFlight = grid.Occupancy(), grid.Occupancy(), grid.Occupancy()
	ttft, tpot, isl, osl := grid.Values(), grid.Values(), grid.Values(), grid.Values()
	err := t.EachRequest(ctx, from, func(r *trace.Request) error {
		sent := time.Duration(r.Start).Seconds()
		share := c.shareOf(r)
		share.Requests++
		share.InFlight.Add(sent, time.Duration(r.End).Seconds())
		if r.Measured() {
			if r.TTFTMs != nil {
				ttft.Add(sent, new(*r.TTFTMs/1000))
			}
			tpot.Add(sent, r.TPOTMs)
			isl.Add(sent, r.ISL)
			osl.Add(sent, r.OSL)
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	c.TTFTSeconds, c.TPOTMs, c.ISL, c.OSL = spreadOf(ttft), spreadOf(tpot), spreadOf(isl), spreadOf(osl)
	courses.Add(key, c)
	return c, nil
}

func (c *Course) shareOf(r *trace.Request) *Share {
	switch {
	case r.Cancelled, r.Failed():
		return &c.Unanswered
	case !r.Measured():
		return &c.WarmUp
	}
	return &c.Answered
}
