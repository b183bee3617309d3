package v1

import (
	"context"
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

var trendMetric = regexp.MustCompile(`^((input_|output_)?tput_per_gpu|\w+_cache_hit_rate|total_(prompt|generation)_tokens` +
	`|(cpu_)?power_valid|power_metric_schema_version|(avg|p75|p90|prefill_avg|decode_avg|avg_total_gpu|avg_cpu_socket|avg_total_cpu)_power_w` +
	`|\w*joules_per_\w+|(prefill_|decode_)?(pp|pcp_size)|kv_offloading|offload_mode|kv_offload_backend` +
	`|median_intvty|p90_itl|(mean|median|p[\d.]+)_full_response_itl)$`)

type trendsReply struct {
	MetricKeys table[string]      `json:"metricKeys"`
	Configs    table[trendConfig] `json:"configs"`
	Runs       table[trendOrigin] `json:"runs"`
	Rows       [][]any            `json:"rows"`

	kept map[string]bool // trendMetric's answers so far
}

type trendConfig struct {
	config
	workload                        domain.Workload
	offloadMode, image, fingerprint string
}

func (c trendConfig) MarshalJSON() ([]byte, error) {
	return json.Marshal(append(c.tuple(), c.workload.BenchmarkType(), view.Optional(c.workload.ISL), view.Optional(c.workload.OSL),
		c.offloadMode, view.Optional(c.image), view.Optional(c.fingerprint)))
}

type trendOrigin struct {
	run, winner *domain.Run
	agentic     bool
}

func (o trendOrigin) MarshalJSON() ([]byte, error) {
	return json.Marshal(storedOrigin(o.run, o.winner, o.agentic))
}

// trends is the history, packed, with only the metrics that are drawn over time.
func trends(ctx context.Context, s *store.Snapshot, query url.Values) (any, error) {
	rows, _, err := historyRows(ctx, s, query)
	r := &trendsReply{Rows: make([][]any, len(rows)), kept: map[string]bool{}}
	for i, row := range rows {
		r.Rows[i] = []any{view.ID(row.ID), r.Configs.index(trendConfig{configOf(&row.Config), row.Workload, row.OffloadMode, row.Image.Ref, row.Fingerprint}),
			r.Runs.index(trendOrigin{row.Run, row.winner, row.Workload.Agentic()}), row.Conc, r.packMetrics(row.Metrics)}
		if power := trendPowerOf(row.Power); power != nil {
			r.Rows[i] = append(r.Rows[i], power)
		}
	}
	return r, err
}

func (r *trendsReply) keeps(name string) bool {
	kept, known := r.kept[name]
	if !known {
		kept = isRowMetric(name) && trendMetric.MatchString(name)
		r.kept[name] = kept
	}
	return kept
}

func (r *trendsReply) packMetrics(m domain.Metrics) (pairs []any) {
	for i, name := range m.Names {
		if r.keeps(name) {
			pairs = append(pairs, r.MetricKeys.index(name), m.Values[i])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.Labels)) {
		if r.keeps(name) {
			pairs = append(pairs, r.MetricKeys.index(name), m.Labels[name])
		}
	}
	return pairs
}

type trendPower struct {
	Workers json.RawMessage `json:"workers,omitempty"`
	Audit   struct {
		CPU json.RawMessage `json:"cpu"`
	} `json:"power_audit,omitzero"`
}

// trendPowerOf returns nil if there are neither workers nor an audit of the CPUs.
func trendPowerOf(detail domain.PowerDetail) *trendPower {
	power := trendPower{Workers: detail.Workers}
	if detail.Audit != nil {
		_ = json.Unmarshal(detail.Audit, &power.Audit) // What is not an object has no such part.
	}
	if power.Workers == nil && power.Audit.CPU == nil {
		return nil
	}
	return &power
}
