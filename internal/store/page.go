package store

import (
	"context"
	"encoding/base64"
	"fmt"
	"math"
	"time"

	"github.com/inferencex/ixw/internal/domain"
)

// A Page asks for up to Limit items after Cursor, which an earlier page returned.
type Page struct {
	Limit  int
	Cursor string
}

// A place in a list is named by the item's own fields, so paging stays right while runs arrive.
type place struct {
	seconds, runID int64
	position       int32
}

func (p place) datedAt() time.Time { return time.Unix(p.seconds, 0) }

// newestResultFirst is the order of pages and of streams.
const newestResultFirst = ` ORDER BY r.dated_at DESC, r.run_id DESC, p.position`

// pageOfIDs returns the ids of a page of results. With no limit it returns all.
func (s *Snapshot) pageOfIDs(ctx context.Context, sel Selection, page Page) (ids []int64, next string, err error) {
	after, err := page.after()
	if err != nil {
		return nil, "", err
	}
	var a args
	from, c := sel.source(&a)
	c.when(page.Cursor != "", `(r.dated_at, r.run_id) <= (?, ?) AND (r.run_id <> ? OR p.position > ?)`,
		after.datedAt(), after.runID, after.runID, after.position)
	sql := `SELECT p.id, r.dated_at, r.run_id, p.position FROM ` + from + ` WHERE ` + c.String() + newestResultFirst
	if page.Limit > 0 {
		sql += a.bind(` LIMIT ?`, page.Limit+1)
	}
	type row struct {
		id, runID int64
		datedAt   time.Time
		position  int
	}
	rows, err := collect(ctx, s, func(r *row) []any { return []any{&r.id, &r.datedAt, &r.runID, &r.position} }, sql, a.plannedAnew()...)
	if page.Limit > 0 && len(rows) > page.Limit {
		rows = rows[:page.Limit]
		last := rows[page.Limit-1]
		next = cursorOf(last.datedAt, last.runID, last.position)
	}
	return mapped(rows, func(r *row) int64 { return r.id }), next, wrap(err, "listing results")
}

// pageOfRuns reads the runs "r" that meet some conditions, newest first.
func (s *Snapshot) pageOfRuns(ctx context.Context, c *conditions, page Page) (runs []*domain.Run, next string, err error) {
	after, err := page.after()
	if err != nil {
		return nil, "", err
	}
	c.when(page.Cursor != "", `(r.dated_at, r.run_id) < (?, ?)`, after.datedAt(), after.runID)
	order := c.args.bind(` ORDER BY r.dated_at DESC, r.run_id DESC LIMIT ?`, page.Limit+1)
	runs, err = s.selectRuns(ctx, c.String()+order, *c.args...)
	if len(runs) > page.Limit {
		runs = runs[:page.Limit]
		last := runs[page.Limit-1]
		next = cursorOf(last.DatedAt, last.RunID, 0)
	}
	return runs, next, err
}

func cursorOf(datedAt time.Time, runID int64, position int) string {
	return base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%d %d %d", datedAt.Unix(), runID, position))
}

func (p Page) after() (place, error) {
	var at place
	if p.Cursor == "" {
		return at, nil
	}
	text, err := base64.RawURLEncoding.DecodeString(p.Cursor)
	if err == nil {
		_, err = fmt.Sscanf(string(text), "%d %d %d", &at.seconds, &at.runID, &at.position)
	}
	if err != nil || math.Abs(float64(at.seconds)) > 1e12 {
		return at, domain.Invalidf("cursor %q is not a next_cursor from an earlier reply", p.Cursor)
	}
	return at, nil
}
