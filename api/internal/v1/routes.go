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
	"github.com/inferencex/ixw/internal/server"
	"github.com/inferencex/ixw/internal/server/replies"
	"github.com/inferencex/ixw/internal/store"
)

// Register adds the routes. With no fetcher, a run that is not stored is not found.
func Register(e *echo.Echo, services server.Services, token admin.Token) {
	get := func(path string, scope replies.Scope, r route, first ...echo.MiddlewareFunc) {
		e.Match(readMethods, path, refusing(r.handle), append(first, services.Cache.Middleware(scope))...)
	}
	get("/api/v1/benchmarks", replies.Published, benchmarks)
	get("/api/v1/benchmarks/history", replies.Published, history)
	get("/api/v1/benchmarks/history/trends", replies.Published, trends)
	get("/api/v1/availability", replies.Published, availability)
	get("/api/v1/availability/compact", replies.Published, compactAvailability)
	get("/api/v1/workflow-info", replies.Published, workflowInfo)
	get("/api/v1/workflow-changelogs", replies.Published, workflowChangelogs)
	get("/api/v1/evaluations", replies.Published, evaluations)
	get("/api/v1/evaluations/compact", replies.Published, compactEvaluations)
	get("/api/v1/reliability", replies.Published, reliability)
	get("/api/v1/reliability/daily", replies.Published, dailyReliability)
	get("/api/v1/submissions", replies.Published, submissions)
	get("/api/v1/latest-images", replies.Published, latestImages)
	get("/api/v1/tco-feed", replies.Published, tcoFeed)
	get("/api/v1/pareto", replies.Published, pareto)
	get("/api/v1/benchmark-siblings", replies.Everything, siblings)
	get("/api/v1/benchmark-presence", replies.Everything, presence)
	get("/api/v1/log-availability", replies.Everything, logAvailability)
	get("/api/unofficial-run", replies.Everything, unofficialRun, fetchFirst(services.Fetcher))

	stream := func(path string, handler echo.HandlerFunc) { e.Match(readMethods, path, refusing(handler)) }
	files := files{services}
	stream("/api/v1/server-log", files.serverLog)
	stream("/api/v1/eval-samples", files.evalSamples)
	stream("/api/v1/eval-samples-live", files.liveSamples)
	stream("/api/gpu-metrics", files.gpuMetrics)
	stream("/api/v1/framework-releases", (&releases{Services: services}).serve)

	e.POST("/api/v1/invalidate", invalidate(token))
}

var readMethods = []string{http.MethodGet, http.MethodHead}

// files serves attachments. They are too large for the cache, so they are looked up in a snapshot and streamed after it.
type files struct{ server.Services }

// A route returns the value to send as JSON, finished JSON as a json.RawMessage, a function that writes it, or a csvText.
type route func(ctx context.Context, s *store.Snapshot, query url.Values) (any, error)

type csvText []byte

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
