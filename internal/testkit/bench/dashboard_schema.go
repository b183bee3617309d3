package main

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/jackc/pgx/v5"
)

// latestFromViews asks the schema dashboard what plainLatest asks plain tables.
const latestFromViews = `
	SELECT coalesce(json_agg(latest), '[]') FROM (
		SELECT p.id::text, c.hardware, c.framework, c.model, c.precision, c.spec_method, c.disagg, c.is_multinode,
		       c.prefill_tp, c.prefill_ep, c.prefill_dp_attention, c.prefill_num_workers,
		       c.decode_tp, c.decode_ep, c.decode_dp_attention, c.decode_num_workers, c.num_prefill_gpu, c.num_decode_gpu,
		       p.benchmark_type, p.offload_mode, p.isl, p.osl, p.conc, p.image, p.metrics, p.date, r.html_url AS run_url
		FROM latest_benchmarks p JOIN configs c ON c.id = p.config_id JOIN latest_workflow_runs r ON r.id = p.workflow_run_id
		WHERE c.model = $1) latest`

func (t *trial) measureDashboardSchema(ctx context.Context) error {
	if err := t.loadBare(ctx, &timings{}); err != nil {
		return err
	}
	return inDatabase(ctx, t.plainURL, func(plain *pgx.Conn) error {
		return inDatabase(ctx, t.databaseURL, func(views *pgx.Conn) error { return t.viewsBeside(ctx, views, plain) })
	})
}

func (t *trial) viewsBeside(ctx context.Context, views, plain *pgx.Conn) error {
	if _, err := plain.Exec(ctx, plainTables); err != nil {
		return err
	}
	// These are the settings of the login in docs/dashboard.md.
	if _, err := views.Exec(ctx, `SET search_path = dashboard; SET jit = off`); err != nil {
		return err
	}
	var viewTimes, plainTimes timings
	var fromViews, fromPlain []byte
	for range t.rounds {
		err := viewTimes.add(func() error { return views.QueryRow(ctx, latestFromViews, t.model).Scan(&fromViews) })
		if err != nil {
			return err
		}
		err = plainTimes.add(func() error { return plain.QueryRow(ctx, plainLatest, t.model).Scan(&fromPlain) })
		if err != nil {
			return err
		}
	}
	viewRows, err := countRows(fromViews)
	if err != nil {
		return err
	}
	plainRows, err := countRows(fromPlain)
	if err != nil {
		return err
	}
	log.Printf("the views give %d rows in %d bytes, and plain SQL %d in %d", viewRows, len(fromViews), plainRows, len(fromPlain))
	if viewRows == 0 || math.Abs(float64(plainRows-viewRows)) > 0.1*float64(viewRows) {
		return fmt.Errorf("the two replies for the model %q cannot be compared", t.model)
	}
	printMeasureHead()
	printComparison("One model's latest rows from the schema `dashboard`, against plain SQL", viewTimes.median(), plainTimes.median(), 2)
	return nil
}
