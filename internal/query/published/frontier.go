package published

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/metric"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

// A FrontierQuery asks for the frontiers of one model and workload. Zero fields narrow nothing.
type FrontierQuery struct {
	Models   []string
	Workload domain.Workload
	Day      time.Time // as published at the end of this day

	Hardware, Framework, Precision, SpecMethod string
	Disagg                                     *bool

	X, Y string  // metrics; by default interactivity and throughput
	At   float64 // an X at which to read each frontier
}

// A Frontier is the published points of one hardware that no other of it beats on both axes.
type Frontier struct {
	Hardware string          `json:"hardware"`
	XMetric  string          `json:"x_metric"`
	YMetric  string          `json:"y_metric"`
	Points   []FrontierPoint `json:"points" doc:"By ascending x. Outliers are left out"`
	At       *Reading        `json:"at" doc:"Null unless asked for"`
}

// A FrontierPoint is a point with its place on the two axes.
type FrontierPoint struct {
	X     float64 `json:"x"`
	Y     float64 `json:"y"`
	Label string  `json:"label" doc:"Its curve and topology"`
	view.Point
}

// A Reading is a frontier's value at one X.
type Reading struct {
	X            float64  `json:"x"`
	Y            *float64 `json:"y" doc:"Null outside the measured range, since nothing is extrapolated"`
	Interpolated bool     `json:"interpolated"`
	Evidence     []string `json:"evidence" doc:"The ids of the point measured there, or of the two around it"`
	Reason       string   `json:"reason"`
}

// Frontiers returns one frontier for each hardware: the best at q.At first, and otherwise by name.
func Frontiers(ctx context.Context, s *store.Snapshot, q FrontierQuery) ([]Frontier, error) {
	q.X, q.Y = cmp.Or(q.X, domain.Interactivity), cmp.Or(q.Y, domain.Throughput)
	points, err := q.load(ctx, s)
	if err != nil || len(points) == 0 {
		return nil, err
	}
	if known := metricsOf(points); !slices.Contains(known, q.X) {
		return nil, unknownMetric("x", q.X, known)
	} else if !slices.Contains(known, q.Y) {
		return nil, unknownMetric("y", q.Y, known)
	}
	var current map[int64]bool
	if !q.Day.IsZero() {
		if current, err = s.AreCurrent(ctx, points); err != nil {
			return nil, err
		}
	}
	byHardware := map[string][]*domain.Point{}
	for _, p := range points {
		byHardware[p.Config.Hardware] = append(byHardware[p.Config.Hardware], p)
	}
	var frontiers []Frontier
	for _, hardware := range slices.Sorted(maps.Keys(byHardware)) {
		drawn := Plane{q.X, q.Y, metric.Of(q.X).LowerIsBetter(), metric.Of(q.Y).LowerIsBetter()}.Draw(byHardware[hardware])
		if len(drawn.Best) == 0 {
			continue
		}
		f := Frontier{Hardware: hardware, XMetric: q.X, YMetric: q.Y}
		for _, xy := range drawn.Best {
			p := drawn.Points[xy.Index]
			label := p.Curve().Label() + ", " + p.Shape().LabelOn(p.Curve())
			f.Points = append(f.Points, FrontierPoint{xy.X, xy.Y, label, view.PointOf(p, current == nil || current[p.ID])})
		}
		if q.At > 0 {
			f.At, _ = drawn.Read(q.At)
		}
		frontiers = append(frontiers, f)
	}
	if q.At > 0 {
		slices.SortStableFunc(frontiers, func(a, b Frontier) int { return a.At.compare(b.At, metric.Of(q.Y).LowerIsBetter()) })
	}
	return frontiers, nil
}

// load returns the points that the query is about.
func (q FrontierQuery) load(ctx context.Context, s *store.Snapshot) ([]*domain.Point, error) {
	stacks, err := s.Stacks(ctx, store.CurveSet{Models: q.Models, Workload: &q.Workload}, store.Moment{Day: q.Day})
	if err != nil {
		return nil, err
	}
	fits := func(wanted, value string) bool { return wanted == "" || wanted == value }
	var points []*domain.Point
	for _, stack := range stacks {
		for _, p := range stack.Points() {
			if c := &p.Config; fits(q.Hardware, c.Hardware) && fits(q.Framework, c.Framework) && fits(q.Precision, c.Precision) &&
				fits(q.SpecMethod, c.SpecMethod) && (q.Disagg == nil || *q.Disagg == c.Disagg) {
				points = append(points, p)
			}
		}
	}
	return points, s.LabelKinks(ctx, points)
}

// compare orders the better reading first, and those with no value last.
func (r *Reading) compare(o *Reading, lowerIsBetter bool) int {
	switch {
	case r.Y == nil || o.Y == nil:
		return domain.CompareBool(r.Y == nil, o.Y == nil)
	case lowerIsBetter:
		return cmp.Compare(*r.Y, *o.Y)
	}
	return cmp.Compare(*o.Y, *r.Y)
}
