// Package alerts tells when a published result has gone wrong, and when it is right again.
//
// Each run leaves findings when it is judged. A curve's alerts follow from its
// findings alone, so they are the same in whatever order the runs arrived.
package alerts

import (
	"context"
	"slices"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

// An Alert says that a run has made a published curve worse.
type Alert struct {
	ID         string      `json:"id" doc:"The same in every warehouse that has the run"`
	State      string      `json:"state" enum:"open,acknowledged,resolved"`
	Kind       string      `json:"kind" enum:"regression,failed_eval,lost_curve"`
	Text       string      `json:"text"`
	RunID      string      `json:"run_id" doc:"The run that opened it"`
	Run        view.RunRef `json:"run"`
	PR         *int        `json:"pr"`
	OpenedAt   time.Time   `json:"opened_at" doc:"When the run was published"`
	ConfigKey  string      `json:"config_key" doc:"The one that did worst"`
	ConfigKeys []string    `json:"config_keys" doc:"All that it concerns"`
	view.Curve
	Task            *string          `json:"task" doc:"Of a failed eval"`
	Resolution      *string          `json:"resolution" doc:"recovered, replaced (the line is not published any more), withdrawn or superseded (as by a re-run). Null until it is resolved"`
	ResolvedByRunID *string          `json:"resolved_by_run_id"`
	Acknowledgement *Acknowledgement `json:"acknowledgement,omitempty"`
	Path            string           `json:"path" doc:"The page with the evidence"`

	changedAt time.Time
}

// An Acknowledgement is an operator's answer.
type Acknowledgement struct {
	By     string    `json:"by"`
	Reason string    `json:"reason"`
	At     time.Time `json:"at"`
}

// List returns the alerts that a filter of query.Alerts selects, newest first. With no limit it returns all.
func List(ctx context.Context, s *store.Snapshot, filter query.Filter, page store.Page) (alerts []Alert, next string, err error) {
	sel, err := filter.Alerts(ctx, s)
	if err != nil {
		return nil, "", err
	}
	stored, next, err := s.Alerts(ctx, sel, page)
	alerts = make([]Alert, len(stored))
	for i, a := range stored {
		alerts[i] = present(a)
	}
	return alerts, next, err
}

// Get returns one alert, or ErrNotFound.
func Get(ctx context.Context, s *store.Snapshot, id int64) (Alert, error) {
	found, _, err := s.Alerts(ctx, store.AlertSelection{IDs: []int64{id}}, store.Page{})
	if err != nil {
		return Alert{}, err
	}
	if len(found) == 0 {
		return Alert{}, domain.NotFoundf("no alert has the id %d", id)
	}
	return present(found[0]), nil
}

func present(a *store.StoredAlert) Alert {
	alert := Alert{
		ID: view.ID(a.ID), State: a.State, Kind: a.Kind, Text: a.Text,
		RunID: view.ID(a.RunID), Run: view.RunRefOf(a.Run), PR: view.Optional(a.Run.PR), OpenedAt: a.Run.DatedAt,
		ConfigKey: a.ConfigKeys[0], ConfigKeys: a.ConfigKeys, Curve: view.CurveOf(a.Curve), Task: view.Optional(a.Task),
		Resolution: view.Optional(a.Resolution), ResolvedByRunID: view.OptionalID(a.ResolvedBy),
		Path: "/inference?unofficialRun=" + view.ID(a.RunID), changedAt: a.ChangedAt,
	}
	if a.Kind == domain.FailedEval {
		alert.Path = "/evaluation?unofficialRun=" + alert.RunID
	}
	if k := a.Acknowledgement; !k.At.IsZero() {
		alert.Acknowledgement = &Acknowledgement{By: k.By, Reason: k.Reason, At: k.At}
	}
	return alert
}

var kindNames = map[string]string{domain.Regression: "Regression", domain.FailedEval: "Failed eval", domain.LostCurve: "Lost curve"}

// Title gives "Regression in KEY".
func (a Alert) Title() string { return kindNames[a.Kind] + " in " + a.ConfigKey }

// UpdatedAt is when it was last opened, acknowledged or resolved.
func (a Alert) UpdatedAt() time.Time {
	times := []time.Time{a.OpenedAt, a.changedAt}
	if a.Acknowledgement != nil {
		times = append(times, a.Acknowledgement.At)
	}
	return slices.MaxFunc(times, time.Time.Compare)
}

// Outcome says what has become of the alert. It is empty for an open one.
func (a Alert) Outcome() string {
	switch {
	case a.ResolvedByRunID != nil && *a.Resolution == domain.Replaced:
		return "Run " + *a.ResolvedByRunID + " replaced the line."
	case a.ResolvedByRunID != nil:
		return "It recovered in run " + *a.ResolvedByRunID + "."
	case a.Resolution != nil && *a.Resolution == domain.AlertSuperseded:
		return "It no longer applies: the run was repeated, or what it is judged against has changed."
	case a.Resolution != nil:
		return "The run was withdrawn."
	case a.Acknowledgement != nil:
		return "Acknowledged by " + a.Acknowledgement.By + ": " + a.Acknowledgement.Reason
	}
	return ""
}
