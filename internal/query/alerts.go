package query

import (
	"context"
	"strconv"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/store"
)

type alertSelection = store.AlertSelection

// alertRules are the parameters of alerts. A row added here is on REST, the command line, the page and the feed.
var alertRules = []rule[alertSelection]{
	{Parameter{Name: "id"}, // One has its own route.
		set(func(s *alertSelection) *[]int64 { return &s.IDs }, ParseAlertID)},
	{Parameter{Name: "state", Lists: Alerts, Choices: domain.AlertStates, Doc: "Only alerts in this state"},
		set(func(s *alertSelection) *[]string { return &s.States }, parseWord[string])},
	{Parameter{Name: "kind", Lists: Alerts, Choices: []string{domain.Regression, domain.FailedEval, domain.LostCurve}, Doc: "Only alerts of this kind"},
		set(func(s *alertSelection) *[]string { return &s.Kinds }, parseWord[string])},
	{Parameter{Name: "config_key", Lists: Alerts, Doc: "Only alerts about this config key"},
		set(func(s *alertSelection) *[]string { return &s.ConfigKeys }, parseText)},
	{Parameter{Name: "model", Lists: Alerts, Doc: "A model key, or a display name for all its keys"},
		spelled(store.ByModel, func(s *alertSelection) *[]string { return &s.Models })},
	{Parameter{Name: "hardware", Lists: Alerts, Doc: "Only alerts about this hardware"},
		spelled(store.ByHardware, func(s *alertSelection) *[]string { return &s.Hardware })},
	{Parameter{Name: "run_id", Lists: Alerts, Hint: "RUN", Doc: "Only the alerts that this run opened"},
		set(func(s *alertSelection) *[]int64 { return &s.RunIDs }, parseRunID)},
	{Parameter{Name: "day", Lists: Alerts, Hint: "DATE", Doc: "Only the alerts of this day's runs, as YYYY-MM-DD"},
		setOne(func(s *alertSelection) *time.Time { return &s.Day }, parseLimitDay)},
	{Parameter{Name: "from", Lists: Alerts, Hint: "DATE", Doc: firstDay},
		setOne(func(s *alertSelection) *time.Time { return &s.From }, parseLimitDay)},
	{Parameter{Name: "to", Lists: Alerts, Hint: "DATE", Doc: lastDay},
		setOne(func(s *alertSelection) *time.Time { return &s.To }, parseLimitDay)},
}

func spelled[S any](by store.Attribute, field func(*S) *[]string) func(*S, *catalog.Catalog, []string) error {
	return func(sel *S, names *catalog.Catalog, texts []string) error {
		*field(sel) = Spell(names, by, texts...)
		return nil
	}
}

// ParseAlertID reads an alert's id.
func ParseAlertID(text string) (int64, error) {
	id, err := strconv.ParseInt(plain(text), 10, 64)
	if err != nil {
		return 0, domain.Invalidf("expected the id of an alert, got %.200q", text)
	}
	return id, nil
}

// Alerts resolves a filter of alerts.
func (f Filter) Alerts(ctx context.Context, s *store.Snapshot) (store.AlertSelection, error) {
	var sel store.AlertSelection
	names, err := s.Catalog(ctx)
	if err != nil {
		return sel, err
	}
	err = apply(alertRules, f, names, &sel)
	return sel, err
}
