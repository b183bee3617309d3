package store

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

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
	// Models are keys. A run fits if it has a point or an eval of one.
	Models []string
	PR     int
	// RepoOfPR, as "owner/name", keeps PR to the runs of that repository.
	RepoOfPR string
	// Among narrows what the others find.
	Among RunSelection
	Page
}

// SearchRuns lists runs, newest first. The cursor is empty after the last page.
func (s *Snapshot) SearchRuns(ctx context.Context, f RunSearch) (runs []*domain.Run, next string, err error) {
	found := f.Among.conditions(&args{f.Text, f.Image, f.Digits, nullInt(&f.PR), f.RepoOfPR, f.Models}).when(true, `
			pr = $4 AND ($5 = '' OR strpos(lower(url), lower('/' || $5 || '/actions/')) > 0)
			OR $3 <> '' AND starts_with(head_sha, $3)
			OR EXISTS (SELECT FROM curves WHERE model = ANY($6)) AND run_id IN (
				SELECT run_id FROM gate_inputs -- It has a row for each curve of a run, so no result is read.
				WHERE curve_id IN (SELECT id FROM curves WHERE model = ANY($6)))
			OR run_id IN (
				SELECT run_id FROM run_terms
				WHERE $1 <> '' AND (strpos(words, lower($1)) > 0 OR $1 = ANY(config_keys))
				   OR $2 <> '' AND $2 = ANY(images)
				   OR $3 <> '' AND EXISTS (SELECT FROM unnest(digests) digest WHERE starts_with(digest, 'sha256:' || $3)))`)
	return s.pageOfRuns(ctx, found, f.Page)
}

// queueTerms records what a search finds a run by.
func queueTerms(batch *pgx.Batch, d domain.Derived) {
	words := map[string]bool{d.Run.Name: true, d.Run.Branch: true}
	keys, images, digests := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, e := range d.Evals {
		words[e.Key.Name], keys[e.Key.Name] = true, true
	}
	for _, p := range d.Points {
		words[p.Key.Name], keys[p.Key.Name] = true, true
		for _, candidate := range p.Key.Candidates {
			keys[candidate] = true
		}
		tag, _, _ := strings.Cut(p.Image.Canonical, "@")
		images[tag] = true
		images[p.Image.Canonical] = true
		digests[p.Image.Digest.Value] = true
		words[p.Image.Ref] = true
	}
	batch.Queue(`INSERT INTO run_terms (run_id, words, config_keys, images, digests) VALUES ($1, lower($2), $3, $4, $5)`,
		d.Run.RunID, strings.Join(slices.Sorted(maps.Keys(words)), "\n"), keysOf(keys), keysOf(images), keysOf(digests))
}
