// Package monitor serves what an operator's tools ask: /healthz, /readyz and /metrics.
package monitor

import (
	"context"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/inferencex/ixw/internal/server"
)

const (
	livePath  = "/healthz"
	readyPath = "/readyz"

	// databaseTimeout bounds a probe's or a scrape's wait for the database.
	databaseTimeout = 2 * time.Second
)

// IsProbe reports whether a route is a probe. These are neither limited nor, unless all requests are, logged.
func IsProbe(route string) bool { return route == livePath || route == readyPath }

// Options is what the routes need.
type Options struct {
	server.Services
	Version string
	// Stopping is closed once the server has been told to stop.
	Stopping <-chan struct{}
}

// Register adds the routes. It comes after all others, since it returns the counters of the routes that e has.
func Register(e *echo.Echo, o Options) *Requests {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), &state{o})

	reads := []string{http.MethodGet, http.MethodHead}
	e.Match(reads, livePath, func(c echo.Context) error { return answer(c, http.StatusOK, "ok") })
	e.Match(reads, readyPath, o.ready)
	e.GET("/metrics", echo.WrapHandler(promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4})))
	return newRequests(registry, e.Routes())
}

func (o Options) ready(c echo.Context) error {
	select {
	case <-o.Stopping:
		return answer(c, http.StatusServiceUnavailable, "shutting down")
	default:
	}
	ctx, cancel := context.WithTimeout(c.Request().Context(), databaseTimeout)
	defer cancel()
	if o.Store.Ping(ctx) != nil {
		return answer(c, http.StatusServiceUnavailable, "the database is unavailable")
	}
	return answer(c, http.StatusOK, "ok")
}

func answer(c echo.Context, status int, text string) error {
	c.Response().Header().Set("Cache-Control", "no-store")
	return c.String(status, text+"\n")
}
