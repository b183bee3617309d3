package api

import (
	"context"
	"net/url"
	"strings"

	v2 "github.com/inferencex/ixw/api/internal/v2"
	"github.com/inferencex/ixw/internal/query/export"
)

// ParseExport checks a query of /api/v2/points or evals, and returns what writes the file that the route sends.
func ParseExport(_ context.Context, list string, query url.Values) (*v2.Export, error) {
	file, err := export.Parse(list, query)
	return (*v2.Export)(file), err
}

// ExportFilters returns the parameters that narrow "points" or "evals".
func ExportFilters(list string) []v2.Filter {
	var filters []v2.Filter
	for _, p := range export.Lists[list].Parameters() {
		filters = append(filters, v2.Filter{Name: p.Name, Doc: p.Doc, Choices: strings.Join(p.Choices, ",")})
	}
	return filters
}
