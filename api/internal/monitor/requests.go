package monitor

import (
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

var durationBuckets = []float64{.0005, .002, .01, .05, .1, .25, .5, 1, 2.5, 10, 60}

// Requests counts and times requests. Its labels come from the route table, so no client can add one.
type Requests struct {
	routes    map[route]*series // never changes
	unmatched *series
}

type route struct{ method, pattern string }

// A series holds one route's metrics. The usual ones are looked up once, and at first use, so that idle routes add no lines.
type series struct {
	byStatus        *prometheus.CounterVec
	ok, notModified func() prometheus.Counter
	duration        func() prometheus.Observer
}

func newRequests(registry prometheus.Registerer, routes []*echo.Route) *Requests {
	counts := promauto.With(registry).NewCounterVec(prometheus.CounterOpts{
		Name: "ixw_http_requests_total", Help: "Requests answered.",
	}, []string{"method", "route", "status"})
	durations := promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{
		Name: "ixw_http_request_duration_seconds", Help: "Time from a request's headers to the end of its reply.", Buckets: durationBuckets,
	}, []string{"method", "route"})

	newSeries := func(r route) *series {
		labels := prometheus.Labels{"method": r.method, "route": r.pattern}
		s := &series{byStatus: counts.MustCurryWith(labels)}
		s.ok = sync.OnceValue(func() prometheus.Counter { return s.counter(http.StatusOK) })
		s.notModified = sync.OnceValue(func() prometheus.Counter { return s.counter(http.StatusNotModified) })
		s.duration = sync.OnceValue(func() prometheus.Observer { return durations.With(labels) })
		return s
	}
	requests := &Requests{routes: map[route]*series{}, unmatched: newSeries(route{"other", "other"})}
	for _, r := range routes {
		if r.Method != echo.RouteNotFound {
			key := route{r.Method, r.Path}
			requests.routes[key] = newSeries(key)
		}
	}
	return requests
}

func (s *series) counter(status int) prometheus.Counter {
	return s.byStatus.WithLabelValues(strconv.Itoa(status))
}

// Observe records one request, by the pattern of its route.
func (r *Requests) Observe(method, pattern string, status int, took time.Duration) {
	s := r.routes[route{method, pattern}]
	if s == nil {
		s = r.unmatched
	}
	switch status {
	case http.StatusOK:
		s.ok().Inc()
	case http.StatusNotModified:
		s.notModified().Inc()
	default:
		s.counter(status).Inc()
	}
	s.duration().Observe(took.Seconds())
}
