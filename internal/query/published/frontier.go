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
	"github.com/inferencex/ixw/internal/domain/catalog"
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
	// AnyInteractivity replaces X by the kind of interactivity that the most hardware has, since some agentic results lack medians.
	AnyInteractivity bool

	At      float64 // an X at which to read each frontier, or 0
	Pricing Pricing
	// Own are a run's points of that model and workload, to be laid over the published ones as frontiers of their own.
	Own []*domain.Point
}

// A Frontier is the published points of one hardware that no other of it beats on both axes.
type Frontier struct {
	Hardware string          `json:"hardware"`
	Name     string          `json:"name" doc:"The hardware's display name"`
	Vendor   *string         `json:"vendor"`
	Own      bool            `json:"own" doc:"It is of the run that is laid over the published frontiers"`
	Basis    *string         `json:"basis" doc:"Which GPUs a rate on the axes counts. A point's metrics stay as its producer stated them"`
	XMetric  string          `json:"x_metric"`
	YMetric  string          `json:"y_metric"`
	Points   []FrontierPoint `json:"points" doc:"By ascending x. Outliers are left out"`
	At       *Reading        `json:"at" doc:"Null unless asked for"`

	Drawing Drawing `json:"-"`
}

// A FrontierPoint is a point with its place on the two axes.
type FrontierPoint struct {
	X     float64 `json:"x"`
	Y     float64 `json:"y"`
	Label string  `json:"label" doc:"Its curve and topology"`
	view.Point
}

// Frontiers returns one frontier for each hardware: the best at q.At first, and otherwise by name.
func Frontiers(ctx context.Context, s *store.Snapshot, q FrontierQuery) ([]Frontier, error) {
	points, err := q.load(ctx, s)
	if err != nil {
		return nil, err
	}
	names, err := s.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	all := slices.Concat(points, q.Own)
	if q.AnyInteractivity {
		q.Plane = analysis.PlaneOf(sharedInteractivity(all), q.Y)
	}
	if err := q.checkAxesAndPrices(names, all); err != nil {
		return nil, err
	}
	return q.rank(ctx, s, names, points)
}

func sharedInteractivity(points []*domain.Point) string {
	var measured [][]string
	for _, ofHardware := range groupByHardware(points) {
		measured = append(measured, metricsOf(ofHardware))
	}
	return metric.SharedInteractivity(measured)
}

func groupByHardware(points []*domain.Point) map[string][]*domain.Point {
	groups := map[string][]*domain.Point{}
	for _, p := range points {
		groups[p.Config.Hardware] = append(groups[p.Config.Hardware], p)
	}
	return groups
}

func (q FrontierQuery) checkAxesAndPrices(names *catalog.Catalog, points []*domain.Point) error {
	if len(points) == 0 {
		return nil
	}
	known := append(metricsOf(points), metric.Concurrency, metric.GPUs)
	if !slices.Contains(known, q.X) {
		return unknownMetric("x", q.X, known)
	}
	if !slices.Contains(known, q.Y) {
		return unknownMetric("y", q.Y, known)
	}
	return q.Pricing.check(names, points)
}

func (q FrontierQuery) rank(ctx context.Context, s *store.Snapshot, names *catalog.Catalog, points []*domain.Point) (frontiers []Frontier, err error) {
	var current map[int64]bool
	if !q.Day.IsZero() || len(q.Own) > 0 {
		current, err = s.AreCurrent(ctx, slices.Concat(points, q.Own))
		if err != nil {
			return nil, err
		}
	}
	frontiers = q.draw(names, points, current)
	for _, f := range q.draw(names, q.Own, current) {
		f.Own = true
		frontiers = append(frontiers, f)
	}
	if q.At > 0 {
		Rank(frontiers, func(f Frontier) *Reading { return f.At }, q.LowerY)
	}
	return frontiers, nil
}

// draw takes all points for current ones if current is nil.
func (q FrontierQuery) draw(names *catalog.Catalog, points []*domain.Point, current map[int64]bool) (frontiers []Frontier) {
	byHardware := groupByHardware(points)
	for _, hardware := range slices.Sorted(maps.Keys(byHardware)) {
		drawn := Draw(q.Plane, byHardware[hardware])
		if len(drawn.Best) == 0 {
			continue
		}
		chip, _ := names.Chip(hardware)
		f := Frontier{Hardware: hardware, Name: cmp.Or(chip.Name, hardware), Vendor: view.Optional(chip.Vendor),
			XMetric: q.X, YMetric: q.Y, Basis: view.Optional(drawn.Basis()), Drawing: drawn}
		for _, xy := range drawn.Best {
			p := drawn.Points[xy.Index]
			label := p.Curve().Label() + ", " + p.Shape().LabelOn(p.Curve())
			f.Points = append(f.Points, FrontierPoint{X: xy.X, Y: xy.Y, Label: label, Point: view.PointOf(p, current == nil || current[p.ID])})
		}
		if q.At > 0 {
			f.At = q.Pricing.appraise(names, drawn.Read(q.At))
		}
		frontiers = append(frontiers, f)
	}
	return frontiers
}

func (q FrontierQuery) checkSubject() error {
	if q.Filter.Get("model") == "" {
		return domain.Invalidf("model: expected a name")
	}
	hasISL, hasOSL := q.Filter["isl"] != nil, q.Filter["osl"] != nil
	agentic := strings.EqualFold(q.Filter.Get("benchmark_type"), domain.AgenticTraces)
	if hasISL != hasOSL || agentic == hasISL {
		return domain.Invalidf("name one workload: isl and osl, or benchmark_type=agentic_traces")
	}
	return nil
}

// load returns the published points that the query is about.
func (q FrontierQuery) load(ctx context.Context, s *store.Snapshot) ([]*domain.Point, error) {
	if err := q.checkSubject(); err != nil {
		return nil, err
	}
	sel, err := q.Filter.Results(ctx, s, query.Scope{Latest: true, AsOf: q.Day})
	if err != nil {
		return nil, err
	}
	return s.AllPoints(ctx, sel)
}
