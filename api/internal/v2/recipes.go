package v2

import (
	"context"

	"github.com/inferencex/ixw/internal/review/recipes"
	"github.com/inferencex/ixw/internal/store"
)

type recipesInput struct {
	Filtered
	Paging
}

func listRecipes(ctx context.Context, s *store.Snapshot, in *recipesInput) (*recipes.Listing, error) {
	return recipes.List(ctx, s, in.filter, in.page())
}
