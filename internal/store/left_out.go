package store

import (
	"context"
	"time"

	"github.com/inferencex/ixw/internal/decode/incumbent"
)

// AdvanceImport notes that an import has brought an attempt that began at a time.
func (tx *Tx) AdvanceImport(ctx context.Context, began time.Time) error {
	_, err := tx.tx.Exec(ctx, `UPDATE import_reach SET newest = $1 WHERE newest IS NULL OR newest < $1`, began)
	return wrap(err, "noting the newest imported attempt")
}

// An Unimported is a published attempt that the incumbent lacks, although it has one that began later.
type Unimported struct {
	RunID   int64
	Attempt int
	Newest  time.Time // when the incumbent's newest attempt began
}

// Unimported lists them for one run and the sweep that it publishes, or with nil for all.
// It leaves out merge runs, which the incumbent never stores, and what an operator has published.
func (s *Snapshot) Unimported(ctx context.Context, runID *int64) ([]Unimported, error) {
	var a args
	conditions := where(&a).
		when(true, `(SELECT newest FROM import_reach) IS NOT NULL`). // Without an import, no run is read.
		when(runID != nil, `r.run_id IN (?, (SELECT reuses_run_id FROM runs WHERE run_id = ?))`, runID, runID).
		when(true, `r.status = 'official' AND r.reuses_run_id IS NULL AND r.missing_source IS NULL`).
		when(true, `r.points + r.evals > 0 OR EXISTS (SELECT FROM published_jobs j WHERE j.run_id = r.run_id)`).
		// The incumbent stores a run once it has ended. GitHub also updates old runs, but none takes five days.
		when(true, `CASE WHEN r.merge_run_id IS NOT NULL OR r.updated_at IS NULL THEN coalesce(r.ranked_at, r.dated_at)
			ELSE least(r.updated_at, coalesce(r.ranked_at, r.dated_at) + interval '5 days') END < reach.newest`).
		when(true, `NOT EXISTS (SELECT FROM artifacts f WHERE (f.run_id, f.attempt) = (r.run_id, r.attempt) AND f.name = ? AND f.replaced_at IS NULL)`, incumbent.File).
		when(true, `NOT EXISTS (SELECT FROM changes c WHERE c.run_id = r.run_id AND (c.action = 'publish' OR c.action = 'restore' AND c.attempt = r.attempt))`)
	found, err := collect(ctx, s, func(u *Unimported) []any { return []any{&u.RunID, &u.Attempt, &u.Newest} },
		`SELECT r.run_id, r.attempt, reach.newest FROM import_reach reach, runs r WHERE `+conditions.String()+` ORDER BY 1`, a...)
	return values(found), wrap(err, "looking for runs that the incumbent lacks")
}

// A LeftOut is an attempt that is not published because the incumbent lacks it.
type LeftOut struct {
	RunID   string `json:"run_id"`
	Attempt int    `json:"attempt"`
}

// leftOut lists those that wait for an operator's decision, newest first.
func (s *Snapshot) leftOut(ctx context.Context) ([]LeftOut, error) {
	found, err := collect(ctx, s, func(l *LeftOut) []any { return []any{&l.RunID, &l.Attempt} }, `
		SELECT run_id::text, f.attempt
		FROM artifacts f JOIN attempts t USING (run_id, attempt) JOIN runs r USING (run_id)
		WHERE f.name = $1 AND f.replaced_at IS NULL AND (r.status = 'unofficial' OR r.status = 'official' AND t.withdrawn)
		  AND NOT EXISTS (SELECT FROM changes c WHERE c.run_id = r.run_id AND c.action = 'withdraw' AND c.attempt = f.attempt)
		ORDER BY r.dated_at DESC, r.run_id DESC, f.attempt`, incumbent.Mark)
	return append([]LeftOut{}, values(found)...), wrap(err, "listing the runs that the incumbent lacks")
}
