package pages

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/metric"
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
	Data      []link
}

type rankedFrontier struct {
	published.Frontier
	Name string
	Key  chart.Style
}

func frontiersPage(ctx context.Context, r *request) (*page, error) {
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
	if q.Get("hardware") != "" { // The page is there to compare hardware, so it offers this only to take it off.
		facets = append(facets, facet[domain.Curve]{"hardware", "Hardware", func(c domain.Curve) string { return c.Hardware }})
	}
	_, body.Filter = narrow(q, body.curves, facets)
	wanted, err := body.question(q)
	if err != nil {
		return nil, err
	}
	frontiers, metrics, err := r.frontiers(ctx, wanted)
	if err != nil {
		return nil, err
	}
	if len(frontiers) > 0 {
		wanted.X = frontiers[0].XMetric
	}
	if body.Axes, err = chooseAxes(q, append(metrics, wanted.Y), wanted.X); err != nil {
		return nil, err
	}
	body.draw(frontiers)
	body.Data = []link{{"JSON", frontierAPI(q, wanted).String()}, q.file("csv")}
	return &page{template: "frontiers", Title: body.Model + " frontiers", Body: body, table: func() *table { return frontiersTable(frontiers) }}, nil
}

// frontiers also returns the metrics to offer as axes. Results that lack the usual ones get the form, and not an error.
func (r *request) frontiers(ctx context.Context, wanted published.FrontierQuery) ([]published.Frontier, []string, error) {
	frontiers, err := published.Frontiers(ctx, r.snapshot, wanted)
	lackUsualAxes := errors.Is(err, domain.ErrInvalid) && r.Query.Get("x")+r.Query.Get("y") == ""
	if len(frontiers) > 0 || err != nil && !lackUsualAxes {
		return frontiers, numbersOf(frontiers), err
	}
	stored, err := r.snapshot.Vocabulary(ctx)
	return nil, stored.PointMetrics, err
}

// question reads the address, and sets At.
func (b *frontiersBody) question(q query) (wanted published.FrontierQuery, err error) {
	subject := q.with("benchmark_type", b.Workload.BenchmarkType()).withNumber("isl", b.Workload.ISL).withNumber("osl", b.Workload.OSL)
	wanted.Filter = subject.filter("model", "benchmark_type", "isl", "osl", "hardware", "framework", "precision")
	wanted.Plane = analysis.PlaneOf(q.Get("x"), q.Get("y"))
	wanted.AnyInteractivity = q.Get("x") == ""
	x := metric.Of(wanted.X)
	if err := b.readAt(q, x); err != nil {
		return wanted, err
	}
	wanted.At = x.Stored(b.At)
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

func frontierAPI(q query, wanted published.FrontierQuery) query {
	api := query{path: "/api/v2/frontier", values: url.Values(wanted.Filter)}.withAll(q, "date", "x", "y")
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

func (b *frontiersBody) draw(frontiers []published.Frontier) {
	// A hardware keeps its colour whatever the day, filter and ranking.
	hardware := distinct(b.curves, func(c domain.Curve) string { return c.Hardware })
	b.Plot = b.Axes.plot(b.Model + ", " + b.Workload.Label())
	if b.At > 0 {
		b.Plot.RuleLegend = "Where the ranking is read"
		b.Plot.Rules = []chart.Rule{{X: b.At, Tip: b.Plot.RuleLegend + "\n" + b.Axes.X.Describe(b.Axes.X.Stored(b.At))}}
	}
	for _, frontier := range frontiers {
		series := chart.Series{Name: nameIn(b.names.Hardware, frontier.Hardware), Style: chart.Nth(max(0, slices.Index(hardware, frontier.Hardware)))}
		for _, p := range frontier.Points {
			m := b.Axes.mark(fmt.Sprintf("%s, conc %d", p.Label, p.Conc), p.X, p.Y)
			if p.Dataset != nil {
				m.Tip += "\nData set: " + *p.Dataset
			}
			m.Tip, m.Link = m.Tip+"\nPublished on "+p.Run.Date, pointURL(p.ID)
			series.Marks = append(series.Marks, flagged(m, p.Flags))
		}
		b.Plot.Series, b.Frontiers = append(b.Plot.Series, series), append(b.Frontiers, rankedFrontier{frontier, series.Name, series.Style})
	}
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

// Span returns the range of the horizontal axis that a frontier covers.
func (b *frontiersBody) Span(f rankedFrontier) string {
	return b.Axes.X.Text(f.Points[0].X) + " to " + b.Axes.X.Text(f.Points[len(f.Points)-1].X)
}
