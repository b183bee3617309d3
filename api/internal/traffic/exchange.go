package traffic

import (
	"context"
	"net/http"
	"net/netip"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/internal/server/admission"
	"github.com/inferencex/ixw/internal/server/logs"
)

// retryAfterSeconds is about what Postgres needs to restart, or a queue to move.
const retryAfterSeconds = "2"

// An exchange is a request, its context, its reply's writer and the header value of its id, in one allocation.
type exchange struct {
	context.Context
	http.ResponseWriter
	request http.Request
	id      [1]string
	client  netip.Addr
	private bool
}

// beginExchange puts the id in the reply's header and the request's context, and returns the new request.
func beginExchange(c echo.Context, id string, client netip.Addr, private bool) *http.Request {
	response := c.Response()
	e := &exchange{Context: c.Request().Context(), ResponseWriter: response.Writer, id: [1]string{id}, client: client, private: private}
	response.Header()[idHeader], response.Writer = e.id[:], e
	e.request = *c.Request().WithContext(e)
	c.SetRequest(&e.request)
	return &e.request
}

func (e *exchange) Value(key any) any {
	switch key {
	case logs.RequestIDKey{}:
		return e.id[0]
	case admission.ClientKey{}:
		return subscriber(e.client)
	}
	return e.Context.Value(key)
}

// WriteHeader adds Retry-After to a 429 or 503 that has none, and marks a private reply, whichever presenter sends it.
func (e *exchange) WriteHeader(status int) {
	passing := status == http.StatusServiceUnavailable || status == http.StatusTooManyRequests
	if passing && e.Header().Get("Retry-After") == "" {
		e.Header().Set("Retry-After", retryAfterSeconds)
	}
	if e.private {
		keepFromSharedCaches(e.Header())
	}
	e.ResponseWriter.WriteHeader(status)
}

// Unwrap lets http.ResponseController flush.
func (e *exchange) Unwrap() http.ResponseWriter { return e.ResponseWriter }
