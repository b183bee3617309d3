package v1

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

type latestImage struct {
	Model         string `json:"model"`
	Hardware      string `json:"hardware"`
	Framework     string `json:"framework"`
	Precision     string `json:"precision"`
	SpecMethod    string `json:"spec_method"`
	BenchmarkType string `json:"benchmark_type"`
	ISL           *int   `json:"isl"`
	OSL           *int   `json:"osl"`
	Disagg        bool   `json:"disagg"`
	Image         string `json:"image"`
	Date          string `json:"date"`
}

func latestImages(ctx context.Context, s *store.Snapshot, _ url.Values) (any, error) {
	stacks, err := s.Stacks(ctx, store.CurveSet{Brief: true}, store.Moment{})
	if err != nil {
		return nil, err
	}
	newest := map[domain.Curve]*domain.Point{}
	for _, stack := range stacks {
		for _, p := range stack.Points() {
			group := p.Curve()
			group.Serving = domain.Serving{SpecMethod: p.Config.SpecMethod}
			if old := newest[group]; p.Image.Ref != "" && (old == nil || cmp.Or(p.Run.CompareRank(old.Run), old.Compare(p)) > 0) {
				newest[group] = p
			}
		}
	}
	images := make([]latestImage, 0, len(newest))
	for _, c := range slices.SortedFunc(maps.Keys(newest), func(a, b domain.Curve) int {
		x, y := a, b
		x.Workload, y.Workload = domain.Workload{}, domain.Workload{}
		return cmp.Or(x.Compare(y), cmp.Compare(a.BenchmarkType(), b.BenchmarkType()), a.Workload.Compare(b.Workload))
	}) {
		p := newest[c]
		images = append(images, latestImage{c.Model, c.Hardware, c.Framework, c.Precision, c.SpecMethod, c.BenchmarkType(),
			view.Optional(c.ISL), view.Optional(c.OSL), p.Config.Disagg, p.Image.Ref, p.Run.Day()})
	}
	return images, nil
}
