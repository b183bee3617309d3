package store

import (
	"context"
	"encoding/binary"
	"errors"
	"math"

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
		isBinary := column.Format == pgtype.BinaryFormatCode
		switch targets[i].(type) {
		case *string, *zeronull.Text:
			if column.DataTypeOID == pgtype.TextOID {
				plans[i] = &repeatedText{}
			}
		case *[]float64:
			if isBinary && column.DataTypeOID == pgtype.Float8ArrayOID {
				plans[i] = numberArray[float64]{8, func(b []byte) float64 { return math.Float64frombits(binary.BigEndian.Uint64(b)) }}
			}
		case *[]int:
			if isBinary && column.DataTypeOID == pgtype.Int4ArrayOID {
				plans[i] = numberArray[int]{4, func(b []byte) int { return int(int32(binary.BigEndian.Uint32(b))) }}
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

// numberArray reads Postgres's binary form of an array: a header, then each element after its length.
type numberArray[N any] struct {
	width int
	read  func([]byte) N
}

func (a numberArray[N]) Scan(value []byte, target any) error {
	const header, lengthBytes = 20, 4
	if len(value) < header { // NULL, or empty
		return nil
	}
	dimensions, hasNull, elements := binary.BigEndian.Uint32(value), binary.BigEndian.Uint32(value[4:]) != 0, value[header:]
	if dimensions != 1 || hasNull {
		return errors.New("expected a flat array with no NULL")
	}
	numbers := make([]N, len(elements)/(lengthBytes+a.width))
	for i := range numbers {
		numbers[i] = a.read(elements[i*(lengthBytes+a.width)+lengthBytes:])
	}
	if target, fits := target.(*[]N); fits {
		*target = numbers
	}
	return nil
}
