package main

import (
	"cmp"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/server"
	"github.com/inferencex/ixw/web"
)

// printHTML writes an answer's page as one file that needs no server.
func (a *app) printHTML(document server.Document) error {
	e := echo.New()
	if err := web.Register(e, server.Services{Repo: cmp.Or(a.getenv("IXW_REPO"), domain.DefaultRepo)}); err != nil {
		return err
	}
	return e.Renderer.Render(a.stdout, "", document, nil)
}
