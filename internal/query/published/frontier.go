package published

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/metric"
	"github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

// A FrontierQuery asks for the frontiers of one model and workload.
type FrontierQuery struct {
	Filter query.Filter
	Day    time.Time // as published at the end of this day, or now
	analysis.Plane
	At float64 // an X at which to read each frontier, or 0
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
	points, err := q.load(ctx, s)
	if err != nil || len(points) == 0 {
		return nil, err
	}
	known := append(metricsOf(points), metric.Concurrency, metric.GPUs)
	if !slices.Contains(known, q.X) {
		return nil, unknownMetric("x", q.X, known)
	}
	if !slices.Contains(known, q.Y) {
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
		drawn := Draw(q.Plane, byHardware[hardware])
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
		slices.SortStableFunc(frontiers, func(a, b Frontier) int { return CompareFigures(a.At.Y, b.At.Y, q.LowerY) })
	}
	return frontiers, nil
}

// load returns the points that the query is about.
func (q FrontierQuery) load(ctx context.Context, s *store.Snapshot) ([]*domain.Point, error) {
	if q.Filter.Get("model") == "" {
		return nil, domain.Invalidf("model: expected a name")
	}
	hasISL, hasOSL := q.Filter["isl"] != nil, q.Filter["osl"] != nil
	agentic := strings.EqualFold(q.Filter.Get("benchmark_type"), domain.AgenticTraces)
	if hasISL != hasOSL || agentic == hasISL {
		return nil, domain.Invalidf("name one workload: isl and osl, or benchmark_type=agentic_traces")
	}
	sel, err := q.Filter.Results(ctx, s, query.Scope{Latest: true, AsOf: q.Day})
	if err != nil {
		return nil, err
	}
	return s.AllPoints(ctx, sel)
}

// CompareFigures is the order of a ranking. It puts those that are absent last.
func CompareFigures(a, b *float64, lowestFirst bool) int {
	switch {
	case a == nil || b == nil:
		return domain.CompareBool(a == nil, b == nil)
	case lowestFirst:
		return cmp.Compare(*a, *b)
	}
	return cmp.Compare(*b, *a)
}
