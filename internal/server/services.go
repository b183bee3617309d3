// Package server holds what the server hands to each of its presenters: the REST routes, GraphQL, MCP and the pages.
package server

import (
	"context"
	"io/fs"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/jobs/demand"
	"github.com/inferencex/ixw/internal/review/signoff"
	"github.com/inferencex/ixw/internal/server/replies"
	"github.com/inferencex/ixw/internal/store"
)

// GitHub is what presenters ask of it directly.
type GitHub interface {
	signoff.GitHub
	NewestRelease(ctx context.Context, repo string, commits []string) (*domain.Release, error)
	Quota() (limit, remaining int, reset time.Time)
}

// GraphQL is what that presenter lends to MCP, which offers its queries too.
type GraphQL struct {
	Answer   echo.HandlerFunc
	Schema   *ast.Schema
	Examples fs.FS
}

// Services is what a presenter works with.
type Services struct {
	Store *store.Store
	Cache *replies.Cache
	// Both are nil without a GitHub token.
	GitHub  GitHub
	Fetcher *demand.Fetcher
	// GraphQL, if set, is filled in when that presenter is registered.
	GraphQL *GraphQL

	Repo string // the producer's, as "owner/name"
	// PublicURL is the base of links that are read elsewhere, with no final slash.
	PublicURL string
	// Demo says that the database holds the example runs.
	Demo bool
}
