package pages

import (
	"bytes"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/csvfile"
)

// offers refuses a format that the page does not have. A page that tells of a failure does so in any case.
func (p *page) offers(format string) error {
	switch {
	case format == "" || p.status != 0 || p.redirect != "", format == "csv" && p.table != nil, format == "json" && p.json != nil:
		return nil
	case p.table == nil:
		return domain.NotFoundf("format: there is no file while some of this page's data is missing")
	case p.json == nil:
		return domain.Invalidf("format: expected csv, got %q; the page links to its JSON", format)
	}
	return domain.Invalidf("format: expected csv or json, got %q", format)
}

func sendFile(c echo.Context, format string, p *page) error {
	for _, name := range p.Narrowing.Ignored { // Released addresses must keep their answer, so this is no refusal.
		c.Response().Header().Add("Ignored-Filter", name)
	}
	if format == "json" {
		return c.JSON(http.StatusOK, p.json)
	}
	t := p.table()
	var out bytes.Buffer
	if err := csvfile.Write(&out, t.header, t.rows); err != nil {
		return err
	}
	c.Response().Header().Set("Content-Disposition", `attachment; filename="`+t.name+`.csv"`)
	return c.Blob(http.StatusOK, csvfile.ContentType, out.Bytes())
}
