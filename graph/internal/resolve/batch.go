package resolve

import (
	"context"
	"strings"

	"github.com/99designs/gqlgen/graphql"

	"github.com/inferencex/ixw/internal/domain"
)

// A batch is the data loader: the objects that one read returned. When a field is asked of one, it is
// loaded for all, and what that returns is a batch in turn. So a query makes a fixed
// number of reads for each field that it names. A loader that collects keys for a
// moment would wait at every level, and split its batches on a busy machine.
type batch[T any] struct {
	members []T
	loaded  map[string]loaded // by the field's place in the query
}

type loaded struct {
	values any
	err    error
}

// inBatch, embedded in an object, makes it a member.
type inBatch[T any] struct{ batch *batch[T] }

func (m *inBatch[T]) membership() *inBatch[T] { return m }

type member[T any] interface {
	comparable
	membership() *inBatch[T]
}

func newBatch[T any]() *batch[T] { return &batch[T]{loaded: map[string]loaded{}} }

func join[T member[T]](b *batch[T], object T) T {
	b.members, object.membership().batch = append(b.members, object), b
	return object
}

// together makes one batch of the objects that present values.
func together[V any, T member[T]](values []V, present func(V) T) []T {
	b := newBatch[T]()
	return mapped(values, func(value V) T { return join(b, present(value)) })
}

// load resolves a field of one object. The first call in a batch has fetch read it for the distinct keys of all.
// A key that fetch leaves out has the zero value.
func load[T member[T], K comparable, V any](ctx context.Context, object T, key func(T) K, fetch fetcher[K, V]) (V, error) {
	b, place := object.membership().batch, placeInQuery(ctx)
	return read(ctx, func(r *request) (V, error) {
		result, done := b.loaded[place]
		if !done {
			result.values, result.err = fetch(r, ctx, domain.Distinct(mapped(b.members, key)))
			b.loaded[place] = result
		}
		values, _ := result.values.(map[K]V)
		return values[key(object)], result.err
	})
}

// A fetcher is usually a method expression of request.
type fetcher[K comparable, V any] = func(*request, context.Context, []K) (map[K]V, error)

// link is load for an object that needs no read, since its key holds all of it. present may return nil.
func link[T member[T], K comparable, V member[V]](ctx context.Context, object T, key func(T) K, present func(K) V) (V, error) {
	return load(ctx, object, key, func(_ *request, _ context.Context, keys []K) (map[K]V, error) {
		var none V
		b, objects := newBatch[V](), make(map[K]V, len(keys))
		for _, k := range keys {
			if v := present(k); v != none {
				objects[k] = join(b, v)
			}
		}
		return objects, nil
	})
}

// placeInQuery is the field's path without list indexes. One place has one set of arguments.
func placeInQuery(ctx context.Context) string {
	var place strings.Builder
	for field := graphql.GetFieldContext(ctx); field != nil; field = field.Parent {
		if field.Field.Field != nil {
			place.WriteString(field.Field.Alias)
			place.WriteByte('<')
		}
	}
	return place.String()
}

// children is load for a list that an object holds already. The lists of all members make one batch.
func children[T member[T], V member[V]](ctx context.Context, object T, of func(T) []V) ([]V, error) {
	return load(ctx, object, func(o T) T { return o }, func(_ *request, _ context.Context, all []T) (map[T][]V, error) {
		b, lists := newBatch[V](), make(map[T][]V, len(all))
		for _, o := range all {
			lists[o] = mapped(of(o), func(child V) V { return join(b, child) })
		}
		return lists, nil
	})
}

// child is children for a single object.
func child[T member[T], V member[V]](ctx context.Context, object T, of func(T) V) (one V, err error) {
	list, err := children(ctx, object, func(o T) []V { return []V{of(o)} })
	if err != nil {
		return one, err
	}
	return list[0], nil
}
