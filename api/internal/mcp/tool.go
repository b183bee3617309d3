package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"runtime/debug"

	"github.com/labstack/echo/v4"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/jobs/demand"
	"github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/server"
	"github.com/inferencex/ixw/internal/server/replies"
	"github.com/inferencex/ixw/internal/store"
)

// A tool is one job that an agent can have done.
type tool struct {
	name, description string
	filters           query.List // whose parameters it takes beside its own
	own               []parameter
	required          []string
	// parts names the lists of its answer that can be paged through.
	parts []string
	// hint says what to try after a refusal.
	hint string
	do   func(context.Context, call) (*answer, error)
}

// A call is one use of a tool.
type call struct {
	server.Services
	echo *echo.Echo

	url.Values // the arguments, as text
	filter     query.Filter
	paging     paging
}

func (t *tool) describe() *sdk.Tool {
	properties := object{}
	for _, p := range t.parameters() {
		properties = append(properties, p.Name, p.schema())
	}
	return &sdk.Tool{Name: t.name, Description: t.description,
		Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true},
		InputSchema: object{"type", "object", "properties", properties, "required", t.required, "additionalProperties", false}}
}

func (t *tool) respond(ctx context.Context, c call, arguments json.RawMessage) *sdk.CallToolResult {
	a, err := t.run(ctx, c, arguments)
	if err == nil {
		return a.result()
	}
	var text string
	if errors.Is(err, domain.ErrInvalid) || errors.Is(err, domain.ErrNotFound) {
		text = fmt.Sprintf("%s\nNext: %s\n%s", clip(domain.Plain(err.Error()), longestError), t.hint, errorNotice)
	} else {
		_, text = server.Failure(ctx, err)
		text += ".\nNext: the arguments are not at fault. Call again in a few seconds, or ask for less."
	}
	return &sdk.CallToolResult{IsError: true, Content: []sdk.Content{&sdk.TextContent{Text: text}}}
}

func (t *tool) run(ctx context.Context, c call, arguments json.RawMessage) (a *answer, err error) {
	defer func() { // The SDK calls from a goroutine that no request's recovery covers.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	c.Values, err = t.read(arguments)
	if err != nil {
		return nil, err
	}
	c.filter, err = query.Parse(t.filters, c.Values)
	if err != nil {
		return nil, err
	}
	c.paging, err = c.readPaging(t.parts)
	if err != nil {
		return nil, err
	}
	return t.do(ctx, c)
}

// A reader builds an answer from one snapshot. It may be called again, as any admitted work.
type reader func(context.Context, *store.Snapshot, call) (*answer, error)

// admitted runs it under the limits of any other reply.
func (read reader) admitted(ctx context.Context, c call) (a *answer, err error) {
	err = c.Cache.Work(ctx, func(ctx context.Context, s *store.Snapshot) (err error) {
		ctx, cancel := context.WithTimeout(ctx, replies.BuildTimeout)
		defer cancel()
		a, err = read(ctx, s, c)
		return err
	})
	return a, err
}

// fetchRun reads the argument "run", and has that run fetched if it is unknown.
func (c call) fetchRun(ctx context.Context) (id int64, attempt int, err error) {
	id, attempt, err = domain.ParseRunReference(c.Get("run"))
	if err != nil {
		return 0, 0, domain.Invalidf("run: %v", err)
	}
	if c.Fetcher != nil {
		err = c.Fetcher.Ensure(ctx, []int64{id})
	}
	if err != nil && demand.FailureOf(err) != demand.Ours {
		err = domain.NotFoundf("run %d is not stored, and could not be fetched from GitHub: %v", id, err)
	}
	return id, attempt, err
}

// link is the address of one of our pages, or "" if the server does not know its own.
func (c call) link(path string) string {
	if c.PublicURL == "" {
		return ""
	}
	return c.PublicURL + path
}

// checkNames tells a slip in the filter from one that merely finds nothing.
func (c call) checkNames(ctx context.Context, s *store.Snapshot) error {
	if key := c.filter.Get("config_key"); key != "" {
		if err := s.CheckConfigKey(ctx, key); err != nil {
			return err
		}
	}
	return c.filter.CheckNames(ctx, s)
}
