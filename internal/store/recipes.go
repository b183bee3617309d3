package store

import (
	"context"
	"slices"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/decode/recipe"
	"github.com/inferencex/ixw/internal/domain"
)

// Masters is what a run's master files hold.
type Masters struct {
	Recipes []recipe.Recipe
	// Broken are the files that cannot be read, and whose recipes are missing.
	Broken []domain.Problem
}

// Masters returns those at a run's commit. It looks in the attempt that is read, then in the others, which share that commit.
func (s *Snapshot) Masters(ctx context.Context, run *domain.Run) (Masters, error) {
	attempts, err := s.StoredAttempts(ctx, run.RunID)
	if err != nil {
		return Masters{}, err
	}
	slices.Reverse(attempts)
	slices.SortStableFunc(attempts, func(a, b *StoredAttempt) int {
		return domain.CompareBool(a.Record.Attempt != run.Attempt, b.Record.Attempt != run.Attempt)
	})
	for _, attempt := range attempts {
		i := slices.IndexFunc(attempt.Artifacts, func(a domain.Artifact) bool { return a.Name == decode.ConfigsFolder })
		if i < 0 {
			continue
		}
		if err := s.LoadFiles(ctx, attempt.Artifacts[i:i+1]); err != nil {
			return Masters{}, err
		}
		if configs := decode.Read(attempt.Artifacts[i]); len(configs.Recipes) > 0 {
			broken := slices.DeleteFunc(configs.Problems, func(p domain.Problem) bool { return decode.IsThresholdsFile(p.File) })
			return Masters{Recipes: configs.Recipes, Broken: broken}, nil
		}
	}
	return Masters{}, nil
}

// NewestMasters returns the newest official run that has master files, or nil, and what they hold.
// It goes by when a run was created, since that dates its commit and a late publication does not.
func (s *Snapshot) NewestMasters(ctx context.Context) (*domain.Run, Masters, error) {
	var runIDs []int64
	err := s.tx.QueryRow(ctx, `
		SELECT array(
			SELECT run_id FROM runs r WHERE status = 'official' AND EXISTS (
				SELECT FROM artifacts, unnest(paths) path
				WHERE run_id = r.run_id AND name = $1 AND replaced_at IS NULL AND path NOT LIKE 'thresholds.%')
			ORDER BY created_at DESC, run_id DESC)`, decode.ConfigsFolder).Scan(&runIDs)
	if err != nil {
		return nil, Masters{}, wrap(err, "looking for master files")
	}
	for _, id := range runIDs {
		run, err := s.Run(ctx, id)
		if err != nil {
			return nil, Masters{}, err
		}
		masters, err := s.Masters(ctx, run)
		if err != nil || len(masters.Recipes) > 0 {
			return run, masters, err
		}
	}
	return nil, Masters{}, nil
}

// A Publication is when a config key last had official points.
type Publication struct {
	ConfigKey, Day, Image string
	RunID                 int64
}

// LastPublished returns it for each of the keys that has one. As in a baseline, a point counts for every key that fits it.
func (s *Snapshot) LastPublished(ctx context.Context, keys []string) (map[string]*Publication, error) {
	rows, err := collect(ctx, s, func(p *Publication) []any { return []any{&p.ConfigKey, &p.Day, &p.RunID, nullText(&p.Image)} }, `
		SELECT key, to_char(day, 'YYYY-MM-DD'), run_id, (
			SELECT min(image) FROM `+pointsOfLayer+` WHERE config_key = key OR key = ANY(key_candidates))
		FROM (
			SELECT DISTINCT ON (key) * FROM (
				SELECT unnest(config_keys) AS key, pc.* FROM published_curves pc
				UNION ALL
				SELECT unnest(key_candidates), pc.* FROM points JOIN published_curves pc USING (run_id, curve_id)
				WHERE key_candidates && $1 AND pc.attempt = ANY(visible_in) AND NOT held AND NOT withdrawn) pc
			WHERE key = ANY($1) AND until IS NULL
			ORDER BY key, `+newestFirst+`, pc.curve_id) pc`, keys)
	published := make(map[string]*Publication, len(rows))
	for _, p := range rows {
		published[p.ConfigKey] = p
	}
	return published, wrap(err, "reading when recipes were last published")
}
