package main

import (
	"cmp"
	"fmt"
	"net/url"

	"github.com/spf13/cobra"

	"github.com/inferencex/ixw/cmd/ixw/internal/terminal"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/jobs"
	"github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/review/alerts"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse"
)

func (a *app) alertsCommand() *cobra.Command {
	command := a.listAlertsCommand()
	command.Use, command.Short = "alerts", "List and acknowledge published regressions, failed evals and lost curves"
	command.AddCommand(a.listAlertsCommand(), a.acknowledgeCommand())
	return command
}

func (a *app) listAlertsCommand() *cobra.Command {
	values, page := url.Values{}, store.Page{Limit: 50}
	var asJSON bool
	command := &cobra.Command{
		Use:   "list",
		Short: "List alerts, newest first",
		Args:  arguments(),
		RunE: func(command *cobra.Command, _ []string) error {
			filter, err := query.Parse(query.Alerts, values)
			if err != nil {
				return err
			}
			return a.readJudged(command.Context(), func(s *store.Snapshot) error {
				found, next, err := alerts.List(command.Context(), s, filter, page)
				if err != nil {
					return err
				}
				if len(found) == 0 && !asJSON {
					a.logf("No alerts found.")
					return nil
				}
				if next != "" {
					defer a.logf("These are the newest %d; --limit shows more.", page.Limit)
				}
				return a.present(asJSON, found, terminal.Alerts(found))
			})
		},
	}
	filterFlags(command, query.Alerts, values.Set)
	command.Flags().Var(numberFlag(&page.Limit, 1_000_000), "limit", "most alerts to list (default 50)")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func (a *app) acknowledgeCommand() *cobra.Command {
	var answer domain.Acknowledgement
	command := &cobra.Command{
		Use:   "acknowledge ALERT",
		Short: "Record that an alert is known, and why it can stand",
		Args:  arguments("ALERT"),
		RunE: func(command *cobra.Command, args []string) (err error) {
			answer.AlertID, err = query.ParseAlertID(args[0])
			if err != nil {
				return err
			}
			if err := answer.Validate(); err != nil {
				return err
			}
			return a.withStore(command.Context(), func(s *store.Store) error {
				if err := warehouse.Acknowledge(command.Context(), s, answer); err != nil {
					return err
				}
				return a.printf("Alert %d is acknowledged.", answer.AlertID)
			})
		},
	}
	command.Flags().StringVar(&answer.By, "by", a.login(), "who acknowledges it")
	command.Flags().StringVar(&answer.Reason, "reason", "", "why, for the record; required")
	return command
}

// notifier returns nil unless a webhook is set. The demo's alerts are nobody's news.
func (a *app) notifier(s *store.Store, publicURL string) (*jobs.Notifier, error) {
	address := a.setting("IXW_ALERT_WEBHOOK")
	if address == "" || a.demo {
		return nil, nil
	}
	secret := cmp.Or(a.setting("IXW_ALERT_SECRET"), a.setting("IXW_WEBHOOK_SECRET"))
	webhook, err := jobs.NewWebhook(address, secret, publicURL)
	if err != nil {
		return nil, fmt.Errorf("IXW_ALERT_WEBHOOK: %w", err)
	}
	return jobs.NewNotifier(s, webhook)
}
