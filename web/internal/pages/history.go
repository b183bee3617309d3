package pages

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/metric"
	reads "github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/query/published"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/web/internal/chart"
)

const linesPerPage, eventsInView = 6, 5

type historyBody struct {
	Key    string
	Metric metric.Metric
	Filter filter
	Pager  pager
	// Published is false when no official run has measured the key, whatever the filter.
	Published bool
	Lines     []historyLine
	Links     []link
	Data      []link
}

// A historyLine is one topology on one curve, with a series for each concurrency.
type historyLine struct {
	published.LineName
	Plot *chart.Plot
	// Visits are newest first.
	Visits []*visit
}

// A visit is what one run did to a line.
type visit struct {
	// Value is the first, and stands for the run.
	published.Value
	Changes  []concChange
	Readings []string
}

type concChange struct {
	Conc int
	published.Change
}

// events are the visits that moved the metric or changed the image.
type events struct{ Recent, Earlier []*visit }

// Events keeps the newest in view.
func (l historyLine) Events() events {
	all := slices.DeleteFunc(slices.Clone(l.Visits), func(v *visit) bool { return !v.ImageChanged && len(v.Changes) == 0 })
	inView := min(len(all), eventsInView)
	return events{all[:inView], all[inView:]}
}

func historyPage(ctx context.Context, r *request) (*page, error) {
	others, err := r.takeFilters(reads.History, append([]string{"config_key", "conc"}, curveControls...)...)
	if err != nil {
		return nil, err
	}
	q, key := r.Query, r.configKey
	if key == "" {
		return nil, domain.NotFoundf("the address names no config key")
	}
	wanted := reads.Filter{"config_key": {key}}
	maps.Copy(wanted, others)
	history, err := published.History(ctx, r.snapshot, wanted, q.Get("metric"))
	if err != nil {
		return nil, err
	}
	body := &historyBody{Key: key, Metric: metric.Of(history.Metric), Published: len(history.Series) > 0 || len(others) > 0,
		Links: []link{{"Its runs", query{path: "/"}.with("q", key).String()}, {"Its evals", query{path: evaluationPath}.with("config_key", key).String()}},
		Data:  []link{{"JSON", historyAPI(q, wanted).String()}, q.file("csv")}}
	series, filter := narrow(q, history.Series, append(curveFacets(func(s published.Series) view.Curve { return s.Curve }),
		facet[published.Series]{"topology", "Topology", func(s published.Series) string { return s.Label }},
		facet[published.Series]{"conc", "Concurrency", func(s published.Series) string { return strconv.Itoa(s.Conc) }}))
	if len(history.Metrics) > 0 {
		metric, _ := chooseMetric(q, "metric", "Metric", history.Metric, history.Metrics) // History has checked it.
		filter.Choices, filter.Rest = append([]choice{metric}, filter.Choices...), filter.Rest.Without("metric")
	}
	body.Filter = filter

	lines := groupBy(series, func(s published.Series) string { return s.CurveLabel + "\n" + s.Label })
	// What is still measured comes before what was given up.
	slices.SortStableFunc(lines, func(a, b []published.Series) int { return cmp.Compare(lastDay(b), lastDay(a)) })
	if lines, body.Pager, err = pageOf(q, lines, linesPerPage); err != nil {
		return nil, err
	}
	for _, line := range lines {
		visits := visitsOf(line, body.Metric)
		if err := r.sortNewestFirst(ctx, visits); err != nil {
			return nil, err
		}
		body.Lines = append(body.Lines, historyLine{line[0].LineName, plotHistory(line, visits, body.Metric), visits})
	}
	return &page{template: "history", Title: key, Body: body, table: func() *table { return historyTable(history, series) }}, nil
}

func historyAPI(q query, wanted reads.Filter) query {
	api := query{path: "/api/v2/history", values: url.Values(wanted)}.withAll(q, curveControls...).withAll(q, "metric", "conc")
	if isl, osl, fixed := strings.Cut(q.Get("workload"), "/"); fixed {
		return api.with("isl", isl, "osl", osl)
	}
	if q.Get("workload") != "" {
		return api.with("benchmark_type", domain.AgenticTraces)
	}
	return api
}

func lastDay(line []published.Series) (day string) {
	for _, series := range line {
		day = max(day, series.Values[len(series.Values)-1].Run.Date)
	}
	return day
}

func visitsOf(line []published.Series, shown metric.Metric) (visits []*visit) {
	byRun := map[string]*visit{}
	for _, series := range line {
		for _, value := range series.Values {
			v := byRun[value.Run.ID]
			if v == nil {
				v = &visit{Value: value}
				byRun[value.Run.ID], visits = v, append(visits, v)
			}
			if value.ImageChanged && v.ImageBefore == nil {
				v.ImageChanged, v.Image, v.ImageBefore = true, value.Image, value.ImageBefore
			}
			v.Readings = append(v.Readings, "c"+strconv.Itoa(series.Conc)+": "+shown.Text(value.Value))
		}
		for _, change := range series.Changes {
			v := byRun[change.Run.ID]
			v.Changes = append(v.Changes, concChange{series.Conc, change})
		}
	}
	return visits
}

// sortNewestFirst asks for the runs, since their days alone do not order them.
func (r *request) sortNewestFirst(ctx context.Context, visits []*visit) error {
	idOf := func(v *visit) int64 { id, _ := strconv.ParseInt(v.Run.ID, 10, 64); return id }
	var ids []int64
	for _, v := range visits {
		ids = append(ids, idOf(v))
	}
	runs, err := r.snapshot.RunsByID(ctx, ids)
	if err == nil {
		slices.SortFunc(visits, func(a, b *visit) int { return runs[idOf(b)].CompareRank(runs[idOf(a)]) })
	}
	return err
}
