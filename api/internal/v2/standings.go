package v2

import (
	"cmp"
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/query/published"
	"github.com/inferencex/ixw/internal/review/unstored"
	"github.com/inferencex/ixw/internal/server/replies"
	"github.com/inferencex/ixw/internal/store"
)

func (o Options) registerStandings(cached, uncached huma.API) {
	get(cached, "/runs/{id}/standing", "stand-run", "A run's rank and cost among the published frontiers", standRun)
	o.takingResults(uncached, huma.Operation{Path: "/standings", OperationID: "stand-results",
		Summary: "Rank the results in the body among the published frontiers, and store nothing", Errors: []int{http.StatusBadRequest}},
		func(operation huma.Operation) { register(uncached, operation, standResults) })
}

// StandingOptions say where frontiers are ranked, and at which prices.
type StandingOptions struct {
	At     float64 `query:"at" exclusiveMinimum:"0" maximum:"1e15" doc:"The interactivity, in tokens/s per user. Default: 50"`
	Date   string  `query:"date" doc:"As published at the end of this day, as YYYY-MM-DD. Default: now"`
	Tier   string  `query:"tier" doc:"Which of the catalog's prices the costs use: hyperscaler, the default, or retail"`
	Prices string  `query:"prices" doc:"Your own prices in US dollars for one GPU and hour, as in b200=3.20,h100=2"`
}

func (in *StandingOptions) question() (published.StandingQuery, error) {
	day, dayErr := query.Day("date", in.Date)
	pricing, pricingErr := published.ParsePricing(in.Tier, in.Prices)
	return published.StandingQuery{At: in.At, Day: day, Pricing: pricing}, cmp.Or(dayErr, pricingErr)
}

type standRunInput struct {
	RunPath
	Attempt int `query:"attempt" minimum:"1" maximum:"9999" doc:"Default: the attempt that the run is read as"`
	StandingOptions
}

func standRun(ctx context.Context, s *store.Snapshot, in *standRunInput) (*published.Standings, error) {
	id, err := parseRunID("id", in.ID)
	if err != nil {
		return nil, err
	}
	q, err := in.question()
	if err != nil {
		return nil, err
	}
	return published.StandRun(ctx, s, id, in.Attempt, q)
}

type standResultsInput struct {
	LabelOptions
	StandingOptions
}

func standResults(ctx context.Context, in *standResultsInput) (*published.Standings, error) {
	q, err := in.question()
	if err != nil {
		return nil, err
	}
	results, err := in.readBody(ctx)
	if err != nil {
		return nil, err
	}
	return unstored.Stand(ctx, replies.Snapshot(ctx), results, q)
}
