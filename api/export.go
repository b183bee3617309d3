package api

import (
	"context"
	"net/url"

	v2 "github.com/inferencex/ixw/api/internal/v2"
)

// ParseExport checks a query of /api/v2/points or evals, so that the command line writes the very file that the route sends.
func ParseExport(ctx context.Context, list string, query url.Values) (*v2.Export, error) {
	return v2.ParseExport(ctx, list, query.Encode())
}

// ExportFilters returns the parameters that narrow "points" or "evals".
func ExportFilters(list string) []v2.Filter { return v2.FiltersOf(list) }
