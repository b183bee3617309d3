package store

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/catalog"
	"github.com/inferencex/ixw/internal/domain"
)

// EvalsBefore returns, for each curve and task among evals, the evals of the
// newest run that had published one when run was created.
func (s *Snapshot) EvalsBefore(ctx context.Context, run *domain.Run, evals []*domain.Eval) ([]*domain.Eval, error) {
	if len(evals) == 0 {
		return nil, nil
	}
	found, err := s.evals(ctx, `
		FROM (SELECT DISTINCT * FROM unnest($3::bigint[], $4::text[])) wanted (curve_id, task), LATERAL (
			SELECT e.* FROM evals e JOIN published_attempts a USING (run_id) JOIN runs r USING (run_id)
			WHERE e.curve_id = wanted.curve_id AND e.task = wanted.task AND a.attempt = ANY(e.visible_in)
			  AND NOT e.held AND NOT e.withdrawn AND `+stoodAt("a", "$1", "$2")+`
			ORDER BY r.day DESC, a.ranked_at DESC NULLS LAST, r.run_id DESC FETCH FIRST ROW WITH TIES) e
		ORDER BY e.run_id, e.position`,
		run.CreatedAt, run.RunID,
		mapped(evals, func(e *domain.Eval) int64 { return curveID(e.Curve()) }), mapped(evals, func(e *domain.Eval) string { return e.Task }))
	if err != nil {
		return nil, err
	}
	return found, s.rewind(ctx, run, mapped(found, func(e *domain.Eval) *domain.Result { return &e.Result }))
}

// rewind gives results their runs as they stood when run was created, where one has been re-run since.
func (s *Snapshot) rewind(ctx context.Context, run *domain.Run, results []*domain.Result) error {
	then := map[int64]*domain.Run{}
	for _, r := range results {
		if r.Run.Attempt > 1 && !r.Run.StartedAt.Before(run.CreatedAt) {
			then[r.Run.RunID] = new(*r.Run)
		}
	}
	for id, earlier := range then {
		err := s.tx.QueryRow(ctx, `SELECT attempt, ranked_at FROM published_attempts a WHERE run_id = $3 AND `+stoodAt("a", "$1", "$2"),
			run.CreatedAt, run.RunID, id).Scan(&earlier.Attempt, nullTime(&earlier.RankedAt))
		if err != nil {
			return wrap(err, "reading the earlier attempts of run %d", id)
		}
	}
	for _, r := range results {
		r.Run = cmp.Or(then[r.Run.RunID], r.Run)
	}
	return nil
}

// Thresholds returns the warehouse's own eval thresholds: the built-in ones,
// updated by the newest official run that brought a thresholds file. With a
// run, they are those in force at its creation, so that merging a lower
// threshold cannot change the verdict on the pull request that proposed it.
func (s *Snapshot) Thresholds(ctx context.Context, before *domain.Run) (*domain.Thresholds, error) {
	createdAt, runID := time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC), int64(0)
	if before != nil {
		createdAt, runID = before.CreatedAt, before.RunID
	}
	var newest *domain.Thresholds
	err := s.tx.QueryRow(ctx, `
		SELECT a.thresholds FROM runs r JOIN attempts a USING (run_id, attempt)
		WHERE r.status = 'official' AND a.thresholds IS NOT NULL AND (r.dated_at, r.run_id) < ($1, $2) AND r.run_id <> $2
		ORDER BY r.dated_at DESC, r.run_id DESC LIMIT 1`, createdAt, runID).Scan(&newest)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return nil, wrap(err, "reading eval thresholds")
	}
	return catalog.Thresholds().Updated(newest), nil
}

// LabelKinks relabels the flags that the curve's previous official run has
// too. That run can arrive later or be withdrawn, so the label is not stored.
func (s *Snapshot) LabelKinks(ctx context.Context, points []*domain.Point) error {
	flagged := map[int64]*domain.Point{}
	var ids []int64
	for _, p := range points {
		if slices.ContainsFunc(p.Flags, domain.Flag.BreaksShape) {
			flagged[p.ID], ids = p, append(ids, p.ID)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	type row struct {
		id       int64
		previous []domain.Flag
	}
	rows, err := collect(ctx, s, func(r *row) []any { return []any{&r.id, &r.previous} }, `
		SELECT p.id, earlier.flags
		FROM points p JOIN runs r USING (run_id), LATERAL (
			SELECT * FROM published_curves pc
			WHERE pc.curve_id = p.curve_id AND `+stoodAt("pc", "r.created_at", "r.run_id")+`
			ORDER BY `+newestFirst+` LIMIT 1) pc
		JOIN points earlier ON earlier.run_id = pc.run_id AND earlier.curve_id = pc.curve_id AND pc.attempt = ANY(earlier.visible_in)
		WHERE p.id = ANY($1) AND earlier.flags IS NOT NULL
		  AND (earlier.config_id, earlier.conc, earlier.offload_mode) = (p.config_id, p.conc, p.offload_mode)`, ids)
	for _, r := range rows {
		p := flagged[r.id]
		for i, flag := range p.Flags {
			if flag.BreaksShape() && analysis.HasFlag(r.previous, flag) {
				p.Flags[i] = analysis.AsStableKink(flag)
			}
		}
	}
	return wrap(err, "reading the flags of previous runs")
}
