package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/review/alerts"
	"github.com/inferencex/ixw/internal/store"
)

const (
	alertQueue = "alerts"
	// alertsWithin is how lately a run must have been published. It keeps a backfill from telling old news.
	alertsWithin = 24 * time.Hour
)

type alertArgs struct {
	AlertID int64 `json:"alert_id"`
	RunID   int64 `json:"run_id"`
}

func (alertArgs) Kind() string { return store.AlertJob }

// A Notifier delivers new alerts to a webhook. It needs nothing of GitHub.
type Notifier struct {
	queue   *Queue
	webhook *Webhook
}

// NewNotifier starts nothing yet.
func NewNotifier(s *store.Store, webhook *Webhook) (*Notifier, error) {
	n := &Notifier{webhook: webhook}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(n.deliver))
	var err error
	n.queue, err = newQueue(s, workingConfig(workers, alertQueue, 1))
	return n, err
}

// Run delivers alerts until ctx ends.
func (n *Notifier) Run(ctx context.Context) error {
	return n.queue.whileWorking(ctx, func() error {
		keepUp(ctx, func() error { return errors.Join(n.queue.store.RescueJobs(ctx), n.queueAlerts(ctx)) })
		return nil
	})
}

// queueAlerts goes by what is stored, so an alert is sent whichever process opened it, and no crash loses one.
func (n *Notifier) queueAlerts(ctx context.Context) error {
	var due []*store.StoredAlert
	err := n.queue.store.Read(ctx, func(s *store.Snapshot) error {
		ids, err := s.AlertsToDeliver(ctx, time.Now().Add(-alertsWithin))
		if err == nil && len(ids) > 0 {
			due, _, err = s.Alerts(ctx, store.AlertSelection{IDs: ids}, store.Page{})
		}
		return err
	})
	if err != nil {
		return err
	}
	options := oneAtATime(urgent)
	options.Queue = alertQueue
	for _, alert := range slices.Backward(due) {
		if _, err := n.queue.client.Insert(ctx, alertArgs{AlertID: alert.ID, RunID: alert.RunID}, options); err != nil {
			return fmt.Errorf("queueing an alert: %w", err)
		}
	}
	return nil
}

func (n *Notifier) deliver(ctx context.Context, job *river.Job[alertArgs]) error {
	err := n.queue.store.WithPullLock(ctx, job.Args.RunID, func() error { return n.send(ctx, job.Args.AlertID) })
	if errors.Is(ctx.Err(), context.Canceled) {
		return river.JobSnooze(0)
	}
	if err != nil {
		slog.Warn("delivering an alert failed, and will be tried again", "alert", job.Args.AlertID, "error", err)
	}
	return err
}

// send drops an alert that has ceased to be open while it waited.
func (n *Notifier) send(ctx context.Context, id int64) error {
	var alert alerts.Alert
	err := n.queue.store.Read(ctx, func(s *store.Snapshot) (err error) {
		alert, err = alerts.Get(ctx, s, id)
		return err
	})
	if err != nil && !errors.Is(err, domain.ErrNotFound) {
		return err
	}
	if alert.State != domain.Open {
		return nil
	}
	if err := n.webhook.post(ctx, alert); err != nil {
		return err
	}
	slog.Info("delivered an alert", "alert", id, "run", alert.RunID)
	return n.queue.store.FinishDelivery(ctx, id)
}
