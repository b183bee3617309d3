package store

import (
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgtype/zeronull"
)

// args collects the parameters of a statement that is put together from
// optional parts. Values never enter the SQL text.
type args []any

// bind returns sql with each "?" replaced by the placeholder of the next value.
func (a *args) bind(sql string, values ...any) string {
	for _, value := range values {
		*a = append(*a, value)
		sql = strings.Replace(sql, "?", "$"+strconv.Itoa(len(*a)), 1)
	}
	return sql
}

// conditions is a WHERE clause under construction.
type conditions struct {
	args  *args
	parts []string
}

func where(a *args) *conditions { return &conditions{args: a} }

// when adds a condition if it applies.
func (c *conditions) when(applies bool, sql string, values ...any) *conditions {
	if applies {
		c.parts = append(c.parts, "("+c.args.bind(sql, values...)+")")
	}
	return c
}

func (c *conditions) String() string {
	if len(c.parts) == 0 {
		return "true"
	}
	return strings.Join(c.parts, " AND ")
}

// columns is a table's column list, in the order of its fields function.
type columns []string

func columnsOf(list string) columns { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }

func (c columns) String() string { return strings.Join(c, ", ") }

// of qualifies each column by a table's name.
func (c columns) of(table string) string { return table + "." + strings.Join(c, ", "+table+".") }

func (c columns) placeholders() string {
	marks := make([]string, len(c))
	for i := range c {
		marks[i] = "$" + strconv.Itoa(i+1)
	}
	return strings.Join(marks, ", ")
}

// insert returns a statement that takes one parameter for each column.
func (c columns) insert(table string) string {
	return "INSERT INTO " + table + " (" + c.String() + ") VALUES (" + c.placeholders() + ")"
}

// upsert is insert, replacing the row that has the same key.
func (c columns) upsert(table, key string) string {
	return c.insert(table) + " ON CONFLICT (" + key + ") DO UPDATE SET (" + c.String() + ") = (" + c.of("excluded") + ")"
}

// These read and write a Go zero value as NULL.

func nullText(s *string) *zeronull.Text { return (*zeronull.Text)(s) }
func nullInt64(n *int64) *zeronull.Int8 { return (*zeronull.Int8)(n) }
func nullTime(t *time.Time) *zeroTime   { return (*zeroTime)(t) }
func nullInt(n *int) *zeroInt           { return (*zeroInt)(n) }

// jsonOrNull encodes value, or returns nil for NULL when it is not present.
func jsonOrNull(present bool, value any) ([]byte, error) {
	if !present {
		return nil, nil
	}
	return json.Marshal(value)
}

type zeroInt int

func (n *zeroInt) ScanInt64(value pgtype.Int8) error {
	*n = zeroInt(value.Int64)
	return nil
}

func (n *zeroInt) Int64Value() (pgtype.Int8, error) {
	return pgtype.Int8{Int64: int64(*n), Valid: *n != 0}, nil
}

// zeroTime also reads times in UTC, so that equal records compare equal.
type zeroTime time.Time

func (t *zeroTime) ScanTimestamptz(value pgtype.Timestamptz) error {
	*t = zeroTime(value.Time.UTC())
	return nil
}

func (t *zeroTime) TimestamptzValue() (pgtype.Timestamptz, error) {
	return pgtype.Timestamptz{Time: time.Time(*t), Valid: !time.Time(*t).IsZero()}, nil
}
