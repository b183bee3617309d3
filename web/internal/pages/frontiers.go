package pages

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/metric"
	reads "github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/query/published"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/web/internal/chart"
)

type frontiersBody struct {
	*subject
	Axes   axes
	Filter filter
	// At is where the frontiers are read, in the unit of the horizontal axis, or 0.
	At        float64
	AtField   string // the parameter that takes it
	Plot      *chart.Plot
	Frontiers []rankedFrontier
	Costs     *costs      // nil where nothing can be priced
	Trend     *chart.Plot // nil where nothing is ranked
	TrendData []link
	Data      []link
}

type rankedFrontier struct {
	published.Frontier
	Key chart.Style
}

var frontierControls = []string{"model", "benchmark_type", "isl", "osl", "framework", "precision"}

func frontiersPage(ctx context.Context, r *request) (*page, error) {
	others, err := r.takeFilters(reads.Frontiers, frontierControls...)
	if err != nil {
		return nil, err
	}
	standings, err := r.snapshot.Standings(ctx, store.CurveSet{}, store.Moment{})
	if err != nil {
		return nil, err
	}
	if len(standings) == 0 {
		return nothingPublished("benchmark results").page(), nil
	}
	body := &frontiersBody{}
	if body.subject, err = r.chooseSubject(ctx, standings); err != nil {
		return nil, err
	}
	q := r.Query
	facets := []facet[domain.Curve]{
		{"framework", "Framework", func(c domain.Curve) string { return c.Framework }},
		{"precision", "Precision", func(c domain.Curve) string { return c.Precision }},
	}
	_, body.Filter = narrow(q, body.curves, facets)
	wanted, err := body.question(q)
	if err != nil {
		return nil, err
	}
	maps.Copy(wanted.Filter, others)
	frontiers, metrics, err := r.frontiers(ctx, wanted)
	if err != nil {
		return nil, err
	}
	if len(frontiers) > 0 {
		wanted.Plane, wanted.AnyInteractivity = frontiers[0].Drawing.Plane, false
	}
	if body.Axes, err = chooseAxes(q, append(metrics, wanted.Y), wanted.X); err != nil {
		return nil, err
	}
	body.draw(frontiers)
	body.Costs = body.costs(q, wanted.Pricing)
	if len(frontiers) > 0 && wanted.At > 0 && q.Get("format") == "" {
		trends, err := published.Trends(ctx, r.snapshot, wanted)
		if err != nil {
			return nil, err
		}
		body.drawTrends(q, trends)
		body.TrendData = []link{{"JSON", frontierAPI("/api/v2/frontier/history", q, wanted).String()}}
	}
	body.Data = []link{{"JSON", frontierAPI("/api/v2/frontier", q, wanted).String()}, q.file("csv")}
	return &page{template: "frontiers", Title: body.Model + " frontiers", Body: body, table: func() *table { return frontiersTable(frontiers) }}, nil
}

// frontiers also returns the metrics to offer as axes. Results that lack the usual ones get the form, and not an error.
func (r *request) frontiers(ctx context.Context, wanted published.FrontierQuery) ([]published.Frontier, []string, error) {
	frontiers, err := published.Frontiers(ctx, r.snapshot, wanted)
	_, badParameter := errors.AsType[*reads.Fault](err)
	lackUsualAxes := errors.Is(err, domain.ErrInvalid) && !badParameter && r.Query.Get("x")+r.Query.Get("y") == ""
	if len(frontiers) > 0 || err != nil && !lackUsualAxes {
		return frontiers, numbersOf(frontiers), err
	}
	stored, err := r.snapshot.Vocabulary(ctx)
	return nil, stored.PointMetrics, err
}

// question reads the address, and sets At.
func (b *frontiersBody) question(q query) (wanted published.FrontierQuery, err error) {
	subject := q.with("benchmark_type", b.Workload.BenchmarkType()).withNumber("isl", b.Workload.ISL).withNumber("osl", b.Workload.OSL)
	wanted.Filter = subject.filter(frontierControls...)
	wanted.Plane = analysis.PlaneOf(q.Get("x"), q.Get("y"))
	wanted.AnyInteractivity = q.Get("x") == ""
	x := metric.Of(wanted.X)
	if err := b.readAt(q, x); err != nil {
		return wanted, err
	}
	wanted.At = x.Stored(b.At)
	if wanted.Pricing, err = pricingOf(q); err != nil {
		return wanted, err
	}
	wanted.Day, err = q.day("date")
	return wanted, err
}

func (b *frontiersBody) readAt(q query, x metric.Metric) error {
	b.AtField = "at"
	isTTFT := x.Unit == "ms" && strings.HasSuffix(x.Name, "_ttft")
	if isTTFT { // On this axis, shared addresses have "at" in seconds.
		b.AtField = "at_ms"
	}
	text := cmp.Or(q.Get(b.AtField), q.Get("at"))
	if text == "" {
		if x.Name == domain.Interactivity {
			b.At = published.UsualInteractivity
		}
		return nil
	}
	at, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(at) || at <= 0 || at > 1e15 {
		return domain.Invalidf("at: expected a number above 0, got %q", text)
	}
	b.At = at
	if q.Get(b.AtField) == "" {
		b.At = x.InUnit(at)
	}
	return nil
}

func frontierAPI(path string, q query, wanted published.FrontierQuery) query {
	api := query{path: path, values: url.Values(wanted.Filter)}.withAll(q, "date", "y", "tier").with("prices", wanted.Pricing.Prices())
	if wanted.X != domain.Interactivity {
		api = api.with("x", wanted.X)
	}
	if wanted.At > 0 {
		api = api.with("at", strconv.FormatFloat(wanted.At, 'f', -1, 64))
	}
	return api
}

// numbersOf returns the names of the points' metrics that can be an axis.
func numbersOf(frontiers []published.Frontier) (names []string) {
	for _, frontier := range frontiers {
		for _, p := range frontier.Points {
			for name, value := range p.Metrics {
				if _, isNumber := value.(float64); isNumber && !slices.Contains(names, name) {
					names = append(names, name)
				}
			}
		}
	}
	return names
}

// Datasets names those that the frontiers' points replayed.
func (b *frontiersBody) Datasets() (names []string) {
	for _, frontier := range b.Frontiers {
		for _, p := range frontier.Points {
			names = append(names, cmp.Or(valueOf(p.Dataset), "not recorded"))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Where spells the place at which the frontiers are read.
func (b *frontiersBody) Where() string {
	return fmt.Sprint(b.At, " ", cmp.Or(b.Axes.X.Unit, b.Axes.X.Label))
}
