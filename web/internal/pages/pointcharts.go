package pages

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/inferencex/ixw/internal/analysis/overtime"
	"github.com/inferencex/ixw/internal/analysis/telemetry"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/metric"
	"github.com/inferencex/ixw/internal/domain/trace"
	"github.com/inferencex/ixw/internal/query/gpus"
	"github.com/inferencex/ixw/internal/query/traces"
	"github.com/inferencex/ixw/web/internal/chart"
)

// A chartSection is one kind of a point's records. Without charts, its Text says what is missing.
type chartSection struct {
	Anchor, Title, Text string
	Charts              []*chart.Timeline
}

var (
	mainStyle   = chart.Style{Hue: 1}
	secondStyle = chart.Style{Hue: 2, Reference: true}
	badStyle    = chart.Style{Hue: 6, Dotted: true}
	quietStyle  = chart.Style{Reference: true}
)

// A canvas adds charts of one grid to a section.
type canvas struct {
	section *chartSection
	grid    overtime.Grid
	clock   chart.Clock
}

func (c canvas) add(title, unit string, tracks ...chart.Track) {
	timeline := &chart.Timeline{Title: title, Unit: unit, Grid: c.grid, Clock: c.clock, Tracks: tracks}
	if !timeline.Empty() {
		c.section.Charts = append(c.section.Charts, timeline)
	}
}

func track(name string, style chart.Style, values overtime.Line) chart.Track {
	return chart.Track{Name: name, Style: style, Values: values}
}

func (r *request) chartsOf(ctx context.Context, p *domain.Point) (sections []chartSection, err error) {
	if p.Workload.Agentic() {
		requests, server, err := r.traceOf(ctx, p)
		if err != nil {
			return nil, err
		}
		sections = requests.beside(server)
	}
	artifacts, err := gpus.OfPoint(ctx, r.snapshot, p.ID)
	if err != nil {
		return nil, err
	}
	var series []*gpus.Series
	for _, artifact := range artifacts {
		readings, err := artifact.Read(ctx, r.snapshot)
		if err != nil {
			return nil, err
		}
		series = append(series, readings.Series...)
	}
	return append(sections, gpuSection(series)), nil
}

// A replay is a trace's requests, or the zero value for none.
type replay struct {
	*traces.Course
	startNs int64
}

// traceOf returns nil for the server's metrics where there are none.
func (r *request) traceOf(ctx context.Context, p *domain.Point) (requests replay, server *trace.Charts, err error) {
	t, err := traces.Of(ctx, r.snapshot, p.ID)
	if err == nil && t.Timeline != nil {
		requests.startNs = t.Timeline.StartNs
		requests.Course, err = t.Course(ctx, r.snapshot)
	}
	if err == nil {
		server, err = t.Charts(ctx, r.snapshot, p)
	}
	if errors.Is(err, domain.ErrNotFound) {
		err = nil
	}
	return requests, server, err
}

// beside puts requests and server on one clock, unless their times have nothing in common.
func (r replay) beside(server *trace.Charts) []chartSection {
	var clock chart.Clock
	if r.Course != nil {
		clock = chart.Clock{Since: "the first request", To: r.To()}
	}
	if server == nil {
		return []chartSection{r.section(clock), serverSection(nil, 0, clock)}
	}
	start := time.Duration(server.StartNs - r.startNs).Seconds()
	end := start + server.DurationS
	if r.Course == nil || start > clock.To || end < 0 {
		return []chartSection{r.section(clock), serverSection(server, 0, chart.Clock{Since: "the first reading", To: server.DurationS})}
	}
	clock.From, clock.To = min(start, 0), max(end, clock.To)
	return []chartSection{r.section(clock), serverSection(server, start, clock)}
}

