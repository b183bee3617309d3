package mcp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/metric"
	"github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/query/published"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/review/words"
	"github.com/inferencex/ixw/internal/store"
)

const keyHint = "compare_run names a run's config keys, and graphql lists the published ones: " +
	"{ aggregates(groupBy: [config_key], filter: {model: \"dsr1\"}) { nodes { group { configKey } } } }."

var getBaseline = &tool{
	name:        "get_baseline",
	description: "A config key's newest published points and evals, with their run and image: the numbers that a pull request has to beat.",
	own:         []parameter{{Name: "config_key", Doc: "The recipe's name"}, dateParameter, metricsParameter},
	required:    []string{"config_key"},
	parts:       []string{"lines", "evals"},
	hint:        keyHint,
	do:          reader(readBaseline).admitted,
}

func readBaseline(ctx context.Context, s *store.Snapshot, c call) (*answer, error) {
	day, err := query.Day("date", c.Get("date"))
	if err != nil {
		return nil, err
	}
	b, err := published.Baseline(ctx, s, strings.TrimSpace(c.Get("config_key")), day)
	if err != nil {
		return nil, err
	}
	metrics, err := review.ChooseMetrics(c.Values["metrics"], review.MeasuredIn(b))
	if err != nil {
		return nil, err
	}
	when := "now"
	if b.Date != nil {
		when = "on " + *b.Date
	}
	counts := fmt.Sprintf(" has %s and %s published %s.", domain.Count(len(b.Lines), "line"), domain.Count(len(b.Evals), "eval"), when)
	a := c.answer(data(b.ConfigKey)+counts, "summary", b.ConfigKey+counts, "units", unitsNotice)
	list(a, "lines", "Lines", b.Lines, maxBytes-5000, func(line published.Line) entry { return publishedLine(&line, metrics) })
	list(a, "evals", "Evals", b.Evals, maxBytes, publishedEval)
	a.suggest("get_history shows how it has moved, and find_runs with config_key lists its unpublished runs too.")
	return a, nil
}

func publishedLine(line *published.Line, metrics []string) entry {
	run := runEntry(line.Run.RunRef)
	run.addPR(line.Run.PR)
	e := entry{facts: object{"curve", line.CurveLabel, "label", line.Label, "gpus", line.GPUs, "current", line.Current, "run", run.facts}}
	e.add("%s, %s, %s. %s.", data(line.CurveLabel), data(line.Label), domain.Count(line.GPUs, "GPU"), run.text)
	if !line.Current {
		e.add(" A newer run of this curve has replaced these points.")
	}
	e.addImage("Image", "image", line.Image)
	e.addNames("Checkpoint", *cmp.Or(line.Checkpoint, new("")))
	e.addNames("Clusters", line.Clusters...)
	e.addNames("Nodes", line.Nodes...)
	columns := review.Columns(metrics, review.MeasuredOn(line))
	e.addHeading(columns)
	nest(&e, "points", line.Points, func(p view.Point) entry { return publishedPoint(&p, columns) })
	return e
}

func publishedPoint(p *view.Point, columns []review.Column) (e entry) {
	e.add("%d | %s", p.Conc, p.ID)
	metrics := object{}
	for _, column := range columns {
		e.add(" | %s", column.Of(p))
		if value, isNumber := p.Metrics[column.Metric].(float64); isNumber {
			metrics = append(metrics, column.Metric, value)
		}
	}
	var remark words.Phrase
	for _, flag := range p.Flags {
		remark = words.Sentences(remark, review.FlagWords(flag))
	}
	if !remark.Empty() {
		e.add(" | %s", sentence(remark))
	}
	e.set("conc", p.Conc, "id", p.ID, "metrics", metrics, "remark", remark.String())
	return e
}

func publishedEval(v view.Eval) entry {
	e := entry{facts: object{"label", v.Label, "conc", v.Conc, "run_id", v.Run.ID, "task", v.Task, "metric", v.Metric,
		"score", v.Score, "se", v.SE, "threshold", v.Threshold, "gate", v.Gate}}
	e.add("%s", data(v.Label))
	if v.Conc != nil {
		e.add(", conc %d", *v.Conc)
	}
	e.add(", run %s: %s %s. %s", v.Run.ID, sentence(review.ScoreName(v.Task, v.Metric)), metric.Score(v.Score), v.Reason)
	return e
}

