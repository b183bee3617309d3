package pull

import (
	"context"
	"errors"
	"slices"
	"time"

	gogithub "github.com/google/go-github/v62/github"
	"golang.org/x/sync/errgroup"

	"github.com/inferencex/ixw/internal/domain"
)

// NewestRelease returns a repository's newest release that is neither a draft nor a
// pre-release, or nil, and how the commits stand to it. One that GitHub cannot place is left out.
// The store keeps the release, for the list of recipes.
func (g *Source) NewestRelease(ctx context.Context, repo string, commits []string) (*domain.Release, error) {
	api := g.client.With(hurried).Of(repo)
	releases, err := api.Releases(ctx)
	i := slices.IndexFunc(releases, func(r *gogithub.RepositoryRelease) bool {
		return r.GetTagName() != "" && !r.GetDraft() && !r.GetPrerelease()
	})
	if err != nil || i < 0 {
		return nil, err
	}
	release := &domain.Release{Tag: releases[i].GetTagName(), PublishedAt: releases[i].GetPublishedAt().UTC().Format(time.RFC3339), Commits: map[string]string{}}
	standings := make([]string, len(commits))
	var asking errgroup.Group
	asking.SetLimit(4)
	for i, commit := range commits {
		asking.Go(func() error { standings[i], _ = api.Standing(ctx, release.Tag, commit); return nil })
	}
	err = asking.Wait()
	for i, standing := range standings {
		if standing != "" {
			release.Commits[commits[i]] = standing
		}
	}
	return release, errors.Join(err, g.store.NoteRelease(ctx, repo, release))
}
