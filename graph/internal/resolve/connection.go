package resolve

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"slices"
	"sync"

	"github.com/inferencex/ixw/graph/internal/refusal"
	"github.com/inferencex/ixw/internal/store"
)

// A Connection is one page of a list. The count and the page are each read only if they are asked for.
type Connection[T any] struct {
	resumed bool
	// Both are called under the request's lock.
	length func() (int, error)
	page   func() (page[T], error)
}

type page[T any] struct {
	edges []Edge[T]
	more  bool
}

// An Edge is an item with its cursor.
type Edge[T any] struct {
	Cursor string
	Node   T
}

// PageInfo says where a page lies.
type PageInfo struct {
	HasNextPage, HasPreviousPage bool
	StartCursor, EndCursor       *string
}

// TotalCount counts the items of all pages.
func (c *Connection[T]) TotalCount(ctx context.Context) (int, error) {
	return read(ctx, func(*request) (int, error) { return c.length() })
}

func (c *Connection[T]) read(ctx context.Context) (page[T], error) {
	return read(ctx, func(*request) (page[T], error) { return c.page() })
}

// Edges returns the page.
func (c *Connection[T]) Edges(ctx context.Context) ([]Edge[T], error) {
	p, err := c.read(ctx)
	return p.edges, err
}

// Nodes returns the page without cursors.
func (c *Connection[T]) Nodes(ctx context.Context) ([]T, error) {
	p, err := c.read(ctx)
	return mapped(p.edges, func(e Edge[T]) T { return e.Node }), err
}

// PageInfo says where the page lies.
func (c *Connection[T]) PageInfo(ctx context.Context) (PageInfo, error) {
	p, err := c.read(ctx)
	info := PageInfo{HasNextPage: p.more, HasPreviousPage: c.resumed}
	if len(p.edges) > 0 {
		info.StartCursor, info.EndCursor = &p.edges[0].Cursor, &p.edges[len(p.edges)-1].Cursor
	}
	return info, err
}

// A window is the arguments that pick a page.
type window struct {
	first int
	after *string
}

func (w window) badCursor() error {
	return refusal.New(refusal.BadCursor, "after: %q is not a cursor of this list in this order; leave it out to start again", *w.after)
}

// A presenter reads the objects that items name, as one batch and in the same order.
type presenter[T any] = func(*request, context.Context, []store.ListItem) ([]T, error)

// connections pages the lists of a listing in Postgres. It returns each list's connection by name; all share their reads.
func connections[T any](ctx context.Context, r *request, l store.Listing, w window, present presenter[T]) func(list string) *Connection[T] {
	lengths := sync.OnceValues(func() (map[string]int, error) { return r.snapshot.Lengths(ctx, l) })
	pages := sync.OnceValues(func() (map[string]page[T], error) {
		items, err := r.snapshot.Items(ctx, l, store.Page{Limit: w.first + 1, Cursor: orZero(w.after)})
		if errors.Is(err, store.ErrForeignCursor) {
			return nil, w.badCursor()
		} else if err != nil {
			return nil, err
		}
		seen := map[string]int{}
		items = slices.DeleteFunc(items, func(item store.ListItem) bool { seen[item.List]++; return seen[item.List] > w.first })
		nodes, err := present(r, ctx, items)
		if err != nil {
			return nil, err
		}
		pages := map[string]page[T]{}
		for list, count := range seen {
			pages[list] = page[T]{more: count > w.first}
		}
		for i, item := range items {
			p := pages[item.List]
			p.edges = append(p.edges, Edge[T]{item.Cursor, nodes[i]})
			pages[item.List] = p
		}
		return pages, nil
	})
	return func(list string) *Connection[T] {
		return &Connection[T]{resumed: orZero(w.after) != "",
			length: func() (int, error) { all, err := lengths(); return all[list], err },
			page:   func() (page[T], error) { all, err := pages(); return all[list], err }}
	}
}

func idsOf(items []store.ListItem) []int64 {
	return mapped(items, func(item store.ListItem) int64 { return item.ID })
}

// paged pages a list that was computed whole. A cursor names its item by key, so it holds while others come and go.
func paged[V any, T member[T]](items []V, w window, key func(V) string, present func(V) T) (*Connection[T], error) {
	shown, more, err := within(w, items, key)
	if err != nil {
		return nil, err
	}
	p := page[T]{more: more}
	for i, node := range together(shown, present) {
		p.edges = append(p.edges, Edge[T]{cursorOfKey(key(shown[i])), node})
	}
	return &Connection[T]{resumed: orZero(w.after) != "",
		length: func() (int, error) { return len(items), nil },
		page:   func() (page[T], error) { return p, nil }}, nil
}

// within returns the items that paged shows.
func within[V any](w window, items []V, key func(V) string) (shown []V, more bool, err error) {
	if orZero(w.after) != "" {
		at := slices.IndexFunc(items, func(item V) bool { return cursorOfKey(key(item)) == *w.after })
		if at < 0 {
			return nil, false, w.badCursor()
		}
		items = items[at+1:]
	}
	return items[:min(len(items), w.first)], len(items) > w.first, nil
}

func cursorOfKey(key string) string {
	sum := sha256.Sum256([]byte(key))
	return base64.RawURLEncoding.EncodeToString(sum[:12])
}
