// Package serving holds what the server hands to each of its presenters: the REST routes, GraphQL and the pages.
package serving

import (
	"github.com/inferencex/ixw/ingest"
	"github.com/inferencex/ixw/internal/demand"
	"github.com/inferencex/ixw/internal/replies"
	"github.com/inferencex/ixw/internal/store"
)

// Services is what a presenter works with.
type Services struct {
	Store *store.Store
	Cache *replies.Cache
	// Both are nil without a GitHub token.
	GitHub  *ingest.GitHub
	Fetcher *demand.Fetcher

	Repo string // the producer's, as "owner/name"
	// PublicURL is the base of links that are read elsewhere, with no final slash.
	PublicURL string
	// Demo says that the database holds the example runs.
	Demo bool
}
