package terminal

import (
	"fmt"
	"strconv"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// Jobs lists pulls, one to a line.
func Jobs(jobs []store.Job) *Text {
	rows := [][]string{{"RUN", "PULL", "TRIES", "NEXT TRY", "LAST ERROR"}}
	for _, j := range jobs {
		next := "-"
		if j.NextTryAt != nil {
			next = j.NextTryAt.UTC().Format(time.RFC3339)
		}
		rows = append(rows, []string{j.RunID, j.State, strconv.Itoa(j.Tries), next, orDash(j.LastError)})
	}
	t := &Text{}
	t.Table("", rows)
	return t
}

// syncLag says how far the warehouse may be behind GitHub.
func syncLag(s store.SyncStatus) string {
	lag := "never polled"
	if s.PolledAt != nil {
		lag = "last full poll " + time.Since(*s.PolledAt).Round(time.Second).String() + " ago"
	}
	return fmt.Sprintf("%s, %s waiting, %d failed", lag, domain.Count(s.Waiting, "pull"), s.Failed)
}

// followLag says how far the warehouse may be behind another.
func followLag(s store.FollowedSource) string {
	if s.CaughtUpAt == nil {
		return s.Source + ", never caught up"
	}
	return fmt.Sprintf("%s, last caught up %s ago", s.Source, time.Since(*s.CaughtUpAt).Round(time.Second))
}
