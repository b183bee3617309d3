package store

import (
	"context"

	"github.com/inferencex/ixw/internal/domain"
)

// A RunSearch finds the runs that any of its fields fits. Zero fields fit none.
type RunSearch struct {
	// Text is looked for, in any letter case, within a run's name and branch, and the config keys and images of its results.
	Text string
	// Image is a canonical reference. A tag also finds the points that pin it to a digest.
	Image string
	// Digits begin a commit or an image digest.
	Digits string
	PR     int
	// Status, if set, narrows what the others find.
	Status domain.Status
	Page
}

// SearchRuns lists runs, newest first. The cursor is empty after the last page.
func (s *Snapshot) SearchRuns(ctx context.Context, f RunSearch) (runs []*domain.Run, next string, err error) {
	found := where(&args{f.Text, f.Image, f.Digits, nullInt(&f.PR)}).when(true, `(pr = $4
			OR $3 <> '' AND starts_with(head_sha, $3)
			OR $1 <> '' AND (strpos(lower(name), lower($1)) > 0 OR strpos(lower(branch), lower($1)) > 0)
			OR run_id IN (
				SELECT run_id FROM points
				WHERE $1 <> '' AND (strpos(lower(config_key), lower($1)) > 0 OR $1 = ANY(key_candidates) OR strpos(lower(image), lower($1)) > 0)
				   OR $2 <> '' AND $2 IN (image_ref, split_part(image_ref, '@', 1))
				   OR $3 <> '' AND starts_with(image_digest, 'sha256:' || $3)
				UNION SELECT run_id FROM evals WHERE $1 <> '' AND strpos(lower(config_key), lower($1)) > 0))`)
	return s.pageOfRuns(ctx, found.when(f.Status != "", `status = ?`, string(f.Status)), f.Page)
}
