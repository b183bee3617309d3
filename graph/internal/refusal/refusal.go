// Package refusal holds the errors that a query is to blame for.
package refusal

import (
	"fmt"

	"github.com/inferencex/ixw/internal/domain"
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

// Unknown refuses a name, and suggests the nearest known ones. list is the field of Catalog that has them all.
func Unknown(kind, name string, known []string, list string) error {
	near := domain.Near(name, known)
	hint := domain.DidYouMean(near)
	if hint == "" {
		hint = fmt.Sprintf("; catalog { %s } lists those there are", list)
	}
	return &Error{UnknownName, fmt.Sprintf("unknown %s %q%s", kind, name, hint), near}
}
