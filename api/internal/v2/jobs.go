package v2

import (
	"context"

	"github.com/inferencex/ixw/internal/store"
)

type jobsInput struct {
	RunID string `query:"run_id"`
	Paging
}

// listJobs is not cached, since the queue moves without any write to the data.
func (o Options) listJobs(ctx context.Context, in *jobsInput) (jobs list[store.Job], err error) {
	var runID int64
	if in.RunID != "" {
		if runID, err = parseRunID("run_id", in.RunID); err != nil {
			return jobs, err
		}
	}
	err = o.Store.Read(ctx, func(s *store.Snapshot) error {
		found, next, err := s.Jobs(ctx, runID, in.page())
		jobs = listOf(found, next, func(j store.Job) store.Job { return j })
		return err
	})
	return jobs, err
}
