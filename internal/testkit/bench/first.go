package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"runtime"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// A server keeps the text of a span of days until one of its runs is revised. These revise runs
// without a write of ixw's, which would have replies rebuilt before the bench could time them.
const (
	reviseAllRuns   = `UPDATE runs SET revision = DEFAULT`
	reviseNewestRun = reviseAllRuns + ` WHERE run_id = (SELECT run_id FROM runs WHERE status = 'official' ORDER BY dated_at DESC LIMIT 1)`
)

func (t *trial) measureFirstRequests(ctx context.Context) error {
	if t.plainURL == "" {
		if err := t.loadBare(ctx, &timings{}); err != nil {
			return err
		}
	}
	return inDatabase(ctx, t.plainURL, func(plain *pgx.Conn) error { return t.firstRequestsBeside(ctx, plain) })
}

func (t *trial) firstRequestsBeside(ctx context.Context, plain *pgx.Conn) error {
	if _, err := plain.Exec(ctx, plainTables); err != nil {
		return err
	}
	if err := t.checkPlainSQL(ctx, plain); err != nil {
		return err
	}
	examples, err := t.graphQLRoutes()
	if err != nil {
		return err
	}
	all := slices.Concat(t.routes.dashboard(), t.routes.others(), examples)
	times, sent := make([]timings, len(all)), make([][]byte, len(all))
	var plainTimes timings
	for range t.rounds {
		if err := execute(ctx, t.databaseURL, reviseAllRuns); err != nil {
			return err
		}
		for i, r := range all {
			sent[i], err = t.timeRequest(ctx, r.uncached(), &times[i])
			if err != nil {
				return err
			}
		}
		err := plainTimes.add(func() error {
			_, err := plainSQL(ctx, plain, t.model)
			return err
		})
		if err != nil {
			return err
		}
	}

	fmt.Printf("\n%d runs, on %d cores (%s/%s). Plain SQL takes %s.\n", len(t.corpus.runs), runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, millis(plainTimes.median()))
	printHead("First request", "Sent", "Time", "÷ plain SQL", "Target")
	for i, r := range all {
		first := times[i].median()
		printRow(r.name, fmt.Sprintf("%.0f kB", float64(len(sent[i]))/1000), millis(first), ratio(first, plainTimes.median(), r.share), fmt.Sprint(r.share))
	}
	return t.checkAnswers(ctx, examples)
}

// checkPlainSQL makes sure that both sides answer with about as many rows.
func (t *trial) checkPlainSQL(ctx context.Context, conn *pgx.Conn) error {
	plain, err := plainSQL(ctx, conn, t.model)
	if err != nil {
		return err
	}
	own, err := t.get(ctx, t.routes.latest.path, "identity", 0)
	if err != nil {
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

// checkAnswers is needed since GraphQL fails with status 200.
func (t *trial) checkAnswers(ctx context.Context, examples []route) error {
	for _, r := range examples {
		reply, err := t.get(ctx, r.path, "identity", 0)
		if err != nil {
			return err
		}
		if !strings.HasPrefix(string(reply), `{"data":`) {
			return fmt.Errorf("%s has no answer: %.300s", r.name, reply)
		}
	}
	return nil
}
