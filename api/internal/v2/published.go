package v2

import (
	"context"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/query/published"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

type historyInput struct {
	ConfigKey string `query:"config_key" required:"true" minLength:"1"`
	Metric    string `query:"metric" default:"tput_per_gpu"`
	Conc      int    `query:"conc" minimum:"1" maximum:"2147483647"`
	CurveQuery
	Period
}

func getHistory(ctx context.Context, s *store.Snapshot, in *historyInput) (*published.KeyHistory, error) {
	filter, err := withCatalog(ctx, s, func(names *catalog.Catalog) (f store.PointFilter, err error) {
		f = in.filter(names)
		f.ConfigKey, f.Conc = strings.TrimSpace(in.ConfigKey), in.Conc
		if f.From, f.To, err = in.days(); err != nil {
			return f, err
		}
		return f, needText("config_key", in.ConfigKey)
	})
	if err != nil {
		return nil, err
	}
	return published.History(ctx, s, filter, in.Metric)
}

type frontierInput struct {
	Model string `query:"model" required:"true" minLength:"1" doc:"A model key, or a display name for all its keys"`
	CurveQuery
	Date string  `query:"date" doc:"As published at the end of this day, as YYYY-MM-DD. Default: now"`
	X    string  `query:"x" default:"median_intvty" doc:"Any metric"`
	Y    string  `query:"y" default:"tput_per_gpu" doc:"Any metric"`
	At   float64 `query:"at" exclusiveMinimum:"0" maximum:"1e15" doc:"Read each frontier at this x, and list the best first"`
}

func (in *frontierInput) query(names *catalog.Catalog) (q published.FrontierQuery, err error) {
	f := in.filter(names)
	q = published.FrontierQuery{Models: modelKeys(names, in.Model), Workload: domain.Workload{ISL: in.ISL, OSL: in.OSL},
		Hardware: f.Hardware, Framework: f.Framework, Precision: f.Precision, SpecMethod: f.SpecMethod, Disagg: f.Disagg, X: in.X, Y: in.Y, At: in.At}
	agentic := in.BenchmarkType == domain.AgenticTraces
	switch _, knownHardware := names.HardwareOf(in.Hardware); {
	case names.Select(q.Models[0]) == nil:
		return q, unknownName("model", in.Model, names.Models)
	case in.Hardware != "" && !knownHardware:
		return q, unknownName("hardware", in.Hardware, names.Hardware)
	case agentic != q.Workload.Agentic() || (in.ISL == 0) != (in.OSL == 0):
		return q, domain.Invalidf("name one workload: isl and osl, or benchmark_type=agentic_traces")
	}
	q.Day, err = parseDay("date", in.Date)
	return q, err
}

func unknownName(parameter, given string, entries []catalog.Entry) error {
	var keys []string
	for _, entry := range entries {
		keys = append(keys, entry.Key)
	}
	if near := domain.Near(given, keys); len(near) > 0 {
		return domain.Invalidf("%s: %q is not in the catalog%s", parameter, given, domain.DidYouMean(near))
	}
	return domain.Invalidf("%s: %q is not in the catalog, which has %s", parameter, given, strings.Join(slices.Sorted(slices.Values(keys)), ", "))
}

func listFrontiers(ctx context.Context, s *store.Snapshot, in *frontierInput) (list[published.Frontier], error) {
	query, err := withCatalog(ctx, s, in.query)
	if err != nil {
		return list[published.Frontier]{}, err
	}
	frontiers, err := published.Frontiers(ctx, s, query)
	return list[published.Frontier]{Items: view.List(frontiers)}, err
}

// Catalog is the names that the other routes accept.
type Catalog struct {
	Models     []catalog.Entry    `json:"models"`
	Hardware   []catalog.Entry    `json:"hardware"`
	Frameworks []string           `json:"frameworks" doc:"This and the lists below are the names that stored results have"`
	Precisions []string           `json:"precisions"`
	ConfigKeys []string           `json:"config_keys"`
	Metrics    []string           `json:"metrics"`
	Thresholds *domain.Thresholds `json:"thresholds" doc:"The lowest accepted eval scores, as they stand now"`
}

func getCatalog(ctx context.Context, s *store.Snapshot, _ *struct{}) (*Catalog, error) {
	names, err := s.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	c := &Catalog{Models: names.Models, Hardware: names.Hardware}
	if c.Frameworks, c.Precisions, err = s.FrameworksAndPrecisions(ctx); err != nil {
		return nil, err
	}
	if c.ConfigKeys, err = s.ConfigKeys(ctx); err != nil {
		return nil, err
	}
	if c.Metrics, err = s.MetricNames(ctx); err != nil {
		return nil, err
	}
	c.Thresholds, err = s.Thresholds(ctx, nil)
	return c, err
}
