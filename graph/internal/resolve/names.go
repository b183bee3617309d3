package resolve

import (
	"cmp"
	"context"
	"fmt"

	"github.com/inferencex/ixw/internal/query"
)

func (r *request) names(ctx context.Context) (*query.Names, error) {
	if r.known == nil {
		names, err := query.ReadNames(ctx, r.snapshot)
		if err != nil {
			return nil, err
		}
		r.known = names
	}
	return r.known, nil
}

// CheckMetricNames refuses an unknown metric that a field of a point or eval asks for.
// It is called before the query runs, so that a slip shows even where no row would reach the field.
func CheckMetricNames(ctx context.Context, owner, field string, arguments map[string]any) error {
	if field != "metric" && field != "metrics" {
		return nil
	}
	asked, isList := arguments["names"].([]any)
	if !isList {
		asked = []any{cmp.Or(arguments["name"], arguments["names"])}
	}
	for _, name := range asked {
		if name == nil {
			continue
		}
		n, err := readNames(ctx)
		if err == nil {
			err = n.CheckMetric(fmt.Sprint(name), owner == "Eval")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func readNames(ctx context.Context) (*query.Names, error) {
	return read(ctx, func(r *request) (*query.Names, error) { return r.names(ctx) })
}
