package main

import (
	"context"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inferencex/ixw/cmd/ixw/internal/remote"
	"github.com/inferencex/ixw/cmd/ixw/internal/terminal"
	"github.com/inferencex/ixw/internal/decode/loadclient"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/published"
	"github.com/inferencex/ixw/internal/review/unstored"
	"github.com/inferencex/ixw/internal/store"
)

func (a *app) standCommand() *cobra.Command {
	var asked published.StandingQuery
	var tier string
	var prices []string
	var labels loadclient.Labels
	var out output
	command := &cobra.Command{
		Use:   "stand RUN_OR_PATH",
		Short: "Rank a run, or results on disk, among the published frontiers",
		Long: `Lay a run over the published frontiers of its model and workload, whatever its hardware,
and show each one's rank and cost at one interactivity.

RUN is a run id or a GitHub run URL, which may name an attempt. PATH is a result file,
a folder or a zip, and is not stored.

` + labelsHelp,
		Example: "  ixw stand 34429032159 --at 80 --tier retail\n  ixw stand ./agg_bmk.json --prices h200=2.10 --format html >standing.html",
		Args:    arguments("RUN_OR_PATH"),
		RunE: func(command *cobra.Command, args []string) (err error) {
			if asked.Pricing, err = published.ParsePricing(tier, strings.Join(prices, ",")); err != nil {
				return err
			}
			var q question[published.Standings]
			switch {
			case isPath(args[0]):
				q, err = a.standingOfPath(args[0], labels, asked)
			case len(labels) > 0:
				err = errLabelsForRun
			default:
				q, err = standingOfRun(args[0], asked)
			}
			if err == nil {
				_, err = q.print(command.Context(), a, out, terminal.Standings)
			}
			return err
		},
	}
	flags := command.Flags()
	flags.Var(interactivityFlag(&asked.At), "at", "interactivity to rank at, in tokens/s per user (default 50)")
	flags.Var(dayFlag(&asked.Day), "date", "as published at the end of this day (default: now)")
	flags.Var(choiceFlag(&tier, published.Hyperscaler, published.Retail), "tier", "which of the catalog's prices (default hyperscaler)")
	flags.StringArrayVar(&prices, "prices", nil, "your own `PRICES` in US dollars for one GPU and hour, such as b200=3.20,h100=2")
	labels = labelFlags(command)
	out.addFlags(command, false, "html")
	return command
}

func standingOfRun(reference string, asked published.StandingQuery) (question[published.Standings], error) {
	id, attempt, err := domain.ParseRunReference(reference)
	return question[published.Standings]{call: remote.Standing(id, attempt, asked), runs: []int64{id},
		local: inSnapshot(func(ctx context.Context, s *store.Snapshot) (*published.Standings, error) {
			return published.StandRun(ctx, s, id, attempt, asked)
		})}, err
}

func (a *app) standingOfPath(path string, labels loadclient.Labels, asked published.StandingQuery) (q question[published.Standings], err error) {
	results, err := a.readPath(path, labels)
	if err != nil {
		return q, err
	}
	zip, err := results.Zip()
	return question[published.Standings]{call: remote.StandingOf(zip, asked), path: path,
		local: inSnapshot(func(ctx context.Context, s *store.Snapshot) (*published.Standings, error) {
			return unstored.Stand(ctx, s, results, asked)
		})}, err
}

func interactivityFlag(at *float64) parsedFlag {
	return parsedFlag{"N", func(text string) (err error) {
		*at, err = strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil || *at <= 0 || math.IsNaN(*at) || math.IsInf(*at, 0) {
			return errors.New("expected a number above 0")
		}
		return nil
	}}
}
