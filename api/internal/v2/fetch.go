package v2

import (
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/jobs/demand"
	"github.com/inferencex/ixw/internal/server/replies"
)

var fetchingRoutes = []string{Prefix + "/runs/:id/comparison", Prefix + "/runs/:id/checks", Prefix + "/runs/:id/standing"}

// fetchFirst has the run of those routes fetched, if it is unknown, before the reply's snapshot is taken.
func fetchFirst(fetcher *demand.Fetcher) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			if fetcher == nil || !slices.Contains(fetchingRoutes, c.Path()) {
				return next(c)
			}
			id, _, err := domain.ParseRunReference(c.Param("id"))
			if err != nil {
				return next(c) // The route reports it.
			}
			if err = fetcher.Ensure(c.Request().Context(), []int64{id}); err == nil {
				return next(c)
			}
			failure := demand.FailureOf(err)
			if failure == demand.Ours {
				return err
			}
			replies.SetRetryAfter(c.Response().Header(), err)
			return Problem(c, failure.Status(), "not stored, and could not be fetched from GitHub: "+err.Error())
		}
	}
}

// Problem answers with an RFC 9457 problem document, where huma does not.
func Problem(c echo.Context, status int, detail string) error {
	c.Response().Header().Set("Content-Type", "application/problem+json")
	return c.JSON(status, map[string]any{"title": http.StatusText(status), "status": status, "detail": detail})
}
