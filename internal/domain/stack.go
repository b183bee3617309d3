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
	above := measured{}
	for _, layer := range layers {
		for _, p := range layer.Points {
			if !above.covers(p) {
				points = append(points, p)
			}
		}
		for _, p := range layer.Points {
			above.add(p)
		}
	}
	return points
}

// A place is where a point lies on its curve.
type place struct {
	config      Config
	conc        int
	offloadMode string
}

func placeOf(p *Point) place { return place{p.Config, p.Conc, p.OffloadMode} }

// measured holds the fingerprints of points, by place and settings.
type measured map[place]map[Settings]map[string]bool

func (m measured) add(p *Point) {
	at, settings := placeOf(p), p.Settings()
	if m[at] == nil {
		m[at] = map[Settings]map[string]bool{}
	}
	if m[at][settings] == nil {
		m[at][settings] = map[string]bool{}
	}
	m[at][settings][p.Fingerprint] = true
}

// covers reports whether p has been measured again. Rows have gained fields over time, so only what both state can differ.
func (m measured) covers(p *Point) bool {
	own := p.Settings()
	for settings, fingerprints := range m[placeOf(p)] {
		if settings.Agrees(own) && (p.Fingerprint == "" || fingerprints[""] || fingerprints[p.Fingerprint]) {
			return true
		}
	}
	return false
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
