// Package api is the HTTP server: the dashboard's routes under /api/v1, and /api/v2.
package api

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"github.com/inferencex/ixw/api/internal/admin"
	"github.com/inferencex/ixw/api/internal/replies"
	v1 "github.com/inferencex/ixw/api/internal/v1"
	v2 "github.com/inferencex/ixw/api/internal/v2"
	"github.com/inferencex/ixw/internal/demand"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/jobs"
	"github.com/inferencex/ixw/internal/store"
)

const replyCacheBytes = 64 << 20

// Options adjusts the server. The zero value is ready to use.
type Options struct {
	// AdminToken is the bearer token of the routes that need one. Empty, they refuse everyone.
	AdminToken string
	// WebhookSecret signs GitHub's deliveries. Empty, all are refused.
	WebhookSecret string
	// Repo, as "owner/name", is the producer's repository.
	Repo string
	// Fetcher, if set, fetches the unknown runs that readers ask for.
	Fetcher *demand.Fetcher
	// Version names this build in the OpenAPI description.
	Version string
}

// New returns the handler of all routes. It follows the store's writes until ctx ends.
func New(ctx context.Context, s *store.Store, options Options) (http.Handler, error) {
	queue, err := jobs.NewQueue(s)
	if err != nil {
		return nil, err
	}
	e := echo.New()
	e.HTTPErrorHandler = answerError
	e.Use(middleware.RecoverWithConfig(middleware.RecoverConfig{DisablePrintStack: true}), allowAnyOrigin)

	cache := replies.NewCache(ctx, s, replyCacheBytes)
	token := admin.Token(options.AdminToken)
	v1.Register(e, cache, options.Fetcher, token)
	v2.Register(e, cache, v2.Options{Store: s, Queue: queue, Fetcher: options.Fetcher, AdminToken: token, WebhookSecret: options.WebhookSecret,
		Repo: cmp.Or(options.Repo, domain.DefaultRepo), Version: options.Version})
	e.GET("/", func(c echo.Context) error { return c.String(http.StatusOK, index) })
	return e, nil
}

const index = `ixw, a results warehouse for InferenceX

  /api/v2/runs
  /api/v2/runs/{id}
  /api/v2/runs/{id}/comparison
  /api/v2/points
  /api/v2/jobs
  /api/openapi.json describes these.

  /api/v1/... and /api/unofficial-run serve the InferenceX dashboard.
`

// allowAnyOrigin opens reads to every page. The header does not depend on the
// request's origin, so a shared cache can keep one copy for all.
func allowAnyOrigin(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		header := c.Response().Header()
		header.Set("X-Content-Type-Options", "nosniff")
		switch c.Request().Method {
		case http.MethodGet, http.MethodHead:
			header.Set("Access-Control-Allow-Origin", "*")
			header.Set("Access-Control-Expose-Headers", "ETag")
		case http.MethodOptions:
			header.Set("Access-Control-Allow-Origin", "*")
			header.Set("Access-Control-Allow-Methods", "GET, HEAD")
			header.Set("Access-Control-Allow-Headers", "*")
			header.Set("Access-Control-Max-Age", "86400")
			return c.NoContent(http.StatusNoContent)
		}
		return next(c)
	}
}

// answerError answers what no route did, in the error format of the API that was asked.
func answerError(err error, c echo.Context) {
	status, message := http.StatusInternalServerError, "Internal server error"
	if refused, found := errors.AsType[*echo.HTTPError](err); found && refused.Code < status {
		status, message = refused.Code, http.StatusText(refused.Code)
	} else if c.Request().Context().Err() == nil {
		slog.Error("request failed", "path", c.Request().URL.Path, "error", err)
	}
	if c.Response().Committed {
		return
	}
	c.Response().Header().Set("Cache-Control", "no-store")
	// A client that has gone is nothing to report.
	if strings.HasPrefix(c.Request().URL.Path, v2.Prefix+"/") {
		_ = v2.Problem(c, status, message)
	} else {
		_ = c.JSON(status, map[string]string{"error": message})
	}
}
