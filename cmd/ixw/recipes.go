package main

import (
	"context"
	"log/slog"
	"net/url"
	"time"

	"github.com/spf13/cobra"

	"github.com/inferencex/ixw/cmd/ixw/internal/terminal"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query"
	"github.com/inferencex/ixw/internal/review/recipes"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse/pull"
)

func (a *app) recipesCommand() *cobra.Command {
	values := url.Values{}
	var page store.Page
	var asJSON bool
	command := &cobra.Command{
		Use:     "recipes",
		Short:   "List the newest master files' config keys, stalest first",
		Example: "  ixw recipes --hardware b200 --limit 10",
		Args:    arguments(),
		RunE: func(command *cobra.Command, _ []string) error {
			filter, err := query.Parse(query.Recipes, values)
			if err != nil {
				return err
			}
			return a.readJudged(command.Context(), func(s *store.Snapshot) error {
				listing, err := recipes.List(command.Context(), s, filter, page)
				if err != nil {
					return err
				}
				for _, warning := range listing.Warnings {
					a.logf("warning: %s", warning)
				}
				return a.present(asJSON, listing.Items, terminal.Recipes(listing))
			})
		},
	}
	filterFlags(command, query.Recipes, values.Set)
	command.Flags().Var(numberFlag(&page.Limit, 1_000_000), "limit", "most recipes to list (default all)")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

// watchReleases keeps the engines' newest releases known to the list of recipes, until ctx ends.
func watchReleases(ctx context.Context, github *pull.Source) {
	for {
		for _, repo := range domain.EngineRepos {
			if _, err := github.NewestRelease(ctx, repo, nil); err != nil && ctx.Err() == nil {
				slog.Warn("asking for the newest release failed", "repo", repo, "error", err)
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Hour):
		}
	}
}
