// Package replies answers reads from a cache of finished, compressed replies.
//
// A reply is kept under the version of the data that it was built from, and is
// served only while that version is current, so nothing is ever purged. The one
// exception is the middle of a bulk write: see origin.
package replies

import (
	"context"
	"sync/atomic"

	"github.com/labstack/echo/v4"
	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"

	"github.com/inferencex/ixw/internal/store"
)

// maxBuilds bounds the replies under construction, each of which can take tens of megabytes.
const maxBuilds = 4

// A Scope says which writes can change a route's replies.
type Scope func(store.Version) int64

// Published is the scope of routes that read only official runs.
func Published(v store.Version) int64 { return v.Published }

// Everything is the scope of routes that any write can change.
func Everything(v store.Version) int64 { return v.Everything }

// A Cache builds each reply once, and keeps as many as fit.
type Cache struct {
	watcher  *store.Watcher
	kept     *shelf
	building singleflight.Group
	slots    *semaphore.Weighted

	hits, misses, builds atomic.Int64
}

// NewCache returns a cache that follows the store's writes until ctx ends.
func NewCache(ctx context.Context, s *store.Store, maxBytes int) *Cache {
	return &Cache{watcher: s.Watch(ctx), kept: newShelf(maxBytes), slots: semaphore.NewWeighted(maxBuilds)}
}

// Middleware serves a route from the cache, by path and query. On a miss its
// handler runs with a Snapshot in the request's context, and runs again if a
// replica fails under it. The handler's headers are part of the reply. Only
// status 200 is kept, and not with "Cache-Control: no-store".
func (c *Cache) Middleware(scope Scope) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(ec echo.Context) error {
			request := ec.Request()
			current, err := c.watcher.Current(request.Context())
			if err != nil {
				return err
			}
			k := key{request.URL.EscapedPath(), request.URL.RawQuery, negotiate(request.Header.Get("Accept-Encoding"))}
			r := c.kept.newest(k)
			if r != nil && (r.version == scope(current) || r.standsIn(current)) {
				c.hits.Add(1)
				return r.send(ec.Response(), request)
			}
			c.misses.Add(1)
			if r, err = (miss{c, ec, next, scope, k, scope(current)}).resolve(); err != nil {
				return err
			}
			return r.send(ec.Response(), request)
		}
	}
}

type snapshotKey struct{}

// Snapshot returns the snapshot that the request's reply must be built from.
func Snapshot(ctx context.Context) *store.Snapshot {
	snapshot, _ := ctx.Value(snapshotKey{}).(*store.Snapshot)
	return snapshot
}

// Read is for a reply that is not cached. Like a build it waits for a slot, uses
// the replica if that has caught up, and calls read again if the replica fails.
// So read must send nothing to the client, and decide no write.
func (c *Cache) Read(ctx context.Context, read func(*store.Snapshot) error) error {
	if building := Snapshot(ctx); building != nil {
		return read(building)
	}
	if err := c.slots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.slots.Release(1)
	current, err := c.watcher.Current(ctx)
	if err != nil {
		return err
	}
	return c.watcher.Read(ctx, func(v store.Version) bool { return v == current }, read)
}

// Version returns the version of the data now, usually without asking Postgres.
func (c *Cache) Version(ctx context.Context) (store.Version, error) { return c.watcher.Current(ctx) }

// Stats is the cache's work since the server started, and its contents now.
type Stats struct {
	Hits, Misses int64
	// Builds is less than Misses where callers shared one, or needed only another encoding.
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
