package store

import (
	"context"
	"slices"
	"time"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/decode/incumbent"
	"github.com/inferencex/ixw/internal/domain"
)

var alertColumns = columnsOf(`run_id, kind, task, config_keys, text, resolution, resolved_by`)

func alertFields(a *domain.Alert) []any {
	return []any{&a.RunID, &a.Kind, &a.Task, &a.ConfigKeys, &a.Text, nullText(&a.Resolution), nullInt64(&a.ResolvedBy)}
}

const (
	alertTables = `alerts a JOIN runs r USING (run_id) JOIN curves c ON c.id = a.curve_id LEFT JOIN acknowledgements k ON k.alert_id = a.id`
	alertState  = `CASE WHEN a.resolution IS NOT NULL THEN 'resolved' WHEN k.alert_id IS NOT NULL THEN 'acknowledged' ELSE 'open' END`
)

// A StoredAlert is an alert with what it is about.
type StoredAlert struct {
	domain.Alert
	ID    int64
	State string
	Curve domain.Curve
	Run   *domain.Run
	// ChangedAt is when it was last resolved or reopened. It is zero if it is as it was first stored.
	ChangedAt time.Time
	// Acknowledgement has a zero time if there is none.
	Acknowledgement domain.Acknowledgement
}

// An AlertSelection picks alerts by sets of values. Zero fields match everything.
type AlertSelection struct {
	IDs, RunIDs                                 []int64
	States, Kinds, ConfigKeys, Models, Hardware []string
	Day, From, To                               time.Time // days of the run, both included
}

// Alerts lists alerts, newest run first. With no limit it returns all. The cursor is empty after the last page.
func (s *Snapshot) Alerts(ctx context.Context, sel AlertSelection, page Page) (alerts []*StoredAlert, next string, err error) {
	after, err := page.after()
	if err != nil {
		return nil, "", err
	}
	var a args
	c := where(&a).
		when(sel.IDs != nil, `a.id = ANY(?)`, sel.IDs).
		when(sel.RunIDs != nil, `a.run_id = ANY(?)`, sel.RunIDs).
		when(sel.States != nil, alertState+` = ANY(?)`, sel.States).
		when(sel.Kinds != nil, `a.kind = ANY(?)`, sel.Kinds).
		when(sel.ConfigKeys != nil, `a.config_keys && ?`, sel.ConfigKeys).
		when(sel.Models != nil, `c.model = ANY(?)`, sel.Models).
		when(sel.Hardware != nil, `c.hardware = ANY(?)`, sel.Hardware).
		when(!sel.Day.IsZero(), `r.day = ?`, sel.Day).
		when(!sel.From.IsZero(), `r.day >= ?`, sel.From).
		when(!sel.To.IsZero(), `r.day <= ?`, sel.To).
		when(page.Cursor != "", `(r.dated_at, a.id) < (?, ?)`, after.datedAt(), after.runID)
	sql := `SELECT ` + alertColumns.of("a") + `, ` + curveColumns.of("c") + `, a.id, a.changed_at, ` + alertState + `, k.acknowledged_by, k.reason, k.acknowledged_at
		FROM ` + alertTables + ` WHERE ` + c.String() + ` ORDER BY r.dated_at DESC, a.id DESC`
	if page.Limit > 0 {
		sql += a.bind(` LIMIT ?`, page.Limit+1)
	}
	alerts, err = collect(ctx, s, func(a *StoredAlert) []any {
		k := &a.Acknowledgement
		return slices.Concat(alertFields(&a.Alert), curveFields(&a.Curve), []any{&a.ID, nullTime(&a.ChangedAt), &a.State, nullText(&k.By), nullText(&k.Reason), nullTime(&k.At)})
	}, sql, a...)
	if err == nil {
		err = s.loadRuns(ctx, mapped(alerts, func(a *StoredAlert) int64 { return a.RunID }))
	}
	if err != nil {
		return nil, "", wrap(err, "listing alerts")
	}
	for _, alert := range alerts {
		alert.Run = s.runs[alert.RunID]
	}
	if page.Limit > 0 && len(alerts) > page.Limit {
		alerts = alerts[:page.Limit]
		last := alerts[page.Limit-1]
		next = cursorOf(last.Run.DatedAt, last.ID, 0)
	}
	return alerts, next, nil
}

