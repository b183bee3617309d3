package replies

import (
	"context"
	"fmt"
	"net/http"

	"github.com/inferencex/ixw/internal/server/admission"
	"github.com/inferencex/ixw/internal/store"
)

// A miss is one request for a reply that the cache lacks.
type miss struct {
	cache   *Cache
	recipe  *recipe
	key     key
	version store.Version // when it was made
}

// The names of flights. With the version, a request made after a write never joins a build from before it.
type (
	buildName struct {
		path, query string
		version     int64
	}
	recodeName struct {
		from     *origin
		encoding string
	}
)

// resolve has the reply computed once for all callers, whatever their encodings, and then encoded once for each.
func (m miss) resolve(ctx context.Context, use func(*reply) error) error {
	flights := &m.cache.flights
	name := buildName{path: m.key.path, query: m.key.query, version: m.version.Everything}
	return flights.share(ctx, name, m.build, func(r *reply) error {
		if r.status != http.StatusOK || r.encoding == m.key.encoding || r.body.file != nil {
			return use(r.readableIn(m.key.encoding))
		}
		recode := func(ctx context.Context) (*reply, error) { return m.recode(ctx, r) }
		return flights.share(ctx, recodeName{from: r.origin, encoding: m.key.encoding}, recode, use)
	})
}

func (m miss) build(ctx context.Context) (*reply, error) {
	if r := m.cache.kept.getAnyEncoding(m.key, m.version); r != nil {
		return r, nil
	}
	return m.admit(ctx, func(ctx context.Context) (*reply, error) {
		if r := m.cache.kept.getAnyEncoding(m.key, m.version); r != nil { // It was built during the wait.
			return r, nil
		}
		return m.cache.build(ctx, m.recipe.newContext(), m.recipe.handler, m.key.encoding, m.recipe)
	})
}

// recode returns the same reply in the encoding that is asked for.
func (m miss) recode(ctx context.Context, r *reply) (*reply, error) {
	if kept := m.cache.kept.get(m.key, m.version); kept != nil {
		return kept, nil
	}
	return m.admit(ctx, func(ctx context.Context) (*reply, error) {
		recorded := newRecorder(ctx, r.header.Clone(), m.key.encoding)
		defer recorded.discard()
		if err := decompress(recorded, r.body.reader(), r.encoding); err != nil {
			return nil, fmt.Errorf("decompressing a cached reply: %w", err)
		}
		return m.cache.finish(ctx, recorded, r.origin)
	})
}

// admit runs a step in its lane, and keeps what it makes.
func (m miss) admit(ctx context.Context, step func(context.Context) (*reply, error)) (r *reply, err error) {
	err = m.cache.Gate.Do(ctx, admission.Small, func(ctx context.Context) (err error) {
		r.release()
		r, err = step(ctx)
		return err
	})
	if err != nil {
		r.release()
		return nil, err
	}
	m.cache.kept.put(key{m.key.path, m.key.query, r.encoding}, r)
	return r, nil
}
