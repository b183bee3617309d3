package store

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"time"
)

// ErrForeignCursor says that a cursor does not come from a listing of this kind and order.
var ErrForeignCursor = errors.New("the cursor does not come from this list in this order")

// An Ordering sorts by a metric or, with none, by the run's date. Results that lack the metric are left out.
type Ordering struct {
	Metric    string
	Ascending bool
}

// A Listing is results, flags, runs or changelog entries in an order that their own fields decide.
type Listing struct {
	kind  string
	order Ordering
	// per, if set, makes a separate list for each of its values.
	per Attribute
	// id, position and part are SQL. The last two rank an item within its run.
	id, position, part string
	source             func(*args) (string, *conditions)
}

// Listing lists the results: as one list, or as one for each value of per.
func (sel Selection) Listing(order Ordering, per Attribute) Listing {
	return Listing{kind: fmt.Sprint("results ", sel.Evals), order: order, per: per, id: "p.id", position: "p.position", part: "0", source: sel.source}
}

// Flags lists the points' flags. An item's Part is the flag's index.
func (sel Selection) Flags() Listing {
	kinds := sel.FlagKinds
	return Listing{kind: "flags", id: "p.id", position: "p.position", part: "f.n - 1", source: func(a *args) (string, *conditions) {
		from, c := sel.source(a)
		return from + ` CROSS JOIN jsonb_array_elements(p.flags) WITH ORDINALITY f (flag, n)`,
			c.when(true, `p.flags IS NOT NULL`).when(kinds != nil, `f.flag ->> 'kind' = ANY(?)`, kinds)
	}}
}

// Listing lists the runs by date.
func (sel RunSelection) Listing(ascending bool) Listing {
	return Listing{kind: "runs", order: Ordering{Ascending: ascending}, id: "r.run_id", position: "0", part: "0",
		source: func(a *args) (string, *conditions) { return `runs r`, sel.conditions(a) }}
}

// Entries lists the runs' changelog entries. An item's Part is the entry's index.
// A merge run's entries are listed under the sweep that it publishes.
func (sel RunSelection) Entries() Listing {
	return Listing{kind: "entries", id: "r.run_id", position: "0", part: "e.n", source: func(a *args) (string, *conditions) {
		return `runs r CROSS JOIN generate_series(0, jsonb_array_length(nullif(r.changelog -> 'entries', 'null')) - 1) e (n)`,
			sel.conditions(a).when(true, `NOT EXISTS (SELECT FROM runs source WHERE source.merge_run_id = r.run_id)`)
	}}
}

// parts returns the listing's tables and conditions, the name of an item's list, and the value that it is sorted by.
func (l Listing) parts(a *args) (from string, c *conditions, list, value string) {
	from, c = l.source(a)
	list, value = `''::text`, `0::float8`
	if l.per != "" {
		list = l.per.sql() + `::text`
	}
	if l.order.Metric != "" {
		value = a.measure(l.order.Metric)
		c.when(true, value+` IS NOT NULL`)
	}
	return from, c, list, value
}

// Lengths counts the items of each list, by its value of per as text. A single list is named "".
func (s *Snapshot) Lengths(ctx context.Context, l Listing) (map[string]int, error) {
	type row struct {
		list   string
		length int
	}
	var a args
	from, c, list, _ := l.parts(&a)
	rows, err := collect(ctx, s, func(r *row) []any { return []any{&r.list, &r.length} },
		`SELECT `+list+`, count(*) FROM `+from+` WHERE `+c.String()+` GROUP BY 1`, a.plannedAnew()...)
	lengths := map[string]int{}
	for _, r := range rows {
		lengths[r.list] = r.length
	}
	return lengths, wrap(err, "counting a list")
}

// A ListItem names a point, eval or run, and for a flag or entry its index there.
type ListItem struct {
	List   string // as Lengths names it
	ID     int64
	Part   int
	Cursor string
}

