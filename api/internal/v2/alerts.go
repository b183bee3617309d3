package v2

import (
	"cmp"
	"context"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/review/alerts"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse"
)

type alertsInput struct {
	Filtered
	Paging
}

func listAlerts(ctx context.Context, s *store.Snapshot, in *alertsInput) (list[alerts.Alert], error) {
	found, next, err := alerts.List(ctx, s, in.filter, in.page())
	return list[alerts.Alert]{Items: found, NextCursor: view.Optional(next)}, err
}

// AlertPath names an alert.
type AlertPath struct {
	ID string `path:"id" doc:"The alert's id"`
}

func getAlert(ctx context.Context, s *store.Snapshot, in *AlertPath) (alerts.Alert, error) {
	id, err := query.ParseAlertID(in.ID)
	if err != nil {
		return alerts.Alert{}, err
	}
	return alerts.Get(ctx, s, id)
}

// AcknowledgementFields can be sent as a JSON body or in the query.
type AcknowledgementFields struct {
	Reason string `json:"reason,omitempty" query:"reason" maxLength:"2000" doc:"Required"`
	By     string `json:"by,omitempty" query:"by" maxLength:"200" doc:"Default: admin"`
}

type acknowledgementInput struct {
	AlertPath
	AcknowledgementFields
	Body *AcknowledgementFields
}

func (o Options) acknowledge(ctx context.Context, in *acknowledgementInput) (alert alerts.Alert, err error) {
	id, err := query.ParseAlertID(in.ID)
	if err != nil {
		return alert, err
	}
	body := cmp.Or(in.Body, &AcknowledgementFields{})
	answer := domain.Acknowledgement{AlertID: id, Reason: cmp.Or(body.Reason, in.Reason), By: cmp.Or(body.By, in.By, "admin")}
	if err := warehouse.Acknowledge(ctx, o.Store, answer); err != nil {
		return alert, err
	}
	o.Store.AwaitWatchers(ctx)
	err = o.Store.Read(ctx, func(s *store.Snapshot) error {
		alert, err = alerts.Get(ctx, s, id)
		return err
	})
	return alert, err
}
