package published

import (
	"slices"

	"github.com/inferencex/ixw/internal/decode/recipe"
	"github.com/inferencex/ixw/internal/domain"
)

// runFor returns a point's run with the pull request of its config key, where the changelog links several.
// An entry that names the key outright comes before one whose pattern fits it.
func runFor(p *domain.Point) *domain.Run {
	log := p.Run.Changelog
	first := log.PR()
	if first == 0 {
		return p.Run
	}
	linked := slices.DeleteFunc(slices.Clone(log.Entries), func(e domain.ChangelogEntry) bool { return e.PR() == 0 })
	if !slices.ContainsFunc(linked, func(e domain.ChangelogEntry) bool { return e.PR() != first }) {
		return p.Run
	}
	fitsPattern := func(key string) bool { return recipe.NewPattern(key).Matches(p.Key.Name) }
	for _, fits := range []func(string) bool{p.Key.Fits, fitsPattern} {
		for _, e := range linked {
			if slices.ContainsFunc(e.ConfigKeys, fits) {
				run := *p.Run
				run.PR = e.PR()
				return &run
			}
		}
	}
	return p.Run
}

// imagesBefore returns, for each point of a series, the last image known before it. A run that names no
// image, or no digest, must not hide the change between its neighbours.
func imagesBefore(points []*domain.Point) []domain.Image {
	before := make([]domain.Image, len(points))
	var known domain.Image
	for i, p := range points {
		before[i] = known
		saysLess := p.Image.Canonical == known.Canonical && p.Image.Digest.Value == ""
		if p.Image.Canonical != "" && !saysLess {
			known = p.Image
		}
	}
	return before
}

func differ(a, b domain.Image) bool {
	if a.Digest.Value != "" && b.Digest.Value != "" {
		return a.Digest.Value != b.Digest.Value
	}
	return a.Canonical != "" && b.Canonical != "" && a.Canonical != b.Canonical
}
