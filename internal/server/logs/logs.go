// Package logs writes the server's structured log, with request ids and without secrets.
package logs

import (
	"context"
	"fmt"
	"io"
	"log/slog"
)

// The formats of the log.
const (
	Text = "text"
	JSON = "json"
)

// RequestIDKey is the context key of a request's id, which is a string.
type RequestIDKey struct{}

// RequestID returns the id of the request that ctx belongs to, or "".
func RequestID(ctx context.Context) string {
	id, _ := ctx.Value(RequestIDKey{}).(string)
	return id
}

// New returns a logger that adds the request id of each record's context, and masks the secrets.
func New(w io.Writer, format string, secrets Secrets) *slog.Logger {
	// Values are masked before they are quoted, which could change how a secret is spelled.
	options := &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		switch a.Value.Kind() {
		case slog.KindString, slog.KindAny:
			return slog.String(a.Key, secrets.Mask(fmt.Sprint(a.Value.Any())))
		case slog.KindTime:
			return slog.Time(a.Key, a.Value.Time().UTC())
		default:
			return a
		}
	}}
	if format == JSON {
		return slog.New(withRequestID{slog.NewJSONHandler(w, options)})
	}
	return slog.New(withRequestID{slog.NewTextHandler(w, options)})
}

type withRequestID struct{ slog.Handler }

func (h withRequestID) Handle(ctx context.Context, record slog.Record) error {
	if id := RequestID(ctx); id != "" {
		record.AddAttrs(slog.String("request_id", id))
	}
	return h.Handler.Handle(ctx, record)
}

func (h withRequestID) WithAttrs(attrs []slog.Attr) slog.Handler {
	return withRequestID{h.Handler.WithAttrs(attrs)}
}

func (h withRequestID) WithGroup(name string) slog.Handler {
	return withRequestID{h.Handler.WithGroup(name)}
}
