package review

import (
	"cmp"
	"slices"

	"github.com/inferencex/ixw/internal/domain"
)

// continuedShapes returns the shape under which each of the baseline's lines goes on. Rows have gained fields over
// time, so a shape that has gone lives on in a new one whose settings agree with it, if neither has another such.
func continuedShapes(lines, oldLines []*domain.Line) func(*domain.Line) domain.Shape {
	const mostPairs = 10_000
	gone, added := settingsOnlyIn(oldLines, lines), settingsOnlyIn(lines, oldLines)
	successors := map[domain.Shape]domain.Shape{}
	for bare, oldSettings := range gone {
		if len(oldSettings)*len(added[bare]) > mostPairs {
			continue
		}
		for _, old := range oldSettings {
			if heir, found := onlyAgreeing(old, added[bare]); found {
				if _, mutual := onlyAgreeing(heir, oldSettings); mutual {
					successors[withSettings(bare, old)] = withSettings(bare, heir)
				}
			}
		}
	}
	return func(old *domain.Line) domain.Shape { return cmp.Or(successors[old.Shape], old.Shape) }
}

func withSettings(shape domain.Shape, settings domain.Settings) domain.Shape {
	shape.Settings = settings
	return shape
}

// settingsOnlyIn returns the shapes that the other side lacks, as settings by the rest of the shape.
func settingsOnlyIn(lines, others []*domain.Line) map[domain.Shape][]domain.Settings {
	known, only := map[domain.Shape]bool{}, map[domain.Shape][]domain.Settings{}
	for _, line := range others {
		known[line.Shape] = true
	}
	for _, line := range lines {
		if !known[line.Shape] {
			known[line.Shape] = true
			bare := withSettings(line.Shape, domain.Settings{})
			only[bare] = append(only[bare], line.Shape.Settings)
		}
	}
	return only
}

func onlyAgreeing(settings domain.Settings, candidates []domain.Settings) (domain.Settings, bool) {
	i := slices.IndexFunc(candidates, settings.Agrees)
	if i < 0 || slices.ContainsFunc(candidates[i+1:], settings.Agrees) {
		return domain.Settings{}, false
	}
	return candidates[i], true
}
