package server

import (
	"context"
	"errors"
	"log/slog"
	"net/http"

	"github.com/inferencex/ixw/internal/server/admission"
	"github.com/inferencex/ixw/internal/store"
)

// Failure returns what to tell the client of an error that its request is not to blame for.
// The error's own text stays in the log, since it can name hosts and tables.
func Failure(ctx context.Context, err error) (status int, message string) {
	switch {
	case errors.Is(err, admission.ErrOverShare):
		return http.StatusTooManyRequests, "This client has too many requests under way; try again shortly"
	case errors.Is(err, admission.ErrBusy):
		return http.StatusServiceUnavailable, "The server is busy; try again shortly"
	}
	if !errors.Is(ctx.Err(), context.Canceled) { // A client that has gone is nothing to report.
		slog.ErrorContext(ctx, "request failed", "error", err)
	}
	if store.IsUnavailable(err) {
		return http.StatusServiceUnavailable, "The database is unavailable; try again shortly"
	}
	return http.StatusInternalServerError, "Internal server error"
}
