package chart

import (
	"fmt"
	"html/template"
	"math"
	"slices"
	"strings"
)

// A Plot is series of marks on two axes.
type Plot struct {
	// Title says what the plot shows to those who cannot see it.
	Title  string
	X, Y   Axis
	Series []Series // later ones lie on top
	Rules  []Rule
	// RuleLegend says what the rules stand for.
	RuleLegend string
	// Unhide keeps a mark from covering one of an earlier series, other than a reference.
	Unhide bool
}

// A Series is marks that a line joins in their order. Series of one name share an entry in the legend.
type Series struct {
	Name  string
	Style Style
	Marks []Mark
	// Course, if set, is where the line runs instead.
	Course []Place
}

// A Place is a position on both axes.
type Place struct{ X, Y float64 }

// A Mark is one measurement.
type Mark struct {
	X, Y float64
	// Tip is the tooltip: a heading, and further lines.
	Tip string
	// Label stands beside the mark where there is room.
	Label string
	Link  string
	Note  Note
	// Apart keeps the mark off its series' line.
	Apart bool
}

// A Rule is a vertical line. One that lies beyond the marks is left out.
type Rule struct {
	X                float64
	Tip, Label, Link string
}

type drawing struct {
	*Plot
	XScale, YScale scale
	Lines          []drawnSeries
	DrawnRules     []drawnMark
	Legend         []Series
	Notes          []Note
	// Hidden counts the marks that the axes cannot show.
	Hidden int
}

type drawnSeries struct {
	Style Style
	Path  string
	Marks []drawnMark
}

type drawnMark struct {
	Mark
	Left, Top percent
	// Around draws it as an outline around a mark that it would hide.
	Around bool
}

// HTML draws the plot with its legend.
func (p *Plot) HTML() (template.HTML, error) { return render("plot", p.draw()) }

func (p *Plot) shows(m Mark) bool { return p.X.shows(m.X) && p.Y.shows(m.Y) }

// courseOf returns the places that a series' line joins, as far as the axes show them.
func (p *Plot) courseOf(series Series) []Place {
	course := slices.Clone(series.Course)
	for _, m := range series.Marks {
		if series.Course == nil && !m.Apart {
			course = append(course, Place{X: m.X, Y: m.Y})
		}
	}
	return slices.DeleteFunc(course, func(place Place) bool { return !p.X.shows(place.X) || !p.Y.shows(place.Y) })
}

func (p *Plot) draw() *drawing {
	d := &drawing{Plot: p}
	var xs, ys []float64
	for _, series := range p.Series {
		for _, m := range series.Marks {
			if p.shows(m) {
				xs, ys = append(xs, m.X), append(ys, m.Y)
			} else {
				d.Hidden++
			}
		}
		for _, place := range p.courseOf(series) {
			xs, ys = append(xs, place.X), append(ys, place.Y)
		}
	}
	if len(xs) == 0 {
		return d
	}
	d.XScale, d.YScale = p.X.fit(xs), p.Y.fit(ys).upright()
	for _, series := range p.Series {
		d.add(series)
	}
	for _, rule := range p.Rules {
		if left := d.XScale.at(rule.X); left >= 0 && left <= 100 {
			d.DrawnRules = append(d.DrawnRules, drawnMark{Mark: Mark{Tip: rule.Tip, Label: rule.Label, Link: rule.Link}, Left: left})
		}
	}
	d.dropCrowdedLabels()
	return d
}

func (d *drawing) add(series Series) {
	drawn := drawnSeries{Style: series.Style}
	for _, m := range series.Marks {
		if !d.shows(m) {
			continue
		}
		placed := drawnMark{Mark: m, Left: d.XScale.at(m.X), Top: 100 - d.YScale.at(m.Y)}
		placed.Around = d.Unhide && d.wouldHide(placed)
		drawn.Marks = append(drawn.Marks, placed)
		if m.Note != (Note{}) && !slices.Contains(d.Notes, m.Note) {
			d.Notes = append(d.Notes, m.Note)
		}
	}
	if len(drawn.Marks) == 0 {
		return
	}
	var path []string
	for _, place := range d.courseOf(series) {
		path = append(path, fmt.Sprint(d.XScale.at(place.X), ",", 100-d.YScale.at(place.Y)))
	}
	drawn.Path = strings.Join(path, " ")
	d.Lines = append(d.Lines, drawn)
	if !slices.ContainsFunc(d.Legend, func(listed Series) bool { return listed.Name == series.Name }) {
		d.Legend = append(d.Legend, series)
	}
}

func (d *drawing) wouldHide(m drawnMark) bool {
	const near = 0.7 // percent of the plot, which is about half a mark
	for _, line := range d.Lines {
		for _, other := range line.Marks {
			if !line.Style.Reference && math.Abs(float64(other.Left-m.Left)) < near && math.Abs(float64(other.Top-m.Top)) < 2*near {
				return true
			}
		}
	}
	return false
}

// dropCrowdedLabels keeps, of labels that would overlap, the one that lies on top.
func (d *drawing) dropCrowdedLabels() {
	const width, height = 12, 6 // of a label on a phone, in percent
	var labelled []*drawnMark
	keepIfFree := func(m *drawnMark) {
		if m.Label == "" {
			return
		}
		if slices.ContainsFunc(labelled, func(o *drawnMark) bool {
			return math.Abs(float64(o.Left-m.Left)) < width && math.Abs(float64(o.Top-m.Top)) < height
		}) {
			m.Label = ""
		} else {
			labelled = append(labelled, m)
		}
	}
	for i := range d.DrawnRules {
		keepIfFree(&d.DrawnRules[i])
	}
	for _, line := range slices.Backward(d.Lines) {
		for i := range line.Marks {
			keepIfFree(&line.Marks[i])
		}
	}
}
