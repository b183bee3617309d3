package mcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
)

// maxGraphQLBytes leaves room for the reply twice, and for the quotes that its text has escaped.
const maxGraphQLBytes = 11_000

var graphQL = &tool{
	name: "graphql",
	description: "Run a GraphQL query, for what no other tool answers: any points, evals, aggregates, effects of a setting, or changes between days. " +
		"Read graphql_schema first. A reply may have 11 kB, so ask for few fields and set first.",
	own: []parameter{
		{Name: "query", Doc: "One operation"},
		{Name: "variables", Kind: "object"},
	},
	required: []string{"query"},
	hint:     "graphql_schema has the fields, the types and example queries.",
	do:       runGraphQL,
}

// runGraphQL goes through GraphQL's own handler, and so through its limits and its cache.
func runGraphQL(ctx context.Context, c call) (*answer, error) {
	variables := json.RawMessage(cmp.Or(c.Get("variables"), "{}"))
	if !json.Valid(variables) || variables[0] != '{' {
		return nil, domain.Invalidf("variables: expected a JSON object")
	}
	body := encode(map[string]any{"query": c.Get("query"), "variables": variables})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "/graphql", strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	reply := &shortReply{header: http.Header{}}
	if err := c.GraphQL.Answer(c.echo.NewContext(request, reply)); err != nil {
		return nil, err
	}
	var got struct {
		Data   json.RawMessage
		Errors []struct {
			Message    string
			Extensions struct{ Code string }
		}
	}
	if reply.size > reply.kept.Len() {
		return nil, replyTooLong(reply.size)
	}
	if err := json.Unmarshal(reply.kept.Bytes(), &got); err != nil {
		return nil, err
	}
	var faults []string
	for _, e := range got.Errors {
		faults = append(faults, e.Extensions.Code+": "+e.Message)
	}
	failure := strings.Join(faults, "; ")
	if len(got.Data) == 0 || string(got.Data) == "null" {
		return nil, domain.Invalidf("%s", failure)
	}
	a := c.answer(block(string(got.Data)), "errors", failure, "data", got.Data)
	if failure != "" {
		a.text = fmt.Sprintf("Some fields failed: %s\n%s", data(failure), a.text)
	}
	if a.size() > maxBytes {
		return nil, replyTooLong(reply.size)
	}
	return a, nil
}

func replyTooLong(size int) error {
	return domain.Invalidf("the reply has %d bytes, which is too long for an answer. Ask for fewer fields, for aggregates, "+
		"or for a smaller page with first, and go on with after and pageInfo { endCursor }", size)
}

// A shortReply keeps the start of a reply, and counts the rest.
type shortReply struct {
	header http.Header
	kept   bytes.Buffer
	size   int
}

func (r *shortReply) Header() http.Header { return r.header }
func (*shortReply) WriteHeader(int)       {}

func (r *shortReply) Write(p []byte) (int, error) {
	r.size += len(p)
	if r.size <= maxGraphQLBytes {
		r.kept.Write(p)
	}
	return len(p), nil
}
