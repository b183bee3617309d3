package resolve

import (
	"context"

	"github.com/inferencex/ixw/internal/review/alerts"
	"github.com/inferencex/ixw/internal/review/recipes"
	"github.com/inferencex/ixw/internal/store"
)

// A Recipe is one config key of the newest master files.
type Recipe struct {
	inBatch[*Recipe]
	recipes.Recipe
	openAlerts []*Alert
}

// A RecipeConnection is a page of them.
type RecipeConnection struct {
	*Connection[*Recipe]
	Warnings []string
}

// Recipes lists them, stalest first.
func (Root) Recipes(ctx context.Context, filter Filter, first int, after *string) (*RecipeConnection, error) {
	return read(ctx, func(r *request) (*RecipeConnection, error) {
		listing, err := recipes.List(ctx, r.snapshot, parametersOf(filter), store.Page{})
		if err == nil {
			err = r.spend(len(listing.Items))
		}
		if err != nil {
			return nil, err
		}
		var open []alerts.Alert
		for _, item := range listing.Items {
			open = append(open, item.OpenAlerts...)
		}
		batch := together(open, func(a alerts.Alert) *Alert { return &Alert{Alert: a} }) // so that their runs load at once
		byKey := map[string][]*Alert{}
		for _, item := range listing.Items {
			byKey[item.ConfigKey], batch = batch[:len(item.OpenAlerts)], batch[len(item.OpenAlerts):]
		}
		page, err := paged(listing.Items, window{first, after}, func(item recipes.Recipe) string { return item.ConfigKey },
			func(item recipes.Recipe) *Recipe { return &Recipe{Recipe: item, openAlerts: byKey[item.ConfigKey]} })
		return &RecipeConnection{Connection: page, Warnings: listing.Warnings}, err
	})
}

// OpenAlerts are those that concern it.
func (r *Recipe) OpenAlerts() []*Alert { return r.openAlerts }
