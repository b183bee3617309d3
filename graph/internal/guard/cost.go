// Package guard refuses a query before it runs: for its size, depth or cost, or for a value that its type does not allow.
package guard

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/lexer"

	"github.com/inferencex/ixw/graph/internal/refusal"
)

// The limits of one query.
const (
	// MaxTokens bounds validation, which compares every pair of fields.
	MaxTokens = 2000
	MaxDepth  = 12
	MaxCost   = 500_000
	MaxPage   = 1000
)

// introspected is the assumed length of the lists that describe the schema.
var introspected = map[string]int{"types": 120, "directives": 8, "fields": 8, "inputFields": 2, "enumValues": 2, "args": 2}

// CheckLength refuses a query of too many tokens. Other faults are left to the parser.
func CheckLength(query string) error {
	tokens := lexer.New(&ast.Source{Input: query})
	for count := 0; count <= MaxTokens; {
		token, unreadable := tokens.ReadToken()
		if unreadable != nil || token.Kind == lexer.EOF {
			return nil //nolint:nilerr // The parser reports it.
		}
		if token.Kind != lexer.Comment {
			count++
		}
	}
	return refusal.New(refusal.TooLarge, "the query has more than %d tokens; split it, or pass long lists as variables", MaxTokens)
}

// A Call is a field of a query that has arguments.
type Call struct {
	Owner, Field string
	Arguments    map[string]any
}

// Check walks a valid operation, and returns its calls.
func Check(schema *ast.Schema, op *graphql.OperationContext) ([]Call, error) {
	w := &walk{schema: schema, op: op}
	err := w.fields(op.Operation.SelectionSet, place{times: 1, page: 1})
	return w.calls, err
}

type walk struct {
	schema *ast.Schema
	op     *graphql.OperationContext
	cost   int
	calls  []Call
}

// A place is where a selection stands in the query.
type place struct {
	path  string
	depth int
	times int // how often it may appear in the reply
	page  int // the length of a connection's nodes and edges
}

// fields stops at the first limit that is passed, so fragments that multiply each other cost no more than MaxCost steps.
func (w *walk) fields(selections ast.SelectionSet, at place) error {
	for _, field := range graphql.CollectFields(w.op, selections, nil) {
		below := place{path: strings.TrimPrefix(at.path+"."+field.Alias, "."), depth: at.depth + 1, page: 1}
		length := costOf(field, "length", 1)
		switch {
		case strings.HasPrefix(field.ObjectDefinition.Name, "__"): // Tools unwrap types many levels deep.
			below.depth, length = at.depth, max(1, introspected[field.Name])
		case field.Name == "nodes" || field.Name == "edges":
			length = at.page
		}
		if below.depth > MaxDepth {
			return refusal.New(refusal.TooDeep, "%s is nested more than %d levels deep; ask for the inner part in a query of its own", below.path, MaxDepth)
		}
		if len(field.Definition.Arguments) > 0 {
			var err error
			if below.page, err = w.call(field, below.path); err != nil {
				return err
			}
		}
		below.times = at.times * length
		if w.cost += at.times*(1+costOf(field, "each", 0)) + costOf(field, "once", 0); w.cost > MaxCost {
			return refusal.New(refusal.TooCostly, "the query's cost passes the limit of %d at %s, which may appear %d times; "+
				"give the lists above it a smaller `first`, ask for fewer fields, or split the query", MaxCost, below.path, at.times)
		}
		if err := w.fields(field.Selections, below); err != nil {
			return err
		}
	}
	return nil
}

// call checks a field's arguments, and returns the size of its page.
func (w *walk) call(field graphql.CollectedField, path string) (page int, err error) {
	arguments, err := w.arguments(field)
	if err != nil {
		return 0, refusal.New(refusal.BadArgument, "%s: %v", path, err)
	}
	w.calls = append(w.calls, Call{field.ObjectDefinition.Name, field.Name, arguments})
	switch page, _ = strconv.Atoi(fmt.Sprint(arguments["first"])); {
	case page < 0:
		return 0, refusal.New(refusal.BadArgument, "%s: first: expected 0 to %d, not %d", path, MaxPage, page)
	case page > MaxPage:
		return 0, refusal.New(refusal.PageTooLarge, "%s: a page holds at most %d items, not %d; pass `pageInfo { endCursor }` as `after` for the next, or use `ixw export`", path, MaxPage, page)
	}
	return max(page, 1), nil
}

// costOf reads one figure of a field's @cost.
func costOf(field graphql.CollectedField, name string, otherwise int) int {
	if directive := field.Definition.Directives.ForName("cost"); directive != nil {
		if argument := directive.Arguments.ForName(name); argument != nil {
			figure, _ := strconv.Atoi(argument.Value.Raw) // The schema is valid.
			return figure
		}
	}
	return otherwise
}
