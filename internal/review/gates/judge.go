// Package gates judges runs after they are written, so that lists read gates and compare nothing.
//
// A write records, in its own transaction, what it has outdated. Lists hide those gates
// until a judge has been, so a crash in between costs only time.
package gates

import (
	"context"
	"log/slog"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/inferencex/ixw/internal/review/alerts"
	"github.com/inferencex/ixw/internal/store"
)

const (
	// A batch shares a snapshot and a commit.
	batchRuns    = 32
	batchResults = 4000
	// resultsAtOnce bounds memory: a run that is larger is judged alone.
	resultsAtOnce = 16_000
	mostWorkers   = 4
)

// A Judge brings a warehouse's gates and alerts up to date. Several processes may each have one.
type Judge struct {
	store *store.Store
	turn  *semaphore.Weighted
	// settled is the last data version at which nothing was left to judge.
	settled atomic.Int64
}

// Install makes a judge, and has the store's FinishWrites call it.
func Install(s *store.Store) *Judge {
	j := &Judge{store: s, turn: semaphore.NewWeighted(1)}
	s.UseJudge(j)
	return j
}

// CatchUp judges each run that the writes before it have outdated, once.
// A run that cannot be compared is logged and stays without a gate.
func (j *Judge) CatchUp(ctx context.Context) error {
	if err := j.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer j.turn.Release(1)
	todo, err := j.backlog(ctx, nil)
	if err != nil || todo.isEmpty() {
		return err
	}
	if todo.changes {
		if err := j.store.SpreadChanges(ctx); err != nil {
			return err
		}
		todo, err = j.backlog(ctx, nil)
		if err != nil {
			return err
		}
	}
	failed, err := j.judgeAll(ctx, todo.runs)
	if err != nil {
		return err
	}
	if err := j.store.RebuildAlerts(ctx, alerts.Of); err != nil {
		return err
	}
	_, err = j.backlog(ctx, failed)
	return err
}

// A backlog is what waits for a judge.
type backlog struct {
	changes, alerts bool
	runs            []store.Unjudged
}

func (b backlog) isEmpty() bool { return !b.changes && !b.alerts && len(b.runs) == 0 }

// backlog leaves out the runs that have just failed, and notes the version if nothing else is left.
func (j *Judge) backlog(ctx context.Context, failed []int64) (b backlog, err error) {
	var version store.Version
	err = j.store.Read(ctx, func(s *store.Snapshot) error {
		version, err = s.Version(ctx)
		if err != nil {
			return err
		}
		b.changes, err = s.HasChangedInputs(ctx)
		if err != nil {
			return err
		}
		b.alerts, err = s.HasOutdatedAlerts(ctx)
		if err != nil {
			return err
		}
		b.runs, err = s.UnjudgedRuns(ctx)
		return err
	})
	b.runs = slices.DeleteFunc(b.runs, func(run store.Unjudged) bool { return slices.Contains(failed, run.RunID) })
	if err == nil && b.isEmpty() {
		j.settled.Store(version.Everything)
	}
	return b, err
}

func (j *Judge) judgeAll(ctx context.Context, runs []store.Unjudged) (failed []int64, err error) {
	var mu sync.Mutex
	room := semaphore.NewWeighted(resultsAtOnce)
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(min(runtime.GOMAXPROCS(0), mostWorkers))
	for len(runs) > 0 {
		runIDs, results := nextBatch(runs)
		runs = runs[len(runIDs):]
		workers.Go(func() error {
			weight := int64(min(results, resultsAtOnce))
			if err := room.Acquire(ctx, weight); err != nil {
				return err
			}
			defer room.Release(weight)
			skipped, err := j.judgeOrSkip(ctx, runIDs)
			mu.Lock()
			defer mu.Unlock()
			failed = append(failed, skipped...)
			return err
		})
	}
	err = workers.Wait()
	return failed, err
}

func nextBatch(runs []store.Unjudged) (runIDs []int64, results int) {
	for _, run := range runs {
		if len(runIDs) == batchRuns || len(runIDs) > 0 && results+run.Results > batchResults {
			break
		}
		runIDs = append(runIDs, run.RunID)
		results += run.Results
	}
	return runIDs, results
}

// judgeOrSkip keeps one damaged run from costing the others their gates.
func (j *Judge) judgeOrSkip(ctx context.Context, runIDs []int64) (skipped []int64, err error) {
	err = j.judge(ctx, runIDs)
	if err == nil || ctx.Err() != nil || store.IsUnavailable(err) {
		return nil, err
	}
	if len(runIDs) == 1 {
		slog.WarnContext(ctx, "a run could not be judged", "run", runIDs[0], "error", err)
		return runIDs, nil
	}
	for alone := range slices.Chunk(runIDs, 1) {
		more, err := j.judgeOrSkip(ctx, alone)
		if err != nil {
			return nil, err
		}
		skipped = append(skipped, more...)
	}
	return skipped, nil
}

func (j *Judge) judge(ctx context.Context, runIDs []int64) error {
	var docket *store.Docket
	err := j.store.Read(ctx, func(s *store.Snapshot) (err error) {
		docket, err = s.Docket(ctx, runIDs)
		if err != nil {
			return err
		}
		if _, err := s.RunsByID(ctx, docket.RunIDs); err != nil { // in one statement
			return err
		}
		for _, id := range docket.RunIDs {
			judgement, err := judgeRun(ctx, s, id)
			if err != nil {
				return err
			}
			docket.Add(judgement)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return j.store.SaveDocket(ctx, docket)
}
