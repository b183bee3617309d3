package server

import (
	"context"
	"errors"
	"log/slog"
	"net/http"

	"github.com/inferencex/ixw/internal/store"
)

// Failure logs an error that the request is not to blame for, and returns what to tell the client.
// The error's own text stays in the log, since it can name hosts and tables.
func Failure(ctx context.Context, err error) (status int, message string) {
	if !errors.Is(ctx.Err(), context.Canceled) { // A client that has gone is nothing to report.
		slog.ErrorContext(ctx, "request failed", "error", err)
	}
	if store.IsUnavailable(err) {
		return http.StatusServiceUnavailable, "The database is unavailable; try again shortly"
	}
	return http.StatusInternalServerError, "Internal server error"
}
