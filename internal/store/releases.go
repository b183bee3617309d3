package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/internal/domain"
)

// Releases returns the newest known ones, by repository.
func (s *Snapshot) Releases(ctx context.Context) (releases map[string]domain.Release, err error) {
	err = s.tx.QueryRow(ctx, `
		SELECT jsonb_object_agg(repo, jsonb_build_object('tag', tag, 'publishedAt', published_at)) FROM engine_releases`).Scan(&releases)
	return releases, wrap(err, "reading the engines' releases")
}

// NoteRelease records a repository's newest release.
func (s *Store) NoteRelease(ctx context.Context, repo string, release *domain.Release) error {
	err := s.writeAttachments(ctx, func(tx pgx.Tx) (bool, error) {
		done, err := tx.Exec(ctx, `
			INSERT INTO engine_releases AS old (repo, tag, published_at) VALUES ($1, $2, $3)
			ON CONFLICT (repo) DO UPDATE SET (tag, published_at) = ($2, $3) WHERE old.tag <> $2`, repo, release.Tag, release.PublishedAt)
		return done.RowsAffected() > 0, err
	})
	return wrap(err, "recording the newest release of %s", repo)
}
