// Package api is the HTTP server: the dashboard's routes under /api/v1, /api/v2, GraphQL, MCP, the pages, and the probes and metrics.
package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/netip"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/api/internal/admin"
	"github.com/inferencex/ixw/api/internal/mcp"
	"github.com/inferencex/ixw/api/internal/monitor"
	"github.com/inferencex/ixw/api/internal/traffic"
	v1 "github.com/inferencex/ixw/api/internal/v1"
	v2 "github.com/inferencex/ixw/api/internal/v2"
	"github.com/inferencex/ixw/graph"
	"github.com/inferencex/ixw/ingest"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/jobs"
	"github.com/inferencex/ixw/internal/jobs/demand"
	"github.com/inferencex/ixw/internal/review/gates"
	"github.com/inferencex/ixw/internal/server"
	"github.com/inferencex/ixw/internal/server/replies"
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
	// Version names this build in the OpenAPI description and the metrics.
	Version string
	// Demo says that the database holds the example runs.
	Demo bool

	// TrustedProxies are the networks whose X-Forwarded-For and X-Request-Id are believed.
	TrustedProxies []netip.Prefix
	// RequestsPerMinute limits each client. 0 is no limit.
	RequestsPerMinute int
	// LogRequests logs every request, and not only writes, failures and slow ones.
	LogRequests bool
	// Stopping, once closed, makes /readyz fail. All else is still served.
	Stopping <-chan struct{}
}

// New returns the handler of all routes. It follows the store's writes until ctx ends.
func New(ctx context.Context, s *store.Store, options Options) (http.Handler, error) {
	queue, err := jobs.NewQueue(s)
	if err != nil {
		return nil, err
	}
	e := echo.New()
	e.HTTPErrorHandler = answerError

	judge := gates.Install(s)
	services := server.Services{Store: s, Cache: replies.NewCache(ctx, s, replyCacheBytes), Fetcher: options.Fetcher, GraphQL: &server.GraphQL{},
		Repo: cmp.Or(options.Repo, domain.DefaultRepo), PublicURL: strings.TrimRight(options.PublicURL, "/"), Demo: options.Demo}
	if options.GitHub != nil { // A nil pointer would not make a nil interface.
		services.GitHub = options.GitHub
	}
	judge.Follow(ctx, services.Cache.Version)
	token := admin.Token(options.AdminToken)
	v1.Register(e, services, token)
	v2.Register(e, v2.Options{Services: services, Queue: queue, AdminToken: token, WebhookSecret: options.WebhookSecret, Version: options.Version})
	if err := errors.Join(graph.Register(e, services), web.Register(e, services)); err != nil {
		return nil, err
	}
	mcp.Register(e, services, options.Version)
	requests := monitor.Register(e, monitor.Options{Services: services, Version: options.Version, Stopping: options.Stopping})
	readers := traffic.Readers{Read: admin.Token(server.ReadToken(ctx)), Admin: token}
	e.Use(traffic.Middleware(requests, traffic.Options{Readers: readers, TrustedProxies: options.TrustedProxies,
		RequestsPerMinute: options.RequestsPerMinute, LogRequests: options.LogRequests}))
	return e, nil
}

// answerError answers what no route did, in the error format of the API that was asked.
func answerError(err error, c echo.Context) {
	status, message := describe(c.Request().Context(), err)
	if c.Response().Committed {
		return
	}
	c.Response().Header().Set("Cache-Control", "no-store")
	// A client that has gone is nothing to report.
	switch path := c.Request().URL.Path; {
	case strings.HasPrefix(path, v2.Prefix+"/"), path == mcp.Path:
		_ = v2.Problem(c, status, message)
	case path == "/graphql":
		code := strings.ToUpper(strings.ReplaceAll(http.StatusText(status), " ", "_"))
		_ = c.JSON(status, echo.Map{"errors": []echo.Map{{"message": message, "extensions": echo.Map{"code": code}}}})
	default:
		_ = c.JSON(status, map[string]string{"error": message})
	}
}

func describe(ctx context.Context, err error) (status int, message string) {
	refused, found := errors.AsType[*echo.HTTPError](err)
	if !found || refused.Code >= http.StatusInternalServerError {
		return server.Failure(ctx, err)
	}
	message, _ = refused.Message.(string)
	return refused.Code, cmp.Or(message, http.StatusText(refused.Code))
}
