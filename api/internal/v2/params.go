package v2

import (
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

// RunPath names a run.
type RunPath struct {
	ID string `path:"id" doc:"GitHub's run id"`
}

func (p Paging) page() store.Page { return store.Page(p) }

func parseRunID(parameter, text string) (int64, error) {
	id, _, err := domain.ParseRunReference(text)
	if err != nil {
		return 0, domain.Invalidf("%s: %v", parameter, err)
	}
	return id, nil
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
