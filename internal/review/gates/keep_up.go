package gates

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/inferencex/ixw/internal/store"
)

// keepUpEvery lets a few batches of writes gather.
const keepUpEvery = 500 * time.Millisecond

var errUndone = errors.New("the writes outdate most gates again")

// KeepUp judges beside a bulk write, which uses one core, until done is closed. It judges no run twice, and gives
// up where the writes undo most of its work, as those from newest to oldest do. The alerts, and any failure, are left to CatchUp.
func (j *Judge) KeepUp(ctx context.Context, done <-chan struct{}) {
	tried := map[int64]bool{}
	ticks := time.Tick(keepUpEvery)
	for {
		select {
		case <-done:
			return
		case <-ticks:
		}
		if j.judgeUntried(ctx, tried, done) != nil {
			return
		}
	}
}

func (j *Judge) judgeUntried(ctx context.Context, tried map[int64]bool, done <-chan struct{}) error {
	if !j.turn.TryAcquire(1) {
		return nil
	}
	defer j.turn.Release(1)
	// The list comes before the changes are spread, since a run's own changes outdate it.
	todo, err := j.backlog(ctx, nil)
	runs := slices.DeleteFunc(todo.runs, func(run store.Unjudged) bool { return tried[run.RunID] })
	if err != nil || len(runs) == 0 {
		return err
	}
	if undone := len(todo.runs) - len(runs); undone > max(len(tried)/2, batchRuns) {
		return errUndone
	}
	err = j.store.SpreadChanges(ctx)
	for err == nil && len(runs) > 0 {
		select {
		case <-done:
			return nil
		default:
		}
		runIDs, _ := nextBatch(runs)
		runs = runs[len(runIDs):]
		for _, id := range runIDs {
			tried[id] = true
		}
		err = j.judge(ctx, runIDs)
	}
	return err
}
