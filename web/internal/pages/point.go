package pages

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/metric"
	"github.com/inferencex/ixw/internal/query/serverlog"
	"github.com/inferencex/ixw/internal/query/view"
)

const pointRoute = "/points/:id"

func pointURL(id string) string { return "/points/" + id }

// linkTo returns "" for no point.
func linkTo(id *string) string {
	if id == nil {
		return ""
	}
	return pointURL(*id)
}

// leadingMetrics open a point's page, as far as it has them.
var leadingMetrics = []string{domain.Throughput, domain.Interactivity, "median_ttft", "median_e2el", "p90_e2e_norm_intvty", "mean_trace_cache_hit_rate"}

type pointBody struct {
	view.Point
	Record     domain.Record
	CurveLabel string
	LineLabel  string
	// Review is the address of the review that has the point.
	Review string
	// Replaced says that the attempt which its run is read as does not have it.
	Replaced bool
	// Failures is a sentence if requests have failed.
	Failures string

	Leading, All []reading
	Settings     map[string]string
	Commands     []serverlog.Command
	Sections     []chartSection
	Log          *logView
	Data         []link
}

// A reading is a metric with its value.
type reading struct {
	metric.Metric
	Value float64
}

func pointPage(ctx context.Context, r *request) (*page, error) {
	p, err := r.point(ctx)
	if err != nil {
		return nil, err
	}
	current, err := r.snapshot.AreCurrent(ctx, []*domain.Point{p})
	if err != nil {
		return nil, err
	}
	body := describePoint(p, current[p.ID])
	result := &page{template: "point", Title: body.CurveLabel + ", conc " + strconv.Itoa(p.Conc), Body: body, json: body.Point, table: body.table}
	if r.Query.Get("format") != "" {
		return result, nil
	}
	body.Commands, err = serverlog.Commands(ctx, r.snapshot, p.ID)
	if err != nil {
		return nil, err
	}
	body.Sections, err = r.chartsOf(ctx, p)
	if err != nil {
		return nil, err
	}
	body.Log, err = r.logOf(ctx, p.ID)
	return result, err
}

// point returns the one that the address names, whatever its status.
func (r *request) point(ctx context.Context) (*domain.Point, error) {
	id, err := strconv.ParseInt(r.pointID, 10, 64)
	if err != nil {
		return nil, domain.Invalidf("a point's id is a whole number, got %.100q", r.pointID)
	}
	found, err := r.snapshot.PointsByID(ctx, []int64{id})
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, domain.NotFoundf("no point has the id %d", id)
	}
	return found[0], r.snapshot.LabelKinks(ctx, found)
}

func describePoint(p *domain.Point, current bool) *pointBody {
	body := &pointBody{
		Point:      view.PointOf(p, current),
		Record:     p.Run.Record,
		CurveLabel: p.Curve().Label(),
		LineLabel:  p.Shape().LabelOn(p.Curve()),
		Replaced:   !slices.Contains(p.VisibleIn, p.Run.Attempt),
		Settings:   p.Settings().Map(),
	}
	if rate, count, _ := p.Failures(); count > 0 {
		body.Failures = fmt.Sprintf("%s of its requests failed (%s%%). These figures leave them out.", metric.Fixed(count, 0), metric.Fixed(100*rate, 1))
	}
	own := query{path: pointURL(body.ID)}
	body.Data = []link{own.file("json"), own.file("csv")}
	run := runChoice{id: p.Run.RunID}
	if body.Replaced {
		run.attempt = slices.Max(p.VisibleIn)
	}
	body.Review = run.at(inferencePath).String()
	for _, name := range leadingMetrics {
		name = metric.MedianOrMean(name, p.Metrics.Names)
		if value, measured := p.Metrics.Get(name); measured {
			body.Leading = append(body.Leading, reading{Metric: metric.Of(name), Value: value})
		}
	}
	for _, m := range metric.All(p.Metrics.Names) {
		value, _ := p.Metrics.Get(m.Name)
		body.All = append(body.All, reading{Metric: m, Value: value})
	}
	return body
}

func (b *pointBody) table() *table {
	t := newCurveTable("point-"+b.ID, "config_key", "gpus", "conc", "run_id", "date", "point_id", "metric", "value")
	for _, name := range slices.Sorted(maps.Keys(b.Metrics)) {
		t.addOn(b.Curve, b.ConfigKey, b.GPUs, b.Conc, b.Run.ID, b.Run.Date, b.ID, name, b.Metrics[name])
	}
	return t
}
