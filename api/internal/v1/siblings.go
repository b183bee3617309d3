package v1

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

// A sku is what siblings share.
type sku struct {
	Hardware      string `json:"hardware"`
	Framework     string `json:"framework"`
	Model         string `json:"model"`
	Precision     string `json:"precision"`
	SpecMethod    string `json:"spec_method"`
	BenchmarkType string `json:"benchmark_type"`
}

func skuOf(p *domain.Point) sku {
	c := &p.Config
	return sku{c.Hardware, c.Framework, c.Model, c.Precision, c.SpecMethod, p.Workload.BenchmarkType()}
}

type skuRow struct {
	sku
	GitHubRunID int64   `json:"github_run_id"`
	Date        string  `json:"date"`
	DatasetSlug *string `json:"dataset_slug"`
}

type siblingRow struct {
	ID          int64  `json:"id"`
	Conc        int    `json:"conc"`
	OffloadMode string `json:"offload_mode"`
	config
	PrefillPP     *float64 `json:"prefill_pp"`
	DecodePP      *float64 `json:"decode_pp"`
	Throughput    float64  `json:"tput_per_gpu"`
	TotalRequests *float64 `json:"total_requests"`
	IsCurrent     bool     `json:"is_current"`
	HasTrace      bool     `json:"has_trace"`
}

func siblings(ctx context.Context, s *store.Snapshot, query url.Values) (any, error) {
	id, err := pointID(query)
	if err != nil {
		return nil, err
	}
	own, points, err := s.Siblings(ctx, id)
	if err != nil {
		return nil, orNotFound(err)
	}
	points = slices.DeleteFunc(points, func(p *domain.Point) bool { return skuOf(p) != skuOf(own) })
	slices.SortFunc(points, func(a, b *domain.Point) int {
		return cmp.Or(cmp.Compare(a.Config.Decode.TP, b.Config.Decode.TP), cmp.Compare(a.Config.Decode.EP, b.Config.Decode.EP),
			cmp.Compare(a.OffloadMode, b.OffloadMode), cmp.Compare(a.Conc, b.Conc), a.Compare(b))
	})
	ids := make([]int64, len(points))
	for i, p := range points {
		ids[i] = p.ID
	}
	traced, err := s.PointsWithFiles(ctx, ids, domain.TraceKinds...)
	if err != nil {
		return nil, err
	}
	rows := make([]siblingRow, len(points))
	for i, p := range points {
		rows[i] = siblingRow{ID: p.ID, Conc: p.Conc, OffloadMode: p.OffloadMode, config: configOf(&p.Config), Throughput: p.Throughput(), IsCurrent: p == own,
			PrefillPP: firstMetric(p, "prefill_pp", "pp"), DecodePP: firstMetric(p, "decode_pp", "pp"),
			TotalRequests: firstMetric(p, "total_requests_completed", "num_requests_total")}
		_, rows[i].HasTrace = slices.BinarySearch(traced, p.ID)
	}
	slug := own.Dataset[strings.LastIndex(own.Dataset, "/")+1:] // the name without its owner
	return map[string]any{"sku": skuRow{skuOf(own), own.Run.RunID, own.Run.Day(), view.Optional(slug)}, "siblings": rows}, nil
}

func firstMetric(p *domain.Point, names ...string) *float64 {
	for _, name := range names {
		if value, found := p.Metrics.Get(name); found {
			return &value
		}
	}
	return nil
}
