package replies

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/internal/server/admission"
	"github.com/inferencex/ixw/internal/store"
)

// BuildTimeout is how long admitted work may take.
const BuildTimeout = time.Minute

// A recipe builds a reply without the request that first asked for it.
type recipe struct {
	echo          *echo.Echo
	handler       echo.HandlerFunc
	url           url.URL
	route         string
	names, values []string // of the path's parameters
}

func recipeOf(ec echo.Context, handler echo.HandlerFunc) *recipe {
	return &recipe{echo: ec.Echo(), handler: handler, url: *ec.Request().URL, route: ec.Path(),
		names: ec.ParamNames(), values: slices.Clone(ec.ParamValues())}
}

func (r *recipe) newContext() echo.Context {
	request := &http.Request{Method: http.MethodGet, URL: new(r.url), Header: http.Header{}, Body: http.NoBody}
	ec := r.echo.NewContext(request, nil)
	ec.SetPath(r.route)
	ec.SetParamNames(r.names...)
	ec.SetParamValues(r.values...)
	return ec
}

// A building is what a handler can ask and say of the reply that it builds.
type building struct {
	snapshot *store.Snapshot
	scope    Scope
}

type buildingKey struct{}

// Snapshot returns the snapshot that the request's reply must be built from.
func Snapshot(ctx context.Context) *store.Snapshot {
	if b, found := ctx.Value(buildingKey{}).(*building); found {
		return b.snapshot
	}
	return nil
}

// DependOn promises that only the writes of a scope can change the request's reply. The last call stands.
func DependOn(ctx context.Context, scope Scope) {
	if b, found := ctx.Value(buildingKey{}).(*building); found {
		b.scope = scope
	}
}

// build runs a handler that has been admitted. With no recipe, the reply is not to be kept.
func (c *Cache) build(ctx context.Context, ec echo.Context, handler echo.HandlerFunc, encoding string, how *recipe) (*reply, error) {
	c.builds.Add(1)
	request, response := ec.Request(), ec.Response()
	defer ec.SetRequest(request)
	defer ec.SetResponse(response)
	ctx, cancel := context.WithTimeout(ctx, BuildTimeout)
	defer cancel()

	var recorded *recorder
	defer func() { recorded.discard() }()
	var version store.Version
	var b *building
	begun := time.Now()
	err := c.inSnapshot(ctx, func(ctx context.Context, s *store.Snapshot) (err error) {
		version, err = s.Version(ctx)
		if err != nil {
			return err
		}
		b = &building{snapshot: s, scope: everything}
		recorded.discard()
		recorded = newRecorder(ctx, http.Header{}, encoding)
		ec.SetResponse(echo.NewResponse(recorded, ec.Echo()))
		ec.SetRequest(request.WithContext(context.WithValue(ctx, buildingKey{}, b)))
		return handler(ec)
	})
	if err != nil {
		return nil, err
	}
	if how == nil {
		recorded.header.Set("Cache-Control", "no-store")
	}
	from := &origin{recipe: how, size: admission.SizeSoFar(ctx), begun: begun,
		scope: b.scope, version: b.scope(version), everything: version.Everything}
	return c.finish(ctx, recorded, from)
}

// finish makes a reply. One that is large and will not be kept needs room for as long as it is being sent.
func (c *Cache) finish(ctx context.Context, recorded *recorder, from *origin) (*reply, error) {
	const negligibleBytes = 1 << 20
	r, err := newReply(recorded, from)
	if err != nil || r.body.size <= negligibleBytes || c.kept.takes(r) {
		return r, err
	}
	r.leaveRoom, err = c.Gate.Replies.TryEnter(ctx, r.body.size)
	if err != nil {
		r.release()
		return nil, err
	}
	return r, nil
}
