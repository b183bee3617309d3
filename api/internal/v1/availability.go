package v1

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

// A deployment is a config without its topology: what the dashboard's selectors offer.
type deployment struct {
	Model      string `json:"model"`
	Precision  string `json:"precision"`
	Hardware   string `json:"hardware"`
	Framework  string `json:"framework"`
	SpecMethod string `json:"spec_method"`
	Disagg     bool   `json:"disagg"`
}

func deploymentOf(c *domain.Config) deployment {
	return deployment{c.Model, c.Precision, c.Hardware, c.Framework, c.SpecMethod, c.Disagg}
}

// An offer is a deployment under one workload.
type offer struct {
	deployment
	workload domain.Workload
}

func (o offer) compare(p offer) int {
	if c := cmp.Or(cmp.Compare(o.Model, p.Model), cmp.Compare(o.Hardware, p.Hardware), cmp.Compare(o.Framework, p.Framework)); c != 0 {
		return c
	}
	return cmp.Or(cmp.Compare(o.Precision, p.Precision), cmp.Compare(o.workload.BenchmarkType(), p.workload.BenchmarkType()),
		o.workload.Compare(p.workload), cmp.Compare(o.SpecMethod, p.SpecMethod), domain.CompareBool(o.Disagg, p.Disagg))
}

type offerRow struct {
	deployment
	ISL *int `json:"isl"`
	OSL *int `json:"osl"`
}

func (o offer) row() offerRow {
	return offerRow{o.deployment, view.Optional(o.workload.ISL), view.Optional(o.workload.OSL)}
}

type availabilityRow struct {
	offerRow
	BenchmarkType string `json:"benchmark_type"`
	Date          string `json:"date"`
}

func readOffers(ctx context.Context, s *store.Snapshot, span store.Span) ([]*store.MeasuredConfigs, error) {
	return s.MeasuredConfigs(ctx, span)
}

// availabilityRows sorts the offers once, and then each day's by their places.
func availabilityRows(measured []*store.MeasuredConfigs) []availabilityRow {
	var offers table[offer]
	days := map[time.Time][]int{}
	for _, m := range measured {
		ofDay := days[m.Day]
		for _, config := range m.Configs {
			ofDay = append(ofDay, offers.index(offer{deploymentOf(config), m.Workload}))
		}
		days[m.Day] = ofDay
	}
	sorted := slices.SortedFunc(slices.Values(offers.values), offer.compare)
	places := make([]int, len(sorted))
	for place, o := range sorted {
		places[offers.index(o)] = place
	}

	var rows []availabilityRow
	for _, day := range slices.SortedFunc(maps.Keys(days), time.Time.Compare) {
		date := day.Format(time.DateOnly)
		ofDay := days[day]
		for i, index := range ofDay {
			ofDay[i] = places[index]
		}
		slices.Sort(ofDay)
		for _, place := range slices.Compact(ofDay) {
			o := sorted[place]
			rows = append(rows, availabilityRow{o.row(), o.workload.BenchmarkType(), date})
		}
	}
	return rows
}
