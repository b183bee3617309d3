package mcp

import (
	"context"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/review/alerts"
	"github.com/inferencex/ixw/internal/store"
)

var listAlerts = &tool{
	name:        "list_alerts",
	description: "Published results that went wrong: regressions, failed evals and lost curves, newest first. Give state open for those that need work.",
	filters:     query.Alerts,
	own:         pageParameters,
	hint:        "Correct that argument, or call with none for the newest alerts.",
	do:          reader(readAlerts).admitted,
}

func readAlerts(ctx context.Context, s *store.Snapshot, c call) (*answer, error) {
	page, err := c.page()
	if err != nil {
		return nil, err
	}
	found, cursor, err := alerts.List(ctx, s, c.filter, page)
	if err == nil && len(found) == 0 {
		err = c.checkNames(ctx, s)
	}
	if err != nil {
		return nil, err
	}
	a := c.tally(len(found), "alert", cursor)
	listPage(a, "alerts", "Newest first", found, cursor, alertEntry)
	if len(found) > 0 {
		a.suggest("compare_run with an alert's run and config_key has the evidence, and get_history what followed.")
	}
	return a, nil
}

func alertEntry(alert alerts.Alert) entry {
	e := entry{facts: object{"id", alert.ID, "state", alert.State, "kind", alert.Kind, "config_key", alert.ConfigKey, "run_id", alert.RunID, "date", alert.Run.Date}}
	e.add("Alert %s, %s: %s in %s, opened on %s by run %s", alert.ID, alert.State, alert.Kind, data(alert.ConfigKey), alert.Run.Date, alert.RunID)
	e.addPR(alert.PR)
	if others := len(alert.ConfigKeys) - 1; others > 0 {
		e.add(". It concerns %s too", domain.Count(others, "other config key"))
		e.set("other_config_keys", others)
	}
	e.add(". %s", data(alert.Text))
	if outcome := alert.Outcome(); outcome != "" {
		e.add(" %s", data(outcome))
	}
	e.set("text", alert.Text, "outcome", alert.Outcome())
	return e
}
