package v2

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/labstack/echo/v4"
	"golang.org/x/sync/semaphore"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/export"
	"github.com/inferencex/ixw/internal/replies"
	"github.com/inferencex/ixw/internal/store"
)

// An export holds a snapshot, and so a connection, for as long as its client reads.
const (
	maxExports    = 3
	maxExportWait = 20 * time.Second
	maxExportTime = 15 * time.Minute
)

var exportSlots = semaphore.NewWeighted(maxExports)

// streamExports answers the requests for a whole list as a file, which bypass the cache.
func (o Options) streamExports(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		list := strings.TrimPrefix(c.Path(), Prefix+"/")
		if exportableLists[list] == nil || c.Request().URL.RawQuery == "" || export.Format(c.QueryParam("format")).ContentType() == "" {
			return next(c)
		}
		file, err := ParseExport(c.Request().Context(), list, c.Request().URL.RawQuery)
		if err == nil {
			err = o.sendExport(c, file)
		}
		if errors.Is(err, domain.ErrInvalid) {
			return echo.NewHTTPError(http.StatusBadRequest, err.Error())
		}
		return err
	}
}

func (o Options) sendExport(c echo.Context, file *Export) error {
	waiting, stopWaiting := context.WithTimeout(c.Request().Context(), maxExportWait)
	defer stopWaiting()
	if exportSlots.Acquire(waiting, 1) != nil {
		c.Response().Header().Set("Retry-After", "10")
		return echo.NewHTTPError(http.StatusTooManyRequests, fmt.Sprintf("%d exports are under way; try again shortly", maxExports))
	}
	defer exportSlots.Release(1)
	ctx, cancel := context.WithTimeout(c.Request().Context(), maxExportTime)
	defer cancel()

	// On the primary: a replica cancels long reads, and half a reply cannot be begun again.
	d := &download{c: c, file: file}
	err := o.Store.Read(ctx, func(s *store.Snapshot) error { _, err := file.Write(ctx, s, d); return err })
	if err != nil {
		return err
	}
	d.begin()
	return d.finish()
}

// A download sends its headers with its first byte, so that an earlier failure still gets a problem document.
// A later one breaks the connection.
type download struct {
	c      echo.Context
	file   *Export
	body   io.Writer
	finish func() error
}

func (d *download) Write(p []byte) (int, error) {
	d.begin()
	return d.body.Write(p)
}

func (d *download) begin() {
	if d.body != nil {
		return
	}
	response, format := d.c.Response(), d.file.Format
	response.Header().Set("Content-Type", format.ContentType())
	response.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="%s.%s"`, d.file.List, format))
	response.Header().Set("Cache-Control", "no-store")
	if d.body, d.finish = response, func() error { return nil }; format != export.Parquet { // That is compressed already.
		d.body, d.finish = replies.Compress(response, d.c.Request())
	}
	response.WriteHeader(http.StatusOK)
}
