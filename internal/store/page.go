package store

import (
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

// restrict keeps the results of table, and of their run "r", that come after this place.
func (p place) restrict(c *conditions, table string) {
	c.when(p != place{}, `(r.dated_at, r.run_id) <= (?, ?) AND (r.run_id <> ? OR `+table+`.position > ?)`, p.datedAt(), p.runID, p.runID, p.position)
}

func cursorAt(run *domain.Run, position int) string {
	return base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%d %d %d", run.DatedAt.Unix(), run.RunID, position))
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
