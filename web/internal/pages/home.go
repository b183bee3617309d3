package pages

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/inferencex/ixw/internal/demo"
	"github.com/inferencex/ixw/internal/domain"
	reads "github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/store"
)

const runsPerPage = 20

var statuses = []string{string(domain.Unofficial), string(domain.Official), string(domain.Withdrawn)}

var gates = []string{review.Fail, review.Warn, review.Pending, review.Pass}

type homeBody struct {
	Search string
	// Keys are the config keys that the search fits, or else those that may be meant.
	Keys     []string
	MoreKeys int
	Statuses []tab
	Gates    []tab
	Runs     []listedRun
	Pager    pager
	// Example is the run that the demo opens with.
	Example *listedRun
	// Vacant says that no run is stored at all.
	Vacant bool
	Data   []link
}

// A listedRun is a row of the table of runs.
type listedRun struct {
	view.GatedRun
	Throughput *brief `json:"-"`
	Accuracy   *brief `json:"-"`
	Gaps       string `json:"-"`
	Link       string `json:"-"`
}

func homePage(ctx context.Context, r *request) (*page, error) {
	filter, err := r.takeFilters(reads.Runs, "status", "gate")
	if err != nil {
		return nil, err
	}
	q := r.Query
	maps.Copy(filter, q.filter("status", "gate"))
	body := &homeBody{Search: q.Get("q"), Data: []link{q.file("json"), q.file("csv")}}
	if target, err := r.pageMeantBy(ctx, body.Search); err != nil || target != "" {
		return &page{redirect: target}, err
	}
	runs, next, err := r.listRuns(ctx, filter, body)
	if err != nil {
		return nil, err
	}
	gated, err := view.LoadGatedRuns(ctx, r.snapshot, runs)
	if err != nil {
		return nil, err
	}
	body.Runs = []listedRun{}
	for i, run := range runs {
		body.Runs = append(body.Runs, listed(run.RunID, gated[i]))
	}
	body.Pager = q.cursorPager(next)
	if plain := q.String() == q.path; plain {
		body.Vacant = len(runs) == 0
		if i := slices.IndexFunc(body.Runs, func(run listedRun) bool { return run.ID == demo.ImageBump }); r.Demo && i >= 0 {
			body.Example = &body.Runs[i]
		}
	}
	p := &page{template: "home", Title: "Runs", Body: body, table: func() *table { return runsTable(body.Runs) },
		json: map[string]any{"items": body.Runs, "next_cursor": view.Optional(next)}}
	if body.Search != "" {
		p.Title = "Runs for " + body.Search
	}
	return p, nil
}

// chips reads a parameter that has a few values, and returns a tab for each.
func (q query) chips(parameter, all string, names []string) ([]tab, error) {
	chosen, err := q.oneOf(parameter, names...)
	var tabs []tab
	for _, name := range append([]string{""}, names...) {
		tabs = append(tabs, tab{link{capitalized(cmp.Or(name, all)), q.Choosing(parameter, name).String()}, name == chosen})
	}
	return tabs, err
}

func (r *request) listRuns(ctx context.Context, filter reads.Filter, body *homeBody) (runs []*domain.Run, next string, err error) {
	body.Statuses, err = r.Query.chips("status", "all", statuses)
	if err != nil {
		return nil, "", err
	}
	body.Gates, err = r.Query.chips("gate", "any gate", gates)
	if err != nil {
		return nil, "", err
	}
	sel, err := filter.Runs()
	if err != nil {
		return nil, "", err
	}
	paging := store.Page{Limit: runsPerPage, Cursor: r.Query.Get("cursor")}
	if body.Search == "" {
		return r.snapshot.Runs(ctx, sel, paging)
	}
	search, err := r.parseSearch(ctx, body.Search)
	if err != nil {
		return nil, "", err
	}
	search.Among, search.Page = sel, paging
	if runs, next, err = r.snapshot.SearchRuns(ctx, search); err != nil {
		return nil, "", err
	}
	keys, err := r.snapshot.OfficialConfigKeys(ctx)
	body.Keys, body.MoreKeys = keysLike(cmp.Or(search.Text, body.Search), keys, len(runs) == 0)
	return runs, next, err
}

func listed(runID int64, run view.GatedRun) listedRun {
	choice := runChoice{id: runID}
	row := listedRun{GatedRun: run, Link: choice.details().String()}
	gate := valueOf(run.Judged)
	if gate.Accuracy != nil {
		row.Accuracy, row.Link = briefOf(gate.Accuracy), choice.at(evaluationPath).String()
	}
	if gate.Throughput != nil {
		row.Throughput, row.Link = briefOf(gate.Throughput), choice.at(inferencePath).String()
	}
	return row
}

// A brief is a stored answer with its badge.
type brief struct {
	Headline badge
	Detail   string
}

func briefOf(a *domain.GateAnswer) *brief {
	headline := badgeOf(a.Mark)
	headline.Text = a.Title
	return &brief{Headline: headline, Detail: a.Detail}
}
