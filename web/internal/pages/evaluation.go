package pages

import (
	"context"
	"fmt"
	"slices"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/metric"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/web/internal/chart"
)

const evalsPerPage = 30

type evaluationBody struct {
	*reviews
	Filter   filter
	Pager    pager
	Measured bool
	Groups   []evalGroup[runEval]
}

// An evalGroup is evals that are drawn on one axis.
type evalGroup[T any] struct {
	Title  string
	Legend chart.IntervalsLegend
	Evals  []T
}

// A runEval is one eval of one run.
type runEval struct {
	*review.EvalComparison
	Of    *reviewedRun
	Chart *chart.Intervals
}

// Anchor is the eval's id on the page.
func (e runEval) Anchor() string { return e.Of.Anchor(e.About()) }

var baselineStyle = chart.Style{Reference: true}

func evaluationPage(ctx context.Context, r *request) (*page, error) {
	if len(r.runs) == 0 {
		return scoresPage(ctx, r)
	}
	if err := r.takeNoFilters(append([]string{"config_key", "gate", "task"}, curveControls...)...); err != nil {
		return nil, err
	}
	all, err := r.review(ctx)
	if err != nil {
		return nil, err
	}
	if len(all.stored()) == 0 {
		return all.absentPage(), nil
	}
	evals := all.evals()
	body := &evaluationBody{reviews: all, Measured: len(evals) > 0}
	evals, body.Filter = narrow(r.Query, evals, append([]facet[runEval]{
		{"gate", "Gate", func(e runEval) string { return e.ReviewGate }},
		{"task", "Task", func(e runEval) string { return e.Task }},
	}, curveFacets(func(e runEval) view.Curve { return e.Curve })...))
	turned := showing(r.Query, evals, evalsPerPage, func(e runEval) []string { return []string{e.Anchor()} })
	shown, pager, err := pageOf(turned, evals, evalsPerPage)
	body.Pager, body.Groups = pager, groupEvals(shown)
	return all.page("evaluation", body, func() *table { return evalsTable(evals) }), err
}

// evals returns those of all runs, worst first.
func (all *reviews) evals() (evals []runEval) {
	for _, run := range all.stored() {
		for i := range run.Evals {
			evals = append(evals, runEval{EvalComparison: &run.Evals[i], Of: run})
		}
	}
	slices.SortStableFunc(evals, func(a, b runEval) int { return review.CompareEvals(*a.EvalComparison, *b.EvalComparison) })
	return evals
}

func groupEvals(shown []runEval) (groups []evalGroup[runEval]) {
	for _, e := range shown {
		e.Of.anchors = append(e.Of.anchors, e.Anchor())
	}
	title := func(e runEval) string { return e.Task + " on " + curveLabel(e.Curve) }
	for _, members := range groupBy(shown, title) {
		groups = append(groups, drawEvals(title(members[0]), members))
	}
	return groups
}

func curveLabel(c view.Curve) string {
	return domain.Curve{Model: c.Model, Hardware: c.Hardware, Framework: c.Framework, Precision: c.Precision, Workload: workloadOf(c),
		Serving: domain.Serving{SpecMethod: valueOf(c.SpecMethod), Disagg: valueOf(c.Disagg), OffloadMode: valueOf(c.OffloadMode)}}.Label()
}

func drawEvals(title string, evals []runEval) evalGroup[runEval] {
	group := evalGroup[runEval]{Title: title, Evals: evals}
	var charts []*chart.Intervals
	for i, e := range evals {
		c := &chart.Intervals{Title: e.Summary, Threshold: e.Threshold}
		add := func(name string, style chart.Style, score float64, se *float64) {
			labelled := estimate(name, style, score, se)
			labelled.Label = metric.Score(score)
			c.Estimates = append(c.Estimates, labelled)
			if !slices.ContainsFunc(group.Legend, func(s chart.Series) bool { return s.Name == name }) {
				group.Legend = append(group.Legend, chart.Series{Name: name, Style: style})
			}
		}
		add(e.Of.Name(), e.Of.Style, e.New, e.NewSE)
		if e.Baseline != nil {
			add("Baseline", baselineStyle, *e.Baseline, e.BaselineSE)
		}
		evals[i].Chart, charts = c, append(charts, c)
	}
	chart.Align(charts)
	return group
}

func estimate(name string, style chart.Style, score float64, se *float64) chart.Estimate {
	e := chart.Estimate{Value: score, SE: valueOf(se), Style: style, Tip: fmt.Sprintf("%s\nScore: %s", name, metric.Score(score))}
	if se != nil {
		e.Tip += "\nStandard error: ±" + metric.Score(*se)
	}
	return e
}
