// Package v1 serves the routes that the InferenceX dashboard and its bots
// already call. Their parameters, messages and reply shapes are the dashboard's
// contract, quirks included.
package v1

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/api/internal/admin"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/server"
	"github.com/inferencex/ixw/internal/server/replies"
	"github.com/inferencex/ixw/internal/store"
)

// Register adds the routes. With no fetcher, a run that is not stored is not found.
func Register(e *echo.Echo, services server.Services, token admin.Token) {
	get := func(path string, r route, first ...echo.MiddlewareFunc) {
		e.Match(readMethods, path, refusing(r.handle), append(first, services.Cache.Middleware)...)
	}
	get("/api/v1/benchmarks", published(benchmarks))
	get("/api/v1/benchmarks/history", published(history))
	get("/api/v1/benchmarks/history/trends", published(trends))
	get("/api/v1/availability", published(listBySpans(oldestFirst, readOffers, availabilityRows)))
	get("/api/v1/availability/compact", published(compactAvailability))
	get("/api/v1/workflow-info", published(workflowInfo))
	get("/api/v1/workflow-changelogs", published(workflowChangelogs))
	get("/api/v1/evaluations", published(listBySpans(newestFirst, readEvals, evalRows)))
	get("/api/v1/evaluations/compact", published(compactEvaluations))
	get("/api/v1/reliability", published(reliability))
	get("/api/v1/reliability/daily", published(dailyReliability))
	get("/api/v1/submissions", published(submissions()))
	get("/api/v1/latest-images", published(latestImages))
	get("/api/v1/tco-feed", published(tcoFeed))
	get("/api/v1/pareto", published(pareto))
	get("/api/v1/benchmark-siblings", siblings)
	get("/api/v1/benchmark-presence", presence)
	get("/api/v1/log-availability", having(domain.ServerLog))
	get("/api/v1/server-log-files", serverLogFiles)
	get("/api/v1/trace-availability", having(domain.RequestKinds...))
	get("/api/v1/derived-agentic-metrics", summaryRoute(derivedAgenticMetrics).answer)
	get("/api/v1/agentic-aggregates", summaryRoute(agenticAggregates).answer)
	get("/api/v1/resident-sequence-lengths", summaryRoute(residentSequenceLengths).answer)
	get("/api/v1/trace-server-metrics", traceServerMetrics)
	get("/api/v1/trace-server-metric-source", traceServerMetricSource)
	get("/api/unofficial-run", unofficialRun, fetchFirst(services.Fetcher))

	stream := func(path string, handler echo.HandlerFunc) {
		e.Match(readMethods, path, refusing(handler), replies.InLane(services.Cache.Gate.Downloads))
	}
	files := files{services}
	stream("/api/v1/server-log", files.serverLog)
	stream("/api/v1/server-log-search", files.serverLogSearch)
	stream("/api/v1/request-timeline", files.requestTimeline)
	stream("/api/v1/request-chart-data", files.requestChartData)
	stream("/api/v1/trace-histograms", files.traceHistograms)
	stream("/api/v1/gpu-metrics-point", files.gpuMetricsPoint)
	stream("/api/v1/eval-samples", files.evalSamples)
	stream("/api/v1/eval-samples-live", files.liveSamples)
	stream("/api/gpu-metrics", files.gpuMetrics)
	e.Match(readMethods, "/api/v1/framework-releases", (&releases{Services: services}).serve)

	e.POST("/api/gpu-metrics", refusing(files.gpuMetrics))
	e.POST("/api/v1/invalidate", invalidate(token))
}

var readMethods = []string{http.MethodGet, http.MethodHead}

// files serves attachments. They are too large for the cache, so they are looked up in a snapshot and streamed after it.
type files struct{ server.Services }

// A route returns the value to send as JSON, finished JSON as a json.RawMessage, a function that writes it, or a csvText.
type route func(ctx context.Context, s *store.Snapshot, query url.Values) (any, error)

type csvText []byte

// published marks a route that reads only official runs, so that other writes leave its replies cached.
func published(r route) route {
	return func(ctx context.Context, s *store.Snapshot, query url.Values) (any, error) {
		replies.DependOn(ctx, replies.Published)
		return r(ctx, s, query)
	}
}

func (r route) handle(c echo.Context) error {
	ctx := c.Request().Context()
	body, err := r(ctx, replies.Snapshot(ctx), c.Request().URL.Query())
	if err != nil {
		return err
	}
	switch body := body.(type) {
	case json.RawMessage:
		return c.JSONBlob(http.StatusOK, body)
	case func(*echo.Response) error:
		c.Response().Header().Set(echo.HeaderContentType, echo.MIMEApplicationJSON)
		return body(c.Response())
	case csvText:
		return c.Blob(http.StatusOK, "text/csv; charset=utf-8", body)
	}
	return c.JSON(http.StatusOK, body)
}

// refusing sends a handler's refusal as its reply.
func refusing(handler echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		err := handler(c)
		if refused, found := errors.AsType[*refusal](err); found {
			c.Response().Header().Set("Cache-Control", "no-store")
			return c.JSON(refused.status, refused)
		}
		return err
	}
}

// A refusal is an error reply that the request itself causes.
type refusal struct {
	status  int
	Message string   `json:"error"`
	Param   string   `json:"param,omitempty"`
	Allowed []string `json:"allowed,omitempty"`
	Code    string   `json:"code,omitempty"`
	RunID   string   `json:"runId,omitempty"`
}

func (r *refusal) Error() string { return r.Message }

func badRequest(message string) *refusal {
	return &refusal{status: http.StatusBadRequest, Message: message}
}

func badParameter(name, message string, allowed []string) *refusal {
	refused := badRequest(message)
	refused.Param, refused.Allowed = name, allowed
	return refused
}

func notFound(message string) *refusal {
	return &refusal{status: http.StatusNotFound, Message: message}
}
