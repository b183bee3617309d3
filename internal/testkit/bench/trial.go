package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"path/filepath"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/internal/store/embedded"
)

// A trial is one corpus, loaded into ixw and into the baselines, and all that has been measured on it.
type trial struct {
	options
	subject
	corpus *runFolders
	plain  *pgx.Conn
	// recent is the rows of the corpus's newest runs, from which new runs are made.
	recent [][]row
	routes []*route

	rows                      int64
	bareLoad, ingest          timings
	databaseBytes             int64
	plainSQL, oneRun          timings
	idle, ingesting           load
	limitIdle, limitIngesting load
	peakMemory                float64
}

// A route is one request, and its figures.
type route struct {
	name, path, encoding string
	// share is the most of plain SQL's time that a first request may take.
	share float64
	// repeated routes are also put under load, and scaling ones must not slow down with the corpus.
	repeated, scaling bool

	first       timings
	sent        []byte
	rate, limit []float64
}

type timings []time.Duration

func timed(work func() error) (time.Duration, error) {
	start := time.Now()
	err := work()
	return time.Since(start), err
}

func (t *timings) add(work func() error) error {
	took, err := timed(work)
	*t = append(*t, took)
	return err
}

func median[T time.Duration | float64](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

const recentRuns, smallRun, largeRun = 200, 4, 500

// begin loads a corpus both ways, timing that, and starts the server. The caller must end the trial.
func (o options) begin(ctx context.Context, postgres *embedded.Cluster, runs, scratch string, loads int) (t *trial, err error) {
	t = &trial{options: o, subject: subject{binary: o.ixw}}
	if t.corpus, err = openCorpus(runs, scratch); err != nil {
		return nil, err
	}
	if t.recent, err = t.corpus.newest(recentRuns); err != nil {
		return nil, err
	}
	log.Printf("loading %s", runs)
	for i := 0; i < loads && err == nil; i++ {
		err = t.loadCorpus(ctx, postgres, runs, fmt.Sprint(filepath.Base(scratch), "_", i))
	}
	if err == nil {
		err = t.chooseRoutes(ctx)
	}
	if err == nil {
		err = t.serve(ctx)
	}
	if err != nil {
		t.end()
		return nil, err
	}
	return t, nil
}

func (t *trial) end() {
	t.stop()
	if t.plain != nil {
		_ = t.plain.Close(context.Background())
	}
}

// settle keeps the writing of one step from slowing the next.
func (t *trial) settle(ctx context.Context) error {
	_, err := t.plain.Exec(ctx, `CHECKPOINT`)
	return err
}

// loadCorpus fills two new databases, which become the trial's.
func (t *trial) loadCorpus(ctx context.Context, postgres *embedded.Cluster, runs, database string) error {
	t.end()
	plainURL, err := postgres.Database(ctx, database+"_plain")
	if err != nil {
		return err
	}
	if t.databaseURL, err = postgres.Database(ctx, database); err != nil {
		return err
	}
	if t.plain, err = pgx.Connect(ctx, plainURL); err != nil {
		return err
	}
	if err := errors.Join(t.subject.run(ctx, "migrate"), t.settle(ctx)); err != nil {
		return err
	}
	err = t.bareLoad.add(func() (err error) {
		t.rows, err = bareLoad(ctx, t.plain, t.corpus)
		return err
	})
	if err = errors.Join(err, t.settle(ctx)); err != nil {
		return err
	}
	if err := t.ingest.add(func() error { return t.subject.run(ctx, "ingest", runs) }); err != nil {
		return err
	}
	return t.plain.QueryRow(ctx, `SELECT pg_database_size($1::name)`, database).Scan(&t.databaseBytes)
}

// store writes a run and ingests it.
func (t *trial) store(ctx context.Context, rows []row, official bool) (id int64, took time.Duration, err error) {
	run, err := t.corpus.write(rows, official)
	if err == nil {
		took, err = timed(func() error { return t.subject.run(ctx, "ingest", run.dir) })
	}
	return run.ID, took, err
}

func (t *trial) chooseRoutes(ctx context.Context) error {
	small, large := distinct(t.recent, smallRun), distinct(t.recent, largeRun)
	smallID, _, smallErr := t.store(ctx, small, false)
	largeID, _, largeErr := t.store(ctx, large, false)
	latest, comparison := "/api/v1/benchmarks?model="+t.model, "/api/v2/runs/%d/comparison"
	t.routes = []*route{
		{name: "`benchmarks`, latest", path: latest, share: 0.2, repeated: true, scaling: true},
		{name: "the same in Brotli", path: latest + "&exact=false", encoding: "br", share: 0.2},
		{name: "`benchmarks`, as of a day", path: latest + "&date=" + t.asOf, share: 0.2, repeated: true, scaling: true},
		{name: "`benchmarks`, one day", path: latest + "&exact=true&date=" + t.day, share: 0.2, repeated: true},
		{name: "`benchmarks/history`", path: "/api/v1/benchmarks/history?isl=8192&osl=1024&model=" + t.model, share: 0.2, repeated: true},
		{name: "`availability`", path: "/api/v1/availability", share: 1, repeated: true},
		{name: "`workflow-info`", path: "/api/v1/workflow-info?date=" + t.day, share: 1, repeated: true},
		{name: "`evaluations`", path: "/api/v1/evaluations", share: 1, repeated: true},
		{name: "`reliability`", path: "/api/v1/reliability", share: 1, repeated: true},
		{name: "`submissions`", path: "/api/v1/submissions", share: 1, repeated: true},
		{name: fmt.Sprintf("`unofficial-run`, %d points", len(large)), path: fmt.Sprint("/api/unofficial-run?runId=", largeID), share: 1, repeated: true},
		{name: fmt.Sprintf("comparison, %d points", len(small)), path: fmt.Sprintf(comparison, smallID), share: 0.1, scaling: true},
		{name: fmt.Sprintf("comparison, %d points", len(large)), path: fmt.Sprintf(comparison, largeID), share: 1, scaling: true},
	}
	return errors.Join(smallErr, largeErr)
}
