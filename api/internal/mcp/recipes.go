package mcp

import (
	"cmp"
	"context"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/review/recipes"
	"github.com/inferencex/ixw/internal/store"
)

var staleRecipes = &tool{
	name: "stale_recipes",
	description: "What to run next: the recipes of the newest master files, those never published first and then the stalest, " +
		"each with its image, the image and day last published, its open alerts and its engine's newest release.",
	filters: query.Recipes,
	own:     pageParameters,
	hint:    "Correct that argument, or call with none for the stalest recipes.",
	do:      reader(readRecipes).admitted,
}

func readRecipes(ctx context.Context, s *store.Snapshot, c call) (*answer, error) {
	page, err := c.page()
	if err != nil {
		return nil, err
	}
	found, err := recipes.List(ctx, s, c.filter, page)
	if err == nil && len(found.Items) == 0 {
		err = c.checkNames(ctx, s)
	}
	if err != nil {
		return nil, err
	}
	cursor := *cmp.Or(found.NextCursor, new(""))
	a := c.tally(len(found.Items), "recipe", cursor)
	if found.MasterRun == nil {
		a.suggest("No official run has master files, so no recipe is known. %s", keyHint)
		return a, nil
	}
	a.add(" The master files are those of run %s, %s.", found.MasterRun.ID, found.MasterRun.Date)
	a.set("master_run", object{"id", found.MasterRun.ID, "date", found.MasterRun.Date})
	if len(found.Warnings) > 0 {
		a.add(" The list is incomplete: %s.", data(found.Warnings[0]))
		a.set("unreadable_master_files", len(found.Warnings))
	}
	listPage(a, "recipes", "Stalest first", found.Items, cursor, recipeEntry)
	a.suggest("get_baseline has a recipe's published numbers, and list_alerts its alerts.")
	return a, nil
}

func recipeEntry(r recipes.Recipe) entry {
	e := entry{facts: object{"config_key", r.ConfigKey, "image", r.Image, "published_date", r.PublishedDate,
		"published_image", r.PublishedImage, "image_published", r.ImagePublished, "open_alert_count", len(r.OpenAlerts)}}
	e.add("%s, image %s: ", data(r.ConfigKey), data(r.Image))
	switch {
	case r.PublishedDate == nil:
		e.add("never published.")
	case r.ImagePublished:
		e.add("last published on %s, with the same image.", *r.PublishedDate)
	default:
		e.add("last published on %s, with %s.", *r.PublishedDate, data(*cmp.Or(r.PublishedImage, new("no image"))))
	}
	if len(r.OpenAlerts) > 0 {
		e.add(" It has %s.", domain.Count(len(r.OpenAlerts), "open alert"))
	}
	if release := r.NewestRelease; release != nil {
		e.add(" The newest release of %s is %s.", release.Engine, data(release.Tag))
		e.set("newest_release", object{"engine", release.Engine, "tag", release.Tag})
	}
	return e
}
