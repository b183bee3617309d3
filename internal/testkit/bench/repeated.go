package main

import (
	"context"
	"fmt"
	"slices"
	"time"
)

func (t *trial) measureRepeatedRequests(ctx context.Context) error {
	printHead("Repeated request", "Sent", "Per second", "÷ limit", "Target")
	for _, r := range append(t.routes.dashboard(), t.routes.unofficial) {
		if err := t.repeat(ctx, r); err != nil {
			return err
		}
	}
	return nil
}

func (t *trial) repeat(ctx context.Context, r route) error {
	body, err := t.get(ctx, r.path, "gzip", 0)
	if err != nil {
		return err
	}
	limit := serveLimit(body)
	defer limit.Close()
	var rates, shares []float64
	for range t.spells {
		bare, err := sendLoad(ctx, limit.URL+r.path, t.load, nil)
		if err != nil {
			return err
		}
		own, err := sendLoad(ctx, t.baseURL+r.path, t.load, nil)
		if err != nil {
			return err
		}
		if failed := bare.errors + own.errors; failed > 0 {
			return fmt.Errorf("%s: %d requests failed", r.path, failed)
		}
		rates = append(rates, own.perSecond)
		shares = append(shares, own.perSecond/bare.perSecond)
	}
	slices.Sort(rates)
	slices.Sort(shares)
	rate, share := rates[t.spells/2], shares[t.spells/2]
	printRow(r.name, fmt.Sprintf("%.0f kB", float64(len(body))/1000), fmt.Sprintf("%.0f", rate), marked(fmt.Sprintf("%.2f", share), share >= 0.85), "0.85")
	return nil
}

// measureReadiness times the dashboard's replies a second after a write, and again after as long without one.
func (t *trial) measureReadiness(ctx context.Context) error {
	dashboard := t.routes.dashboard()
	askAll := func(after time.Duration, times []timings) error {
		time.Sleep(after)
		for i, r := range dashboard {
			if _, err := t.timeRequest(ctx, r, &times[i]); err != nil {
				return err
			}
		}
		return nil
	}
	if err := askAll(0, make([]timings, len(dashboard))); err != nil {
		return err
	}
	written, cached := make([]timings, len(dashboard)), make([]timings, len(dashboard))
	for range (t.rounds + 1) / 2 {
		if _, err := t.store(ctx, t.ownRow(), true); err != nil {
			return err
		}
		if err := askAll(time.Second, written); err != nil {
			return err
		}
		if err := askAll(time.Second, cached); err != nil {
			return err
		}
	}
	printHead("A second after an official run", "Time", "Cached", "Ratio", "Target")
	for i, r := range dashboard {
		printComparison(r.name, written[i].median(), cached[i].median(), 2)
	}
	return nil
}

// ownRow is a point of the measured model on a curve of its own, so that it replaces nothing.
func (t *trial) ownRow() []row {
	return []row{{"infmax_model_prefix": t.model, "hw": "h100", "framework": "vllm", "precision": "fp8", "tp": 8, "isl": 8192, "osl": 1024, "conc": 1, "tput_per_gpu": 100.0}}
}

// measureReadsAmidWrites loads the main reply while one command publishes many runs. The limit
// gets the same treatment, which shows how much of the delay is a shortage of cores.
func (t *trial) measureReadsAmidWrites(ctx context.Context) error {
	body, err := t.get(ctx, t.routes.latest.path, "gzip", 0)
	if err != nil {
		return err
	}
	limit := serveLimit(body)
	defer limit.Close()
	idle, ingesting, err := t.idleAndIngesting(ctx, t.baseURL+t.routes.latest.path)
	if err != nil {
		return err
	}
	limitIdle, limitIngesting, err := t.idleAndIngesting(ctx, limit.URL)
	if err != nil {
		return err
	}
	printMeasureHead()
	printComparison("p99 of the latest reply during an ingest, against idle", ingesting.p99, idle.p99, 3)
	printRow("The same for the limit", millis(limitIngesting.p99), millis(limitIdle.p99), fmt.Sprintf("%.2f", limitIngesting.p99.Seconds()/limitIdle.p99.Seconds()), "")
	printRow("Failed requests during the ingest", marked(fmt.Sprint(ingesting.errors), ingesting.errors == 0), "", "", "0")
	return nil
}

func (t *trial) idleAndIngesting(ctx context.Context, url string) (idle, ingesting load, err error) {
	args := []string{"ingest"}
	for _, rows := range slices.Backward(t.recent) {
		run, err := t.corpus.write(rows, true)
		if err != nil {
			return idle, ingesting, err
		}
		args = append(args, run.dir)
	}
	idle, err = sendLoad(ctx, url, 2*t.load, nil)
	if err != nil {
		return idle, ingesting, err
	}
	ingesting, err = sendLoad(ctx, url, 2*time.Minute, func() error { return t.run(ctx, args...) })
	return idle, ingesting, err
}
