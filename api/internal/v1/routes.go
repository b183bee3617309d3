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
	"github.com/inferencex/ixw/internal/replies"
	"github.com/inferencex/ixw/internal/serving"
	"github.com/inferencex/ixw/internal/store"
)

// Register adds the routes. With no fetcher, a run that is not stored is not found.
func Register(e *echo.Echo, services serving.Services, token admin.Token) {
	get := func(path string, scope replies.Scope, r route, first ...echo.MiddlewareFunc) {
		e.Match([]string{http.MethodGet, http.MethodHead}, path, r.handle, append(first, services.Cache.Middleware(scope))...)
	}
	get("/api/v1/benchmarks", replies.Published, benchmarks)
	get("/api/v1/benchmarks/history", replies.Published, history)
	get("/api/v1/availability", replies.Published, availability)
	get("/api/v1/workflow-info", replies.Published, workflowInfo)
	get("/api/v1/evaluations", replies.Published, evaluations)
	get("/api/v1/reliability", replies.Published, reliability)
	get("/api/v1/submissions", replies.Published, submissions)
	get("/api/v1/latest-images", replies.Published, latestImages)
	get("/api/unofficial-run", replies.Everything, unofficialRun, fetchFirst(services.Fetcher))
	e.POST("/api/v1/invalidate", invalidate(token))
}

// A route returns the value to send as JSON, or finished JSON as a json.RawMessage.
type route func(ctx context.Context, s *store.Snapshot, query url.Values) (any, error)

func (r route) handle(c echo.Context) error {
	ctx := c.Request().Context()
	body, err := r(ctx, replies.Snapshot(ctx), c.Request().URL.Query())
	if refused, found := errors.AsType[*refusal](err); found {
		return c.JSON(refused.status, refused)
	}
	if err != nil {
		return err
	}
	if finished, found := body.(json.RawMessage); found {
		return c.JSONBlob(http.StatusOK, finished)
	}
	return c.JSON(http.StatusOK, body)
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
