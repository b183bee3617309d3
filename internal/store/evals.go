package store

import (
	"context"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
)

// An EvalFilter narrows a list of evals. Of its PointFilter, the fields about
// images, flags, offloading and being current do not apply.
type EvalFilter struct {
	PointFilter
	Task string
}

// conditions is about the eval "e", its run "r" and its config "c".
func (f EvalFilter) conditions(a *args) *conditions {
	return f.onResults(a, "e").
		when(f.Hardware != "", `c.hardware = ?`, f.Hardware).
		when(f.Disagg != nil, `c.disagg = ?`, f.Disagg).
		when(f.Task != "", `e.task = ?`, f.Task)
}

// A ListedEval is an eval with the threshold that its run's comparison holds it to.
type ListedEval struct {
	*domain.Eval
	Threshold float64
}

// Evals lists evals, newest run first. The cursor is empty after the last page. With no limit it lists all.
func (s *Snapshot) Evals(ctx context.Context, f EvalFilter) (listed []ListedEval, next string, err error) {
	after, err := f.after()
	if err != nil {
		return nil, "", err
	}
	var a args
	filter := f.conditions(&a)
	after.restrict(filter, "e")
	from := `FROM runs r JOIN evals e ON e.run_id = r.run_id AND r.attempt = ANY(e.visible_in) JOIN configs c ON c.id = e.config_id
		WHERE ` + filter.String() + ` ORDER BY r.dated_at DESC, r.run_id DESC, e.position`
	if f.Limit > 0 {
		from += a.bind(` LIMIT ?`, f.Limit+1)
	}
	rows, err := s.evalRows(ctx, from, a...)
	if err != nil {
		return nil, "", err
	}
	if f.Limit > 0 && len(rows) > f.Limit {
		rows = rows[:f.Limit]
		next = cursorAt(rows[f.Limit-1].Run, rows[f.Limit-1].position)
	}
	listed, err = s.WithThresholds(ctx, evalsOf(rows))
	return listed, next, err
}

// WithThresholds gives each eval its threshold, in one statement.
func (s *Snapshot) WithThresholds(ctx context.Context, evals []*domain.Eval) ([]ListedEval, error) {
	if len(evals) == 0 {
		return nil, nil
	}
	type row struct {
		runID             int64
		inForce, atCommit *domain.Thresholds
	}
	byRun := map[int64]*row{}
	for _, e := range evals {
		byRun[e.Run.RunID] = nil
	}
	rows, err := collect(ctx, s, func(r *row) []any { return []any{&r.runID, &r.inForce, &r.atCommit} }, `
		SELECT run_id, (`+thresholdsBefore("r.created_at", "r.run_id")+`), a.thresholds
		FROM runs r JOIN attempts a USING (run_id, attempt) WHERE run_id = ANY($1)`, keysOf(byRun))
	if err != nil {
		return nil, wrap(err, "reading eval thresholds")
	}
	for _, r := range rows {
		r.inForce, byRun[r.runID] = catalog.Thresholds().Updated(r.inForce), r
	}
	return mapped(evals, func(e *domain.Eval) ListedEval {
		r := byRun[e.Run.RunID]
		return ListedEval{e, r.inForce.Judging(e, r.atCommit)}
	}), nil
}