var getHistory = &tool{
	name: "get_history",
	description: "One metric of a config key through its published runs: when it changed, by how much, with which run, pull request and image, " +
		"and the latest values at each concurrency.",
	filters:  query.History,
	own:      []parameter{{Name: "metric", Doc: "Default: tput_per_gpu"}},
	required: []string{"config_key"},
	parts:    []string{"changes", "series"},
	hint:     keyHint,
	do:       reader(readHistory).admitted,
}

// latestValues is how many of a series are shown.
const latestValues = 6

type seriesChange struct {
	series *published.Series
	published.Change
}

func readHistory(ctx context.Context, s *store.Snapshot, c call) (*answer, error) {
	h, err := published.History(ctx, s, c.filter, c.Get("metric"))
	if err == nil && len(h.Series) == 0 {
		err = c.checkNames(ctx, s)
	}
	if err != nil {
		return nil, err
	}
	var changes []seriesChange
	verdicts := map[analysis.Verdict]int{}
	for i := range h.Series {
		for _, change := range h.Series[i].Changes {
			changes = append(changes, seriesChange{series: &h.Series[i], Change: change})
			verdicts[change.Verdict]++
		}
	}
	slices.SortStableFunc(changes, func(a, b seriesChange) int { return cmp.Compare(b.Run.Date, a.Run.Date) })
	m := metric.Of(h.Metric)
	summary := words.Say("%s of %s: %d published series, with %s for the worse and %d for the better.", "",
		review.MetricName(h.Metric), h.ConfigKey, len(h.Series), words.Count(verdicts[analysis.Regressed], "change", ""), verdicts[analysis.Improved])
	a := c.answer(sentence(summary), "summary", summary.String(), "metric", h.Metric, "units", unitsNotice)
	list(a, "changes", "Changes, newest first", changes, maxBytes/2, func(change seriesChange) entry { return change.entry(m) })
	list(a, "series", "Series, with their latest values", h.Series, maxBytes, func(series published.Series) entry { return seriesEntry(&series, m) })
	a.suggest("Narrow the series with conc, isl and osl. For earlier values, give a last day as \"to\". compare_run with a change's run shows what else moved.")
	return a, nil
}

func seriesName(s *published.Series) entry {
	return entry{text: fmt.Sprintf("%s, %s, conc %d", data(s.CurveLabel), data(s.Label), s.Conc),
		facts: object{"curve", s.CurveLabel, "label", s.Label, "conc", s.Conc}}
}

func (c seriesChange) entry(m metric.Metric) entry {
	e := seriesName(c.series)
	e.add(": %s in run %s, %s → %s. %s", c.Verdict, c.Run.ID, m.Digits(c.Level), withUnit(m, c.Value.Value), data(c.Reason))
	e.set("verdict", c.Verdict, "kind", c.Kind, "run_id", c.Run.ID, "date", c.Run.Date, "pr", c.PR,
		"level", c.Level, "value", c.Value.Value, "change_pct", c.ChangePct, "reason", c.Reason)
	return e
}

func seriesEntry(s *published.Series, m metric.Metric) entry {
	e := seriesName(s)
	e.add(": %s", domain.Count(len(s.Values), "value"))
	e.set("value_count", len(s.Values))
	nest(&e, "values", s.Values[max(len(s.Values)-latestValues, 0):], func(v published.Value) entry {
		value := entry{text: fmt.Sprintf("%s, run %s: %s", v.Run.Date, v.Run.ID, withUnit(m, v.Value)),
			facts: object{"date", v.Run.Date, "run_id", v.Run.ID, "value", v.Value}}
		if v.ImageChanged {
			value.add(", on the new image %s", data(v.Image.Ref))
			value.set("new_image", v.Image.Ref)
		}
		return value
	})
	return e
}

func withUnit(m metric.Metric, stored float64) string {
	return strings.TrimSpace(m.Digits(stored) + " " + m.Unit)
}
