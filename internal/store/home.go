package store

import (
	"cmp"
	"context"

	"github.com/inferencex/ixw/internal/domain"
)

// Home returns what is known of the repository of a name, or with "" of the producer's.
func (s *Store) Home(ctx context.Context, name string) (domain.Home, error) {
	home := domain.Home{Name: cmp.Or(name, domain.DefaultRepo)}
	err := s.pool.QueryRow(ctx, `
		SELECT max(id), array_agg(name) FROM repositories WHERE id = (SELECT id FROM repositories WHERE name = lower($1))`,
		home.Name).Scan(nullInt64(&home.ID), &home.OtherNames)
	return home, wrap(err, "reading the home repository")
}

// NoteHome records the repository that GitHub answered with when it was asked by a name.
func (s *Store) NoteHome(ctx context.Context, asked string, answered domain.Repository) error {
	_, err := s.pool.Exec(ctx, `
		INSERT INTO repositories SELECT DISTINCT lower(name), $3::bigint FROM unnest(ARRAY[$1, $2]) name ORDER BY 1
		ON CONFLICT (name) DO UPDATE SET id = excluded.id`, asked, answered.Name, answered.ID)
	return wrap(err, "recording the home repository")
}
