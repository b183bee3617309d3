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

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/export"
	"github.com/inferencex/ixw/internal/server/replies"
	"github.com/inferencex/ixw/internal/store"
)

// An Export is what api.ParseExport returns.
type Export export.File

// A Filter is what api.ExportFilters returns: a parameter that narrows a list.
type Filter struct {
	Name, Doc string
	Choices   string // separated by commas, or empty
}

// maxExportTime bounds how long a slow client keeps a snapshot open.
const maxExportTime = 15 * time.Minute

// streamExports answers the requests for a whole list as a file, which bypass the cache.
func (o Options) streamExports(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		list := strings.TrimPrefix(c.Path(), Prefix+"/")
		if export.Lists[list] == 0 || export.Format(c.QueryParam("format")).ContentType() == "" {
			return next(c)
		}
		err := o.sendExport(c, list)
		if errors.Is(err, domain.ErrInvalid) {
			return echo.NewHTTPError(http.StatusBadRequest, err.Error())
		}
		return err
	}
}

func (o Options) sendExport(c echo.Context, list string) error {
	values, err := parseQuery(c.Request().URL.RawQuery)
	if err != nil {
		return err
	}
	file, err := export.Parse(list, values)
	if err != nil {
		return err
	}
	leave, err := o.Cache.Gate.Exports.Enter(c.Request().Context(), 1)
	if err != nil {
		return err
	}
	defer leave()
	ctx, cancel := context.WithTimeout(c.Request().Context(), maxExportTime)
	defer cancel()

	header := http.Header{"Content-Type": {file.Format.ContentType()},
		"Content-Disposition": {fmt.Sprintf(`attachment; filename="%s.%s"`, file.List, file.Format)}}
	if file.Format == export.Parquet {
		c.Request().Header.Del("Accept-Encoding") // It is compressed already.
	}
	// On the primary: a replica cancels long reads, and half a reply cannot be begun again.
	return o.Store.Read(ctx, func(s *store.Snapshot) error {
		version, err := s.Version(ctx)
		if err != nil {
			return err
		}
		return replies.Stream(c, header, fmt.Sprintln(o.Version, version.Everything), func(out io.Writer) error {
			_, err := file.Write(ctx, s, out)
			return err
		})
	})
}
