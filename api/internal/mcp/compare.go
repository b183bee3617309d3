package mcp

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/store"
)

const runHint = "Correct that argument. find_runs gives the run ids of a pull request, branch, commit or config key."

var compareRun = &tool{
	name: "compare_run",
	description: "Review a run: its gate (pass, warn, pending or fail), the reasons, and its throughput, latency and accuracy " +
		"against what was published when it was created, with what changed and what moved with it. Worst first. A large run is summarised; config_key then gives one recipe in full.",
	own: []parameter{
		runParameter,
		{Name: "config_key", Doc: "Compare only this key's lines and evals"},
		{Name: "attempt", Kind: "integer", Doc: "Default: the attempt that the run is read as"},
		{Name: "baseline", Choices: []string{"current"}, Doc: "Compare with what is published now"},
		{Name: "baseline_run", Doc: "Compare with any stored run, by id or URL"},
		{Name: "baseline_date", Doc: "Compare with what was published at the end of this day, as YYYY-MM-DD"},
		{Name: "baseline_image", Doc: "Compare with the newest official points of this image reference or digest"},
		metricsParameter,
	},
	required: []string{"run"},
	parts:    []string{"reasons", "notes", "curves", "evals", "lines"},
	hint:     runHint,
	do: func(ctx context.Context, c call) (*answer, error) {
		request, err := c.reviewRequest(ctx)
		if err != nil {
			return nil, err
		}
		return reader(func(ctx context.Context, s *store.Snapshot, c call) (*answer, error) {
			compared, err := review.CompareRun(ctx, s, request)
			if err != nil {
				return nil, err
			}
			metrics, err := review.ChooseMetrics(c.Values["metrics"], compared.Measured())
			if err != nil {
				return nil, err
			}
			return c.comparison(compared, metrics), nil
		}).admitted(ctx, c)
	},
}

func (c call) reviewRequest(ctx context.Context) (r review.Request, err error) {
	r = review.Request{ConfigKey: strings.TrimSpace(c.Get("config_key")), Brief: !c.Has("metrics")}
	r.Baseline, err = review.ParseChoice(c.Values)
	if err != nil {
		return r, err
	}
	attempt, err := c.number("attempt", 1, 9999)
	if err != nil {
		return r, err
	}
	r.RunID, r.Attempt, err = c.fetchRun(ctx)
	r.Attempt = cmp.Or(attempt, r.Attempt)
	return r, err
}

// bytesPerResult keeps the review of a small run short, however much is wrong with it.
const bytesPerResult = 1650

func (c call) comparison(r *review.Comparison, metrics []string) *answer {
	run := runEntry(r.Run)
	a := c.answer("Gate: "+r.Gate+". "+sentence(r.HeadlineWords()), "gate", r.Gate, "headline", r.Headline, "run", run.facts, "baseline_choice", r.BaselineChoice)
	a.add("\n%s. Baseline: %s.", run.text, baselineChoices[r.BaselineChoice])
	if page := c.link(r.CurvesPath()); page != "" {
		a.add("\nCharts for people: %s", page)
		a.set("url", page)
	}
	curves := r.WorstFirst()
	var lines []curveLine
	points := 0
	for i := range curves {
		for _, line := range curves[i].LinesWorstFirst() {
			lines = append(lines, curveLine{curve: &curves[i], LineComparison: line})
			points += len(line.Points)
		}
	}
	if a.part == "" && !c.Has("metrics") && !c.Has("config_key") {
		a.room = min(bytesPerResult*max(points, len(r.Evals), 4), maxBytes)
	}
	a.set("units", unitsNotice)
	list(a, "reasons", "Reasons, worst first", review.Causes(r.Reasons), 7000, causeEntry)
	list(a, "notes", "Notes", r.OtherNotes(), 2000, noteEntry)
	list(a, "curves", "Curves, worst first", curves, 6000, curveEntry)
	list(a, "evals", "Evals, worst first", slices.SortedStableFunc(slices.Values(r.Evals), review.CompareEvals), 6000, evalEntry)
	a.addLines(lines, metrics)
	if len(a.next) > 0 && !c.Has("config_key") {
		a.suggest("For one recipe in full, add config_key.")
	}
	a.suggest("check_run has the sign-off checks, get_history a config key's past, and search_log a point's server log.")
	return a
}

var baselineChoices = map[string]string{
	"at_creation": "what was published when the run was created",
	"current":     "what is published now",
	"run":         "the chosen run",
	"date":        "what was published on the chosen day",
	"image":       "the results of the chosen image",
}

func noteEntry(n review.Note) entry { return noteUnder(n, review.About{}) }

func noteUnder(n review.Note, known review.About) entry {
	told := n.Told(known)
	e := entry{facts: object{"code", n.Code, "text", told.String()}}
	e.add("[%s] %s", n.Code, sentence(told))
	if n.ConfigKey != known.ConfigKey {
		e.add(" Config key: %s.", data(n.ConfigKey))
		e.set("config_key", n.ConfigKey)
	}
	return e
}

func reasonUnder(r review.Reason, known review.About) entry {
	e := noteUnder(r.Note, known)
	return entry{text: r.Gate + " " + e.text, facts: append(object{"gate", r.Gate}, e.facts...)}
}

func causeEntry(cause review.Cause) entry {
	e := reasonUnder(cause.Reason, review.About{})
	nest(&e, "symptoms", cause.Symptoms, func(symptom review.Reason) entry { return reasonUnder(symptom, cause.About) })
	return e
}

func curveEntry(c review.CurveComparison) entry {
	e := entry{facts: object{"label", c.Label, "gate", c.Gate, "verdict", c.Verdict, "summary", c.Summary}}
	e.add("%s, gate %s. %s", data(c.Label), c.Gate, sentence(c.Sentence()))
	if frontier := c.Interpolation(); !frontier.Empty() {
		e.add(" %s", sentence(frontier))
		e.set("frontier", frontier.String())
	}
	if b := c.Baseline; b != nil {
		e.add(" Baseline: run %s of %s.", b.RunID, b.Date)
		e.set("baseline", object{"run_id", b.RunID, "date", b.Date})
	}
	var keys []string
	for _, line := range c.Lines {
		keys = append(keys, line.ConfigKey)
	}
	named := strings.Join(slices.Compact(slices.Sorted(slices.Values(keys))), ", ")
	e.add(" Config keys: %s.", data(named))
	e.set("config_keys", named)
	return e
}

func evalEntry(c review.EvalComparison) entry {
	e := entry{facts: object{"config_key", c.ConfigKey, "label", c.Label, "task", c.Task, "conc", c.Conc}}
	e.add("%s, %s", data(c.ConfigKey), data(c.Label))
	if c.Conc != nil {
		e.add(", conc %d", *c.Conc)
	}
	nest(&e, "scores", append([]review.ScoreComparison{c.ScoreComparison}, c.OtherScores...), func(s review.ScoreComparison) entry {
		return entry{text: data(s.Summary), facts: object{"metric", s.Metric, "gate", s.Gate, "verdict", s.Verdict,
			"baseline", s.Baseline, "new", s.New, "threshold", s.Threshold, "p", s.P}}
	})
	return e
}
