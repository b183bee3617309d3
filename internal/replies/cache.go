// Package replies answers reads from a cache of finished, compressed replies.
//
// A reply is kept under the version of the data that it was built from, and is
// served only while that version is current. So nothing is ever purged, and
// nothing stale is ever served.
package replies

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"github.com/labstack/echo/v4"
	"golang.org/x/sync/singleflight"

	"github.com/inferencex/ixw/internal/store"
)

const (
	// entryOverhead is charged for each entry beside its key and body, so that many tiny ones are bounded too.
	entryOverhead = 512
	buildTimeout  = time.Minute
)

// A Scope says which writes can change a route's replies.
type Scope func(store.Version) int64

// Published is the scope of routes that read only official runs.
func Published(v store.Version) int64 { return v.Published }

// Everything is the scope of routes that any write can change.
func Everything(v store.Version) int64 { return v.Everything }

// A Cache holds replies up to a number of bytes, dropping the least recently used.
type Cache struct {
	store    *store.Store
	watcher  *store.Watcher
	maxBytes int
	building singleflight.Group

	mu      sync.Mutex
	entries *simplelru.LRU[string, *reply]
	bytes   int
}

// NewCache returns a cache that follows the store's writes until ctx ends.
func NewCache(ctx context.Context, s *store.Store, maxBytes int) *Cache {
	c := &Cache{store: s, watcher: s.Watch(ctx), maxBytes: maxBytes}
	// Only a size below 1 is an error.
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(key string, r *reply) { c.bytes -= cost(key, r) })
	return c
}

func cost(key string, r *reply) int { return len(key) + len(r.body) + entryOverhead }

// Middleware serves a route from the cache. On a miss its handler runs with a Snapshot in the request's context.
func (c *Cache) Middleware(scope Scope) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(ec echo.Context) error {
			request := ec.Request()
			current, err := c.watcher.Current(request.Context())
			if err != nil {
				return err
			}
			version, encoding := scope(current), negotiate(request.Header.Get("Accept-Encoding"))
			key := encoding + " " + request.URL.EscapedPath() + "?" + request.URL.RawQuery
			r := c.get(key, version)
			if r == nil {
				// The version is in the key, so that a request made after a write never joins a build from before it.
				built, err, _ := c.building.Do(strconv.FormatInt(version, 10)+" "+key, func() (any, error) {
					if r := c.get(key, version); r != nil { // built since the look-up above
						return r, nil
					}
					return c.build(ec, next, scope, key, encoding)
				})
				if err != nil {
					return err
				}
				r, _ = built.(*reply)
			}
			return r.send(ec.Response(), request)
		}
	}
}

func (c *Cache) get(key string, version int64) *reply {
	c.mu.Lock()
	defer c.mu.Unlock()
	if r, found := c.entries.Get(key); found && r.version == version {
		return r
	}
	return nil
}

func (c *Cache) put(key string, r *reply) {
	if cost(key, r) > c.maxBytes/4 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key)
	c.entries.Add(key, r)
	for c.bytes += cost(key, r); c.bytes > c.maxBytes; {
		c.entries.RemoveOldest()
	}
}

type snapshotKey struct{}

// Snapshot returns the snapshot that the request's reply must be built from.
func Snapshot(ctx context.Context) *store.Snapshot {
	snapshot, _ := ctx.Value(snapshotKey{}).(*store.Snapshot)
	return snapshot
}

func (c *Cache) build(ec echo.Context, handler echo.HandlerFunc, scope Scope, key, encoding string) (*reply, error) {
	request, response := ec.Request(), ec.Response()
	// Others may be waiting for this reply, so it outlives the caller that asked first.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(request.Context()), buildTimeout)
	defer cancel()
	recorded := &recorder{header: http.Header{}, status: http.StatusOK}
	ec.SetResponse(echo.NewResponse(recorded, ec.Echo()))
	defer func() { ec.SetRequest(request); ec.SetResponse(response) }()

	var version store.Version
	err := c.store.Read(ctx, func(s *store.Snapshot) (err error) {
		if version, err = s.Version(ctx); err != nil {
			return err
		}
		ec.SetRequest(request.WithContext(context.WithValue(ctx, snapshotKey{}, s)))
		return handler(ec)
	})
	if err != nil {
		return nil, err
	}
	r, err := newReply(recorded, encoding, scope(version))
	if err != nil {
		return nil, fmt.Errorf("compressing the reply: %w", err)
	}
	if r.status == http.StatusOK {
		c.put(key, r)
	}
	return r, nil
}

// A recorder keeps what a handler writes.
type recorder struct {
	bytes.Buffer
	header http.Header
	status int
}

func (r *recorder) Header() http.Header    { return r.header }
func (r *recorder) WriteHeader(status int) { r.status = status }
