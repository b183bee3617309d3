package intake

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse"
)

// batchTime is how long a transaction takes on further attempts, which with its blips has other writers wait about 200 ms.
const batchTime = 170 * time.Millisecond

// A batcher stores prepared attempts in order, several to a transaction.
type batcher struct {
	store   *store.Store
	publish *domain.Change
	runs    <-chan []*prepared
}

// storeBatch stores one run's attempts, and those that follow in time. It returns them with their outcomes.
// If any fails, each is stored by itself, so that it costs no other.
func (b batcher) storeBatch(ctx context.Context, first []*prepared) ([]*prepared, error) {
	taken := slices.Clone(first)
	if len(submissionsOf(first)) == 0 {
		return taken, nil
	}
	var results [][]warehouse.Ingested
	err := warehouse.InBatch(ctx, b.store, b.publish, func(batch *warehouse.Batch) error {
		full := time.After(batchTime)
		for run := first; run != nil; {
			stored, err := batch.Ingest(ctx, submissionsOf(run))
			if err != nil {
				return err
			}
			results = append(results, stored...)
			run = b.nextBefore(full)
			taken = append(taken, run...)
		}
		return nil
	})
	if err != nil {
		return b.storeEach(ctx, taken)
	}
	for _, p := range taken {
		if p.submission != nil {
			p.Attempts, results = results[0], results[1:]
		}
	}
	return taken, nil
}

func (b batcher) nextBefore(full <-chan time.Time) []*prepared {
	select {
	case <-full: // It goes first, even when a run is ready.
		return nil
	default:
	}
	select {
	case <-full:
		return nil
	case run := <-b.runs:
		return run
	}
}

// storeEach stops when the database is gone, and returns the attempts before that.
func (b batcher) storeEach(ctx context.Context, attempts []*prepared) ([]*prepared, error) {
	for i, p := range attempts {
		if p.submission == nil {
			continue
		}
		p.Attempts, p.Err = warehouse.Ingest(ctx, b.store, p.submission, b.publish)
		if p.Err != nil && b.store.Ping(ctx) != nil {
			return attempts[:i], fmt.Errorf("%s: %w", p.Path, p.Err)
		}
	}
	return attempts, nil
}

func submissionsOf(attempts []*prepared) (submissions []*warehouse.Submission) {
	for _, p := range attempts {
		if p.submission != nil {
			submissions = append(submissions, p.submission)
		}
	}
	return submissions
}

// byRun joins the attempts of one run that follow each other.
func byRun(ctx context.Context, attempts <-chan chan prepared) <-chan []*prepared {
	runs := make(chan []*prepared)
	send := func(run []*prepared) {
		select {
		case runs <- run:
		case <-ctx.Done():
		}
	}
	go func() {
		defer close(runs)
		var run []*prepared
		for next := range attempts {
			p := <-next
			if run != nil && !p.submission.Follows(run[len(run)-1].submission) {
				send(run)
				run = nil
			}
			run = append(run, &p)
		}
		if run != nil {
			send(run)
		}
	}()
	return runs
}
