package trace

import (
	"cmp"
	"maps"
	"math"
)

// Fill takes from another summary of the same trace what this one lacks.
func (s *Summary) Fill(from *Summary) {
	s.ISL = cmp.Or(s.ISL, from.ISL)
	s.OSL = cmp.Or(s.OSL, from.OSL)
	s.SecondsPerToken = cmp.Or(s.SecondsPerToken, from.SecondsPerToken)
	s.Lengths = cmp.Or(s.Lengths, from.Lengths)
	s.Outcomes = cmp.Or(s.Outcomes, from.Outcomes)
	s.KVCacheUsage = cmp.Or(s.KVCacheUsage, from.KVCacheUsage)
	s.CacheHitRate = cmp.Or(s.CacheHitRate, from.CacheHitRate)
	s.Timeline = cmp.Or(s.Timeline, from.Timeline)
}

// Metrics returns the summary's numbers under the names of the table of metrics.
func (s *Summary) Metrics() map[string]float64 {
	metrics := map[string]float64{}
	s.ISL.addTo(metrics, "trace_isl")
	s.OSL.addTo(metrics, "trace_osl")
	s.KVCacheUsage.addTo(metrics, "trace_kv_cache_usage")
	s.CacheHitRate.addTo(metrics, "trace_cache_hit_rate")
	if p75, p90 := s.Interactivity(); p75 != nil {
		metrics["p75_e2e_norm_intvty"] = *p75
		metrics["p90_e2e_norm_intvty"] = *p90
	}
	if s.Outcomes.Total > 0 {
		metrics["trace_failed_requests"] = float64(s.Outcomes.Failed)
		metrics["trace_error_rate"] = float64(s.Outcomes.Failed) / float64(s.Outcomes.Total)
	}
	maps.DeleteFunc(metrics, func(_ string, value float64) bool { return math.IsInf(value, 0) })
	return metrics
}

func (d *Distribution) addTo(metrics map[string]float64, quantity string) {
	if d == nil {
		return
	}
	metrics["mean_"+quantity] = d.Mean
	metrics["median_"+quantity] = d.P50
	metrics["p75_"+quantity] = d.P75
	metrics["p90_"+quantity] = d.P90
	metrics["p99_"+quantity] = d.P99
	if d.P95 != nil {
		metrics["p95_"+quantity] = *d.P95
	}
}
