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
	v1 "github.com/inferencex/ixw/api/internal/v1"
	v2 "github.com/inferencex/ixw/api/internal/v2"
	"github.com/inferencex/ixw/graph"
	"github.com/inferencex/ixw/ingest"
	"github.com/inferencex/ixw/internal/demand"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/jobs"
	"github.com/inferencex/ixw/internal/replies"
	"github.com/inferencex/ixw/internal/serving"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/web"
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
	// PublicURL is the base of links in pull request comments.
	PublicURL string
	// GitHub, if set, is asked for what the warehouse does not store, such as a pull request's commits.
	GitHub *ingest.GitHub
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

	services := serving.Services{Store: s, Cache: replies.NewCache(ctx, s, replyCacheBytes), GitHub: options.GitHub, Fetcher: options.Fetcher,
		Repo: cmp.Or(options.Repo, domain.DefaultRepo), PublicURL: strings.TrimRight(options.PublicURL, "/")}
	token := admin.Token(options.AdminToken)
	v1.Register(e, services, token)
	v2.Register(e, v2.Options{Services: services, Queue: queue, AdminToken: token, WebhookSecret: options.WebhookSecret, Version: options.Version})
	return e, errors.Join(graph.Register(e, services), web.Register(e, services))
}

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
