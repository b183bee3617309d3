package store

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/internal/domain"
)

// resultTables hold a run's results and what is published of them, by run_id.
var resultTables = []string{"points", "evals", "published_attempts", "published_curves", "published_points", "published_lines", "published_jobs", "cluster_jobs", "published_thresholds", "official_names", "gate_inputs", "run_terms"}

// Replace rewrites a run's derived rows. previous is the run as it stood, or
// nil if it is new. Results without an id get one.
func (tx *Tx) Replace(ctx context.Context, previous *domain.Run, d domain.Derived) error {
	if previous != nil && previous.Status == domain.Official {
		if err := tx.noteSpots(ctx, previous.RunID); err != nil {
			return err
		}
	}
	run := d.Run
	tx.runs[run.RunID] = run
	if err := tx.noteReplacement(ctx, previous, d); err != nil {
		return err
	}

	batch := &pgx.Batch{}
	if previous != nil {
		batch.Queue(noteChangedInputs, run.RunID)
		for _, table := range resultTables {
			batch.Queue(`DELETE FROM `+table+` WHERE run_id = $1`, run.RunID)
		}
	}
	fields := runFields(run)
	fields[len(fields)-1] = run.Changelog // A nil pointer is NULL; a pointer to it would be JSON's null.
	batch.Queue(runColumns.upsert("runs", "run_id")+`, revision = DEFAULT`, fields...)
	for _, a := range d.Attempts {
		batch.Queue(`
			UPDATE attempts SET (withdrawn, changelog, thresholds, counts, problems, unknown, warnings, rejections, shortfalls)
				= ($3, $4, $5, $6, $7, $8, $9, $10, $11)
			WHERE run_id = $1 AND attempt = $2`, a.RunID, a.Attempt, a.Withdrawn, a.Changelog, a.Thresholds,
			a.Report.Counts, a.Report.Problems, a.Report.Unknown, a.Report.Warnings, a.Rejections, a.Shortfalls)
	}
	queueGateInputs(batch, d)
	queueTerms(batch, d)
	points, evals, err := queueResults(batch, tx.dimensions, d)
	if err == nil {
		err = tx.tx.SendBatch(ctx, batch).Close()
	}
	if err == nil {
		err = copyRows(ctx, tx, "points", pointColumns, points, (*pointRow).fields)
	}
	if err == nil {
		err = copyRows(ctx, tx, "evals", evalColumns, evals, (*evalRow).fields)
	}
	if err == nil && run.Status == domain.Official {
		err = tx.publish(ctx, d, points)
	}
	return wrap(err, "storing run %d", run.RunID)
}

// queueResults turns results into rows, which are complete once batch has run.
func queueResults(batch *pgx.Batch, written *writtenDimensions, d domain.Derived) ([]pointRow, []evalRow, error) {
	dimensions := newDimensionWriter(batch, written)
	var unnumbered []*int64
	link := func(keys *resultKeys, r *domain.Result, position int, curve domain.Curve) {
		keys.runID, keys.position, keys.attempt = d.Run.RunID, position, r.VisibleIn[0]
		dimensions.link(keys, r, curve)
		if r.ID == 0 {
			unnumbered = append(unnumbered, &r.ID)
		}
	}
	points, evals := make([]pointRow, len(d.Points)), make([]evalRow, len(d.Evals))
	for i, p := range d.Points {
		row := &points[i]
		row.Point = *p
		link(&row.resultKeys, &row.Result, i, p.Curve())
		if err := row.pack(); err != nil {
			return nil, nil, wrap(err, "%s", p.Source)
		}
	}
	for i, e := range d.Evals {
		row := &evals[i]
		row.Eval = *e
		if e.Partial() {
			row.subset = new(e.Subset())
		}
		link(&row.resultKeys, &row.Result, i, e.Curve())
	}
	if len(unnumbered) > 0 {
		batch.Queue(`SELECT array_agg(nextval('result_ids')) FROM generate_series(1, $1)`, len(unnumbered)).QueryRow(func(row pgx.Row) error {
			var ids []int64
			err := row.Scan(&ids)
			slices.Sort(ids)
			for i, id := range ids {
				*unnumbered[i] = id
			}
			return err
		})
	}
	return points, evals, nil
}

// publish enters an official run into the tables that the dashboard's routes start from.
func (tx *Tx) publish(ctx context.Context, d domain.Derived, points []pointRow) error {
	const publishedPoints = `
		FROM runs r JOIN published_attempts a USING (run_id) JOIN points p USING (run_id)
		WHERE run_id = $1 AND a.attempt = ANY(p.visible_in) AND NOT p.held AND NOT p.withdrawn`
	tx.publishedRuns[d.Run.RunID] = true
	batch := &pgx.Batch{}
	batch.Queue(insertOfficialNames, d.Run.RunID)
	for _, t := range d.Tenures {
		batch.Queue(`INSERT INTO published_attempts (run_id, attempt, since, until, ranked_at) VALUES ($1, $2, $3, $4, $5)`,
			d.Run.RunID, t.Attempt, t.Since, nullTime(&t.Until), nullTime(&t.RankedAt))
	}
	for _, a := range d.Attempts {
		if a.Attempt == d.Run.Attempt && a.Thresholds != nil {
			batch.Queue(`INSERT INTO published_thresholds (run_id, dated_at, thresholds) VALUES ($1, $2, $3)`, d.Run.RunID, d.Run.DatedAt, a.Thresholds)
		}
	}
	if d.Run.EvalsOnly {
		d.Points, d.Jobs = nil, nil
	}
	if len(d.Points) > 0 {
		for _, layer := range briefLayers(d, points) {
			batch.Queue(`INSERT INTO published_points (run_id, attempt, curve_id, packed) VALUES ($1, $2, $3, $4)`, d.Run.RunID, layer.attempt, layer.curveID, layer.packed)
		}
		batch.Queue(`
			INSERT INTO published_curves (run_id, curve_id, attempt, day, ranked_at, since, until, append_only, config_keys)
			SELECT r.run_id, p.curve_id, a.attempt, r.day, coalesce(a.ranked_at, '-infinity'), a.since, a.until, r.append_only,
			       array_agg(DISTINCT p.config_key)`+publishedPoints+`
			GROUP BY r.run_id, a.run_id, a.attempt, p.curve_id`, d.Run.RunID)
		batch.Queue(`
			INSERT INTO curve_keys SELECT unnest(config_keys), curve_id FROM published_curves WHERE run_id = $1 ON CONFLICT DO NOTHING`, d.Run.RunID)
		batch.Queue(`
			INSERT INTO published_lines (run_id, config_id, day, concluded, isl, osl, concs, image)
			SELECT r.run_id, p.config_id, r.day, r.conclusion IS NOT NULL, p.isl, p.osl, array_agg(p.conc), max(p.image COLLATE "C")`+publishedPoints+`
			  AND a.until IS NULL
			GROUP BY r.run_id, p.config_id, p.isl, p.osl`, d.Run.RunID)
	}
	queueClusterJobs(batch, d)
	for _, j := range d.Jobs {
		batch.Queue(`INSERT INTO published_jobs (run_id, hardware, day, succeeded, total) VALUES ($1, $2, $3, $4, $5)`,
			d.Run.RunID, j.Hardware, d.Run.DatedAt.UTC(), j.Succeeded, j.Total)
	}
	batch.Queue(noteChangedInputs, d.Run.RunID)
	return tx.tx.SendBatch(ctx, batch).Close()
}
