package store

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
)

// EvalsAt returns, for each curve and task among evals, the evals of the newest run that had published one at a moment.
// A partial eval counts only for one of the same ComparableSubset.
func (s *Snapshot) EvalsAt(ctx context.Context, m Moment, evals []*domain.Eval) ([]*domain.Eval, error) {
	if len(evals) == 0 {
		return nil, nil
	}
	curveIDs := map[domain.Curve]int64{}
	for _, e := range evals {
		if curve := e.Curve(); curveIDs[curve] == 0 {
			curveIDs[curve] = curveID(curve)
		}
	}
	a := args{mapped(evals, func(e *domain.Eval) int64 { return curveIDs[e.Curve()] }), mapped(evals, func(e *domain.Eval) string { return e.Task }),
		mapped(evals, (*domain.Eval).ComparableSubset)}
	from := `
		FROM (SELECT DISTINCT * FROM unnest($1::bigint[], $2::text[], $3::integer[])) wanted (curve_id, task, subset), LATERAL (
			SELECT e.* FROM evals e, LATERAL (
				SELECT a.*, r.day, e.curve_id FROM published_attempts a JOIN runs r USING (run_id)
				WHERE a.run_id = e.run_id AND a.attempt = ANY(e.visible_in)) pc
			WHERE e.curve_id = wanted.curve_id AND e.task = wanted.task AND (e.subset IS NULL OR e.subset = nullif(wanted.subset, 0))
			  AND NOT e.held AND NOT e.withdrawn AND ` + m.wins(&a).String() + `
			ORDER BY pc.day DESC, pc.ranked_at DESC NULLS LAST, pc.run_id DESC FETCH FIRST ROW WITH TIES) e
		ORDER BY e.run_id, e.position`
	found, err := s.evals(ctx, from, a...)
	if err != nil || m.Before == nil {
		return found, err
	}
	return found, s.rewind(ctx, m.Before, mapped(found, func(e *domain.Eval) *domain.Result { return &e.Result }))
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
	createdAt, runID := creationOf(before)
	var newest *domain.Thresholds
	err := s.tx.QueryRow(ctx, thresholdsBefore("$1", "$2"), createdAt, runID).Scan(&newest)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return nil, wrap(err, "reading eval thresholds")
	}
	return catalog.Thresholds().Updated(newest), nil
}

func thresholdsBefore(createdAt, runID string) string {
	return `SELECT t.thresholds FROM published_thresholds t WHERE (t.dated_at, t.run_id) < (` + createdAt + `, ` + runID + `) AND t.run_id <> ` + runID + `
		ORDER BY t.dated_at DESC, t.run_id DESC LIMIT 1`
}

var endOfTime = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

// creationOf returns where a run stands in time. No run stands after all others.
func creationOf(run *domain.Run) (createdAt time.Time, runID int64) {
	if run == nil {
		return endOfTime, 0
	}
	return run.CreatedAt, run.RunID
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
		  AND (earlier.config_id, earlier.conc, earlier.offload_mode) = (p.config_id, p.conc, p.offload_mode)
		  AND earlier.settings IS NOT DISTINCT FROM p.settings`, ids)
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
