package pages

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/inferencex/ixw/internal/domain/metric"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/web/internal/chart"
)

const (
	curvesPerPage = 10
	// These bound the scale of the changes' bars, in percent, so that noise stays small and one leap does not flatten the rest.
	leastReach, mostReach = 20, 100
)

// A runCurve is one curve of one run.
type runCurve struct {
	*review.CurveComparison
	Of *reviewedRun
}

type inferenceBody struct {
	*reviews
	Axes   axes
	Filter filter
	Pager  pager
	// Measured is false when no run has a curve, whatever the filter.
	Measured bool
	Cards    []curveCard
}

// A curveCard is one curve, as each of the runs measured it.
type curveCard struct {
	Anchor, Label string
	Plot          *chart.Plot
	Runs          []curveOfRun
	Sides         []side
}

type curveOfRun struct {
	runCurve
	Deltas deltaTable
}

// A side says where the numbers of a run or of a baseline came from.
type side struct {
	Title string
	Style chart.Style
	review.Baseline
	Images   []view.Image
	Datasets []string
}

func inferencePage(ctx context.Context, r *request) (*page, error) {
	if len(r.runs) == 0 {
		return frontiersPage(ctx, r)
	}
	if err := r.takeNoFilters(append([]string{"config_key", "gate"}, curveControls...)...); err != nil {
		return nil, err
	}
	all, err := r.review(ctx)
	if err != nil {
		return nil, err
	}
	if len(all.stored()) == 0 {
		return all.absentPage(), nil
	}
	if err := r.pairUp(ctx, all.stored()); err != nil {
		return nil, err
	}
	return all.curvesPage(r.Query, curvesPerPage)
}

func (all *reviews) curvesPage(q query, perPage int) (_ *page, err error) {
	var curves []runCurve
	metrics := []string{metric.Concurrency}
	for _, run := range all.stored() {
		for i := range run.Curves {
			curves = append(curves, runCurve{&run.Curves[i], run})
			metrics = append(metrics, run.Curves[i].Measured()...)
		}
	}
	sortWorstFirst(curves)

	body := &inferenceBody{reviews: all, Measured: len(curves) > 0}
	if body.Axes, err = chooseAxes(q, metrics, usualX(curves)); err != nil {
		return nil, err
	}
	curves, body.Filter = narrow(q.within("curves"), curves, append([]facet[runCurve]{
		{"gate", "Gate", func(c runCurve) string { return c.Gate }},
		{"verdict", "Verdict", func(c runCurve) string { return string(c.Verdict) }},
	}, curveFacets(func(c runCurve) view.Curve { return c.Curve })...))
	groups := groupBy(curves, func(c runCurve) string { return c.Label })
	turned := showing(q.within("curves"), groups, perPage, anchorsOfCard)
	if groups, body.Pager, err = pageOf(turned, groups, perPage); err != nil {
		return nil, err
	}
	for i, group := range groups {
		body.Cards = append(body.Cards, cardOf(group, body.Pager.First+i, body.Axes))
		for _, curve := range group {
			curve.Of.anchors = append(curve.Of.anchors, curve.anchors()...)
		}
	}
	return all.page("inference", body, func() *table { return deltasTable(curves) }), nil
}

// usualX returns an axis on which the most curves and baselines show.
func usualX(curves []runCurve) string {
	var sides [][]string
	for _, curve := range curves {
		var own, baseline []string
		for _, line := range curve.Lines {
			for _, p := range line.Points {
				for name, change := range p.Metrics {
					if change.New != nil && !slices.Contains(own, name) {
						own = append(own, name)
					}
					if change.Baseline != nil && !slices.Contains(baseline, name) {
						baseline = append(baseline, name)
					}
				}
			}
		}
		sides = append(sides, own, baseline)
	}
	return cmp.Or(metric.SharedInteractivity(sides), metric.Concurrency)
}

// Anchor is the id of the curve's sentence.
func (c runCurve) Anchor() string { return c.Of.Anchor(review.About{Curve: c.Label}) }

func (c runCurve) anchors() []string {
	anchors := []string{c.Anchor()}
	for _, line := range c.Lines {
		anchors = append(anchors, c.Of.Anchor(c.About(line)))
	}
	return anchors
}

func anchorsOfCard(curves []runCurve) (anchors []string) {
	for _, curve := range curves {
		anchors = append(anchors, curve.anchors()...)
	}
	return anchors
}

// sortWorstFirst ranks a curve by the run that did worst on it.
func sortWorstFirst(curves []runCurve) {
	var pooled review.Comparison
	for _, c := range curves {
		pooled.Curves = append(pooled.Curves, *c.CurveComparison)
	}
	ranks := ranksOf(&pooled)
	slices.SortStableFunc(curves, func(a, b runCurve) int { return ranks[a.Label] - ranks[b.Label] })
}

// ranksOf returns, by label, each curve's first place in the review's order.
func ranksOf(c *review.Comparison) map[string]int {
	ranks := map[string]int{}
	for rank, curve := range slices.Backward(c.WorstFirst()) {
		ranks[curve.Label] = rank
	}
	return ranks
}

// Spread draws a curve's typical change, on a scale that all of the page share. It is nil with nothing to compare.
func (b *inferenceBody) Spread(c curveOfRun) *chart.Spread {
	changes := c.Changes()
	if len(changes) == 0 {
		return nil
	}
	spread := &chart.Spread{Low: slices.Min(changes), High: slices.Max(changes), Reach: leastReach}
	for _, card := range b.Cards {
		for _, other := range card.Runs {
			for _, change := range other.Changes() {
				spread.Reach = min(max(spread.Reach, math.Abs(change)), mostReach)
			}
		}
	}
	return spread
}

func cardOf(curves []runCurve, number int, a axes) curveCard {
	card := curveCard{Anchor: fmt.Sprint("curve-", number), Label: curves[0].Label, Plot: plotCurve(curves, a)}
	var baselines []side
	for _, curve := range curves {
		card.Runs = append(card.Runs, curveOfRun{curve, deltasOf(curve, a)})
		run := curve.Of
		card.Sides = append(card.Sides, side{run.Name(), run.Style,
			review.Baseline{Path: run.Path, RunID: run.Run.ID, Attempt: run.Run.Attempt, Date: run.Run.Date, HeadSHA: run.Run.HeadSHA, PR: view.Optional(run.Record.PR)},
			imagesOf(curve, func(line review.LineComparison) *view.Image { return line.Image }),
			datasetsOf(curve, func(line review.LineComparison) []string { return line.Datasets })})
		if curve.Baseline != nil && !slices.ContainsFunc(baselines, func(s side) bool { return s.RunID == curve.Baseline.RunID }) {
			baselines = append(baselines, side{"Baseline", chart.Style{Reference: true}, *curve.Baseline,
				imagesOf(curve, func(line review.LineComparison) *view.Image { return line.BaselineImage }),
				datasetsOf(curve, func(line review.LineComparison) []string { return line.BaselineDatasets })})
		}
	}
	card.Sides = append(card.Sides, baselines...)
	return card
}

func datasetsOf(curve runCurve, ofLine func(review.LineComparison) []string) (names []string) {
	for _, line := range curve.Lines {
		names = append(names, ofLine(line)...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
