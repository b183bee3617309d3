package pages

import (
	"context"
	"html"
	"strings"
	"time"

	"github.com/gorilla/feeds"

	"github.com/inferencex/ixw/internal/domain"
	reads "github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/review/alerts"
	"github.com/inferencex/ixw/internal/store"
)

const (
	alertsPath    = "/alerts"
	feedPath      = "/alerts.atom"
	alertsPerPage = 50
)

type alertsBody struct {
	States []tab
	Alerts []alerts.Alert
	Pager  pager
	Data   []link
}

func (r *request) listAlerts(ctx context.Context) (found []alerts.Alert, next string, err error) {
	filter, err := reads.Parse(reads.Alerts, r.Query.values)
	if err != nil {
		return nil, "", err
	}
	return alerts.List(ctx, r.snapshot, filter, store.Page{Limit: alertsPerPage, Cursor: r.Query.Get("cursor")})
}

func alertsPage(ctx context.Context, r *request) (*page, error) {
	if _, err := r.takeFilters(reads.Alerts, "state"); err != nil {
		return nil, err
	}
	q := r.Query
	found, next, err := r.listAlerts(ctx)
	if err != nil {
		return nil, err
	}
	states, err := q.chips("state", "all", domain.AlertStates)
	if err != nil {
		return nil, err
	}
	feed := query{path: feedPath, values: q.values}.Without("cursor", "format")
	body := &alertsBody{States: states, Alerts: found, Pager: q.cursorPager(next),
		Data: []link{q.file("json"), q.file("csv"), {Text: "Atom feed", URL: feed.String()}}}
	return &page{template: "alerts", Title: "Alerts", Body: body, table: func() *table { return alertsTable(found) },
		json: map[string]any{"items": found, "next_cursor": view.Optional(next)}}, nil
}

func alertsTable(found []alerts.Alert) *table {
	t := newCurveTable("alerts", "config_key", "id", "state", "kind", "run_id", "date", "pr", "text", "resolution", "resolved_by_run_id")
	for _, a := range found {
		t.addOn(a.Curve, a.ConfigKey, a.ID, a.State, a.Kind, a.RunID, a.Run.Date, a.PR, a.Text, a.Resolution, a.ResolvedByRunID)
	}
	return t
}

// alertsFeed takes the filters of alertsPage.
func alertsFeed(ctx context.Context, r *request) (*page, error) {
	found, _, err := r.listAlerts(ctx)
	if err != nil {
		return nil, err
	}
	home := r.PublicURL + query{path: alertsPath, values: r.Query.values}.String()
	feed := &feeds.Feed{Title: "ixw alerts", Link: &feeds.Link{Href: home}, Author: &feeds.Author{Name: "ixw"}, Updated: time.Unix(0, 0).UTC()}
	for _, a := range found {
		updated := a.UpdatedAt()
		if updated.After(feed.Updated) {
			feed.Updated = updated
		}
		feed.Add(&feeds.Item{
			Id: "urn:ixw:alert:" + a.ID, Title: a.Title() + " (" + a.State + ")", Updated: updated,
			Link:        &feeds.Link{Href: r.PublicURL + a.Path},
			Description: html.EscapeString(strings.TrimSpace(a.Text + " " + a.Outcome())), // Readers take it for HTML.
		})
	}
	atom, err := feed.ToAtom()
	return &page{atom: atom}, err
}
