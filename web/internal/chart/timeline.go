package chart

import (
	"fmt"
	"html/template"
	"math"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/analysis/overtime"
	"github.com/inferencex/ixw/internal/domain/metric"
)

// A Timeline is values over the intervals of a grid.
type Timeline struct {
	Title, Unit string
	overtime.Grid
	Clock  Clock
	Tracks []Track // later ones lie on top
}

// A Clock is a horizontal axis that timelines share, so that they can be read against each other.
type Clock struct {
	// Since completes "Minutes since".
	Since    string
	From, To float64 // in seconds
}

// A Track is one quantity. One without any value is left out.
type Track struct {
	Name   string
	Style  Style
	Values overtime.Line
}

func (t Track) values() []float64 {
	return slices.DeleteFunc(slices.Clone(t.Values), func(value float64) bool { return !Axis{}.shows(value) })
}

type drawnTimeline struct {
	Title, XTitle  string
	XScale, YScale scale
	Tracks         []drawnTrack
	Slices         []drawnSlice
}

type drawnTrack struct {
	Track
	// Line joins neighbours, and Dots has the values that it does not show.
	Line, Dots string
}

// A drawnSlice is an interval's tooltip.
type drawnSlice struct {
	Left, Width percent
	Tip         string
}

// Empty reports whether there is nothing to draw.
func (t *Timeline) Empty() bool {
	return !slices.ContainsFunc(t.Tracks, func(track Track) bool { return len(track.values()) > 0 })
}

// HTML draws a timeline that is not Empty, with its legend.
func (t *Timeline) HTML() (template.HTML, error) { return render("timeline", t.draw()) }

// unit returns the seconds of one unit of the axis, and its name.
func (c Clock) unit() (float64, string) {
	if c.To-c.From < 300 {
		return 1, "Seconds"
	}
	return 60, "Minutes"
}

func (t *Timeline) draw() *drawnTimeline {
	seconds, unit := t.Clock.unit()
	d := &drawnTimeline{Title: t.Title + " (" + t.Unit + ")", XTitle: unit + " since " + t.Clock.Since}
	d.XScale = Axis{Spacing: Fitted}.fit([]float64{t.Clock.From / seconds, t.Clock.To / seconds})
	var values []float64
	for _, track := range t.Tracks {
		values = append(values, track.values()...)
	}
	d.YScale = Axis{Spacing: FromZero}.fit(values).upright()
	left := func(interval float64) percent { return d.XScale.at((t.From + interval*t.Step) / seconds) }
	for _, track := range t.Tracks {
		if len(track.values()) > 0 {
			d.Tracks = append(d.Tracks, d.drawTrack(track, left))
		}
	}
	for i := range t.Intervals {
		if tip := t.tip(i); tip != "" {
			from, to := left(float64(i)), left(float64(i+1))
			d.Slices = append(d.Slices, drawnSlice{Left: from, Width: to - from, Tip: tip})
		}
	}
	return d
}

// drawTrack draws a track with many gaps as dots alone, since pieces of line would suggest a course that nobody measured.
func (d *drawnTimeline) drawTrack(track Track, left func(float64) percent) drawnTrack {
	has := func(i int) bool { return i >= 0 && i < len(track.Values) && Axis{}.shows(track.Values[i]) }
	sparse := 5*len(track.values()) < 4*len(track.Values)
	var line, dots strings.Builder
	for i, value := range track.Values {
		if !has(i) {
			continue
		}
		place := fmt.Sprint(left(float64(i)+0.5), ",", 100-d.YScale.at(value))
		switch {
		case sparse, !has(i-1) && !has(i+1):
			dots.WriteString("M" + place + "h0")
		case has(i - 1):
			line.WriteString("L" + place)
		default:
			line.WriteString("M" + place)
		}
	}
	return drawnTrack{Track: track, Line: line.String(), Dots: dots.String()}
}

// tip is empty for an interval without values.
func (t *Timeline) tip(interval int) string {
	var lines string
	for _, track := range t.Tracks {
		if interval < len(track.Values) && (Axis{}).shows(track.Values[interval]) {
			lines += "\n" + track.Name + ": " + metric.Number(track.Values[interval]) + " " + t.Unit
		}
	}
	if lines == "" {
		return ""
	}
	from := t.From + float64(interval)*t.Step
	return t.moment(from) + " to " + t.moment(from+t.Step) + lines
}

func (t *Timeline) moment(seconds float64) string {
	if unit, _ := t.Clock.unit(); unit == 1 {
		return metric.Fixed(seconds, 1) + " s"
	}
	sign := ""
	if seconds <= -0.5 {
		sign = "-"
	}
	whole := int64(math.Round(math.Abs(seconds)))
	return fmt.Sprintf("%s%d:%02d", sign, whole/60, whole%60)
}
