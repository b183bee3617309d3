package v1

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/internal/query/serverlog"
	"github.com/inferencex/ixw/internal/server/replies"
)

const (
	maxWholeLogBytes = 16 << 20
	maxDownloadBytes = 512 << 20
	maxLogOffset     = 2_000_000_000
	maxLogLimit      = 262_144
	maxFileNameChars = 1024
)

type logRequest struct {
	id               int64
	file             string
	ranged, download bool
	offset, limit    int64 // in characters
}

func readLogRequest(query url.Values) (r logRequest, err error) {
	if r.id, err = pointID(query); err != nil {
		return r, err
	}
	r.file, r.ranged, r.download = query.Get("file"), query.Has("offset") || query.Has("limit"), query.Has("download")
	offset, offsetIsWhole := parseWhole(cmp.Or(query.Get("offset"), "0"))
	r.limit, _ = parseWhole(cmp.Or(query.Get("limit"), "65536"))
	switch r.offset = offset; {
	case query.Has("file") && (r.file == "" || utf8.RuneCountInString(r.file) > maxFileNameChars || strings.ContainsRune(r.file, 0)):
		return r, badRequest("file is invalid")
	case r.download && (query.Get("download") != "1" || r.ranged):
		return r, badRequest("download must be 1 and cannot be combined with offset or limit")
	case !offsetIsWhole || offset < 0 || offset > maxLogOffset || r.limit < 1 || r.limit > maxLogLimit:
		return r, badRequest(fmt.Sprintf("offset must be 0-%d; limit must be 1-%d", maxLogOffset, maxLogLimit))
	}
	return r, nil
}

func (f files) serverLog(c echo.Context) error {
	ctx := c.Request().Context()
	r, err := readLogRequest(c.QueryParams())
	if err != nil {
		return err
	}
	logs, err := f.logsOf(ctx, r.id)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(logs, func(log serverlog.File) bool { return r.file == "" || log.Name == r.file })
	if i < 0 {
		return notFound("Not found")
	}
	log := logs[i]
	switch {
	case r.download:
		return f.downloadLog(c, r.id, log)
	case !r.ranged:
		return f.wholeLog(c, r, log)
	}
	text, more, err := log.Range(ctx, f.Store, r.offset, r.limit)
	if err != nil {
		return err
	}
	fields := map[string]any{"id": r.id, "fileName": log.Name, "files": logNames(logs), "serverLog": text, "offset": r.offset, "nextOffset": nil}
	if more {
		fields["nextOffset"] = r.offset + r.limit
	}
	return sendJSON(c, fields)
}

func (f files) wholeLog(c echo.Context, r logRequest, log serverlog.File) error {
	if log.Content.Bytes > maxWholeLogBytes {
		c.Response().Header().Set("Cache-Control", "no-store")
		return c.JSON(http.StatusRequestEntityTooLarge, map[string]any{"bytes": log.Content.Bytes, "maxBytes": maxWholeLogBytes,
			"error": "The log is too large to send whole; use offset and limit, or download=1"})
	}
	fields := map[string]any{"id": r.id}
	if r.file != "" {
		fields["fileName"] = log.Name
	}
	head := members(fields)
	return replies.Stream(c, jsonHeader, maskedVersion(log)+string(head), func(w io.Writer) error {
		_, _ = fmt.Fprintf(w, `{%s,"serverLog":"`, head)
		err := log.EachPiece(c.Request().Context(), f.Store, func(piece []byte) error {
			text, _ := json.Marshal(string(piece))
			_, err := w.Write(text[1 : len(text)-1])
			return err
		})
		_, _ = io.WriteString(w, `"}`)
		return err
	})
}

// maskedVersion differs from the file's hash, so that no cache goes on serving an unmasked copy.
func maskedVersion(log serverlog.File) string { return "masked " + string(log.Content.SHA256) }

func (f files) downloadLog(c echo.Context, id int64, log serverlog.File) error {
	if log.Content.Bytes > maxDownloadBytes {
		c.Response().Header().Set("Cache-Control", "no-store")
		return c.String(http.StatusRequestEntityTooLarge,
			fmt.Sprintf("The log has %d bytes, and a download at most %d; use offset and limit", log.Content.Bytes, maxDownloadBytes))
	}
	disposition := mime.FormatMediaType("attachment", map[string]string{"filename": fmt.Sprintf("%d-%s", id, path.Base(log.Name))})
	header := http.Header{"Content-Type": {"text/plain; charset=utf-8"}, "Content-Disposition": {disposition}}
	return replies.Stream(c, header, maskedVersion(log), func(w io.Writer) error {
		return log.EachPiece(c.Request().Context(), f.Store, func(piece []byte) error {
			_, err := w.Write(piece)
			return err
		})
	})
}