// AlertCounts counts alerts by state.
func (s *Snapshot) AlertCounts(ctx context.Context) (counts map[string]int, err error) {
	err = s.tx.QueryRow(ctx, `
		SELECT jsonb_object_agg(state, alerts) FROM (SELECT `+alertState+` AS state, count(*) AS alerts FROM `+alertTables+` GROUP BY 1) states`).Scan(&counts)
	return counts, wrap(err, "counting alerts")
}

// Acknowledgements returns those of a run's alerts.
func (s *Snapshot) Acknowledgements(ctx context.Context, runID int64) ([]domain.Acknowledgement, error) {
	found, err := collect(ctx, s, func(k *domain.Acknowledgement) []any { return []any{&k.AlertID, &k.By, &k.Reason, nullTime(&k.At)} },
		`SELECT alert_id, acknowledged_by, reason, acknowledged_at FROM acknowledgements WHERE run_id = $1 ORDER BY alert_id`, runID)
	return values(found), wrap(err, "reading the acknowledgements of run %d", runID)
}

// Acknowledge records an answer to one of a run's alerts, unless there is a later one.
func (tx *Tx) Acknowledge(ctx context.Context, runID int64, k domain.Acknowledgement) error {
	tx.changed = true
	_, err := tx.tx.Exec(ctx, `
		INSERT INTO acknowledgements AS old (alert_id, run_id, acknowledged_by, reason, acknowledged_at) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (alert_id) DO UPDATE SET (acknowledged_by, reason, acknowledged_at) = ($3, $4, $5)
		WHERE old.run_id = $2 AND old.acknowledged_at <= $5`, k.AlertID, runID, k.By, k.Reason, k.At)
	return wrap(err, "acknowledging alert %d", k.AlertID)
}

// AlertJob is the kind of job that delivers an alert. It has an alert_id and a run_id among its arguments, and holds that run's pull lock.
const AlertJob = "alert"

// AlertsToDeliver returns the open alerts of runs published since a time that have had no delivery and have no job, oldest first.
//
// Runs that came with an import or from an export are no news. An alert waits while its
// curve is being judged, and while older runs, which may be its baseline, are still to be pulled.
func (s *Snapshot) AlertsToDeliver(ctx context.Context, since time.Time) ([]int64, error) {
	var ids []int64
	err := s.tx.QueryRow(ctx, `
		SELECT array(
			SELECT a.id FROM `+alertTables+`
			WHERE `+alertState+` = 'open'
			  AND (r.dated_at >= $1 OR r.updated_at >= $1 AND r.started_at >= $1 - interval '2 days')
			  AND NOT EXISTS (
				SELECT FROM artifacts
				WHERE run_id = r.run_id AND attempt = r.attempt AND stored_at > r.dated_at AND (name = $2 OR name = $3 AND r.stand_in))
			  AND a.id NOT IN (SELECT alert_id FROM alert_deliveries)
			  AND a.id NOT IN (SELECT (args ->> 'alert_id')::bigint FROM river_job WHERE kind = $4 AND `+unfinishedJob+`)
			  AND a.curve_id NOT IN (
				SELECT curve_id FROM outdated_alerts UNION ALL SELECT curve_id FROM changed_inputs
				UNION ALL SELECT curve_id FROM outdated_gates JOIN gate_inputs USING (run_id))
			  AND NOT EXISTS (
				SELECT FROM pulls p WHERE p.run_id < a.run_id AND requested > served AND last_error IS NULL
				  AND NOT EXISTS (SELECT FROM runs WHERE run_id = p.run_id))
			ORDER BY r.dated_at, a.id)`, since, decode.StateFile, incumbent.File, AlertJob).Scan(&ids)
	return ids, wrap(err, "listing the alerts to deliver")
}

// FinishDelivery records that the webhook has accepted an alert.
func (s *Store) FinishDelivery(ctx context.Context, alertID int64) error {
	_, err := s.pool.Exec(ctx, `INSERT INTO alert_deliveries (alert_id) VALUES ($1) ON CONFLICT DO NOTHING`, alertID)
	return wrap(err, "recording the delivery of alert %d", alertID)
}
