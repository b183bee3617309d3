// Package web serves the review pages.
package web

import (
	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/internal/serving"
)

// Register adds the pages.
func Register(*echo.Echo, serving.Services) error { return nil }
