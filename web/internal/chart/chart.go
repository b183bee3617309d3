// Package chart draws SVG on the server.
//
// Positions are percentages of the plot, so a chart fills any width while its text
// and marks keep their size. Colours are classes, which the style sheet fills for each theme.
package chart

import (
	_ "embed"
	"html/template"
	"strings"
)

// A Style tells a series from the others by colour and by shape, so that it also does for readers who see no colour.
type Style struct {
	// Hue counts from 1 and repeats after Hues. 0 is grey.
	Hue   int
	Shape int
	// Reference draws hollow marks on a dashed line.
	Reference bool
	// Dotted tells a series from an earlier one of the same hue.
	Dotted bool
}

// Hues is the number of colours in the style sheet.
const Hues = 7

// Nth returns the style of the series with that index. Colours and shapes repeat at different rates.
func Nth(i int) Style { return Style{Hue: i%Hues + 1, Shape: i, Dotted: i >= Hues} }

var shapes = []string{
	"M-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0z", // circle
	"M-4-4h8v8h-8z",                   // square
	"M0-5.5l5.5 9.5h-11z",             // triangle
	"M0-5.7l5.7 5.7-5.7 5.7-5.7-5.7z", // diamond
	"M0 5.5l5.5-9.5h-11z",             // triangle on its tip
}

// Outline is the mark's SVG path.
func (s Style) Outline() string { return shapes[s.Shape%len(shapes)] }

// HTML draws the style as a legend does.
func (s Style) HTML() (template.HTML, error) { return render("key", s) }

// A Note draws attention to a mark. The zero Note draws none.
type Note struct {
	Kind   string // its class
	Legend string
	// Outline is an SVG path around the mark.
	Outline string
}

const (
	ring    = "M-10 0a10 10 0 1 0 20 0a10 10 0 1 0-20 0z"
	diamond = "M0-12l12 12-12 12-12-12z"
)

// The notes.
var (
	Outlier = Note{"alert", "Outlier, left off the line", ring}
	Flagged = Note{"doubt", "Flagged", ring}
	Added   = Note{"added", "New point", "M-6-8h12l2 2v12l-2 2h-12l-2-2v-12z"}
	Lost    = Note{"lost", "Lost point", "M-7-7l14 14m0-14l-14 14"}
	Step    = Note{"step", "Step or shift", diamond}
	Blip    = Note{"alert", "Blip", ring}
	Limit   = Note{"limit", "At least this good", "M-7-6l7-7 7 7"}
	Open    = Note{"open", "Unconfirmed change", diamond}
)

//go:embed chart.html
var source string

var templates = template.Must(template.New("").Parse(source))

func render(name string, data any) (template.HTML, error) {
	var out strings.Builder
	err := templates.ExecuteTemplate(&out, name, data)
	return template.HTML(out.String()), err // html/template has escaped it.
}
