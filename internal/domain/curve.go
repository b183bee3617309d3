package domain

import (
	"cmp"
	"fmt"
	"strings"
)

// The benchmark types.
const (
	SingleTurn    = "single_turn"
	AgenticTraces = "agentic_traces"
)

// A Workload is the input and output length in tokens. The zero Workload is
// the agentic one, which replays traces of any length.
type Workload struct{ ISL, OSL int }

// Agentic reports whether the workload replays agentic traces.
func (w Workload) Agentic() bool { return w == Workload{} }

// BenchmarkType returns SingleTurn or AgenticTraces.
func (w Workload) BenchmarkType() string {
	if w.Agentic() {
		return AgenticTraces
	}
	return SingleTurn
}

// Label returns "8192/1024" or "agentic".
func (w Workload) Label() string {
	if w.Agentic() {
		return "agentic"
	}
	return fmt.Sprintf("%d/%d", w.ISL, w.OSL)
}

// Compare orders workloads by length, the agentic one last.
func (w Workload) Compare(o Workload) int {
	return cmp.Or(CompareBool(w.Agentic(), o.Agentic()), cmp.Compare(w.ISL, o.ISL), cmp.Compare(w.OSL, o.OSL))
}

// A Serving is the way a model is served. It splits fixed-length results into
// curves, and agentic results only into lines.
type Serving struct {
	SpecMethod  string
	Disagg      bool
	OffloadMode string
}

// Words lists what sets the serving apart from the plainest one.
func (s Serving) Words() []string {
	var words []string
	if s.SpecMethod != "" && s.SpecMethod != "none" {
		words = append(words, s.SpecMethod)
	}
	if s.Disagg {
		words = append(words, "disagg")
	}
	if s.OffloadMode != "" && s.OffloadMode != "off" {
		words = append(words, "offload")
	}
	return words
}

// A Curve names the points that a newer run replaces as a whole.
type Curve struct {
	Model, Hardware, Framework, Precision string
	Workload
	Serving // zero on an agentic curve
}

func curveOf(c *Config, w Workload, offloadMode string) Curve {
	curve := Curve{Model: c.Model, Hardware: c.Hardware, Framework: c.Framework, Precision: c.Precision, Workload: w}
	if !w.Agentic() {
		curve.Serving = Serving{c.SpecMethod, c.Disagg, offloadMode}
	}
	return curve
}

// Label names the curve in a sentence, such as "qwen3.5 h100 sglang fp8 mtp 8192/1024".
func (c Curve) Label() string {
	words := append([]string{c.Model, c.Hardware, c.Framework, c.Precision}, c.Words()...)
	return strings.Join(append(words, c.Workload.Label()), " ")
}

// Compare orders curves by their own fields.
func (c Curve) Compare(o Curve) int {
	return cmp.Or(
		cmp.Compare(c.Model, o.Model), cmp.Compare(c.Hardware, o.Hardware), cmp.Compare(c.Framework, o.Framework),
		cmp.Compare(c.Precision, o.Precision), CompareBool(c.Agentic(), o.Agentic()), cmp.Compare(c.SpecMethod, o.SpecMethod),
		CompareBool(c.Disagg, o.Disagg), cmp.Compare(c.OffloadMode, o.OffloadMode), c.Workload.Compare(o.Workload))
}

// A Shape is what points of one curve must share to be compared with each other.
type Shape struct {
	Topology
	Serving
	Settings Settings
}

// LabelOn names the topology and the settings, and the serving too where the curve does not.
func (s Shape) LabelOn(curve Curve) string {
	layout := append([]string{s.Label()}, s.Settings.words(dataParallel, weightParallel)...)
	words := []string{strings.Join(layout, " ")}
	if curve.Agentic() {
		words = append(words, s.Words()...)
	}
	words = append(words, s.Settings.words(offloadTier, offloadBackend, router, kvTransfer, specAlgorithm, draftModel, arrivals)...)
	return strings.Join(words, ", ")
}

// A Line is the points of one curve and run that share a config key and a shape.
type Line struct {
	Curve     Curve
	Shape     Shape
	ConfigKey string
	// Details is its points' own, where nothing else tells the line from another.
	Details string
	Points  []*Point
}

// Label names the line within its curve.
func (l *Line) Label() string {
	if l.Details == "" {
		return l.Shape.LabelOn(l.Curve)
	}
	return l.Shape.LabelOn(l.Curve) + ", " + l.Details
}

// Lines groups points into lines, keeping the order of first appearance.
func Lines(points []*Point) []*Line {
	var lines []*Line
	for _, line := range groupLines(points, func(*Point) string { return "" }) {
		if variesDetails(line.Points) {
			lines = append(lines, groupLines(line.Points, (*Point).Details)...)
		} else {
			lines = append(lines, line)
		}
	}
	return lines
}

func groupLines(points []*Point, detailsOf func(*Point) string) []*Line {
	type key struct {
		curve              Curve
		shape              Shape
		configKey, details string
	}
	var lines []*Line
	index := map[key]*Line{}
	for _, p := range points {
		k := key{p.Curve(), p.Shape(), p.Key.Name, detailsOf(p)}
		line := index[k]
		if line == nil {
			line = &Line{Curve: k.curve, Shape: k.shape, ConfigKey: k.configKey, Details: k.details}
			index[k], lines = line, append(lines, line)
		}
		line.Points = append(line.Points, p)
	}
	return lines
}

// variesDetails reports whether two points of one concurrency differ in their details.
func variesDetails(points []*Point) bool {
	byConc := make(map[int]*Point, len(points))
	for _, p := range points {
		if other := byConc[p.Conc]; other != nil && other.Details() != p.Details() {
			return true
		}
		byConc[p.Conc] = p
	}
	return false
}

// ByCurve groups points by their curve.
func ByCurve(points []*Point) map[Curve][]*Point {
	curves := map[Curve][]*Point{}
	for len(points) > 0 { // Neighbours mostly share their curve, and hashing one is dear.
		curve, n := points[0].Curve(), 1
		for n < len(points) && points[n].Curve() == curve {
			n++
		}
		curves[curve], points = append(curves[curve], points[:n]...), points[n:]
	}
	return curves
}
