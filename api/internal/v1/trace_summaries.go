package v1

import (
	"context"
	"net/url"

	"github.com/inferencex/ixw/internal/domain/trace"
	"github.com/inferencex/ixw/internal/query/traces"
	"github.com/inferencex/ixw/internal/store"
)

// A summaryRoute answers from the traces of the ids that were asked for.
type summaryRoute func(ids []int64, found map[int64]*traces.Trace) any

func (r summaryRoute) answer(ctx context.Context, s *store.Snapshot, query url.Values) (any, error) {
	ids, err := pointIDs(query, maxSummaryIDs)
	if err != nil {
		return nil, err
	}
	found, err := traces.Find(ctx, s, ids)
	if err != nil {
		return nil, err
	}
	return r(ids, found), nil
}

func derivedAgenticMetrics(_ []int64, found map[int64]*traces.Trace) any {
	type entry struct {
		ID  int64    `json:"id"`
		P75 *float64 `json:"p75_e2e_norm_intvty"`
		P90 *float64 `json:"p90_e2e_norm_intvty"`
	}
	entries := map[int64]entry{}
	for id, t := range found {
		if t.HasRequests {
			p75, p90 := t.Interactivity()
			entries[id] = entry{ID: id, P75: p75, P90: p90}
		}
	}
	return entries
}

func agenticAggregates(ids []int64, found map[int64]*traces.Trace) any {
	type entry struct {
		ID           int64               `json:"id"`
		ISL          *trace.Distribution `json:"isl"`
		OSL          *trace.Distribution `json:"osl"`
		KVCacheUsage *trace.Distribution `json:"kvCacheUtil"`
		CacheHitRate *trace.Distribution `json:"prefixCacheHitRate"`
	}
	entries := map[int64]entry{}
	for _, id := range ids {
		entries[id] = entry{ID: id}
		if t := found[id]; t != nil {
			entries[id] = entry{ID: id, ISL: t.ISL, OSL: t.OSL, KVCacheUsage: t.KVCacheUsage, CacheHitRate: t.CacheHitRate}
		}
	}
	return entries
}

func residentSequenceLengths(ids []int64, found map[int64]*traces.Trace) any {
	pooled, covered := traces.PoolLengths(found)
	return map[string]any{"isl": pooled.ISL, "osl": pooled.OSL, "coveredPoints": covered, "requestedPoints": len(ids)}
}
