package engine

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"

	"github.com/99designs/gqlgen/graphql"
	"github.com/labstack/echo/v4"
	"golang.org/x/sync/semaphore"

	"github.com/inferencex/ixw/graph/internal/refusal"
	"github.com/inferencex/ixw/internal/server"
	"github.com/inferencex/ixw/internal/server/replies"
)

const (
	maxBody = 128 << 10
	// maxRunning is less than the cache's builds, so that analysts never hold up all other readers.
	maxRunning = 3
)

// Handler answers GET and POST from the reply cache.
func (e *Engine) Handler(cache *replies.Cache) echo.HandlerFunc {
	running := semaphore.NewWeighted(maxRunning)
	return func(c echo.Context) error {
		params, status, err := readParams(c.Request())
		if err != nil {
			return send(c, Refuse(status, err))
		}
		ctx := c.Request().Context()
		waiting, cancel := context.WithTimeout(ctx, e.limits.Time)
		defer cancel()
		if running.Acquire(waiting, 1) != nil {
			return send(c, Refuse(http.StatusServiceUnavailable, refusal.New(refusal.Unavailable, "The server is busy with other queries; try again shortly")))
		}
		// A client that is slow to take its reply keeps no other waiting.
		release := sync.OnceFunc(func() { running.Release(1) })
		c.Response().Before(release)
		defer release()

		err = e.answer(c, cache, params)
		if reply, stopped := Stopped(err); stopped {
			return send(c, reply)
		} else if err == nil {
			return nil
		}
		status, message := server.Failure(ctx, err)
		code := map[bool]string{true: refusal.Unavailable, false: refusal.Internal}[status == http.StatusServiceUnavailable]
		return send(c, Refuse(status, &refusal.Error{Code: code, Message: message}))
	}
}

// answer hands the cache a request whose address stands for the query, however that was sent.
func (e *Engine) answer(c echo.Context, cache *replies.Cache, params *graphql.RawParams) error {
	asked, err := json.Marshal([]any{params.Query, params.OperationName, params.Variables})
	if err != nil {
		return err
	}
	original := c.Request()
	defer c.SetRequest(original)
	keyed := original.Clone(original.Context())
	keyed.URL.RawQuery = fmt.Sprintf("%x", sha256.Sum256(asked))
	if keyed.Method == http.MethodPost {
		keyed.Header.Del("If-None-Match")
	}
	c.SetRequest(keyed)
	return cache.Middleware(replies.Everything)(func(c echo.Context) error {
		ctx := c.Request().Context()
		reply, err := e.Run(ctx, replies.Snapshot(ctx), params)
		if err != nil {
			return err
		}
		return send(c, reply)
	})(c)
}

func send(c echo.Context, reply Reply) error {
	// An error can tell of a run that is being fetched, which raises no version.
	if reply.Fleeting || len(reply.Errors) > 0 {
		c.Response().Header().Set("Cache-Control", "no-store")
	}
	if len(reply.Errors) == 0 { // The encoder would read the data through once more.
		return c.JSONBlob(reply.Status, bytes.Join([][]byte{[]byte(`{"data":`), reply.Data, []byte("}\n")}, nil))
	}
	return c.JSON(reply.Status, reply.Response)
}

func readParams(r *http.Request) (params *graphql.RawParams, status int, err error) {
	const expected = `expected JSON such as {"query": "{ runs { totalCount } }", "variables": {}}`
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBody+1))
	switch params = new(graphql.RawParams); {
	case len(body) > maxBody || len(r.URL.RawQuery) > maxBody:
		return nil, http.StatusRequestEntityTooLarge, refusal.New(refusal.TooLarge, "the request is larger than %d KiB", maxBody>>10)
	case err != nil:
	case r.Method == http.MethodPost:
		err = decode(body, params)
	default:
		err = fromQuery(r.URL.Query(), params)
	}
	if err != nil {
		return nil, http.StatusBadRequest, refusal.New(refusal.BadRequest, "%s: %v", expected, err)
	}
	if params.Query == "" {
		return nil, http.StatusBadRequest, refusal.New(refusal.BadRequest, "there is no query: %s", expected)
	}
	return params, 0, nil
}

func fromQuery(query url.Values, params *graphql.RawParams) error {
	params.Query, params.OperationName = query.Get("query"), query.Get("operationName")
	if variables := query.Get("variables"); variables != "" {
		return decode([]byte(variables), &params.Variables)
	}
	return nil
}

// decode keeps numbers as they are written, so that an id is not rounded.
func decode(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(into)
}
