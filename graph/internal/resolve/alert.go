package resolve

import (
	"context"

	"github.com/inferencex/ixw/internal/review/alerts"
	"github.com/inferencex/ixw/internal/store"
)

// An Alert says that a run has made a published curve worse.
type Alert struct {
	inBatch[*Alert]
	alerts.Alert
}

// Alerts lists alerts.
func (Root) Alerts(ctx context.Context, filter Filter, first int, after *string) (*AlertConnection, error) {
	return read(ctx, func(r *request) (*AlertConnection, error) {
		found, _, err := alerts.List(ctx, r.snapshot, parametersOf(filter), store.Page{Limit: r.rowLimit()})
		if err == nil {
			err = r.spend(len(found))
		}
		if err != nil {
			return nil, err
		}
		return paged(found, window{first, after}, func(a alerts.Alert) string { return a.ID }, func(a alerts.Alert) *Alert { return &Alert{Alert: a} })
	})
}

// Run is the run that opened it.
func (a *Alert) Run(ctx context.Context) (*Run, error) {
	return load(ctx, a, func(a *Alert) int64 {
		id, _ := parseRunID(a.RunID) // It is our own spelling.
		return id
	}, (*request).runs)
}
