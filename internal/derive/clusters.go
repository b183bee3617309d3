package derive

import (
	"maps"
	"slices"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
)

// countClusterJobs returns the job counts of the clusters that had jobs, by name.
func (v *view) countClusterJobs(names *catalog.Catalog) []domain.ClusterJobs {
	stats := v.last(func(a *decode.Artifact) bool { return len(a.Jobs) > 0 })
	if stats == nil {
		return nil
	}
	byName := map[string]domain.ClusterJobs{}
	for _, count := range stats.Jobs {
		hardware, known := names.HardwareOf(count.Hardware)
		if !known || count.Total == 0 {
			continue
		}
		name := domain.ClusterName(count.Hardware)
		jobs := byName[name]
		jobs.Cluster, jobs.Hardware = name, hardware
		jobs.Succeeded += min(count.Succeeded, count.Total)
		jobs.Total += count.Total
		byName[name] = jobs
	}
	var clusters []domain.ClusterJobs
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		clusters = append(clusters, byName[name])
	}
	return clusters
}
