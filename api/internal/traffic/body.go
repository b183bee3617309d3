package traffic

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/internal/domain/limits"
)

func bodyLimit(route string) limits.Limit {
	switch route {
	case "/api/v2/runs":
		return limits.Upload
	case "/api/v2/comparisons", "/api/v2/standings":
		return limits.ComparedRows
	}
	return limits.RequestBody
}

// limitBody refuses a body that is declared too large before any of it is read, and cuts off one of unknown length.
func limitBody(c echo.Context) error {
	request := c.Request()
	if request.ContentLength == 0 {
		return nil
	}
	limit := bodyLimit(c.Path())
	if request.ContentLength > limit.Max {
		return echo.NewHTTPError(http.StatusRequestEntityTooLarge, "the body is "+limit.Err().Error())
	}
	request.Body = http.MaxBytesReader(nil, request.Body, limit.Max)
	return nil
}
