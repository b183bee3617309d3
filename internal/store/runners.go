package store

import (
	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/internal/domain"
)

var clusterJobColumns = columnsOf(`cluster, hardware, succeeded, total`)

func clusterJobFields(j *domain.ClusterJobs) []any {
	return []any{&j.Cluster, &j.Hardware, &j.Succeeded, &j.Total}
}

func queueClusterJobs(batch *pgx.Batch, d domain.Derived) {
	for _, jobs := range publishedClusterJobs(d) {
		batch.Queue(`INSERT INTO cluster_jobs (`+clusterJobColumns.String()+`, run_id) VALUES ($1, $2, $3, $4, $5)`,
			append(clusterJobFields(&jobs), d.Run.RunID)...)
	}
}

func publishedClusterJobs(d domain.Derived) []domain.ClusterJobs {
	if d.Run.Status != domain.Official || d.Run.EvalsOnly {
		return nil
	}
	return d.Clusters
}
