package resolve

import (
	"context"
	"fmt"

	"github.com/inferencex/ixw/internal/store"
)

// Reliability is how many of some jobs succeeded.
type Reliability struct {
	inBatch[*Reliability]
	*store.JobGroup
}

// SuccessPct is their share.
func (r *Reliability) SuccessPct() float64 { return 100 * float64(r.Succeeded) / float64(r.Total) }

// Reliability sums up the job counts of official runs.
func (Root) Reliability(ctx context.Context, groupBy, hardware []string, from, to *string, first int, after *string) (*ReliabilityConnection, error) {
	return read(ctx, func(r *request) (*ReliabilityConnection, error) {
		n, err := r.names(ctx)
		if err != nil {
			return nil, err
		}
		keys, err := n.Resolve(store.ByHardware, hardware)
		if err != nil {
			return nil, err
		}
		groups, err := r.snapshot.JobGroups(ctx, store.JobGrouping{By: groupBy, Hardware: keys, From: day(from), To: day(to)})
		if err != nil {
			return nil, err
		}
		key := func(g *store.JobGroup) string {
			return fmt.Sprintf("%q %q %q", orZero(g.Hardware), orZero(g.Cluster), orZero(g.Month))
		}
		return paged(groups, window{first, after}, key, func(g *store.JobGroup) *Reliability { return &Reliability{JobGroup: g} })
	})
}
