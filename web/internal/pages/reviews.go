package pages

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/web/internal/chart"
)

// reviews is the runs that an address names, each against its baseline.
type reviews struct {
	Runs []*reviewedRun
	Tabs []tab
	Data []link
}

// A reviewedRun has a Comparison and a Record if it is stored, and else only a Notice.
type reviewedRun struct {
	*review.Comparison
	Record  *domain.Run
	Notice  *notice
	Style   chart.Style
	Against string
	Pairs   []pair
	// Path names results that are not stored, and AmongOthers says that the page has other runs too.
	Path        string
	AmongOthers bool

	choice runChoice
	// namesAttempt tells it from another attempt of the same run on the page.
	namesAttempt bool
	// anchors are those of its curves, lines and evals that the page shows.
	anchors []string
	// isDocument says that no other page can be linked to.
	isDocument bool
}

// A tab is one of several links, of which one leads to the page itself.
type tab struct {
	link
	Current bool
}

// review compares the request's runs.
func (r *request) review(ctx context.Context) (*reviews, error) {
	baseline, err := review.ParseChoice(r.Query.values)
	if err != nil {
		return nil, err
	}
	all := &reviews{}
	for i, choice := range r.runs {
		run := &reviewedRun{choice: choice, Style: chart.Nth(i), Against: describeBaseline(baseline)}
		if err := r.compare(ctx, run, baseline); err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(all.Runs, run.isSameAs) { // A merge run and its sweep are one.
			all.Runs = append(all.Runs, run)
		}
	}
	for _, run := range all.stored() {
		run.AmongOthers = all.Several()
		run.namesAttempt = countIf(all.stored(), func(other *reviewedRun) bool { return other.Run.ID == run.Run.ID }) > 1
	}
	all.addLinks(r.Query)
	return all, nil
}

func (r *request) compare(ctx context.Context, run *reviewedRun, baseline review.Choice) (err error) {
	id := run.choice.id
	if run.Record, err = r.snapshot.MeasuringRun(ctx, id); errors.Is(err, domain.ErrNotFound) {
		run.Notice, err = r.absence(ctx, id, r.snapshot.ExplainAbsence(ctx, id, err))
		return err
	} else if err != nil {
		return err
	}
	run.Comparison, err = review.CompareRun(ctx, r.snapshot,
		review.Request{RunID: id, Attempt: run.choice.attempt, Baseline: baseline, ConfigKey: r.Query.Get("config_key")})
	if err != nil {
		return err
	}
	attempt, err := r.snapshot.Attempt(ctx, run.Record.RunID, run.Run.Attempt)
	if err == nil {
		run.Notice, err = r.condition(ctx, run.Record, attempt, len(run.Curves)+len(run.Evals) == 0)
	}
	return err
}

func (all *reviews) addLinks(q query) {
	var curves, evals int
	for _, run := range all.stored() {
		curves, evals = curves+len(run.Curves), evals+len(run.Evals)
		json := link{"JSON", query{path: "/api/v2/runs/" + run.Run.ID + "/comparison"}.
			withAll(q, reviewParameters...).withNumber("attempt", run.choice.attempt).String()}
		if all.Several() {
			json.Text += " of " + run.Run.ID
		}
		all.Data = append(all.Data, json)
	}
	if all.complete() {
		all.Data = append(all.Data, q.file("csv"))
	}

	add := func(text string, to query) {
		all.Tabs = append(all.Tabs, tab{link{text, to.withAll(q, reviewParameters...).String()}, to.path == q.path})
	}
	runs := query{}.withAll(q, runParameter, "attempt")
	if !all.Several() {
		runs = all.Runs[0].choice.at("")
	}
	add(fmt.Sprintf("Performance (%d)", curves), query{path: inferencePath, values: runs.values})
	add(fmt.Sprintf("Accuracy (%d)", evals), query{path: evaluationPath, values: runs.values})
	if !all.Several() {
		add("Standing", all.Runs[0].choice.standing())
		add("Checks", all.Runs[0].choice.details())
	}
}

func (all *reviews) stored() []*reviewedRun {
	return slices.DeleteFunc(slices.Clone(all.Runs), func(run *reviewedRun) bool { return run.Comparison == nil })
}

func (all *reviews) complete() bool { return len(all.stored()) == len(all.Runs) }

// Several reports whether the address names more than one run.
func (all *reviews) Several() bool { return len(all.Runs) > 1 }

// HasResults reports whether any run has a curve or an eval.
func (all *reviews) HasResults() bool {
	return slices.ContainsFunc(all.stored(), func(run *reviewedRun) bool { return len(run.Curves)+len(run.Evals) > 0 })
}

// absentPage is the page of runs of which none is stored.
func (all *reviews) absentPage() *page {
	p := all.page("absent", all, nil)
	p.Title, p.status = all.Runs[0].Notice.Title, all.Runs[0].Notice.status
	return p
}

// page reloads as soon as any run's notice asks for it. It has no file while a run is missing, since a file could not say so.
func (all *reviews) page(template string, body any, table func() *table) *page {
	p := &page{template: template, Title: domain.Count(len(all.Runs), "run"), Body: body}
	if all.complete() {
		p.table = table
	}
	if run := all.Runs[0]; !all.Several() && run.Comparison != nil {
		p.Title = fmt.Sprintf("%s: %s run %s", capitalized(run.Gate), run.Run.Status, run.Run.ID)
	}
	for _, run := range all.Runs {
		if run.Notice != nil && run.Notice.reload > 0 {
			p.Reload = min(cmp.Or(p.Reload, run.Notice.reload), run.Notice.reload)
		}
	}
	return p
}

func (run *reviewedRun) isSameAs(other *reviewedRun) bool {
	return run.Comparison != nil && other.Comparison != nil && run.Run.ID == other.Run.ID && run.Run.Attempt == other.Run.Attempt
}

// ShortName tells the run from the others on the page.
func (run *reviewedRun) ShortName() string {
	if run.namesAttempt {
		return fmt.Sprintf("Run %s, attempt %d", run.Run.ID, run.Run.Attempt)
	}
	return cmp.Or(run.Path, "Run "+run.Run.ID)
}

// Name is what legends and tables call the run.
func (run *reviewedRun) Name() string {
	if run.Run.Status == domain.Official || run.Path != "" {
		return run.ShortName()
	}
	return run.ShortName() + " (" + string(run.Run.Status) + ")"
}

// Heading is the run's own name, if it has one.
func (run *reviewedRun) Heading() string { return cmp.Or(run.Path, run.Record.Name, "Run "+run.Run.ID) }

// Details is the address of the run's own page.
func (run *reviewedRun) Details() string {
	return runChoice{run.Record.RunID, run.choice.attempt}.details().String()
}
