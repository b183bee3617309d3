package domain

import "slices"

// A Layer is one run's points on one curve.
type Layer struct {
	Run    *Run
	Points []*Point
}

// A Stack is a curve as one run leaves it: that run's layer first, then the
// layers ranked below it, which only an append-only run draws on.
type Stack []Layer

// NewStack sorts the points of one curve into layers.
func NewStack(points []*Point) Stack {
	slices.SortFunc(points, func(a, b *Point) int {
		if a.Run != b.Run {
			return b.Run.CompareRank(a.Run)
		}
		return a.Compare(b)
	})
	var stack Stack
	for _, p := range points {
		if len(stack) == 0 || stack[len(stack)-1].Run != p.Run {
			stack = append(stack, Layer{Run: p.Run})
		}
		layer := &stack[len(stack)-1]
		layer.Points = append(layer.Points, p)
	}
	return stack
}

// Winner returns the run that decides the curve.
func (s Stack) Winner() *Run { return s[0].Run }

// Points returns the winner's points and those it inherits.
func (s Stack) Points() []*Point {
	layers := s.Contributing()
	if len(layers) == 1 {
		return layers[0].Points
	}
	var points []*Point
	taken := map[Identity]bool{}
	for _, layer := range layers {
		for _, p := range layer.Points {
			id := p.Identity()
			id.Image = "" // The layers agree on images already.
			if !taken[id] {
				taken[id] = true
				points = append(points, p)
			}
		}
	}
	return points
}

// Contributing returns the layers that make up the curve. An append-only run
// extends the run below it as long as their images agree; the first ordinary
// run, or the first disagreement, ends the chain.
func (s Stack) Contributing() Stack {
	if !s.Winner().AppendOnly {
		return s[:1]
	}
	images := map[Serving]string{}
	for i, layer := range s {
		if !layer.agreesWith(images) {
			return s[:max(i, 1)]
		}
		if !layer.Run.AppendOnly {
			return s[:i+1]
		}
	}
	return s
}

// agreesWith records the layer's image for each part of the curve, and reports
// whether every point has the one image that its part has had so far.
func (l Layer) agreesWith(images map[Serving]string) bool {
	return !slices.ContainsFunc(l.Points, func(p *Point) bool {
		part := Serving{Disagg: p.Config.Disagg, OffloadMode: p.OffloadMode}
		if _, seen := images[part]; !seen {
			images[part] = p.Image.Canonical
		}
		return p.Image.Canonical == "" || images[part] != p.Image.Canonical
	})
}

// A Standing says which run decides a curve, without its points.
type Standing struct {
	Curve      Curve
	RunID      int64
	Attempt    int
	ConfigKeys []string // of that run, and of those that it extends
}
