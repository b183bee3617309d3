package v2

import (
	"cmp"
	"context"
	"slices"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/query/published"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/server/replies"
	"github.com/inferencex/ixw/internal/store"
)

type historyInput struct {
	Filtered
	Metric string `query:"metric" default:"tput_per_gpu"`
}

func getHistory(ctx context.Context, s *store.Snapshot, in *historyInput) (*published.KeyHistory, error) {
	return published.History(ctx, s, in.filter, in.Metric)
}

type frontierInput struct {
	Filtered
	Date   string  `query:"date" doc:"As published at the end of this day, as YYYY-MM-DD. Default: now"`
	X      string  `query:"x" doc:"Any metric, or conc or gpus. Default: median_intvty or, where more hardware has it, another interactivity"`
	Y      string  `query:"y" default:"tput_per_gpu" doc:"Any metric, or conc or gpus"`
	At     float64 `query:"at" exclusiveMinimum:"0" maximum:"1e15" doc:"Read each frontier at this x, and list the best first"`
	Tier   string  `query:"tier" doc:"Which of the catalog's prices the costs use: hyperscaler, the default, or retail"`
	Prices string  `query:"prices" doc:"Your own prices in US dollars for one GPU and hour, as in b200=3.20,h100=2"`
}

func (in *frontierInput) question() (published.FrontierQuery, error) {
	day, dayErr := query.Day("date", in.Date)
	pricing, pricingErr := published.ParsePricing(in.Tier, in.Prices)
	q := published.FrontierQuery{Filter: in.filter, Day: day, Plane: analysis.PlaneOf(in.X, in.Y), AnyInteractivity: in.X == "", At: in.At, Pricing: pricing}
	return q, cmp.Or(dayErr, pricingErr)
}

// byHardware makes the handler of a question that has an answer for each hardware.
func byHardware[T any](answer func(context.Context, *store.Snapshot, published.FrontierQuery) ([]T, error)) func(context.Context, *store.Snapshot, *frontierInput) (list[T], error) {
	return func(ctx context.Context, s *store.Snapshot, in *frontierInput) (list[T], error) {
		q, err := in.question()
		if err != nil {
			return list[T]{}, err
		}
		items, err := answer(ctx, s, q)
		if len(items) > 0 {
			replies.DependOn(ctx, replies.Published)
		} else if err == nil {
			err = checkSubject(ctx, s, in.filter)
		}
		return list[T]{Items: view.List(items)}, err
	}
}

// checkSubject tells a mistyped model or hardware from one that has nothing published.
func checkSubject(ctx context.Context, s *store.Snapshot, filter query.Filter) error {
	return query.Filter{"model": filter["model"], "hardware": filter["hardware"], "vendor": filter["vendor"]}.CheckNames(ctx, s)
}

// Catalog is the names that the other routes accept.
type Catalog struct {
	Models     []catalog.Entry    `json:"models"`
	Hardware   []catalog.Entry    `json:"hardware"`
	Frameworks []string           `json:"frameworks" doc:"This and the lists below are the names that the results of official runs have"`
	Precisions []string           `json:"precisions"`
	ConfigKeys []string           `json:"config_keys"`
	Metrics    []string           `json:"metrics"`
	Thresholds *domain.Thresholds `json:"thresholds" doc:"The lowest accepted eval scores, as they stand now"`
}

func getCatalog(ctx context.Context, s *store.Snapshot, _ *struct{}) (*Catalog, error) {
	replies.DependOn(ctx, replies.Published)
	names, err := query.ReadNames(ctx, s)
	if err != nil {
		return nil, err
	}
	c := &Catalog{Models: names.Catalog.Models, Hardware: names.Catalog.Hardware,
		Frameworks: sortedSet(names.Stored.Frameworks), Precisions: sortedSet(names.Stored.Precisions),
		Metrics: sortedSet(names.Stored.PointMetrics, names.Stored.EvalMetrics)}
	if c.ConfigKeys, err = s.OfficialConfigKeys(ctx); err != nil {
		return nil, err
	}
	c.Thresholds, err = s.Thresholds(ctx, nil)
	return c, err
}

func sortedSet(lists ...[]string) []string {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return view.List(slices.Compact(all))
}
