package store

import (
	"context"

	"github.com/inferencex/ixw/internal/domain"
)

// Each of these reads for many owners at once, in a number of statements that does not depend on how many.

// PointsByID returns the points that exist among ids, whatever their status.
func (s *Snapshot) PointsByID(ctx context.Context, ids []int64) ([]*domain.Point, error) {
	return s.points(ctx, `FROM points p WHERE p.id = ANY($1)`, args{ids}.plannedAnew()...)
}

// EvalsByID is PointsByID for evals.
func (s *Snapshot) EvalsByID(ctx context.Context, ids []int64) ([]*domain.Eval, error) {
	return s.evals(ctx, `FROM evals e WHERE e.id = ANY($1)`, args{ids}.plannedAnew()...)
}

// RunsByID returns the runs that exist among ids.
func (s *Snapshot) RunsByID(ctx context.Context, ids []int64) (map[int64]*domain.Run, error) {
	err := s.loadRuns(ctx, ids)
	runs := map[int64]*domain.Run{}
	for _, id := range ids {
		if run := s.runs[id]; run != nil {
			runs[id] = run
		}
	}
	return runs, err
}

// A RunCurve names one run's results on one curve.
type RunCurve struct {
	RunID int64
	Curve domain.Curve
}

func onRunCurves(table, alias string) string {
	return `FROM ` + table + ` ` + alias + ` WHERE (run_id, curve_id) IN (SELECT * FROM unnest($1::bigint[], $2::bigint[]))
		ORDER BY run_id, position LIMIT $3`
}

func runCurveArgs(places []RunCurve, limit int) []any {
	return args{mapped(places, func(p RunCurve) int64 { return p.RunID }), mapped(places, func(p RunCurve) int64 { return curveID(p.Curve) }), limit}.plannedAnew()
}

// PointsOn returns up to limit stored points of those runs and curves, of any attempt, withdrawn ones included.
func (s *Snapshot) PointsOn(ctx context.Context, places []RunCurve, limit int) ([]*domain.Point, error) {
	return s.points(ctx, onRunCurves("points", "p"), runCurveArgs(places, limit)...)
}

// EvalsOn is PointsOn for evals.
func (s *Snapshot) EvalsOn(ctx context.Context, places []RunCurve, limit int) ([]*domain.Eval, error) {
	return s.evals(ctx, onRunCurves("evals", "e"), runCurveArgs(places, limit)...)
}

// SelectedPoints returns up to limit points of a selection, by run and then by their own fields.
func (s *Snapshot) SelectedPoints(ctx context.Context, sel Selection, limit int) ([]*domain.Point, error) {
	var a args
	from, c := sel.source(&a)
	sql := `FROM ` + from + ` WHERE ` + c.String() + a.bind(` ORDER BY p.run_id, p.position LIMIT ?`, limit)
	return s.points(ctx, sql, a.plannedAnew()...)
}

// AttemptsOf returns the attempts of runs, ascending.
func (s *Snapshot) AttemptsOf(ctx context.Context, runIDs []int64) ([]*domain.Attempt, error) {
	attempts, err := collect(ctx, s, func(a *domain.Attempt) []any {
		report := &a.Report
		return append(recordFields(&a.Record), &a.Withdrawn, &report.Counts, &report.Problems, &report.Warnings)
	}, `SELECT `+recordColumns.String()+`, withdrawn, counts, problems, warnings FROM attempts WHERE run_id = ANY($1) ORDER BY run_id, attempt`, runIDs)
	return attempts, wrap(err, "reading attempts")
}

// ChangesOf returns the operators' changes to runs, oldest first.
func (s *Snapshot) ChangesOf(ctx context.Context, runIDs []int64) ([]*domain.Change, error) {
	changes, err := collect(ctx, s, changeFields, `SELECT `+changeColumns.String()+` FROM changes WHERE run_id = ANY($1) ORDER BY changed_at, id`, runIDs)
	return changes, wrap(err, "reading changes")
}

// CurvesByKey returns the curves that have these values of CurveKey.
func (s *Snapshot) CurvesByKey(ctx context.Context, keys []int64) (map[int64]domain.Curve, error) {
	return s.curvesWhere(ctx, `id = ANY($1)`, keys)
}

// PublishedCurves returns the curves on which an official run has points, and those of one more run, by their CurveKey.
func (s *Snapshot) PublishedCurves(ctx context.Context, andOfRun int64) (map[int64]domain.Curve, error) {
	return s.curvesWhere(ctx, `id IN (
		SELECT curve_id FROM published_curves
		UNION SELECT curve_id FROM points WHERE run_id = (SELECT coalesce(reuses_run_id, run_id) FROM runs WHERE run_id = $1))`, andOfRun)
}

func (s *Snapshot) curvesWhere(ctx context.Context, condition string, args ...any) (map[int64]domain.Curve, error) {
	type row struct {
		id    int64
		curve domain.Curve
	}
	rows, err := collect(ctx, s, func(r *row) []any { return append([]any{&r.id}, curveFields(&r.curve)...) },
		`SELECT id, `+curveColumns.String()+` FROM curves WHERE `+condition, args...)
	curves := make(map[int64]domain.Curve, len(rows))
	for _, r := range rows {
		curves[r.id] = r.curve
	}
	return curves, wrap(err, "reading curves")
}

// ConfigsByID returns the configs that have these values of ConfigID, in the same order.
func (s *Snapshot) ConfigsByID(ctx context.Context, ids []int64) ([]*domain.Config, error) {
	return s.configsByID(ctx, ids)
}
