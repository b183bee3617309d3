package pages

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/inferencex/ixw/internal/demo"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/store"
)

const runsPerPage = 20

var statuses = []string{string(domain.Unofficial), string(domain.Official), string(domain.Withdrawn)}

type homeBody struct {
	Search string
	// Keys are the config keys that the search fits, or else those that may be meant.
	Keys     []string
	MoreKeys int
	Statuses []tab
	Runs     []listedRun
	Pager    pager
	// Example is the run that the demo opens with.
	Example *listedRun
	// Vacant says that no run is stored at all.
	Vacant bool
	Data   []link
}

// A listedRun is a run with its gate. A merge run has that of its sweep, and none while the sweep is missing.
type listedRun struct {
	view.Run
	Gate       *string `json:"gate"`
	Throughput *answer `json:"-"`
	Accuracy   *answer `json:"-"`
	Gaps       string  `json:"-"`
	Link       string  `json:"-"`
}

func homePage(ctx context.Context, r *request) (*page, error) {
	q := r.Query
	body := &homeBody{Search: q.Get("q"), Data: []link{q.file("json"), q.file("csv")}}
	if target, err := r.runMeantBy(ctx, body.Search); err != nil || target != "" {
		return &page{redirect: target}, err
	}
	runs, next, err := r.listRuns(ctx, body)
	if err != nil {
		return nil, err
	}
	body.Runs = []listedRun{}
	for _, run := range runs {
		listed, err := r.listed(ctx, run)
		if err != nil {
			return nil, err
		}
		body.Runs = append(body.Runs, listed)
	}
	if q.Get("cursor") != "" {
		body.Pager.Start = q.Without("cursor").String()
	}
	if next != "" {
		body.Pager.Next = q.with("cursor", next).String()
	}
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

func (r *request) listRuns(ctx context.Context, body *homeBody) (runs []*domain.Run, next string, err error) {
	status, err := r.Query.oneOf("status", statuses...)
	if err != nil {
		return nil, "", err
	}
	for _, name := range append([]string{""}, statuses...) {
		body.Statuses = append(body.Statuses, tab{link{capitalized(cmp.Or(name, "all")), r.Query.Choosing("status", name).String()}, name == status})
	}
	paging := store.Page{Limit: runsPerPage, Cursor: r.Query.Get("cursor")}
	if body.Search == "" {
		sel, err := r.Query.filter("status").Runs()
		if err != nil {
			return nil, "", err
		}
		return r.snapshot.Runs(ctx, sel, paging)
	}
	search := parseSearch(body.Search)
	search.Status, search.Page = domain.Status(status), paging
	if runs, next, err = r.snapshot.SearchRuns(ctx, search); err != nil {
		return nil, "", err
	}
	keys, err := r.snapshot.ConfigKeys(ctx)
	body.Keys, body.MoreKeys = keysLike(body.Search, keys, len(runs) == 0)
	return runs, next, err
}

func (r *request) listed(ctx context.Context, run *domain.Run) (listedRun, error) {
	choice := runChoice{id: run.RunID}
	listed := listedRun{Run: view.RunOf(run), Link: choice.details().String()}
	c, err := review.CompareRun(ctx, r.snapshot, review.Request{RunID: run.RunID})
	if errors.Is(err, domain.ErrNotFound) {
		return listed, nil
	} else if err != nil {
		return listed, err
	}
	listed.Gate, listed.Gaps = &c.Gate, c.Gaps().String()
	if len(c.Evals) > 0 {
		listed.Accuracy, listed.Link = new(answerOf(c.Accuracy())), choice.at(evaluationPath).String()
	}
	if len(c.Curves) > 0 {
		listed.Throughput, listed.Link = new(answerOf(c.Throughput())), choice.at(inferencePath).String()
	}
	return listed, nil
}
