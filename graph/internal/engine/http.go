package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"

	"github.com/99designs/gqlgen/graphql"
	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/graph/internal/refusal"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/server"
	"github.com/inferencex/ixw/internal/server/admission"
	"github.com/inferencex/ixw/internal/server/replies"
)

const maxBody = 128 << 10

// Handler answers GET and POST from the reply cache.
func (e *Engine) Handler(cache *replies.Cache) echo.HandlerFunc {
	return func(c echo.Context) error {
		asked := negotiate(c.Request())
		params, status, err := readParams(c.Request())
		if err != nil {
			return asked.send(c, Refuse(status, err))
		}
		ctx := c.Request().Context()
		err = e.answer(c, cache, params)
		if reply, stopped := Stopped(err); stopped {
			return asked.send(c, reply)
		}
		if err == nil || c.Response().Committed {
			return err
		}
		status, message := server.Failure(ctx, err)
		code := refusal.Unavailable
		if status == http.StatusInternalServerError {
			code = refusal.Internal
		}
		return asked.send(c, Refuse(status, &refusal.Error{Code: code, Message: message}))
	}
}

// answer runs a query. One that turns out to need GitHub is run again with its answers, which are fetched between the two snapshots.
func (e *Engine) answer(c echo.Context, cache *replies.Cache, params *graphql.RawParams) error {
	original := c.Request()
	keyed, err := asAddress(original, params)
	if err != nil {
		return err
	}
	c.SetRequest(keyed)
	defer c.SetRequest(original)

	err = cache.Middleware(e.respondAlone)(c)
	need, needsGitHub := errors.AsType[*needOfGitHub](err)
	if !needsGitHub {
		return err
	}
	// The checks say what is missing if GitHub takes longer.
	asking, cancel := context.WithTimeout(original.Context(), e.limits.Time/2)
	defer cancel()
	answers := server.FetchPullRequests(asking, e.github, need.runs)
	return cache.Answer(c, admission.Small, func(c echo.Context) error {
		reply, err := e.runAddress(c, answers)
		if err != nil {
			return err
		}
		return mediaIn(c).send(c, reply)
	})
}

// asAddress returns a request whose address holds the query, however that was sent, and the type of its reply.
func asAddress(r *http.Request, params *graphql.RawParams) (*http.Request, error) {
	variables, err := json.Marshal(params.Variables)
	if err != nil {
		return nil, err
	}
	keyed := r.Clone(r.Context())
	keyed.URL.RawQuery = url.Values{
		"query":         {params.Query},
		"operationName": {params.OperationName},
		"variables":     {string(variables)},
		"media":         {string(negotiate(r))},
	}.Encode()
	if keyed.Method == http.MethodPost {
		keyed.Header.Del("If-None-Match")
	}
	return keyed, nil
}

func mediaIn(c echo.Context) media { return media(c.Request().URL.Query().Get("media")) }

// A needOfGitHub ends a query whose checks want the pull requests of some runs.
type needOfGitHub struct{ runs []domain.Record }

func (*needOfGitHub) Error() string { return "the query needs answers from GitHub" }

// respondAlone answers from the warehouse, or returns a needOfGitHub.
func (e *Engine) respondAlone(c echo.Context) error {
	unanswered := &server.PullRequests{}
	reply, err := e.runAddress(c, unanswered)
	if err != nil {
		return err
	}
	if runs := unanswered.Wanted(); len(runs) > 0 {
		return &needOfGitHub{runs: runs}
	}
	return mediaIn(c).send(c, reply)
}

func (e *Engine) runAddress(c echo.Context, answers *server.PullRequests) (Reply, error) {
	params := new(graphql.RawParams)
	if err := fromQuery(c.Request().URL.Query(), params); err != nil {
		return Reply{}, err
	}
	ctx := c.Request().Context()
	if e.github == nil {
		return e.Run(ctx, replies.Snapshot(ctx), params)
	}
	return e.run(ctx, replies.Snapshot(ctx), params, answers)
}

func readParams(r *http.Request) (params *graphql.RawParams, status int, err error) {
	const expected = `expected JSON such as {"query": "{ runs { totalCount } }", "variables": {}}`
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBody+1))
	switch params = new(graphql.RawParams); {
	case len(body) > maxBody || len(r.URL.RawQuery) > maxBody:
		return nil, http.StatusRequestEntityTooLarge, refusal.New(refusal.TooLarge, "the request is larger than %d KiB", maxBody>>10)
	case err != nil:
	case r.Method == http.MethodPost:
		err = decode(body, params)
	default:
		err = fromQuery(r.URL.Query(), params)
	}
	if err != nil {
		return nil, http.StatusBadRequest, refusal.New(refusal.BadRequest, "%s: %v", expected, err)
	}
	if params.Query == "" {
		return nil, http.StatusBadRequest, refusal.New(refusal.BadRequest, "there is no query: %s", expected)
	}
	return params, 0, nil
}

func fromQuery(query url.Values, params *graphql.RawParams) error {
	params.Query, params.OperationName = query.Get("query"), query.Get("operationName")
	if variables := query.Get("variables"); variables != "" {
		return decode([]byte(variables), &params.Variables)
	}
	return nil
}

// decode keeps numbers as they are written, so that an id is not rounded.
func decode(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(into)
}
