package review

import (
	"cmp"
	"slices"

	"github.com/inferencex/ixw/internal/domain"
)

// An evalGroup is the evals that are equally good baselines, but for their concurrency.
type evalGroup struct {
	curve  domain.Curve
	task   string
	subset int
	layout domain.Config // zero for any
}

// evalBaselines holds each group by ascending concurrency.
type evalBaselines map[evalGroup][]*domain.Eval

func indexEvals(published []*domain.Eval) evalBaselines {
	groups := evalBaselines{}
	byConc := slices.SortedStableFunc(slices.Values(published), func(a, b *domain.Eval) int { return cmp.Compare(a.Conc, b.Conc) })
	for _, e := range byConc {
		if e.Partial() && e.ComparableSubset() == 0 {
			continue
		}
		for _, layout := range []domain.Config{e.Config.Layout(), {}} {
			key := evalGroup{curve: e.Curve(), task: e.Task, subset: e.Subset(), layout: layout}
			if group := groups[key]; len(group) == 0 || group[len(group)-1].Conc != e.Conc {
				groups[key] = append(group, e)
			}
		}
	}
	return groups
}

// of prefers the same questions, then the same topology, then the same or else the nearest concurrency. It returns nil for none.
func (b evalBaselines) of(e *domain.Eval) *domain.Eval {
	for _, subset := range []int{e.ComparableSubset(), 0} {
		for _, layout := range []domain.Config{e.Config.Layout(), {}} {
			if group := b[evalGroup{curve: e.Curve(), task: e.Task, subset: subset, layout: layout}]; len(group) > 0 {
				return nearestConc(group, e.Conc)
			}
		}
	}
	return nil
}

// nearestConc measures by ratio, and of two takes the lower.
func nearestConc(group []*domain.Eval, conc int) *domain.Eval {
	i, _ := slices.BinarySearchFunc(group, conc, func(e *domain.Eval, conc int) int { return cmp.Compare(e.Conc, conc) })
	neighbours := group[max(i-1, 0):min(i+1, len(group))]
	distance := func(e *domain.Eval) float64 {
		a, b := float64(max(e.Conc, 1)), float64(max(conc, 1))
		return max(a/b, b/a)
	}
	return slices.MinFunc(neighbours, func(a, b *domain.Eval) int { return cmp.Compare(distance(a), distance(b)) })
}
