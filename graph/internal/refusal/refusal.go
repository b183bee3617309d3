// Package refusal holds the errors that a query is to blame for.
package refusal

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/inferencex/ixw/internal/query"
)

// The values of extensions.code. Clients branch on them, so none may change.
const (
	BadRequest   = "BAD_REQUEST"
	TooLarge     = "TOO_LARGE"
	BadArgument  = "BAD_ARGUMENT"
	BadCursor    = "BAD_CURSOR"
	UnknownName  = "UNKNOWN_NAME"
	NotFound     = "NOT_FOUND"
	PageTooLarge = "PAGE_TOO_LARGE"
	TooDeep      = "TOO_DEEP"
	TooCostly    = "TOO_COSTLY"
	TooManyRows  = "TOO_MANY_ROWS"
	Timeout      = "TIMEOUT"
	// These two are the server's fault.
	Unavailable = "UNAVAILABLE"
	Internal    = "INTERNAL"
)

// An Error has a message that says what to change.
type Error struct {
	Code, Message string
	Suggestions   []string
}

func (e *Error) Error() string { return e.Message }

// New returns an Error.
func New(code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// lists are the fields of Catalog that have all names of a kind.
var lists = map[string]string{"model": "models { key name }", "hardware": "hardware { key }", "framework": "frameworks", "precision": "precisions",
	"decoding method": "specMethods", "metric": "metrics { name }", "eval metric": "evalMetrics { name }"}

var underscored = regexp.MustCompile(`_.`)

// Of returns the refusal within an error, with those of the package query put in GraphQL's terms. It is nil if there is none.
func Of(err error) *Error {
	if unknown, found := errors.AsType[*query.UnknownName](err); found {
		refused := &Error{Code: UnknownName, Message: unknown.Error(), Suggestions: unknown.Near}
		if len(unknown.Near) == 0 {
			refused.Message += fmt.Sprintf("; catalog { %s } lists those there are", lists[unknown.Kind])
		}
		return refused
	}
	if fault, found := errors.AsType[*query.Fault](err); found {
		argument := underscored.ReplaceAllStringFunc(fault.Parameter, func(pair string) string { return strings.ToUpper(pair[1:]) })
		return &Error{Code: BadArgument, Message: argument + ": " + fault.Message}
	}
	refused, _ := errors.AsType[*Error](err)
	return refused
}