func (r replay) section(clock chart.Clock) chartSection {
	s := chartSection{Anchor: "requests", Title: "Requests over time", Text: "No requests are stored for this point."}
	if r.Course == nil {
		return s
	}
	s.Text = fmt.Sprintf("%s answered, %s failed or cancelled, and %s in the warm-up. "+
		"A trace has only the requests that ended. Times and lengths are of those sent in each interval of %s\u00a0s.",
		whole(r.Answered.Requests), whole(r.Unanswered.Requests), whole(r.WarmUp.Requests), metric.Fixed(r.Step, 1))
	c := canvas{section: &s, grid: r.Grid, clock: clock}
	c.add("In flight, on average", "requests",
		track("Warm-up", quietStyle, r.WarmUp.InFlight.Line),
		track("Answered", mainStyle, r.Answered.InFlight.Line),
		track("Failed or cancelled", badStyle, r.Unanswered.InFlight.Line))
	spread := func(title, unit string, values traces.Spread) {
		c.add(title, unit, track("90th percentile", secondStyle, values.P90), track("Median", mainStyle, values.Median))
	}
	spread("Time to the first token", "s", r.TTFTSeconds)
	spread("Time per output token", "ms", r.TPOTMs)
	spread("Input length", "tokens", r.ISL)
	spread("Output length", "tokens", r.OSL)
	return s
}

func whole(n int) string { return metric.Fixed(float64(n), 0) }

// serverSection takes the time on the clock at which the server's metrics start.
func serverSection(server *trace.Charts, start float64, clock chart.Clock) chartSection {
	s := chartSection{Anchor: "server", Title: "Cache and queue", Text: "No metrics of the server are stored for this point."}
	if server == nil {
		return s
	}
	grid := overtime.NewGrid(start, start+server.DurationS, server.Slices)
	mean := func(line trace.Line, scale float64) overtime.Line {
		values := grid.Values()
		for _, sample := range line {
			values.Add(start+sample.T, new(sample.Value*scale))
		}
		return values.Mean()
	}
	running, waiting := grid.Values(), grid.Values()
	for _, queue := range server.QueueDepth {
		running.Add(start+queue.T, &queue.Running)
		waiting.Add(start+queue.T, &queue.Waiting)
	}
	c := canvas{section: &s, grid: grid, clock: clock}
	c.add("KV cache in use", "%",
		track("Host memory", secondStyle, mean(server.HostKVCacheUsage, 100)),
		track("GPU memory", mainStyle, mean(server.KVCacheUsage, 100)))
	c.add("In the server", "requests", track("Running", mainStyle, running.Mean()), track("Waiting", secondStyle, waiting.Mean()))
	c.add("Prefix cache hit rate", "%", track("Hits among the tokens looked up", mainStyle, mean(server.PrefixCacheHitRate, 100)))
	c.add("Input", "tok/s",
		track("All", mainStyle, mean(server.PrefillTPS, 1)),
		track("From the cache", secondStyle, mean(server.PrefixCacheHitsTPS, 1)))
	c.add("Output", "tok/s", track("Generated", mainStyle, mean(server.DecodeTPS, 1)))
	if len(s.Charts) > 0 {
		s.Text = "As the server reports them, warm-up included. Each value is the mean of an interval of " + metric.Fixed(grid.Step, 1) + " s."
	}
	return s
}

func gpuSection(series []*gpus.Series) chartSection {
	s := chartSection{Anchor: "gpus", Title: "GPU readings", Text: "No GPU readings are stored for this point."}
	course := gpus.CourseOf(series, telemetry.Power, telemetry.GPUUtil, telemetry.Temperature)
	if course == nil {
		return s
	}
	s.Text = domain.Count(course.GPUs, "GPU") + " over the whole job, which includes starting the server."
	c := canvas{section: &s, grid: course.Grid, clock: chart.Clock{Since: course.Start.Format("15:04:05 UTC"), To: course.To()}}
	band := func(title, unit string, b gpus.Band) {
		c.add(title, unit, track("Highest GPU", secondStyle, b.Highest), track("Lowest GPU", quietStyle, b.Lowest), track("Mean", mainStyle, b.Mean))
	}
	band("Power per GPU", "W", course.Bands[telemetry.Power])
	band("Utilisation", "%", course.Bands[telemetry.GPUUtil])
	band("Temperature", "°C", course.Bands[telemetry.Temperature])
	return s
}
