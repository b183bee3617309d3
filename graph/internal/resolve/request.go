// Package resolve holds the objects of the schema. A field is a struct's field or method of the same name.
package resolve

import (
	"context"
	"sync"

	"github.com/inferencex/ixw/graph/internal/refusal"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/review/signoff"
	"github.com/inferencex/ixw/internal/store"
)

// A request is what the fields of one query share. Whoever has one from read holds its lock.
type request struct {
	mu                sync.Mutex // a snapshot serves one goroutine at a time
	snapshot          *store.Snapshot
	maxRows, rowsLeft int
	known             *query.Names // nil until needed
	askGitHub         AskGitHub
	// pointsRead spares the fields that draw on the same points a second read.
	pointsRead map[int64]*domain.Point
}

type requestKey struct{}

// AskGitHub adds to the evidence for a run's checks.
type AskGitHub func(context.Context, *signoff.Evidence)

// WithRequest returns the context in which one query is resolved.
func WithRequest(ctx context.Context, s *store.Snapshot, maxRows int, ask AskGitHub) context.Context {
	return context.WithValue(ctx, requestKey{}, &request{snapshot: s, maxRows: maxRows, rowsLeft: maxRows, askGitHub: ask,
		pointsRead: map[int64]*domain.Point{}})
}

// read gives do the sole use of the request.
func read[V any](ctx context.Context, do func(*request) (V, error)) (V, error) {
	r, _ := ctx.Value(requestKey{}).(*request)
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return *new(V), err
	}
	return do(r)
}

// rowLimit is the LIMIT under which a read shows whether it would exceed maxRows.
func (r *request) rowLimit() int { return r.rowsLeft + 1 }

func (r *request) spend(rows int) error {
	if rows > r.rowsLeft {
		return refusal.New(refusal.TooManyRows,
			"the query reads more than %d rows; narrow its filter by model, workload or `scope: latest`, ask for smaller pages, or use `ixw export`", r.maxRows)
	}
	r.rowsLeft -= rows
	return nil
}

// admit counts points that have been read, and gives their flags the labels that are not stored.
func (r *request) admit(ctx context.Context, points []*domain.Point, readErr error) error {
	if readErr != nil {
		return readErr
	}
	if err := r.spend(len(points)); err != nil {
		return err
	}
	return r.snapshot.LabelKinks(ctx, points)
}

func (r *request) pointsByID(ctx context.Context, ids []int64) (map[int64]*domain.Point, error) {
	if len(ids) > r.rowsLeft {
		return nil, r.spend(len(ids))
	}
	unread := kept(ids, func(id int64) bool { return r.pointsRead[id] == nil })
	if err := r.spend(len(ids) - len(unread)); err != nil { // They are work again, though no reading.
		return nil, err
	}
	if len(unread) > 0 {
		points, err := r.snapshot.PointsByID(ctx, unread)
		if err := r.admit(ctx, points, err); err != nil {
			return nil, err
		}
		for _, p := range points {
			r.pointsRead[p.ID] = p
		}
	}
	found := make(map[int64]*domain.Point, len(ids))
	for _, id := range ids {
		if p := r.pointsRead[id]; p != nil {
			found[id] = p
		}
	}
	return found, nil
}
