package v1

import (
	"context"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/trace"
	"github.com/inferencex/ixw/internal/query/serverlog"
	"github.com/inferencex/ixw/internal/query/traces"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

const maxSourceChars = 512

// A pointMeta describes the point that server metrics are of.
type pointMeta struct {
	ID int64 `json:"id"`
	config
	Conc          int     `json:"conc"`
	OffloadMode   string  `json:"offload_mode"`
	ISL           *int    `json:"isl"`
	OSL           *int    `json:"osl"`
	BenchmarkType string  `json:"benchmark_type"`
	Fingerprint   *string `json:"recipe_fingerprint"`
	Date          string  `json:"date"`
	RunURL        *string `json:"run_url"`

	GPUHitRate     *float64 `json:"server_gpu_cache_hit_rate"`
	CPUHitRate     *float64 `json:"server_cpu_cache_hit_rate"`
	Offloading     *string  `json:"kv_offloading"`
	Backend        *string  `json:"kv_offload_backend"`
	BackendVersion *string  `json:"kv_offload_backend_version"`
	Transfer       *string  `json:"kv_p2p_transfer"`
	Router         *string  `json:"router_name"`
	RouterVersion  *string  `json:"router_version"`
}

func metaOf(p *domain.Point) pointMeta {
	setting := func(name string) *string { return view.Optional(p.Metrics.Labels[name]) }
	meta := pointMeta{
		ID:             p.ID,
		config:         configOf(&p.Config),
		Conc:           p.Conc,
		OffloadMode:    p.OffloadMode,
		ISL:            view.Optional(p.Workload.ISL),
		OSL:            view.Optional(p.Workload.OSL),
		BenchmarkType:  p.Workload.BenchmarkType(),
		Fingerprint:    view.Optional(p.Fingerprint),
		Date:           p.Run.Day(),
		GPUHitRate:     firstMetric(p, "server_gpu_cache_hit_rate"),
		CPUHitRate:     firstMetric(p, "server_cpu_cache_hit_rate"),
		Offloading:     setting("kv_offloading"),
		Backend:        setting("kv_offload_backend"),
		BackendVersion: setting("kv_offload_backend_version"),
		Transfer:       setting("kv_p2p_transfer"),
		Router:         setting("router_name"),
		RouterVersion:  setting("router_version"),
	}
	if p.Run.URL != "" {
		attempt := min(p.Run.Attempt, p.VisibleIn[len(p.VisibleIn)-1]) // A re-run may have hidden the point.
		meta.RunURL = new(p.Run.URL + "/attempts/" + strconv.Itoa(max(attempt, p.VisibleIn[0])))
	}
	return meta
}

func chartsOf(ctx context.Context, s *store.Snapshot, id int64) (*domain.Point, *trace.Charts, error) {
	t, err := traces.Of(ctx, s, id)
	if err != nil {
		return nil, nil, orNotFound(err)
	}
	points, err := s.PointsByID(ctx, []int64{id})
	if err != nil {
		return nil, nil, err
	}
	charts, err := t.Charts(ctx, s, points[0])
	return points[0], charts, orNotFound(err)
}

func traceServerMetrics(ctx context.Context, s *store.Snapshot, query url.Values) (any, error) {
	id, err := pointID(query)
	if err != nil {
		return nil, err
	}
	point, charts, err := chartsOf(ctx, s, id)
	if err != nil {
		return nil, err
	}
	reply := struct {
		Meta       pointMeta `json:"meta"`
		PoolTokens *float64  `json:"kvCachePoolTokens"`
		*trace.Charts
		// The dashboard asks for a source's charts when it shows them.
		Sources []map[string]trace.Source `json:"metricSources"`
	}{Meta: metaOf(point), Charts: charts, Sources: []map[string]trace.Source{}}
	for _, source := range charts.Sources {
		reply.Sources = append(reply.Sources, map[string]trace.Source{"source": source.Source})
	}
	reply.PoolTokens, err = serverlog.PoolTokens(ctx, s, point)
	return reply, err
}

func traceServerMetricSource(ctx context.Context, s *store.Snapshot, query url.Values) (any, error) {
	id, err := pointID(query)
	if err != nil {
		return nil, err
	}
	wanted := strings.TrimSpace(query.Get("source"))
	if wanted == "" || utf8.RuneCountInString(wanted) > maxSourceChars {
		return nil, badRequest("source is required")
	}
	_, charts, err := chartsOf(ctx, s, id)
	if err != nil {
		return nil, err
	}
	for _, source := range charts.Sources {
		if source.Source.ID == wanted {
			return source, nil
		}
	}
	return nil, notFound("Not found")
}
