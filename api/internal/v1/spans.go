package v1

import (
	"context"
	"encoding/json"
	"io"
	"net/url"
	"slices"
	"sync/atomic"

	"github.com/klauspost/compress/s2"
	"github.com/labstack/echo/v4"
	"golang.org/x/sync/errgroup"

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

func spansIn(ctx context.Context, s *store.Snapshot, order dayOrder) ([]store.Span, error) {
	admission.Need(ctx, admission.Medium)
	spans, err := s.Spans(ctx)
	if order == newestFirst {
		slices.Reverse(spans)
	}
	return spans, err
}

const (
	// maxKeptSpans bounds the memory of one reply's parts, to about 10 MiB.
	maxKeptSpans = 128
	partsAtOnce  = 3
)

// A spanCache keeps a reply that holds all history as one part for each span of days, so that a write costs only its own span.
type spanCache[Rows, Part any] struct {
	order dayOrder
	read  func(context.Context, *store.Snapshot, store.Span) (Rows, error)
	// build must depend on nothing but the rows.
	build func(Rows) (Part, error)

	kept atomic.Pointer[map[store.Span]Part] // of the last reply
}

// each hands over the parts in order. Reading, building and using overlap.
func (c *spanCache[Rows, Part]) each(ctx context.Context, s *store.Snapshot, use func(Part) error) error {
	spans, err := spansIn(ctx, s, c.order)
	if err != nil {
		return err
	}
	var before map[store.Span]Part
	if kept := c.kept.Load(); kept != nil {
		before = *kept
	}
	parts := map[store.Span]Part{}
	var builder errgroup.Group
	builder.SetLimit(partsAtOnce)
	lastUsed := make(chan struct{})
	close(lastUsed)
	for _, span := range spans {
		part, isKept := before[span]
		var rows Rows
		if !isKept {
			rows, err = c.read(ctx, s, span)
		}
		if err != nil {
			break
		}
		turn, used := lastUsed, make(chan struct{})
		lastUsed = used
		builder.Go(func() (err error) {
			defer close(used)
			if !isKept {
				part, err = c.build(rows)
			}
			<-turn
			if err != nil {
				return err
			}
			if len(parts) < maxKeptSpans {
				parts[span] = part
			}
			return use(part)
		})
	}
	if failure := builder.Wait(); failure != nil {
		return failure
	}
	if err == nil {
		c.kept.Store(&parts)
	}
	return err
}

// packedItems are some items of a JSON array, compressed. They are nil when there are none.
type packedItems []byte

func packItems[T any](items []T) (packedItems, error) {
	if len(items) == 0 {
		return nil, nil
	}
	text, err := json.Marshal(items)
	if err != nil {
		return nil, err
	}
	return slices.Clone(s2.Encode(nil, text[1:len(text)-1])), nil // Encode leaves room for the worst case.
}

// writeArray writes, as one JSON array, the items that fill adds.
func writeArray(w io.Writer, fill func(add func(packedItems) error) error) error {
	if _, err := io.WriteString(w, "["); err != nil {
		return err
	}
	var text []byte
	separator := ""
	err := fill(func(items packedItems) (err error) {
		if items == nil {
			return nil
		}
		text, err = s2.Decode(text[:cap(text)], items)
		if err != nil {
			return err
		}
		if _, err := io.WriteString(w, separator); err != nil {
			return err
		}
		separator = ","
		_, err = w.Write(text)
		return err
	})
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, "]")
	return err
}

// listBySpans returns the route of an array that holds all history.
func listBySpans[Rows, Item any](order dayOrder, read func(context.Context, *store.Snapshot, store.Span) (Rows, error), items func(Rows) []Item) route {
	spans := &spanCache[Rows, packedItems]{order: order, read: read,
		build: func(rows Rows) (packedItems, error) { return packItems(items(rows)) }}
	return func(ctx context.Context, s *store.Snapshot, _ url.Values) (any, error) {
		return func(w *echo.Response) error {
			return writeArray(w, func(add func(packedItems) error) error { return spans.each(ctx, s, add) })
		}, nil
	}
}
