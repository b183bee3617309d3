package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// A turnout counts what became of a crowd's requests.
type turnout struct{ answered, refused atomic.Int64 }

func (t *turnout) String() string {
	return fmt.Sprintf("%d answered, %d refused", t.answered.Load(), t.refused.Load())
}

// crowd has readers, each a client of its own, ask for uncached replies for as long as goOn says of the next request's number.
func (t *trial) crowd(ctx context.Context, readers int, asked []route, goOn func(request int64) bool) (*turnout, error) {
	var count turnout
	var requests atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for reader := range readers {
		group.Go(func() error {
			for n := requests.Add(1); goOn(n); n = requests.Add(1) {
				_, err := t.get(ctx, asked[int(n)%len(asked)].uncached().path, "gzip", 1+reader)
				switch {
				case err == nil:
					count.answered.Add(1)
				case errors.Is(err, errRefused):
					count.refused.Add(1)
					time.Sleep(pause)
				default:
					return err
				}
			}
			return nil
		})
	}
	return &count, group.Wait()
}

func (t *trial) measureFairness(ctx context.Context) error {
	const readers = 32
	idle, err := t.cheapRequests(ctx, 3*t.load)
	if err != nil {
		return err
	}
	var done atomic.Bool
	var count *turnout
	var costly errgroup.Group
	costly.Go(func() (err error) {
		asked := []route{t.routes.latest, t.routes.history, t.routes.largeComparison, t.routes.submissions}
		count, err = t.crowd(ctx, readers, asked, func(int64) bool { return !done.Load() })
		return err
	})
	time.Sleep(t.load / 2)
	crowded, err := t.cheapRequests(ctx, 6*t.load)
	done.Store(true)
	if err := errors.Join(err, costly.Wait()); err != nil {
		return err
	}
	printMeasureHead()
	name := fmt.Sprintf("p99 of a cheap uncached request beside %d costly readers (%s), against idle", readers, count)
	printComparison(name, crowded.percentile(99), idle.percentile(99), 5)
	return nil
}

func (t *trial) cheapRequests(ctx context.Context, spell time.Duration) (timings, error) {
	var times timings
	for end := time.Now().Add(spell); time.Now().Before(end); time.Sleep(5 * time.Millisecond) {
		err := times.add(func() error {
			_, err := t.get(ctx, t.routes.cheap.uncached().path, "gzip", 0)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return times, nil
}

func (t *trial) measureMemory(ctx context.Context) error {
	mixed, err := t.mixedReaders(ctx)
	if err != nil {
		return err
	}
	printMeasureHead()
	printRow(fmt.Sprintf("Peak memory under %d mixed readers (%s)", manyReaders, mixed), memory(t.peakMiB(), 200), "", "", "200 MiB")

	t.stop()
	rows := t.hugeRun()
	baselineID, err := t.store(ctx, rows, false)
	if err != nil {
		return err
	}
	runID, err := t.store(ctx, rows, false)
	if err != nil {
		return err
	}
	if err := t.serve(ctx); err != nil {
		return err
	}
	comparison := route{path: fmt.Sprint(comparisonPath(runID), "?baseline_run=", baselineID)}
	compared, err := t.crowd(ctx, 4, []route{comparison}, func(request int64) bool { return request <= 4 })
	if err != nil {
		return err
	}
	printRow(fmt.Sprintf("Peak memory with four comparisons of %d rows (%s)", len(rows), compared), memory(t.peakMiB(), 400), "", "", "400 MiB")
	return nil
}

const manyReaders = 48

// mixedReaders asks for every route, and for enough large replies to fill the cache.
func (t *trial) mixedReaders(ctx context.Context) (*turnout, error) {
	examples, err := t.graphQLRoutes()
	if err != nil {
		return nil, err
	}
	large := slices.Repeat([]route{t.routes.latest, t.routes.asOf}, 15)
	asked := slices.Concat(t.routes.dashboard(), t.routes.others(), examples, large)
	return t.crowd(ctx, manyReaders, asked, func(request int64) bool { return request <= int64(t.rounds*len(asked)*2/3) })
}

// hugeRun repeats recent points under other input lengths.
func (t *trial) hugeRun() []row {
	usual := slices.DeleteFunc(distinct(t.recent, largeRun), func(r row) bool { return r["isl"] == nil })
	rows := make([]row, t.huge)
	for i := range rows {
		rows[i] = maps.Clone(usual[i%len(usual)])
		isl, _ := rows[i]["isl"].(float64)
		rows[i]["isl"] = int(isl) + i/len(usual)
	}
	return rows
}
