// Package traffic is what every request passes through: its id, the common
// headers, the read token, the limits on clients and bodies, recovery from panics, the metrics and the log.
//
// A cached reply takes a few microseconds, so all of this is one middleware that allocates little.
package traffic

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"runtime/debug"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/api/internal/monitor"
)

// Options adjusts the middleware.
type Options struct {
	TrustedProxies    []netip.Prefix
	RequestsPerMinute int // of one client; 0 is no limit
	LogRequests       bool
	Readers           Readers
}

type middleware struct {
	proxies     proxies
	limiter     *limiter // nil with no limit
	ids         *requestIDs
	requests    *monitor.Requests
	logRequests bool
	readers     Readers
}

// Middleware handles errors itself, through Echo's handler, so that it knows the status that was sent.
func Middleware(requests *monitor.Requests, options Options) echo.MiddlewareFunc {
	m := &middleware{proxies: options.TrustedProxies, ids: newRequestIDs(), requests: requests, logRequests: options.LogRequests, readers: options.Readers}
	if options.RequestsPerMinute > 0 {
		m.limiter = newLimiter(options.RequestsPerMinute)
	}
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			m.handle(c, next)
			return nil
		}
	}
}

func (m *middleware) handle(c echo.Context, next echo.HandlerFunc) {
	began, request, response := time.Now(), c.Request(), c.Response()
	client, proxied := m.proxies.client(request)
	request = beginExchange(c, m.ids.of(request, proxied), client, m.readers.arePrivate())

	err := m.run(c, next, client, began)
	broken := err != nil && response.Committed
	if err != nil {
		c.Error(err)
	}
	status := response.Status
	switch {
	case err != nil && request.Context().Err() != nil:
		status = statusClientGone
	case broken:
		status = http.StatusInternalServerError
	}
	took := time.Since(began)
	m.requests.Observe(request.Method, c.Path(), status, took)
	if m.logRequests || worthLogging(request, status, took) && !monitor.IsProbe(c.Path()) {
		logRequest(request, client, status, response.Size, took)
	}
	if broken {
		panic(http.ErrAbortHandler) // Ending the reply normally would pass half of it off as the whole.
	}
}

func (m *middleware) run(c echo.Context, next echo.HandlerFunc, client netip.Addr, now time.Time) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = panicError(cause)
		}
	}()
	header := c.Response().Header()
	header["X-Content-Type-Options"] = noSniff
	if !m.readers.arePrivate() {
		if isPreflight := allowOtherOrigins(header, c.Request()); isPreflight {
			return c.NoContent(http.StatusNoContent)
		}
	}
	if m.limiter != nil && !monitor.IsProbe(c.Path()) {
		if wait, first := m.limiter.admit(client, now); wait > 0 {
			if first {
				slog.WarnContext(c.Request().Context(), "a client is over the limit of requests", "client", client)
			}
			return m.limiter.refusal(header, wait)
		}
	}
	if err := m.readers.admit(c); err != nil { // After the limit, which then bounds guessing too.
		return err
	}
	if err := limitBody(c); err != nil {
		return err
	}
	return next(c)
}

func panicError(cause any) error {
	if err, isError := cause.(error); isError && errors.Is(err, http.ErrAbortHandler) {
		return err
	}
	return fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
}
