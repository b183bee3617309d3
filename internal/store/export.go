package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/internal/domain"
)

// A Stream is all results of a filter, in the order of their pages, to be read in constant memory.
type Stream[T any] struct {
	// Numbers and Labels name the metrics and text settings that any of the results has, sorted.
	Numbers, Labels []string

	snapshot *Snapshot
	ids      string // the statement that selects them
	args     args
	load     func(context.Context, []int64) ([]T, error)
}

// inGivenOrder joins a table to a list of ids. OFFSET 0 keeps it one index probe for each.
func inGivenOrder(table, alias string) string {
	return `FROM unnest($1::bigint[]) WITH ORDINALITY wanted (id, n), LATERAL (SELECT * FROM ` + table + ` WHERE id = wanted.id OFFSET 0) ` + alias + ` ORDER BY wanted.n`
}

// StreamPoints is Points without its paging.
func (s *Snapshot) StreamPoints(ctx context.Context, f PointFilter) (*Stream[ListedPoint], error) {
	now, err := s.Edition(ctx, CurveSet{Models: f.Models, ConfigKey: f.ConfigKey}, time.Time{})
	if err != nil {
		return nil, err
	}
	l := &Stream[ListedPoint]{snapshot: s, load: func(ctx context.Context, ids []int64) ([]ListedPoint, error) {
		points, err := s.points(ctx, inGivenOrder("points", "p"), ids)
		if err != nil {
			return nil, err
		}
		return mapped(points, func(p *domain.Point) ListedPoint { return ListedPoint{p, now.Has(p)} }), s.LabelKinks(ctx, points)
	}}
	filter := f.conditions(&l.args).when(f.Current != nil, `((p.run_id, p.curve_id) IN (SELECT * FROM unnest(?::bigint[], ?::bigint[]))
		AND NOT p.held AND NOT p.withdrawn AND p.id NOT IN (SELECT unnest(?::bigint[]))) = ?`, now.runIDs, now.curveIDs, now.replacedIDs(), f.Current)
	return l, l.describe(ctx, "points", "p", "p.labels", filter)
}

// StreamEvals is Evals without its paging.
func (s *Snapshot) StreamEvals(ctx context.Context, f EvalFilter) (*Stream[ListedEval], error) {
	l := &Stream[ListedEval]{snapshot: s, load: func(ctx context.Context, ids []int64) ([]ListedEval, error) {
		evals, err := s.evals(ctx, inGivenOrder("evals", "e"), ids)
		if err != nil {
			return nil, err
		}
		return s.WithThresholds(ctx, evals)
	}}
	return l, l.describe(ctx, "evals", "e", "NULL::jsonb", f.conditions(&l.args))
}

func (l *Stream[T]) describe(ctx context.Context, table, x, labels string, filter *conditions) error {
	from := ` FROM runs r JOIN ` + table + ` ` + x + ` ON ` + x + `.run_id = r.run_id AND r.attempt = ANY(` + x + `.visible_in)
		JOIN configs c ON c.id = ` + x + `.config_id WHERE ` + filter.String()
	l.ids = `SELECT ` + x + `.id` + from + ` ORDER BY r.dated_at DESC, r.run_id DESC, ` + x + `.position`
	err := l.snapshot.tx.QueryRow(ctx, `
		WITH kinds AS (SELECT DISTINCT metric_set_id, `+labels+` AS labels`+from+`)
		SELECT ARRAY(SELECT DISTINCT unnest(names) COLLATE "C" FROM metric_sets WHERE id IN (SELECT metric_set_id FROM kinds) ORDER BY 1),
			ARRAY(SELECT DISTINCT jsonb_object_keys(labels) COLLATE "C" FROM kinds ORDER BY 1)`, l.args.plannedAnew()...).Scan(&l.Numbers, &l.Labels)
	return wrap(err, "reading the metrics of %s", table)
}

// Each visits the results. It can be called once in a snapshot.
func (l *Stream[T]) Each(ctx context.Context, visit func(T) error) error {
	s := l.snapshot
	// The transaction idles while a slow reader catches up.
	_, err := s.tx.Exec(ctx, `SET LOCAL cursor_tuple_fraction = 1; SET LOCAL idle_in_transaction_session_timeout = 0`)
	if err == nil {
		_, err = s.tx.Exec(ctx, `DECLARE listing NO SCROLL CURSOR FOR `+l.ids, l.args.plannedAnew()...)
	}
	for err == nil {
		var ids []int64
		rows, _ := s.tx.Query(ctx, `FETCH 500 FROM listing`) // CollectRows reports a failed query.
		if ids, err = pgx.CollectRows(rows, pgx.RowTo[int64]); err != nil || len(ids) == 0 {
			break
		}
		clear(s.runs) // or else they would add up
		var results []T
		if results, err = l.load(ctx, ids); err != nil {
			return err
		}
		for _, result := range results {
			if err := visit(result); err != nil {
				return err
			}
		}
	}
	return wrap(err, "listing results")
}
