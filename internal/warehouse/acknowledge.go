package warehouse

import (
	"context"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// Acknowledge records an operator's answer to an alert, in place of any earlier one.
func Acknowledge(ctx context.Context, s *store.Store, k domain.Acknowledgement) error {
	if err := k.Validate(); err != nil {
		return err
	}
	return s.Write(ctx, func(tx *store.Tx) error {
		alerts, _, err := tx.Alerts(ctx, store.AlertSelection{IDs: []int64{k.AlertID}}, store.Page{})
		if err != nil {
			return err
		}
		if len(alerts) == 0 {
			return domain.NotFoundf("no alert has the id %d", k.AlertID)
		}
		k.At = now()
		if earlier := alerts[0].Acknowledgement.At; !k.At.After(earlier) { // The latest stands, also in an export.
			k.At = earlier.Add(time.Second)
		}
		return tx.Acknowledge(ctx, alerts[0].RunID, k)
	})
}
