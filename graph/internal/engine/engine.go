// Package engine answers one GraphQL request from one snapshot, within the limits.
package engine

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/inferencex/ixw/graph/internal/guard"
	"github.com/inferencex/ixw/graph/internal/refusal"
	"github.com/inferencex/ixw/graph/internal/resolve"
	"github.com/inferencex/ixw/graph/internal/schema"
	"github.com/inferencex/ixw/internal/review/signoff"
	"github.com/inferencex/ixw/internal/server"
	"github.com/inferencex/ixw/internal/store"
)

// Limits bound a query while it runs.
type Limits struct {
	Time time.Duration
	// Fields catches a reply whose lists are far longer than its cost assumed.
	Fields int64
	// Rows is the points, evals and groups that it may read into memory.
	Rows int
}

// Default is the limits of the server.
var Default = Limits{Time: 10 * time.Second, Fields: 2 * guard.MaxCost, Rows: 50_000}

// An Engine runs queries.
type Engine struct {
	limits   Limits
	github   server.GitHub
	schema   *ast.Schema
	executor *executor.Executor
}

type root struct{}

func (root) Query() schema.QueryResolver { return resolve.Root{} }

// New returns an Engine. github, which only the checks use, may be nil.
func New(github server.GitHub, limits Limits) *Engine {
	executable := schema.NewExecutableSchema(schema.Config{Resolvers: root{}})
	e := &Engine{limits, github, executable.Schema(), executor.New(executable)}
	e.executor.SetErrorPresenter(func(ctx context.Context, err error) *gqlerror.Error { return errorsOf(ctx).add(err) })
	e.executor.SetRecoverFunc(func(_ context.Context, cause any) error { return panicked(cause) })
	return e
}

// Schema is what queries are checked against.
func (e *Engine) Schema() *ast.Schema { return e.schema }

// A Reply is the answer to a request that the server did not fail on.
type Reply struct {
	*graphql.Response
	Status int
}

// Refuse answers a request with one error and no data.
func Refuse(status int, err error) Reply {
	return Reply{Response: &graphql.Response{Errors: gqlerror.List{shown(err)}}, Status: status}
}

// Run answers a request from the warehouse alone. Its error is a failure of the server.
func (e *Engine) Run(ctx context.Context, s *store.Snapshot, params *graphql.RawParams) (Reply, error) {
	return e.run(ctx, s, params, nil)
}

func (e *Engine) run(ctx context.Context, s *store.Snapshot, params *graphql.RawParams, answers signoff.GitHub) (Reply, error) {
	if err := guard.CheckLength(params.Query); err != nil {
		return Refuse(http.StatusUnprocessableEntity, err), nil
	}
	ctx = graphql.StartOperationTrace(ctx)
	op, invalid := e.executor.CreateOperationContext(ctx, params)
	if invalid != nil {
		return Reply{Response: &graphql.Response{Errors: invalid[:min(len(invalid), maxErrors)]}, Status: http.StatusUnprocessableEntity}, nil
	}
	op.DisableIntrospection = false
	calls, err := guard.Check(e.schema, op)
	if err != nil {
		return Refuse(http.StatusUnprocessableEntity, err), nil
	}

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx, cancel := context.WithTimeoutCause(ctx, e.limits.Time, refusal.New(refusal.Timeout,
		"the query took more than %s; narrow its filter by model, workload or days, or ask for smaller pages", e.limits.Time))
	defer cancel()
	op.ResolverMiddleware = e.countFields(stop)
	found := &errorList{stop: stop}
	addAnswers := func(ctx context.Context, evidence *signoff.Evidence) { evidence.AskGitHub(ctx, answers) }
	reply := Reply{Status: http.StatusOK}
	reply.Response = e.resolve(resolve.WithRequest(found.attach(ctx), s, e.limits.Rows, addAnswers), op, calls)
	if cause := context.Cause(ctx); cause != nil {
		return Reply{}, cause
	}
	return reply, nil
}

func (e *Engine) resolve(ctx context.Context, op *graphql.OperationContext, calls []guard.Call) *graphql.Response {
	for _, call := range calls {
		if err := resolve.CheckMetricNames(ctx, call.Owner, call.Field, call.Arguments); err != nil {
			return &graphql.Response{Errors: gqlerror.List{errorsOf(ctx).add(err)}}
		}
	}
	respond, ctx := e.executor.DispatchOperation(ctx, op)
	return respond(ctx)
}

// Stopped turns the error of a query that Run ended early into its reply, if a limit ended it.
// Run cannot, because a snapshot whose statement was cancelled must be given up.
func Stopped(err error) (Reply, bool) {
	if refused, found := errors.AsType[*refusal.Error](err); found {
		return Refuse(http.StatusUnprocessableEntity, refused), true
	}
	return Reply{}, false
}

func (e *Engine) countFields(stop context.CancelCauseFunc) graphql.FieldMiddleware {
	var fields atomic.Int64
	return func(ctx context.Context, next graphql.Resolver) (any, error) {
		if fields.Add(1) == e.limits.Fields+1 {
			stop(refusal.New(refusal.TooCostly, "the reply has more than %d fields; ask for smaller pages or fewer fields", e.limits.Fields))
		}
		return next(ctx)
	}
}
