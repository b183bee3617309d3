package v2

import (
	"strings"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

// These types are exported only because huma reads no unexported embedded field.

// Paging selects one page of a list.
type Paging struct {
	Limit  int    `query:"limit" default:"100" minimum:"1" maximum:"1000"`
	Cursor string `query:"cursor" doc:"The next_cursor of the page before"`
}

// Period limits a list to runs of some days.
type Period struct {
	From string `query:"from" doc:"First day, as YYYY-MM-DD"`
	To   string `query:"to" doc:"Last day, as YYYY-MM-DD"`
}

// RunPath names a run.
type RunPath struct {
	ID string `path:"id" doc:"GitHub's run id"`
}

func (p Paging) page() store.Page { return store.Page(p) }

func (p Period) days() (from, to time.Time, err error) {
	if from, err = parseDay("from", p.From); err == nil {
		to, err = parseDay("to", p.To)
	}
	return from, to, err
}

func parseDay(parameter, text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	day, err := time.Parse(time.DateOnly, strings.TrimSpace(text))
	if err != nil || day.Year() <= 1 {
		return day, domain.Invalidf("%s: expected a day as YYYY-MM-DD, got %.200q", parameter, text)
	}
	return day, nil
}

func parseRunID(parameter, text string) (int64, error) {
	id, _, err := domain.ParseRunReference(text)
	if err != nil {
		return 0, domain.Invalidf("%s: %v", parameter, err)
	}
	return id, nil
}

// optionalBool reads a parameter that huma has limited to true, false or absent.
func optionalBool(text string) *bool {
	if text == "" {
		return nil
	}
	return new(text == "true")
}

type list[T any] struct {
	Items      []T     `json:"items"`
	NextCursor *string `json:"next_cursor" doc:"Null on the last page"`
}

func listOf[From, To any](items []From, next string, present func(From) To) list[To] {
	l := list[To]{Items: make([]To, len(items)), NextCursor: view.Optional(next)}
	for i, item := range items {
		l.Items[i] = present(item)
	}
	return l
}
