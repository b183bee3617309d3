// Package v2 serves /api/v2. huma validates its parameters and derives its
// OpenAPI description from the types here and in the packages view and review.
package v2

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/api/internal/admin"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/jobs"
	"github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/query/published"
	"github.com/inferencex/ixw/internal/server"
	"github.com/inferencex/ixw/internal/server/replies"
	"github.com/inferencex/ixw/internal/store"
)

// Prefix is the path that all these routes share.
const Prefix = "/api/v2"

// Options is what the routes need.
type Options struct {
	server.Services
	Queue *jobs.Queue
	// Empty, these two make their routes refuse everyone.
	AdminToken    admin.Token
	WebhookSecret string
	Version       string
}

// Register adds the routes, and their description at /api/openapi.json.
func Register(e *echo.Echo, o Options) {
	stopMirroring := mirrorReads(e)
	defer stopMirroring()
	config := huma.DefaultConfig("ixw", o.Version)
	config.Info.Description = "InferenceX benchmark results, and each run's comparison with what is published."
	config.OpenAPIPath, config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", "", nil
	config.Formats = map[string]huma.Format{"application/json": streamedJSON, "json": streamedJSON}
	config.Transformers = []huma.Transformer{explainBadParameters}
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"admin": {Type: "http", Scheme: "bearer"}}
	// Both share the config's one description.
	api := humaecho.NewV4WithGroup(e, e.Group(Prefix, fetchFirst(o.Fetcher), o.streamExports, o.Cache.Middleware), config)
	uncached := humaecho.NewV4WithGroup(e, e.Group(Prefix, noStore, fetchFirst(o.Fetcher)), config)

	getList(api, query.Runs, "/runs", "list-runs", "List runs, newest first", listRuns)
	get(api, "/runs/{id}", "get-run", "One run with its attempts, changelog, ingest report and state changes", getRun)
	o.registerReviews(api, uncached)
	o.registerStandings(api, uncached)
	getList(api, query.Points, "/points", "list-points", "Look up benchmark points, newest run first", listPoints)
	getList(api, query.Evals, "/evals", "list-evals", "Look up evals with their gate, newest run first", listEvals)
	getList(api, query.Flags, "/flags", "list-flags", "List the flags on points, newest run first", listFlags)
	getList(api, query.History, "/history", "get-history", "A config key's series, with their change points", getHistory, "config_key")
	getList(api, query.Frontiers, "/frontier", "list-frontiers", "The best published throughput by interactivity, for each hardware", byHardware(published.Frontiers), "model")
	getList(api, query.Frontiers, "/frontier/history", "list-frontier-history", "How each hardware's best result at one interactivity has moved", byHardware(published.Trends), "model")
	getList(api, query.Alerts, "/alerts", "list-alerts", "List published regressions, failed evals and lost curves, newest first", listAlerts)
	get(api, "/alerts/{id}", "get-alert", "One alert", getAlert)
	getList(api, query.Runners, "/runners", "list-runners", "Each cluster's and node's job success, and its results against those elsewhere", listRunners)
	getList(api, query.Recipes, "/recipes", "list-recipes", "List the newest master files' config keys, stalest first", listRecipes)
	get(api, "/catalog", "get-catalog", "The known models, hardware, config keys and metrics", getCatalog)
	register(uncached, huma.Operation{Method: http.MethodGet, Path: "/jobs", OperationID: "list-jobs",
		Summary: "List the pulls from GitHub that are waiting, running or have failed"}, o.listJobs)
	registerOffers(api)
	o.registerWrites(uncached)
	e.POST(Prefix+webhookPath, o.webhook, noStore)
	e.GET("/api/openapi.json", describe(api.OpenAPI()), o.Cache.Middleware)
}

// mirrorReads makes each GET that is added from now on answer HEAD too, which download tools send first.
func mirrorReads(e *echo.Echo) (stop func()) {
	e.OnAddRouteHandler = func(_ string, route echo.Route, handler echo.HandlerFunc, middleware []echo.MiddlewareFunc) {
		if route.Method == http.MethodGet {
			e.HEAD(route.Path, handler, middleware...)
		}
	}
	return func() { e.OnAddRouteHandler = nil }
}

type response[T any] struct{ Body T }

func noStore(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		c.Response().Header().Set("Cache-Control", "no-store")
		return next(c)
	}
}

// get registers a cached read.
func get[In, Out any](api huma.API, path, id, summary string, read func(context.Context, *store.Snapshot, *In) (Out, error)) {
	register(api, huma.Operation{Method: http.MethodGet, Path: path, OperationID: id, Summary: summary, Errors: []int{http.StatusBadRequest, http.StatusNotFound}},
		func(ctx context.Context, in *In) (Out, error) { return read(ctx, replies.Snapshot(ctx), in) })
}

// register adds an operation, and turns its errors into problem documents.
func register[In, Out any](api huma.API, operation huma.Operation, handle func(context.Context, *In) (Out, error)) {
	operation.Middlewares = append(operation.Middlewares, checkQuery(api), refuseWith400)
	huma.Register(api, operation, func(ctx context.Context, in *In) (*response[Out], error) {
		out, err := handle(ctx, in)
		switch {
		case err == nil:
			return &response[Out]{out}, nil
		case errors.Is(err, domain.ErrNotFound):
			return nil, huma.Error404NotFound(err.Error())
		case errors.Is(err, domain.ErrInvalid):
			return nil, huma.Error400BadRequest(err.Error())
		}
		return nil, huma.NewError(server.Failure(ctx, err))
	})
}

// checkQuery refuses the parameters that an operation does not describe.
func checkQuery(api huma.API) func(huma.Context, func(huma.Context)) {
	return func(ctx huma.Context, next func(huma.Context)) {
		var accepted []string
		for _, parameter := range ctx.Operation().Parameters {
			if parameter.In == "query" {
				accepted = append(accepted, parameter.Name)
			}
		}
		values, err := parseQuery(ctx.URL().RawQuery)
		if err == nil {
			err = query.CheckAccepted(values, accepted)
		}
		if err != nil {
			_ = huma.WriteErr(api, ctx, http.StatusBadRequest, err.Error())
			return
		}
		next(ctx)
	}
}

func parseQuery(raw string) (url.Values, error) {
	values, err := url.ParseQuery(raw)
	if err != nil {
		return nil, domain.Invalidf("the query cannot be read: %v", err)
	}
	return values, nil
}
