package store

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgtype/zeronull"
)

// collectMany is collect for thousands of rows, at a third of the cost. It calls
// fields once, so that must return pointers into the T and do nothing else.
func collectMany[T any](ctx context.Context, s *Snapshot, fields func(*T) []any, sql string, args ...any) ([]*T, error) {
	rows, _ := s.tx.Query(ctx, sql, args...) // Err reports a failed query.
	defer rows.Close()
	var scanned, blank T
	var plans []pgtype.ScanPlan
	var all slab[T]
	targets := fields(&scanned)
	for rows.Next() {
		if plans == nil {
			plans = planScans(rows, targets)
		}
		scanned = blank
		for i, value := range rows.RawValues() {
			if err := plans[i].Scan(value, targets[i]); err != nil {
				return nil, pgx.ScanArgError{ColumnIndex: i, FieldName: rows.FieldDescriptions()[i].Name, Err: err}
			}
		}
		all.add(&scanned)
	}
	return all.items, rows.Err()
}

// A slab collects copies of values, with one allocation for many.
type slab[T any] struct {
	items []*T
	space []T
}

func (s *slab[T]) add(value *T) {
	if len(s.space) == cap(s.space) {
		s.space = make([]T, 0, min(len(s.items)+4, 128))
	}
	s.space = append(s.space, *value)
	s.items = append(s.items, &s.space[len(s.space)-1])
}

func planScans(rows pgx.Rows, targets []any) []pgtype.ScanPlan {
	plans := make([]pgtype.ScanPlan, len(targets))
	for i, column := range rows.FieldDescriptions() {
		plans[i] = rows.Conn().TypeMap().PlanScan(column.DataTypeOID, column.Format, targets[i])
		switch targets[i].(type) {
		case *string, *zeronull.Text:
			if column.DataTypeOID == pgtype.TextOID {
				plans[i] = &repeatedText{}
			}
		}
	}
	return plans
}

// repeatedText shares one string among neighbouring rows, which mostly have the same names. NULL is "".
type repeatedText struct{ last string }

func (t *repeatedText) Scan(value []byte, target any) error {
	if t.last != string(value) {
		t.last = string(value)
	}
	switch target := target.(type) {
	case *string:
		*target = t.last
	case *zeronull.Text:
		*target = zeronull.Text(t.last)
	}
	return nil
}
