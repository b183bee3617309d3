package main

import (
	"context"
	"fmt"
	"log"
)

// measureGrowth compares the usual corpus with a larger one. The two take turns.
func (b *bench) measureGrowth(ctx context.Context) error {
	largeRuns, err := b.corpusIn(b.largeRuns, b.rows*b.scale)
	if err != nil {
		return err
	}
	small, err := b.begin(ctx, b.runs)
	if err != nil {
		return err
	}
	large, err := b.begin(ctx, largeRuns)
	if err != nil {
		return err
	}
	log.Print(growthPart)
	for _, t := range []*trial{small, large} {
		defer t.stop()
		if err := t.restart(ctx); err != nil {
			return err
		}
	}
	if err := large.measureSpans(ctx); err != nil {
		return err
	}

	printHead("Growth", fmt.Sprint(len(large.corpus.runs), " runs"), fmt.Sprint(len(small.corpus.runs), " runs"), "Ratio", "Target")
	steady := func(t *trial) []route {
		return []route{t.routes.latest, t.routes.asOf, t.routes.smallComparison, t.routes.largeComparison}
	}
	for i, r := range steady(small) {
		err := compareInTurns(r.name, large, small, func(t *trial, times *timings) error {
			_, err := t.timeRequest(ctx, steady(t)[i].uncached(), times)
			return err
		})
		if err != nil {
			return err
		}
	}
	printRow("peak server memory after these", memory(large.peakMiB(), 200), "", "", "200 MiB")

	small.stop() // A server would rebuild replies beside each ingest.
	large.stop()
	err = compareInTurns(fmt.Sprintf("ingest of one run of %d points", largeRun), large, small, func(t *trial, times *timings) error {
		run, err := t.corpus.write(distinct(t.recent, largeRun), true)
		if err != nil {
			return err
		}
		return times.add(func() error { return t.run(ctx, "ingest", run.dir) })
	})
	if err != nil {
		return err
	}
	limit := 1.2 * float64(len(large.corpus.runs)) / float64(len(small.corpus.runs))
	printRow("ingest of the corpus", seconds(large.ingest[0]), seconds(small.ingest[0]), ratio(large.ingest[0], small.ingest[0], limit), fmt.Sprintf("%.0f", limit))
	printRow("database", megabytes(large.databaseBytes), megabytes(small.databaseBytes), "", "")
	return nil
}

func compareInTurns(name string, large, small *trial, step func(*trial, *timings) error) error {
	var largeTimes, smallTimes timings
	for range small.rounds {
		if err := step(large, &largeTimes); err != nil {
			return err
		}
		if err := step(small, &smallTimes); err != nil {
			return err
		}
	}
	printComparison(name, largeTimes.median(), smallTimes.median(), 1.5)
	return nil
}

// measureSpans times the replies that hold all history: with every run revised, and then with only the newest.
func (t *trial) measureSpans(ctx context.Context) error {
	printHead(fmt.Sprintf("After one run, with %d stored", len(t.corpus.runs)), "Time", "Cold", "Ratio", "Target")
	for _, r := range []route{t.routes.availability, t.routes.evaluations, t.routes.submissions} {
		var cold, afterOne timings
		timeAfter := func(revision string, times *timings) error {
			if err := execute(ctx, t.databaseURL, revision); err != nil {
				return err
			}
			_, err := t.timeRequest(ctx, r.uncached(), times)
			return err
		}
		for range t.loads {
			if err := timeAfter(reviseAllRuns, &cold); err != nil {
				return err
			}
			if err := timeAfter(reviseNewestRun, &afterOne); err != nil {
				return err
			}
		}
		printComparison(r.name, afterOne.median(), cold.median(), 0.3)
	}
	return nil
}
