package v2

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"os"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inferencex/ixw/internal/domain/limits"
	"github.com/inferencex/ixw/internal/spool"
)

const zipType = "application/zip"

func zipContent() *huma.MediaType {
	return &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}
}

type bodyKey struct{}

// spooledBody returns what spoolBody has received.
func spooledBody(ctx context.Context) *io.SectionReader {
	body, _ := ctx.Value(bodyKey{}).(*io.SectionReader)
	return body
}

// spoolBody receives a large body into a temporary file, so that memory grows neither with its size nor with the number of senders.
func spoolBody(api huma.API, limit limits.Limit) func(huma.Context, func(huma.Context)) {
	return func(ctx huma.Context, next func(huma.Context)) {
		file, err := spool.New()
		var size int64
		if err == nil {
			defer func() { _ = file.Close() }()
			size, err = io.Copy(file, http.MaxBytesReader(nil, io.NopCloser(ctx.BodyReader()), limit.Max))
		}
		switch {
		case err != nil:
			status, message := bodyFailure(ctx.Context(), err, limit)
			_ = huma.WriteErr(api, ctx, status, message)
		case size == 0:
			_ = huma.WriteErr(api, ctx, http.StatusBadRequest, "request body is required")
		default:
			next(huma.WithValue(ctx, bodyKey{}, io.NewSectionReader(file, 0, size)))
		}
	}
}

func bodyFailure(ctx context.Context, err error, limit limits.Limit) (status int, message string) {
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	_, ofTheDisk := errors.AsType[*fs.PathError](err)
	switch {
	case tooLarge:
		return http.StatusRequestEntityTooLarge, "the body is " + limit.Err().Error()
	case errors.Is(err, os.ErrDeadlineExceeded):
		return http.StatusRequestTimeout, "the body arrived too slowly"
	case ofTheDisk:
		slog.ErrorContext(ctx, "a request's body cannot be kept in TMPDIR", "error", err)
		return http.StatusServiceUnavailable, "The server has no room for the body; try again shortly"
	}
	return http.StatusBadRequest, "the body is cut short or damaged"
}
