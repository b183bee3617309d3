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
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/internal/domain/limits"
	"github.com/inferencex/ixw/internal/server"
	"github.com/inferencex/ixw/internal/server/admission"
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
// The lane bounds these files in total.
func spoolBody(api huma.API, limit limits.Limit, lane *admission.Lane) func(huma.Context, func(huma.Context)) {
	return func(ctx huma.Context, next func(huma.Context)) {
		declared := humaecho.UnwrapV4(ctx).Request().ContentLength
		if declared < 0 {
			declared = limit.Max
		}
		leave, err := lane.Enter(ctx.Context(), declared)
		if err != nil {
			ctx.SetHeader("Connection", "close") // or net/http would wait for the body before it answers
			writeFailure(api, ctx, err)
			return
		}
		defer leave()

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

// takingResults has add register an operation as one whose body is results that are not stored.
func (o Options) takingResults(api huma.API, operation huma.Operation, add func(huma.Operation)) {
	body := &huma.RequestBody{Required: true, Description: "Rows as in agg_bmk.json or agg_eval_all.json, a load client's output, or a zipped folder of either",
		Content: map[string]*huma.MediaType{zipType: zipContent()}}
	operation.Method, operation.RequestBody = http.MethodPost, body
	operation.Errors = append(operation.Errors, http.StatusRequestEntityTooLarge)
	operation.Middlewares = huma.Middlewares{spoolBody(api, limits.ComparedRows, o.Cache.Gate.Posts), o.inSnapshotByBodySize(api)}
	add(operation)
	// Described only now, since huma itself would read a body that is registered as JSON.
	body.Content["application/json"] = &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeArray, Items: &huma.Schema{Type: huma.TypeObject}}}
}

// inSnapshotByBodySize runs an operation as a cached one is run, but keeps nothing. It follows spoolBody.
func (o Options) inSnapshotByBodySize(api huma.API) func(huma.Context, func(huma.Context)) {
	const mostOfMedium = 2 << 20
	return func(ctx huma.Context, next func(huma.Context)) {
		size := admission.Medium
		if spooledBody(ctx.Context()).Size() > mostOfMedium {
			size = admission.Large
		}
		c := humaecho.UnwrapV4(ctx)
		err := o.Cache.Answer(c, size, func(echo.Context) error {
			next(ctx)
			return nil
		})
		if err != nil && !c.Response().Committed {
			writeFailure(api, ctx, err)
		}
	}
}

func writeFailure(api huma.API, ctx huma.Context, err error) {
	status, message := server.Failure(ctx.Context(), err)
	_ = huma.WriteErr(api, ctx, status, message)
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