// Items returns the page of each list, in order.
func (s *Snapshot) Items(ctx context.Context, l Listing, page Page) ([]ListItem, error) {
	var a args
	from, c, list, value := l.parts(&a)
	if page.Cursor != "" {
		at, err := l.parseCursor(page.Cursor)
		if err != nil {
			return nil, err
		}
		c.when(true, l.after(&a, at, value))
	}
	items := fmt.Sprintf(`SELECT %s list, %s id, %s AS value, r.dated_at, r.run_id, %s AS position, %s part FROM %s WHERE %s`,
		list, l.id, value, l.position, l.part, from, c)
	sql := items + ` ORDER BY ` + l.orderBy() + a.bind(` LIMIT ?`, page.Limit)
	if l.per != "" {
		sql = fmt.Sprintf(`SELECT list, id, value, dated_at, run_id, position, part FROM (
			SELECT *, row_number() OVER (PARTITION BY list COLLATE "C" ORDER BY %s) n FROM (%s) items) ranked
			WHERE n <= $%d ORDER BY list COLLATE "C", n`, l.orderBy(), items, len(a))
	}
	type row struct {
		ListItem
		at rank
	}
	rows, err := collect(ctx, s, func(r *row) []any {
		return []any{&r.List, &r.ID, &r.at.value, &r.at.datedAt, &r.at.runID, &r.at.position, &r.at.part}
	}, sql, a.plannedAnew()...)
	return mapped(rows, func(r *row) ListItem { return ListItem{r.List, r.ID, int(r.at.part), l.cursor(r.at)} }), wrap(err, "reading a list")
}

// A rank is an item's place in its listing.
type rank struct {
	value          float64
	datedAt        time.Time
	runID          int64
	position, part int32
}

// oldestFirst reports whether runs ascend. Among equal values of a metric, the newest run leads.
func (l Listing) oldestFirst() bool { return l.order.Ascending && l.order.Metric == "" }

var (
	sqlDirection = map[bool]string{true: "ASC", false: "DESC"}
	sqlBeyond    = map[bool]string{true: ">", false: "<"}
)

func (l Listing) orderBy() string {
	byRun := fmt.Sprintf(`dated_at %[1]s, run_id %[1]s, position, part`, sqlDirection[l.oldestFirst()])
	if l.order.Metric == "" {
		return byRun
	}
	return `value ` + sqlDirection[l.order.Ascending] + `, ` + byRun
}

// after is the condition that an item follows a rank.
func (l Listing) after(a *args, at rank, value string) string {
	byRun := a.bind(fmt.Sprintf(`(r.dated_at, r.run_id) %s= (?, ?) AND (r.run_id <> ? OR (%s, %s) > (?::integer, ?::integer))`,
		sqlBeyond[l.oldestFirst()], l.position, l.part), at.datedAt, at.runID, at.runID, at.position, at.part)
	if l.order.Metric == "" {
		return byRun
	}
	return fmt.Sprintf(`%[1]s %[2]s %[3]s OR %[1]s = %[3]s AND %[4]s`, value, sqlBeyond[l.order.Ascending], a.bind("?", at.value), byRun)
}

const rankFormat = "%x %g %d %d %d %d"

// tag tells the cursors of one kind and order from the others, which would resume at a wrong place.
func (l Listing) tag() uint32 { return crc32.ChecksumIEEE(fmt.Append(nil, l.kind, l.order)) }

func (l Listing) cursor(at rank) string {
	return base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, rankFormat, l.tag(), at.value, at.datedAt.UnixMicro(), at.runID, at.position, at.part))
}

func (l Listing) parseCursor(cursor string) (at rank, err error) {
	const farthestMicros = 2e17 // within the years that Postgres holds
	var tag uint32
	var micros int64
	text, decodeErr := base64.RawURLEncoding.DecodeString(cursor)
	_, scanErr := fmt.Sscanf(string(text), rankFormat, &tag, &at.value, &micros, &at.runID, &at.position, &at.part)
	if cmp.Or(decodeErr, scanErr) != nil || tag != l.tag() || math.Abs(float64(micros)) > farthestMicros {
		return at, ErrForeignCursor
	}
	at.datedAt = time.UnixMicro(micros)
	return at, nil
}
