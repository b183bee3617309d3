package store

import (
	"context"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
)

// These take a run's id. A write only notes what it has changed, so its cost does not grow with the runs that this reaches.
const (
	outdateOwnGate = `INSERT INTO outdated_gates (run_id) VALUES ($1)`

	noteChangedEvals = `
		INSERT INTO changed_inputs (curve_id, evals, since, day)
		SELECT DISTINCT curve_id, true, since, NULL::date FROM evals JOIN published_attempts USING (run_id) WHERE run_id = $1`

	// noteChangedInputs comes before a run's published rows go, and again once the new ones are there.
	noteChangedInputs = noteChangedEvals + `
		UNION ALL SELECT 0, true, dated_at, NULL FROM published_thresholds WHERE run_id = $1
		UNION ALL SELECT curve_id, false, since, day FROM published_curves WHERE run_id = $1`
)

// queueGateInputs records what a run's gate reads, and that it is outdated.
func queueGateInputs(batch *pgx.Batch, d domain.Derived) {
	pointCurves, evalCurves := map[domain.Curve]bool{}, map[domain.Curve]bool{}
	for _, p := range d.Points {
		pointCurves[p.Curve()] = true
	}
	for _, e := range d.Evals {
		evalCurves[e.Curve()] = true
	}
	batch.Queue(outdateOwnGate, d.Run.RunID)
	batch.Queue(`
		INSERT INTO gate_inputs (run_id, evals, curve_id)
		SELECT $1::bigint, false, unnest($2::bigint[])
		UNION ALL SELECT $1, true, unnest($3::bigint[])
		UNION ALL SELECT $1, true, 0 WHERE cardinality($3) > 0`,
		d.Run.RunID, mapped(keysOf(pointCurves), curveID), mapped(keysOf(evalCurves), curveID))
}

// outdateGatesBy follows a new attachment. Readings bear on their own run, and samples also on those whose baseline it is.
func outdateGatesBy(ctx context.Context, tx pgx.Tx, a domain.Attachment) error {
	if a.Kind == domain.ServerLog {
		return nil
	}
	batch := &pgx.Batch{}
	batch.Queue(outdateOwnGate, a.RunID)
	if a.Kind == domain.EvalSamples {
		batch.Queue(noteChangedEvals, a.RunID)
	}
	return tx.SendBatch(ctx, batch).Close()
}

// changesByCurve spares no later run, which is quick and errs on the safe side.
const changesByCurve = `
	SELECT curve_id, evals, min(since) AS since, NULL::timestamptz AS horizon, '-infinity'::timestamptz AS winner_since FROM changed_inputs GROUP BY curve_id, evals`

var knownToBeStale = `
	SELECT run_id FROM gates WHERE stale AND method >= ` + strconv.Itoa(domain.Method) + ` EXCEPT SELECT run_id FROM outdated_gates`

// readersOf selects the runs that some changes reach: those created since, up to a horizon if there is one.
// With none, the change may be to what is published now, and that makes the baseline of any unofficial run stale.
// A run that was stale, and that the curve's winner leaves so, is spared: its size must not slow each later publication.
func readersOf(changes string) string {
	return `SELECT reader.run_id FROM ` + changes + ` c JOIN gate_inputs USING (curve_id, evals) JOIN runs reader USING (run_id)
		WHERE reader.created_at BETWEEN c.since AND coalesce(c.horizon, 'infinity')
		   OR reader.status = 'unofficial' AND NOT c.evals AND c.horizon IS NULL AND NOT (
				coalesce(c.winner_since > reader.created_at, false) AND reader.run_id IN (` + knownToBeStale + `))`
}

// HasChangedInputs reports whether SpreadChanges has work.
func (s *Snapshot) HasChangedInputs(ctx context.Context) (found bool, err error) {
	err = s.tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM changed_inputs)`).Scan(&found)
	return found, wrap(err, "looking for changed curves")
}

// SpreadChanges marks the gates that the writes so far have outdated.
//
// A curve's horizon is when so many later runs had replaced it that no verdict looks back to the change.
// There is none if a run that was created before all those was published after them, since its flags do look back.
func (s *Store) SpreadChanges(ctx context.Context) error {
	err := s.writeAttachments(ctx, func(tx pgx.Tx) (bool, error) {
		_, err := tx.Exec(ctx, `
			WITH taken AS (DELETE FROM changed_inputs RETURNING *),
			changes AS MATERIALIZED (
				SELECT curve_id, evals, since, (
					SELECT last_since FROM (
						SELECT count(*) AS runs, min(since) AS first_since, max(since) AS last_since, max(day) AS last_day FROM (
							SELECT * FROM published_curves pc
							WHERE pc.curve_id = c.curve_id AND pc.day > c.day AND pc.until IS NULL AND NOT pc.append_only
							ORDER BY `+oldestFirst+` LIMIT $1) pc) later
					WHERE runs = $1 AND NOT EXISTS (
						SELECT FROM published_curves pc JOIN runs r USING (run_id)
						WHERE pc.curve_id = c.curve_id AND pc.day >= last_day AND r.created_at <= first_since)) AS horizon, (
					SELECT since FROM published_curves pc
					WHERE pc.curve_id = c.curve_id AND pc.until IS NULL ORDER BY `+newestFirst+` LIMIT 1) AS winner_since
				FROM (SELECT curve_id, evals, min(since) AS since, max(day) AS day FROM taken GROUP BY curve_id, evals) c)
			INSERT INTO outdated_gates (run_id) SELECT DISTINCT run_id FROM (`+readersOf("changes")+`) readers`, analysis.HistoryRuns+1)
		return true, err // Even with no mark: the gates beyond a horizon show again.
	})
	return wrap(err, "finding the gates that writes have outdated")
}
