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

	"github.com/inferencex/ixw/internal/server/replies"
	"github.com/inferencex/ixw/internal/store"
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
	var logs []*store.StoredAttachment
	if err := f.Cache.Read(ctx, func(s *store.Snapshot) (err error) { logs, err = s.ServerLogs(ctx, r.id); return err }); err != nil {
		return err
	}
	i := slices.IndexFunc(logs, func(log *store.StoredAttachment) bool { return r.file == "" || log.Path == r.file })
	if i < 0 {
		return notFound("Not found")
	}
	log, content := logs[i], f.Store.ReadContent(ctx, logs[i].Content)
	fields := map[string]any{"id": r.id}
	switch {
	case r.download:
		return downloadLog(c, r.id, log, content)
	case r.ranged:
		var names table[string]
		for _, log := range logs {
			names.index(log.Path)
		}
		fields["fileName"], fields["files"], fields["offset"], fields["nextOffset"] = log.Path, names.values, r.offset, nil
		if r.offset+r.limit < log.Content.Chars {
			fields["nextOffset"] = r.offset + r.limit
		}
	case log.Content.Bytes > maxWholeLogBytes:
		c.Response().Header().Set("Cache-Control", "no-store")
		return c.JSON(http.StatusRequestEntityTooLarge, map[string]any{"bytes": log.Content.Bytes, "maxBytes": maxWholeLogBytes,
			"error": "The log is too large to send whole; use offset and limit, or download=1"})
	default:
		if r.limit = log.Content.Chars; r.file != "" {
			fields["fileName"] = log.Path
		}
	}
	head := members(fields)
	return replies.Stream(c, jsonHeader, string(log.Content.SHA256)+string(head), func(w io.Writer) error {
		_, _ = fmt.Fprintf(w, `{%s,"serverLog":"`, head)
		err := content.EachPiece(r.offset, r.offset+r.limit, func(piece []byte) error {
			text, _ := json.Marshal(string(piece))
			_, err := w.Write(text[1 : len(text)-1])
			return err
		})
		_, _ = io.WriteString(w, `"}`)
		return err
	})
}

var jsonHeader = http.Header{"Content-Type": {echo.MIMEApplicationJSON}}

func downloadLog(c echo.Context, id int64, log *store.StoredAttachment, content *store.ContentReader) error {
	if log.Content.Bytes > maxDownloadBytes {
		c.Response().Header().Set("Cache-Control", "no-store")
		return c.String(http.StatusRequestEntityTooLarge,
			fmt.Sprintf("The log has %d bytes, and a download at most %d; use offset and limit", log.Content.Bytes, maxDownloadBytes))
	}
	disposition := mime.FormatMediaType("attachment", map[string]string{"filename": fmt.Sprintf("%d-%s", id, path.Base(log.Path))})
	header := http.Header{"Content-Type": {"text/plain; charset=utf-8"}, "Content-Disposition": {disposition}}
	return replies.Stream(c, header, string(log.Content.SHA256), func(w io.Writer) error {
		_, err := io.Copy(w, content.From(0))
		return err
	})
}
