// Package replies answers reads from a cache of finished, compressed replies, and admits the work behind them.
//
// A reply is kept under the version of the data that it was built from, and is
// served only while that version is current, so nothing is ever purged. The one
// exception is the middle of a bulk write: see origin.
package replies

import (
	"context"
	"sync/atomic"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/internal/server/admission"
	"github.com/inferencex/ixw/internal/store"
)

// A Cache builds each reply once, and keeps as many as fit.
type Cache struct {
	// Gate admits every build and Read.
	Gate *admission.Gate

	watcher *store.Watcher
	kept    *shelf
	flights flights

	hits, misses, builds atomic.Int64
}

// NewCache returns a cache that follows the store's writes until ctx ends.
func NewCache(ctx context.Context, s *store.Store, maxBytes int) *Cache {
	c := newIdleCache(ctx, s, maxBytes)
	go c.keepReady(ctx)
	return c
}

// newIdleCache builds nothing unasked.
func newIdleCache(ctx context.Context, s *store.Store, maxBytes int) *Cache {
	return &Cache{Gate: admission.NewGate(), watcher: s.Watch(ctx), kept: newShelf(maxBytes)}
}

// Middleware serves a route from the cache, by path and query. Every write outdates
// its replies, unless the handler calls DependOn. The handler's headers are part of
// the reply. Only status 200 is kept, and not with "Cache-Control: no-store".
//
// The handler must depend on nothing but the URL and the Snapshot in its context. It
// gets no headers, may be run several times for one request, and again after a write.
func (c *Cache) Middleware(handler echo.HandlerFunc) echo.HandlerFunc {
	return func(ec echo.Context) error {
		request := ec.Request()
		current, err := c.watcher.Current(request.Context())
		if err != nil {
			return err
		}
		k := key{request.URL.EscapedPath(), request.URL.RawQuery, encodingFor(request)}
		r := c.kept.ask(k)
		if r != nil && (r.isCurrent(current) || r.standsIn(current)) {
			c.hits.Add(1)
			return r.send(ec.Response(), request)
		}
		c.misses.Add(1)
		m := miss{cache: c, recipe: recipeOf(ec, handler), key: k, version: current}
		return m.resolve(request.Context(), func(r *reply) error { return r.send(ec.Response(), request) })
	}
}

// Answer is for a reply that is not cached, and whose work is of at least some size. The handler gets
// a Snapshot as under Middleware. Its reply is sent afterwards, so a slow client holds up no work.
func (c *Cache) Answer(ec echo.Context, size admission.Size, handler echo.HandlerFunc) error {
	request := ec.Request()
	encoding := encodingFor(request)
	var r *reply
	defer func() { r.release() }()
	err := c.Gate.Do(request.Context(), size, func(ctx context.Context) (err error) {
		r.release()
		r, err = c.build(ctx, ec, handler, encoding, nil)
		return err
	})
	if err != nil {
		return err
	}
	return r.readableIn(encoding).send(ec.Response(), request)
}

// Read is for work that makes no HTTP reply. Like a build it is admitted by its size, and uses the replica
// if that has caught up. read may be called again, so it must send nothing to the client and decide no write.
func (c *Cache) Read(ctx context.Context, read func(*store.Snapshot) error) error {
	return c.Work(ctx, func(_ context.Context, s *store.Snapshot) error { return read(s) })
}

// Work is Read for work that can be costly. It must use the context that it is given, which ends if it has to make way.
func (c *Cache) Work(ctx context.Context, work func(context.Context, *store.Snapshot) error) error {
	if building := Snapshot(ctx); building != nil {
		return work(ctx, building)
	}
	return c.Gate.Do(ctx, admission.Small, func(ctx context.Context) error { return c.inSnapshot(ctx, work) })
}

// inSnapshot runs admitted work, and tells the gate how much it reads.
func (c *Cache) inSnapshot(ctx context.Context, work func(context.Context, *store.Snapshot) error) error {
	current, err := c.watcher.Current(ctx)
	if err != nil {
		return err
	}
	return c.watcher.Read(ctx, current, func(s *store.Snapshot) error {
		s.Meter(func(results int) error {
			admission.Need(ctx, admission.SizeOfResults(results))
			return ctx.Err()
		})
		return work(ctx, s)
	})
}

// Version returns the version of the data now, usually without asking Postgres.
func (c *Cache) Version(ctx context.Context) (store.Version, error) { return c.watcher.Current(ctx) }

// Stats is the cache's work since the server started, and its contents now.
type Stats struct {
	Hits, Misses int64
	// Builds counts those for readers and those after a write.
	Builds       int64
	Evictions    int64
	ReplicaReads int64

	Entries, Bytes, MaxBytes int
}

// Stats returns the counters.
func (c *Cache) Stats() Stats {
	stats := c.kept.stats()
	stats.Hits, stats.Misses, stats.Builds, stats.ReplicaReads = c.hits.Load(), c.misses.Load(), c.builds.Load(), c.watcher.ReplicaReads()
	return stats
}
