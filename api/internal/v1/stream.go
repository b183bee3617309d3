package v1

import (
	"context"
	"encoding/json"
	"io"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/internal/server/admission"
	"github.com/inferencex/ixw/internal/store"
)

// A streamed reply is written piece by piece, so that it is never in memory whole.
type streamed = func(*echo.Response) error

type dayOrder int

const (
	oldestFirst dayOrder = iota
	newestFirst
)

// A spanReader returns the part of a list that falls in a span of days.
type spanReader[T any] func(context.Context, *store.Snapshot, store.Span) ([]T, error)

// eachSpan goes through all history, and hands over the parts of a list that are not empty.
func (read spanReader[T]) eachSpan(ctx context.Context, s *store.Snapshot, order dayOrder, use func([]T) error) error {
	admission.Need(ctx, admission.Medium)
	spans, err := s.Spans(ctx)
	if order == newestFirst {
		slices.Reverse(spans)
	}
	for _, span := range spans {
		items, err := read(ctx, s, span)
		if err == nil && len(items) > 0 {
			err = use(items)
		}
		if err != nil {
			return err
		}
	}
	return err
}

// writeList writes the whole list as a JSON array.
func (read spanReader[T]) writeList(ctx context.Context, s *store.Snapshot, order dayOrder, w io.Writer) error {
	const itemsAtOnce = 200
	opening := byte('[')
	err := read.eachSpan(ctx, s, order, func(items []T) error {
		for some := range slices.Chunk(items, itemsAtOnce) {
			text, err := json.Marshal(some)
			if err != nil {
				return err
			}
			text[0], opening = opening, ','
			if _, err := w.Write(text[:len(text)-1]); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	closing := "]"
	if opening == '[' {
		closing = "[]"
	}
	_, err = io.WriteString(w, closing)
	return err
}

func (read spanReader[T]) stream(ctx context.Context, s *store.Snapshot, order dayOrder) streamed {
	return func(w *echo.Response) error { return read.writeList(ctx, s, order, w) }
}
