package resolve

import (
	"context"
	"fmt"

	"github.com/inferencex/ixw/internal/store"
)

// A ResultOrder sorts points or evals.
type ResultOrder struct {
	Metric    *string
	Direction string
}

// A resultList is the arguments of a field that lists points or evals.
type resultList struct {
	filter Filter
	order  *ResultOrder
	window
}

// A resultKind is points or evals.
type resultKind[T any] struct {
	evals   bool
	present presenter[T]
}

func (r *request) listing(ctx context.Context, list resultList, in reach, per store.Attribute, narrow func(*store.Selection)) (store.Listing, error) {
	sel, err := r.selection(ctx, list.filter, in)
	if err != nil {
		return store.Listing{}, err
	}
	narrow(&sel)
	order := orZero(list.order)
	if order.Metric != nil {
		err = r.known.CheckMeasure(*order.Metric, in.evals)
	}
	return sel.Listing(store.Ordering{Metric: orZero(order.Metric), Ascending: order.Direction == ascending}, per), err
}

// listResults resolves a list at the root.
func listResults[T any](ctx context.Context, kind resultKind[T], list resultList) (*Connection[T], error) {
	return read(ctx, func(r *request) (*Connection[T], error) {
		l, err := r.listing(ctx, list, reach{evals: kind.evals}, "", func(*store.Selection) {})
		return connections(ctx, r, l, list.window, kind.present)(""), err
	})
}

// An ownership says which results belong to each object of a type.
type ownership[O any, K comparable] struct {
	by  store.Attribute
	key func(O) K // the owner's value of it
	// belowRun is that of a reach.
	belowRun bool
	// narrow, if set, tells the store more about where to look.
	narrow func(sel *store.Selection, owners []O)
}

// listOwned resolves a list below an object, reading the lists of its whole batch at once.
func listOwned[O member[O], K comparable, T any](ctx context.Context, owner O, own ownership[O, K], kind resultKind[T], list resultList) (*Connection[T], error) {
	return load(ctx, owner, own.key, func(r *request, ctx context.Context, keys []K) (map[K]*Connection[T], error) {
		l, err := r.listing(ctx, list, reach{evals: kind.evals, belowRun: own.belowRun}, own.by, func(sel *store.Selection) {
			sel.Match(own.by, keys)
			if own.narrow != nil {
				own.narrow(sel, owner.membership().batch.members)
			}
		})
		connection, lists := connections(ctx, r, l, list.window, kind.present), map[K]*Connection[T]{}
		for _, key := range keys {
			lists[key] = connection(fmt.Sprint(key))
		}
		return lists, err
	})
}

// inOrder makes a presenter of a fetcher by id.
func inOrder[T any](fetch fetcher[int64, T]) presenter[T] {
	return func(r *request, ctx context.Context, items []store.ListItem) ([]T, error) {
		byID, err := fetch(r, ctx, idsOf(items))
		return mapped(items, func(item store.ListItem) T { return byID[item.ID] }), err
	}
}

// presentAll makes one batch of the objects that present a map's values.
func presentAll[K comparable, V any, T member[T]](values map[K]V, present func(V) T) map[K]T {
	b, objects := newBatch[T](), make(map[K]T, len(values))
	for key, value := range values {
		objects[key] = join(b, present(value))
	}
	return objects
}

// presentLists is presentAll for values that each give a list.
func presentLists[K comparable, V any, T member[T]](values map[K]V, present func(V) []T) map[K][]T {
	b, lists := newBatch[T](), make(map[K][]T, len(values))
	for key, value := range values {
		lists[key] = mapped(present(value), func(object T) T { return join(b, object) })
	}
	return lists
}
