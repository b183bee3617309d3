package export

import (
	"context"
	"fmt"
	"io"
	"net/url"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/store"
)

// Lists are those that can be had as a file, by name.
var Lists = map[string]query.List{"points": query.Points, "evals": query.Evals}

// A File is a checked request for a whole list.
type File struct {
	List   string // points or evals
	Format Format
	// Write returns the number of rows.
	Write func(context.Context, *store.Snapshot, io.Writer) (int, error)
}

// Parse reads a list's filter and format. Any fault in them is a domain.ErrInvalid.
func Parse(name string, values url.Values) (*File, error) {
	list, exists := Lists[name]
	if !exists {
		return nil, fmt.Errorf("there is no list of %s", name)
	}
	accepted := []string{"format", "limit", "cursor"} // A file has no pages, but may be asked for by a page's address.
	for _, parameter := range list.Parameters() {
		accepted = append(accepted, parameter.Name)
	}
	if err := query.CheckAccepted(values, accepted); err != nil {
		return nil, err
	}
	format := Format(values.Get("format"))
	if format != "" && format != "json" && format.ContentType() == "" {
		return nil, domain.Invalidf("format: expected one of json, csv, ndjson, parquet, got %.200q", format)
	}
	filter, err := query.Parse(list, values)
	if err != nil {
		return nil, err
	}
	write := func(ctx context.Context, s *store.Snapshot, out io.Writer) (int, error) {
		sel, err := filter.Results(ctx, s, query.Scope{Evals: list == query.Evals})
		if err != nil {
			return 0, err
		}
		if sel.Evals {
			return writeEvals(ctx, s, sel, format, out)
		}
		return writePoints(ctx, s, sel, format, out)
	}
	return &File{List: name, Format: format, Write: write}, nil
}
