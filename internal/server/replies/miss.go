package replies

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/internal/store"
)

const buildTimeout = time.Minute

var errAbandoned = errors.New("the caller left before its reply was begun")

// A miss is one request for a reply that the cache lacks.
type miss struct {
	cache   *Cache
	ec      echo.Context
	handler echo.HandlerFunc
	scope   Scope
	key     key
	version int64
}

// resolve has the reply computed once for all callers, whatever their encodings, and then encoded once for each.
func (m miss) resolve() (*reply, error) {
	kept := m.cache.kept
	r, err := m.once("build", func() (*reply, error) {
		if r := kept.getAnyEncoding(m.key, m.version); r != nil {
			return r, nil
		}
		return m.build()
	})
	if err != nil || r.status != http.StatusOK || r.encoding == m.key.encoding {
		return r, err
	}
	return m.once("encode "+m.key.encoding, func() (*reply, error) {
		if r := kept.get(m.key, m.version); r != nil {
			return r, nil
		}
		return r.recoded(m.key.encoding)
	})
}

// once runs a step in a slot, for all callers that want it meanwhile, and keeps what it makes.
func (m miss) once(step string, work func() (*reply, error)) (*reply, error) {
	ctx := m.ec.Request().Context()
	// With the version, so that a request made after a write never joins a build from before it.
	name := fmt.Sprint(step, " ", m.version, " ", m.key.path, "?", m.key.query)
	for {
		made, err, _ := m.cache.building.Do(name, func() (any, error) {
			if m.cache.slots.Acquire(ctx, 1) != nil {
				return nil, errAbandoned
			}
			defer m.cache.slots.Release(1)
			r, err := work()
			if err == nil {
				m.cache.kept.put(key{m.key.path, m.key.query, r.encoding}, r)
			}
			return r, err
		})
		if errors.Is(err, errAbandoned) && ctx.Err() == nil { // It was another caller that left.
			continue
		}
		r, _ := made.(*reply)
		return r, err
	}
}

func (m miss) build() (*reply, error) {
	m.cache.builds.Add(1)
	request, response := m.ec.Request(), m.ec.Response()
	defer func() { m.ec.SetRequest(request); m.ec.SetResponse(response) }()
	// Others may be waiting for this reply, so it outlives the caller that asked first.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(request.Context()), buildTimeout)
	defer cancel()

	var recorded *recorder
	defer func() { recorded.discard() }()
	var version store.Version
	begun := time.Now()
	err := m.cache.watcher.Read(ctx, func(v store.Version) bool { return m.scope(v) == m.version }, func(s *store.Snapshot) (err error) {
		if version, err = s.Version(ctx); err != nil {
			return err
		}
		recorded.discard()
		recorded = newRecorder(http.Header{}, m.key.encoding)
		m.ec.SetResponse(echo.NewResponse(recorded, m.ec.Echo()))
		m.ec.SetRequest(request.WithContext(context.WithValue(ctx, snapshotKey{}, s)))
		return m.handler(m.ec)
	})
	if err != nil {
		return nil, err
	}
	return newReply(recorded, &origin{version: m.scope(version), everything: version.Everything, begun: begun})
}
