package pages

import (
	"context"
	"sync"
	"time"
)

// patience is how long a page waits for GitHub. Then it says that the run is being fetched, and reloads.
const patience = time.Second

// fetch has the runs fetched that are unknown or still running, and returns why any of them stays unknown.
func (s *site) fetch(ctx context.Context, runs []runChoice) map[int64]error {
	if s.Fetcher == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	// One by one, a slow run would use up the wait of those after it.
	errs := make([]error, len(runs))
	var fetches sync.WaitGroup
	for i, run := range runs {
		fetches.Go(func() { errs[i] = s.Fetcher.Ensure(ctx, []int64{run.id}) })
	}
	fetches.Wait()

	unfetched := map[int64]error{}
	for i, err := range errs {
		if err != nil {
			unfetched[runs[i].id] = err
		}
	}
	return unfetched
}
