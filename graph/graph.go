// Package graph serves the warehouse over GraphQL.
package graph

import (
	"embed"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/graph/internal/engine"
	"github.com/inferencex/ixw/graph/internal/explorer"
	"github.com/inferencex/ixw/internal/server"
)

//go:embed queries
var queries embed.FS

// Register adds /graphql, which answers queries and shows GraphiQL to a GET that has none.
func Register(e *echo.Echo, services server.Services) error {
	page, err := explorer.Page(queries)
	if err != nil {
		return err
	}
	running := engine.New(services.GitHub, engine.Default)
	answer := running.Handler(services.Cache)
	if services.GraphQL != nil {
		*services.GraphQL = server.GraphQL{Answer: answer, Schema: running.Schema(), Examples: queries}
	}
	reads := []string{http.MethodGet, http.MethodHead}
	e.POST("/graphql", answer)
	e.Match(reads, "/graphql", func(c echo.Context) error {
		if c.QueryParams().Has("query") {
			return answer(c)
		}
		return page(c)
	})
	e.Match(reads, explorer.AssetRoute, explorer.ServeAsset)
	return nil
}
