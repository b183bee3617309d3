// Package web serves the review pages: templates, charts drawn on the server
// and a little JavaScript, all embedded. docs/reviews.md describes them.
package web

import (
	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/internal/server"
	"github.com/inferencex/ixw/web/internal/pages"
)

// Register adds the pages, and a Renderer that writes one as a single file.
func Register(e *echo.Echo, services server.Services) error { return pages.Register(e, services) }
