package pages

import (
	"cmp"
	"context"
	"slices"

	reads "github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/query/published"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/web/internal/chart"
)

// scoresBody is the published evals.
type scoresBody struct {
	Filter            filter
	Pager             pager
	Failing, Marginal int
	Groups            []evalGroup[score]
	Data              []link
}

type score struct {
	view.Eval
	CurveLabel string
	Chart      *chart.Intervals
}

func scoresPage(ctx context.Context, r *request) (*page, error) {
	others, err := r.takeFilters(reads.Evals, append([]string{"config_key", "gate", "task"}, curveControls...)...)
	if err != nil {
		return nil, err
	}
	q := r.Query
	day, err := q.day("date")
	if err != nil {
		return nil, err
	}
	key := q.Get("config_key")
	evals, err := published.LatestEvals(ctx, r.snapshot, key, day)
	if err == nil && len(evals) == 0 && key != "" {
		err = r.snapshot.CheckConfigKey(ctx, key)
	}
	if err != nil {
		return nil, err
	}
	if len(others) > 0 {
		if evals, err = published.Meeting(ctx, r.snapshot, evals, others); err != nil {
			return nil, err
		}
	}
	if len(evals) == 0 && q.String() == q.path {
		return nothingPublished("evals").page(), nil
	}
	body := &scoresBody{Data: []link{q.file("json"), q.file("csv")}}
	evals, body.Filter = narrow(q, evals, append([]facet[view.Eval]{
		{"gate", "Gate", func(e view.Eval) string { return e.Gate }},
		{"margin", "Margin", marginOf},
		{"task", "Task", func(e view.Eval) string { return e.Task }},
	}, curveFacets(func(e view.Eval) view.Curve { return e.Curve })...))
	body.Failing = countIf(evals, func(e view.Eval) bool { return e.Gate == review.Fail })
	body.Marginal = countIf(evals, func(e view.Eval) bool { return valueOf(e.Marginal) })

	// Within a model and task, those furthest below their threshold come first.
	slices.SortStableFunc(evals, func(a, b view.Eval) int {
		return cmp.Or(cmp.Compare(a.Model, b.Model), cmp.Compare(a.Task, b.Task), cmp.Compare(a.Score-a.Threshold, b.Score-b.Threshold))
	})
	shown, pager, err := pageOf(q, evals, evalsPerPage)
	body.Pager = pager
	title := func(e view.Eval) string { return e.Task + " on " + e.Model }
	for _, members := range groupBy(shown, title) {
		body.Groups = append(body.Groups, drawScores(title(members[0]), members))
	}
	return &page{template: "scores", Title: "Published evals", Body: body,
		table: func() *table { return scoresTable(evals) }, json: map[string]any{"items": view.List(evals)}}, err
}

// marginOf tells whether sampling alone could put a score on the other side of its threshold.
func marginOf(e view.Eval) string {
	switch {
	case e.Marginal == nil:
		return "unknown"
	case *e.Marginal:
		return "marginal"
	}
	return "clear"
}

func drawScores(title string, evals []view.Eval) evalGroup[score] {
	style := chart.Nth(0)
	group := evalGroup[score]{Title: title, Legend: chart.IntervalsLegend{{Name: "Published score", Style: style}}}
	var charts []*chart.Intervals
	for _, e := range evals {
		label := curveLabel(e.Curve)
		c := &chart.Intervals{Title: e.Reason, Threshold: e.Threshold, Estimates: []chart.Estimate{estimate(label+", "+e.Label, style, e.Score, e.SE)}}
		group.Evals, charts = append(group.Evals, score{e, label, c}), append(charts, c)
	}
	chart.Align(charts)
	return group
}
