package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	loadRounds, oneRunRounds = 5, 7
	// pause lets the server finish with one request before the next is timed.
	pause = 30 * time.Millisecond
	// cacheFillers are enough distinct large replies to fill the cache several times.
	cacheFillers = 600
)

// measure takes all figures. The first trial gets them all, and a larger one those that are about growth.
// Whatever is compared takes turns, so that a slow spell of the machine falls on both sides.
func measure(ctx context.Context, trials []*trial) error {
	base := trials[0]
	inTurns := func(rounds int, step func(*trial, context.Context) error) func(context.Context) error {
		return func(ctx context.Context) error {
			for _, t := range slices.Repeat(trials, rounds) {
				if err := step(t, ctx); err != nil {
					return err
				}
			}
			return nil
		}
	}
	for _, step := range []struct {
		name string
		do   func(context.Context) error
	}{
		{"building the plain tables", base.preparePlainSQL},
		{"first requests", inTurns(base.rounds, func(t *trial, ctx context.Context) error { return t.firstRequests(ctx, t == base) })},
		{"repeated requests", base.repeatedRequests},
		{"ingests of one run", inTurns(oneRunRounds, (*trial).ingestOneRun)},
		{"reads during an ingest", base.readsDuringIngest},
		{"filling the cache", inTurns(1, (*trial).fillCache)},
	} {
		log.Print(step.name)
		if err := errors.Join(base.settle(ctx), step.do(ctx)); err != nil {
			return fmt.Errorf("%s: %w", step.name, err)
		}
	}
	return nil
}

// preparePlainSQL also checks that both sides answer with about as many rows.
func (t *trial) preparePlainSQL(ctx context.Context) error {
	if _, err := t.plain.Exec(ctx, plainTables); err != nil {
		return err
	}
	plain, plainErr := plainSQL(ctx, t.plain, t.model)
	own, ownErr := t.get(ctx, t.routes[0].path, "identity")
	if err := errors.Join(plainErr, ownErr); err != nil {
		return err
	}
	plainRows, plainErr := countRows(plain)
	ownRows, ownErr := countRows(own)
	log.Printf("the latest reply has %d rows in %d bytes, and that of plain SQL %d in %d", ownRows, len(own), plainRows, len(plain))
	if ownRows == 0 || math.Abs(float64(plainRows-ownRows)) > 0.1*float64(ownRows) {
		return errors.New("the two replies cannot be compared; -model must be a prefix that the rows have")
	}
	return errors.Join(plainErr, ownErr)
}

// firstRequests times each route after a write that outdates every cached reply.
func (t *trial) firstRequests(ctx context.Context, all bool) error {
	if _, _, err := t.store(ctx, t.ownRow(), true); err != nil {
		return err
	}
	for _, r := range t.routes {
		if !all && !r.scaling {
			continue
		}
		time.Sleep(pause)
		if err := r.first.add(func() (err error) { r.sent, err = t.get(ctx, r.path, cmp.Or(r.encoding, "gzip")); return err }); err != nil {
			return err
		}
	}
	if !all {
		return nil
	}
	return t.plainSQL.add(func() error { _, err := plainSQL(ctx, t.plain, t.model); return err })
}

// ownRow is a point of the measured model on a curve of its own, so that it replaces nothing.
func (t *trial) ownRow() []row {
	return []row{{"infmax_model_prefix": t.model, "hw": "h100", "framework": "vllm", "precision": "fp8", "tp": 8, "isl": 64, "osl": 64, "conc": 1, "tput_per_gpu": 100.0}}
}

func (t *trial) repeatedRequests(ctx context.Context) error {
	for _, r := range t.routes {
		if !r.repeated {
			continue
		}
		limit := serveLimit(r.sent)
		defer limit.Close()
		for range loadRounds {
			bare, bareErr := sendLoad(ctx, limit.URL+r.path, t.load, nil)
			own, ownErr := sendLoad(ctx, t.baseURL+r.path, t.load, nil)
			if err := errors.Join(bareErr, ownErr); err != nil || bare.errors+own.errors > 0 {
				return errors.Join(err, fmt.Errorf("%s: %d requests failed", r.path, bare.errors+own.errors))
			}
			r.limit, r.rate = append(r.limit, bare.perSecond), append(r.rate, own.perSecond)
		}
	}
	return nil
}

func (t *trial) ingestOneRun(ctx context.Context) error {
	_, took, err := t.store(ctx, distinct(t.recent, largeRun), true)
	t.oneRun = append(t.oneRun, took)
	return err
}

// readsDuringIngest loads the main reply while one command publishes many runs. The limit
// gets the same treatment, which shows how much of the delay is a shortage of cores.
func (t *trial) readsDuringIngest(ctx context.Context) (err error) {
	main := t.routes[0]
	body, err := t.get(ctx, main.path, "gzip")
	if err != nil {
		return err
	}
	limit := serveLimit(body)
	defer limit.Close()
	if t.idle, t.ingesting, err = t.idleAndIngesting(ctx, t.baseURL+main.path); err == nil {
		t.limitIdle, t.limitIngesting, err = t.idleAndIngesting(ctx, limit.URL)
	}
	return err
}

func (t *trial) idleAndIngesting(ctx context.Context, url string) (idle, ingesting load, err error) {
	args := []string{"ingest"}
	for _, rows := range slices.Backward(slices.Repeat(t.recent, 2)) {
		run, err := t.corpus.write(rows, true)
		if args = append(args, run.dir); err != nil {
			return idle, ingesting, err
		}
	}
	if idle, err = sendLoad(ctx, url, 3*t.load, nil); err == nil {
		ingesting, err = sendLoad(ctx, url, 2*time.Minute, func() error { return t.subject.run(ctx, args...) })
	}
	return idle, ingesting, err
}

// fillCache has 16 clients ask for distinct replies, those of every route among them.
func (t *trial) fillCache(ctx context.Context) error {
	clients, ctx := errgroup.WithContext(ctx)
	clients.SetLimit(16)
	for i := range cacheFillers {
		path := t.routes[0].path + "&date=" + t.corpus.runs[len(t.corpus.runs)-1].CreatedAt.AddDate(0, 0, 200-i/2).Format(time.DateOnly) + fmt.Sprint("&n=", i)
		if i%(cacheFillers/len(t.routes)) == 0 {
			path = t.routes[i/(cacheFillers/len(t.routes))%len(t.routes)].path
		}
		clients.Go(func() error { _, err := t.get(ctx, path, "gzip"); return err })
	}
	err := clients.Wait()
	t.peakMemory = t.peakMiB()
	return err
}
