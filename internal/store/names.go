package store

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
)

func (s *Snapshot) sortedTexts(ctx context.Context, what, query string) ([]string, error) {
	var texts []string
	err := s.tx.QueryRow(ctx, `SELECT array(`+query+`)`).Scan(&texts)
	slices.Sort(texts)
	return texts, wrap(err, "listing %s", what)
}

// CheckConfigKey returns an ErrNotFound, with near matches among the official keys, for a key that no stored result has.
func (s *Snapshot) CheckConfigKey(ctx context.Context, key string) error {
	var found bool
	if isStorable(key) {
		err := s.tx.QueryRow(ctx, `
			SELECT EXISTS (SELECT FROM points WHERE config_key = $1) OR EXISTS (SELECT FROM run_terms WHERE $1 = ANY(config_keys))`, key).Scan(&found)
		if err != nil || found {
			return wrap(err, "looking for a config key")
		}
	}
	keys, err := s.OfficialConfigKeys(ctx)
	if err != nil {
		return err
	}
	return domain.NotFoundf("no result has the config key %q%s", key, domain.DidYouMean(domain.Near(key, keys)))
}

// runsNear returns the stored runs that an unknown id may stand for: those one
// slip away from it, and those of the pull request of that number.
func (s *Snapshot) runsNear(ctx context.Context, id int64) ([]string, error) {
	var near []string
	err := s.tx.QueryRow(ctx, `
		SELECT array(SELECT run_id::text FROM runs WHERE run_id = ANY($1) OR pr = $2 ORDER BY abs(run_id - $3), run_id LIMIT 3)`,
		slips(id), min(id, math.MaxInt32), id).Scan(&near)
	return near, wrap(err, "looking for runs like %d", id)
}

// slips returns the numbers that differ by one digit lost, added, changed or swapped.
func slips(id int64) []int64 {
	text := strconv.FormatInt(id, 10)
	var found []int64
	add := func(digits string) {
		if n, err := strconv.ParseInt(digits, 10, 64); err == nil && n != id {
			found = append(found, n)
		}
	}
	for i := range len(text) + 1 {
		head, rest := text[:i], text[min(i+1, len(text)):]
		add(head + rest)
		for _, digit := range "0123456789" {
			add(head + string(digit) + rest)
			add(head + string(digit) + text[i:])
		}
		if rest != "" {
			add(head + rest[:1] + text[i:i+1] + rest[1:])
		}
	}
	return found
}

// CheckImage returns an ErrNotFound, with near matches, for an image that no official run has used,
// and an ErrInvalid for the start of a digest that several have.
func (s *Snapshot) CheckImage(ctx context.Context, image domain.ImageChoice) error {
	var a args
	var digests []string
	err := s.tx.QueryRow(ctx, `SELECT array(
		SELECT DISTINCT coalesce(image_digest, '') FROM points JOIN runs USING (run_id)
		WHERE status = 'official' AND (`+a.hasImage(image)+`) ORDER BY 1 LIMIT 2)`, a...).Scan(&digests)
	switch {
	case err != nil:
		return wrap(err, "looking for an image")
	case image.IsShort() && len(digests) > 1:
		return domain.Invalidf("%s begins both %s and %s: give more digits", image, digests[0], digests[1])
	case len(digests) > 0:
		return nil
	}
	known, err := s.sortedTexts(ctx, "images", `SELECT DISTINCT image FROM published_lines WHERE image IS NOT NULL`)
	if err != nil {
		return err
	}
	given := strings.TrimPrefix(strings.TrimPrefix(image.String(), "docker.io/"), "library/")
	return domain.NotFoundf("no official run has used the image %q%s", given, domain.DidYouMean(domain.Near(given, known)))
}
