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
func (s *Snapshot) StreamPoints(ctx context.Context, sel Selection) (*Stream[ListedPoint], error) {
	now, err := s.Edition(ctx, sel.Curves(), time.Time{})
	if err != nil {
		return nil, err
	}
	l := &Stream[ListedPoint]{snapshot: s, load: func(ctx context.Context, ids []int64) ([]ListedPoint, error) {
		points, err := s.labelledPoints(ctx, inGivenOrder("points", "p"), ids)
		return mapped(points, func(p *domain.Point) ListedPoint { return ListedPoint{p, now.Has(p)} }), err
	}}
	return l, l.describe(ctx, sel, "p.labels")
}

// StreamEvals is Evals without its paging.
func (s *Snapshot) StreamEvals(ctx context.Context, sel Selection) (*Stream[ListedEval], error) {
	l := &Stream[ListedEval]{snapshot: s, load: s.listedEvals}
	return l, l.describe(ctx, sel, "NULL::jsonb")
}

func (l *Stream[T]) describe(ctx context.Context, sel Selection, labels string) error {
	tables, c := sel.source(&l.args)
	from := ` FROM ` + tables + ` WHERE ` + c.String()
	l.ids = `SELECT p.id` + from + newestResultFirst
	err := l.snapshot.tx.QueryRow(ctx, `
		WITH kinds AS (SELECT DISTINCT metric_set_id, `+labels+` AS labels`+from+`)
		SELECT ARRAY(SELECT DISTINCT unnest(names) COLLATE "C" FROM metric_sets WHERE id IN (SELECT metric_set_id FROM kinds) ORDER BY 1),
			ARRAY(SELECT DISTINCT jsonb_object_keys(labels) COLLATE "C" FROM kinds ORDER BY 1)`, l.args.plannedAnew()...).Scan(&l.Numbers, &l.Labels)
	return wrap(err, "reading the metrics of a list")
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
