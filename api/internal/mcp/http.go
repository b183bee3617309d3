// Package mcp serves coding agents at /mcp, over the Model Context Protocol's streamable HTTP.
// Each tool maps its arguments onto query and review, and words the result within a model's context.
package mcp

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/labstack/echo/v4"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/inferencex/ixw/internal/domain/limits"
	"github.com/inferencex/ixw/internal/server"
)

// Path is the one route.
const Path = "/mcp"

const instructions = `ixw holds the results of InferenceX, the open benchmark of LLM inference. Every tool only reads.
A run is one GitHub Actions sweep, and official runs are published. A config key names a recipe, such as qwen3.5-fp8-h100-sglang-mtp.
A curve is one model, hardware, framework, precision and workload; a line is one topology on it; a point is one concurrency (conc) of a line.
To review a pull request: find_runs with pr, then compare_run and check_run. Use graphql for what no other tool answers.
` + dataNotice

var tools = []*tool{compareRun, checkRun, findRuns, getBaseline, getHistory, rankHardware, listAlerts, staleRecipes, searchLog, graphQL, graphQLSchema}

// Register adds the route. It keeps no sessions, so any server of several can answer any request.
func Register(e *echo.Echo, services server.Services, version string) {
	s := sdk.NewServer(&sdk.Implementation{Name: "ixw", Version: version}, &sdk.ServerOptions{
		Instructions: instructions,
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}, // The list never changes, so nobody needs a stream.
	})
	for _, t := range tools {
		s.AddTool(t.describe(), func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return t.respond(ctx.Value(requestKey{}).(context.Context), call{Services: services, echo: e}, request.Params.Arguments), nil
		})
	}
	protocol := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return s }, &sdk.StreamableHTTPOptions{
		Stateless:    true,
		JSONResponse: true,
		// A proxy on the same machine passes on its public host name. Any page may read a public server, and a private one asks for its token.
		DisableLocalhostProtection: true,
	})
	e.POST(Path, func(c echo.Context) error {
		request := c.Request()
		body, err := readOneMessage(request.Body)
		if err != nil {
			return err
		}
		request = request.WithContext(context.WithValue(request.Context(), requestKey{}, request.Context()))
		request.Body = io.NopCloser(bytes.NewReader(body))
		protocol.ServeHTTP(c.Response(), request)
		return nil
	})
}

// requestKey holds the request's own context. The SDK's does not end when a client of an older protocol leaves.
type requestKey struct{}

// readOneMessage refuses a batch, whose thousands of calls would count as one against the limit of requests.
func readOneMessage(from io.Reader) ([]byte, error) {
	body, err := io.ReadAll(from)
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case tooLarge:
		return nil, echo.NewHTTPError(http.StatusRequestEntityTooLarge, "the body is "+limits.RequestBody.Err().Error())
	case err != nil:
		return nil, echo.NewHTTPError(http.StatusBadRequest, "the body is incomplete")
	case bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")):
		return nil, echo.NewHTTPError(http.StatusBadRequest, "send each JSON-RPC message in a request of its own")
	}
	return body, nil
}
