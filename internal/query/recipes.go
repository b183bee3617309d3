package query

import (
	"slices"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/store"
)

// A RecipeSelection picks recipes by sets of values. A nil set matches everything.
type RecipeSelection struct{ configKeys, models, hardware, frameworks []string }

var recipeRules = []rule[RecipeSelection]{
	{Parameter{Name: "config_key", Lists: Recipes, Doc: "Only this recipe"},
		set(func(s *RecipeSelection) *[]string { return &s.configKeys }, parseText)},
	{Parameter{Name: "model", Lists: Recipes, Doc: "A model key, or a display name for all its keys"},
		spelled(store.ByModel, func(s *RecipeSelection) *[]string { return &s.models })},
	{Parameter{Name: "hardware", Lists: Recipes, Doc: "Only recipes for this hardware"},
		spelled(store.ByHardware, func(s *RecipeSelection) *[]string { return &s.hardware })},
	{Parameter{Name: "framework", Lists: Recipes, Doc: "Only recipes of this framework"},
		spelled(store.ByFramework, func(s *RecipeSelection) *[]string { return &s.frameworks })},
}

// Recipes resolves a filter of recipes.
func (f Filter) Recipes(names *catalog.Catalog) (sel RecipeSelection, err error) {
	err = apply(recipeRules, f, names, &sel)
	return sel, err
}

// Has reports whether a recipe is selected.
func (s RecipeSelection) Has(key string, c domain.Config) bool {
	among := func(values []string, value string) bool { return values == nil || slices.Contains(values, value) }
	return among(s.configKeys, key) && among(s.models, c.Model) && among(s.hardware, c.Hardware) && among(s.frameworks, c.Framework)
}
