package domain

import (
	"errors"
	"fmt"
)

// The kinds of error that a presenter turns into a status or an exit code.
var (
	ErrNotFound = errors.New("not found")
	ErrInvalid  = errors.New("invalid")
)

type kindError struct {
	kind error
	text string
}

func (e kindError) Error() string { return e.text }
func (e kindError) Unwrap() error { return e.kind }

// NotFoundf returns an ErrNotFound whose text is fit to show to a user.
func NotFoundf(format string, args ...any) error {
	return kindError{ErrNotFound, fmt.Sprintf(format, args...)}
}

// Invalidf returns an ErrInvalid whose text is fit to show to a user.
func Invalidf(format string, args ...any) error {
	return kindError{ErrInvalid, fmt.Sprintf(format, args...)}
}
