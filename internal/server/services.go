// Package server holds what the server hands to each of its presenters: the REST routes, GraphQL and the pages.
package server

import (
	"context"
	"time"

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

// Services is what a presenter works with.
type Services struct {
	Store *store.Store
	Cache *replies.Cache
	// Both are nil without a GitHub token.
	GitHub  GitHub
	Fetcher *demand.Fetcher

	Repo string // the producer's, as "owner/name"
	// PublicURL is the base of links that are read elsewhere, with no final slash.
	PublicURL string
	// Demo says that the database holds the example runs.
	Demo bool
}
