package store

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/internal/domain"
)

const (
	// alertLock keeps a slow judge from writing alerts over those of a later one.
	alertLock = 0x69787704
	// curvesAtOnce bounds how many findings are in memory.
	curvesAtOnce = 50
)

// queueFindings follows the statement that stores the run's gate, and does nothing where that has given way to a later one.
func queueFindings(batch *pgx.Batch, j Judgement, version int64) {
	const stands = `EXISTS (SELECT FROM gates WHERE run_id = $1 AND version = $2)`
	batch.Queue(`
		WITH gone AS (DELETE FROM findings WHERE run_id = $1 AND `+stands+` RETURNING curve_id)
		INSERT INTO outdated_alerts SELECT curve_id FROM gone`, j.RunID, version)
	if len(j.Findings) == 0 {
		return
	}
	curves := keysOf(j.Findings)
	batch.Queue(`
		WITH added AS (
			INSERT INTO findings (run_id, curve_id, finding) SELECT $1::bigint, * FROM unnest($3::bigint[], $4::jsonb[]) WHERE `+stands+`
			RETURNING curve_id)
		INSERT INTO outdated_alerts SELECT curve_id FROM added`,
		j.RunID, version, mapped(curves, curveID), mapped(curves, func(c domain.Curve) domain.Finding { return *j.Findings[c] }))
}

// HasOutdatedAlerts reports whether RebuildAlerts has work.
func (s *Snapshot) HasOutdatedAlerts(ctx context.Context) (found bool, err error) {
	err = s.tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM outdated_alerts)`).Scan(&found)
	return found, wrap(err, "looking for outdated alerts")
}

// An AlertRule works out a curve's alerts from its findings, which are in the order of publication.
type AlertRule func(domain.Curve, []*domain.Finding) []domain.Alert

// RebuildAlerts replaces the alerts of each curve whose findings have changed.
func (s *Store) RebuildAlerts(ctx context.Context, rule AlertRule) error {
	err := s.writeAttachments(ctx, func(tx pgx.Tx) (bool, error) {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1)`, alertLock); err != nil {
			return false, err
		}
		var curveIDs []int64
		err := tx.QueryRow(ctx, `
			WITH taken AS (DELETE FROM outdated_alerts RETURNING curve_id) SELECT array_agg(DISTINCT curve_id) FROM taken`).Scan(&curveIDs)
		if err != nil {
			return false, err
		}
		for some := range slices.Chunk(curveIDs, curvesAtOnce) {
			if err := rebuildAlertsOf(ctx, tx, some, rule); err != nil {
				return false, err
			}
		}
		return len(curveIDs) > 0, nil
	})
	return wrap(err, "working out alerts")
}

func rebuildAlertsOf(ctx context.Context, tx pgx.Tx, curveIDs []int64, rule AlertRule) error {
	type row struct {
		curve   domain.Curve
		finding *domain.Finding
	}
	rows, err := collect(ctx, &Snapshot{tx: tx}, func(r *row) []any { return append(curveFields(&r.curve), &r.finding) }, `
		SELECT `+curveColumns.of("c")+`, finding FROM findings JOIN curves c ON c.id = curve_id JOIN runs r USING (run_id)
		WHERE curve_id = ANY($1) ORDER BY r.day, r.ranked_at NULLS FIRST, r.run_id`, curveIDs)
	if err != nil {
		return err
	}
	findings := map[domain.Curve][]*domain.Finding{}
	for _, r := range rows {
		findings[r.curve] = append(findings[r.curve], r.finding)
	}
	batch := &pgx.Batch{}
	standing := []int64{}
	for curve := range findings {
		for _, a := range rule(curve, findings[curve]) {
			id := contentID([]any{a.RunID, curveID(curve), a.Kind, a.Task}) & domain.MaxID
			standing = append(standing, id)
			batch.Queue(saveAlert, append([]any{id, curveID(curve)}, alertFields(&a)...)...)
		}
	}
	// Whoever was told of an alert must find it again, even if no finding stands behind it any more.
	batch.Queue(`
		DELETE FROM alerts WHERE curve_id = ANY($1)
		AND id NOT IN (SELECT unnest($2::bigint[]) UNION ALL SELECT alert_id FROM alert_deliveries UNION ALL SELECT alert_id FROM acknowledgements)`,
		curveIDs, standing)
	batch.Queue(`
		UPDATE alerts SET resolution = $3, resolved_by = NULL, changed_at = now()
		WHERE curve_id = ANY($1) AND id NOT IN (SELECT unnest($2::bigint[])) AND resolution IS DISTINCT FROM $3`,
		curveIDs, standing, domain.AlertSuperseded)
	return tx.SendBatch(ctx, batch).Close()
}

var saveAlert = slices.Concat(columnsOf(`id, curve_id`), alertColumns).upsert("alerts", "id") + `,
	changed_at = CASE WHEN alerts.resolution IS DISTINCT FROM excluded.resolution THEN now() ELSE alerts.changed_at END
	WHERE (` + alertColumns.of("alerts") + `) IS DISTINCT FROM (` + alertColumns.of("excluded") + `)`
