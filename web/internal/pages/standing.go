package pages

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/metric"
	"github.com/inferencex/ixw/internal/query/published"
	"github.com/inferencex/ixw/web/internal/chart"
)

const standingRoute = runRoute + "/standing"

type standingBody struct {
	*published.Standings
	// Of is nil in a document, which has a Path if its results are not stored.
	Of    *reviews
	Path  string
	Tier  choice
	Data  []link
	Cards []standingCard
}

// A standingCard is the ranking of one model and workload.
type standingCard struct {
	Label, Summary string
	Y              metric.Metric
	Plot           *chart.Plot
	Frontiers      []rankedFrontier
}

func standingPage(ctx context.Context, r *request) (*page, error) {
	if err := r.takeNoFilters("config_key"); err != nil {
		return nil, err
	}
	all, err := r.review(ctx)
	if err != nil {
		return nil, err
	}
	if len(all.stored()) == 0 {
		return all.absentPage(), nil
	}
	wanted, err := standingQueryOf(r.Query)
	if err != nil {
		return nil, err
	}
	run := r.runs[0]
	standings, err := published.StandRun(ctx, r.snapshot, run.id, run.attempt, wanted)
	if err != nil {
		return nil, err
	}
	body := standingBodyOf(standings)
	body.Of, body.Tier = all, choice{Name: "tier", Label: "Prices", Chosen: wanted.Pricing.Tier, Options: tiers}
	api := query{path: "/api/v2" + run.standing().path}.withAll(r.Query, "attempt", "at", "date", "tier").with("prices", wanted.Pricing.Prices())
	body.Data = []link{{"JSON", api.String()}, r.Query.file("csv")}
	p := all.page("standing", body, func() *table { return standingsTable(standings) })
	p.Title = "Standing of run " + all.Runs[0].Run.ID
	return p, nil
}

// standingsTable is frontiersTable, with a column that marks the run's own rows.
func standingsTable(standings *published.Standings) *table {
	t := frontiersTable(nil)
	t.name, t.header = "standing", append(t.header, "own")
	for _, standing := range standings.Items {
		for _, f := range standing.Frontiers {
			for _, row := range frontiersTable([]published.Frontier{f}).rows {
				t.rows = append(t.rows, append(row, f.Own))
			}
		}
	}
	return t
}

func (c runChoice) standing() query {
	q := c.details()
	q.path += "/standing"
	return q
}

func standingQueryOf(q query) (wanted published.StandingQuery, err error) {
	if text := q.Get("at"); text != "" {
		if wanted.At, err = strconv.ParseFloat(text, 64); err != nil || wanted.At == 0 {
			return wanted, domain.Invalidf("at: expected a number above 0, got %q", text)
		}
	}
	if wanted.Pricing, err = pricingOf(q); err != nil {
		return wanted, err
	}
	wanted.Day, err = q.day("date")
	return wanted, err
}

func standingDocument(standings *published.Standings, path string) *document {
	body := standingBodyOf(standings)
	body.Path = path
	return &document{page: &page{template: "standing", Title: "Standing", Body: body}}
}

func standingBodyOf(standings *published.Standings) *standingBody {
	body := &standingBody{Standings: standings}
	for _, standing := range standings.Items {
		card := standingCard{Label: standing.Label, Summary: standing.Summary, Y: metric.Of(domain.Throughput)}
		if len(standing.Frontiers) > 0 {
			card.draw(standing.Frontiers, standings.At)
		}
		body.Cards = append(body.Cards, card)
	}
	return body
}

// draw dashes the published frontiers, as baselines are, and gives one hardware one colour.
func (c *standingCard) draw(frontiers []published.Frontier, at float64) {
	a := axes{X: metric.Of(frontiers[0].XMetric), Y: c.Y}
	c.Plot = a.plot(c.Label)
	c.Plot.RuleLegend = "Where the ranking is read"
	c.Plot.Rules = []chart.Rule{{X: at, Tip: c.Plot.RuleLegend + "\n" + a.X.Describe(at)}}
	hardware := distinct(frontiers, func(f published.Frontier) string { return f.Hardware })
	for _, f := range frontiers {
		series := chart.Series{Name: f.Title(), Style: chart.Nth(slices.Index(hardware, f.Hardware))}
		series.Style.Reference = !f.Own
		var best analysis.Frontier
		for _, p := range f.Points {
			m := a.mark(fmt.Sprintf("%s: %s, conc %d", series.Name, p.Label, p.Conc), p.X, p.Y)
			m.Link = pointURL(p.ID)
			series.Marks = append(series.Marks, flagged(m, p.Flags))
			best = append(best, analysis.XY{X: p.X, Y: p.Y})
		}
		series.Course = a.course(best)
		c.Plot.Series = append(c.Plot.Series, series)
		c.Frontiers = append(c.Frontiers, rankedFrontier{Frontier: f, Key: series.Style})
	}
}
