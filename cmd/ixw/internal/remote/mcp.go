package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// InProcess is a server that this process answers itself, with no socket.
func InProcess(handler http.Handler) *Server {
	serve := roundTripper(func(request *http.Request) (*http.Response, error) {
		reply := httptest.NewRecorder()
		handler.ServeHTTP(reply, request)
		return reply.Result(), nil
	})
	return &Server{base: &url.URL{Scheme: "http", Host: "ixw", Path: "/api/v2"}, client: &http.Client{Transport: serve}}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (r roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return r(request) }

// RelayTools offers the tools of the server's /mcp on stdin and stdout, until stdin or ctx ends.
func (s *Server) RelayTools(ctx context.Context) error {
	var relay *mcp.Server
	err := s.inSession(ctx, func(session *mcp.ClientSession) error {
		listed, err := session.ListTools(ctx, nil)
		if err != nil {
			return err
		}
		own := session.InitializeResult()
		relay = mcp.NewServer(own.ServerInfo, &mcp.ServerOptions{Instructions: own.Instructions, Capabilities: own.Capabilities})
		for _, tool := range listed.Tools {
			relay.AddTool(tool, s.callTool)
		}
		return nil
	})
	if err != nil {
		return err
	}
	err = relay.Run(ctx, &mcp.StdioTransport{})
	if ctx.Err() != nil {
		return nil //nolint:nilerr // A signal is how many clients end their servers.
	}
	return err
}

func (s *Server) callTool(ctx context.Context, request *mcp.CallToolRequest) (result *mcp.CallToolResult, _ error) {
	call := &mcp.CallToolParams{Name: request.Params.Name, Arguments: request.Params.Arguments}
	err := s.inSession(ctx, func(session *mcp.ClientSession) (err error) {
		result, err = session.CallTool(ctx, call)
		return err
	})
	if err != nil {
		result = &mcp.CallToolResult{}
		result.SetError(fmt.Errorf("%w\nNext: call again in a few seconds. If this lasts, tell your user", err))
	}
	return &mcp.CallToolResult{Content: result.Content, StructuredContent: result.StructuredContent, IsError: result.IsError}, nil
}

// inSession connects anew each time, so that no failure outlasts a restart of the server.
func (s *Server) inSession(ctx context.Context, work func(*mcp.ClientSession) error) error {
	transport := &mcp.StreamableClientTransport{Endpoint: s.base.JoinPath("../../mcp").String(), DisableStandaloneSSE: true,
		HTTPClient: &http.Client{Timeout: timeout, Transport: roundTripper(s.sendOrExplain)}}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "ixw mcp", Version: "1"}, nil).Connect(ctx, transport, nil)
	if err == nil {
		err = errors.Join(work(session), session.Close())
	}
	if failed, found := errors.AsType[*url.Error](err); found {
		return failed.Err // without the URL, which may hold a password
	}
	return err
}

// sendOrExplain keeps the server's words for a refusal, which the SDK would drop.
func (s *Server) sendOrExplain(request *http.Request) (*http.Response, error) {
	response, err := s.client.Transport.RoundTrip(request)
	if err != nil {
		return nil, fmt.Errorf("IXW_SERVER: no answer from %s: %w", s.base.Host, err)
	}
	if response.StatusCode < http.StatusBadRequest {
		return response, nil
	}
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20)) // The status says enough without it.
	return nil, s.refusal(response.StatusCode, body)
}
