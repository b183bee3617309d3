package v1

import (
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/api/internal/admin"
)

// invalidate answers the producer's ingest job as it expects. There is nothing to purge: replies follow the data by themselves.
func invalidate(token admin.Token) echo.HandlerFunc {
	return func(c echo.Context) error {
		c.Response().Header().Set("Cache-Control", "no-store")
		if !token.Admits(c.Request().Header.Get("Authorization")) {
			return c.String(http.StatusUnauthorized, "Unauthorized")
		}
		query, reply := c.QueryParams(), map[string]any{"invalidated": true}
		switch scope := query.Get("scope"); {
		case scope == "":
			reply["blobsDeleted"] = 0
		case slices.Contains([]string{"collectivex", "operatorx", "video"}, scope):
			reply["scope"] = scope
		default:
			return c.JSON(http.StatusBadRequest, badRequest("unknown scope"))
		}
		immediate, err := parseSwitch(query, "immediate")
		if err != nil {
			return c.JSON(http.StatusBadRequest, err)
		}
		if query.Get("immediate") != "" {
			reply["immediate"] = immediate
		}
		return c.JSON(http.StatusOK, reply)
	}
}
