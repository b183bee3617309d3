package review

import (
	"cmp"
	"slices"

	"github.com/inferencex/ixw/internal/domain"
)

// A lineMatch is a line of the run with its counterparts in the baseline.
type lineMatch struct {
	*domain.Line
	status string
	// counterparts are the baseline's lines that this one continues.
	counterparts []*domain.Line
	inherited    []*domain.Point // what an append-only run keeps of them
	pairs        []pair          // by concurrency
}

// A pair is a point and its baseline. Either may be nil, as status says.
type pair struct {
	status           string
	latest, baseline *domain.Point
}

func (p pair) conc() int { return cmp.Or(p.latest, p.baseline).Conc }

type slot struct {
	shape domain.Shape
	conc  int
}

// matchLines pairs the points of one curve by shape and concurrency. Image and
// fingerprint play no part, as they change with every update. The config key
// only decides between several that fit, since keys get renamed.
func matchLines(latest, baseline, inherited []*domain.Point) []*lineMatch {
	m := matcher{lineOf: map[*domain.Point]*domain.Line{}, accounted: setOf(inherited), inherited: setOf(inherited)}
	m.latest, m.baseline = bySlot(latest), bySlot(baseline)
	oldLines := domain.Lines(baseline)
	for _, line := range oldLines {
		for _, p := range line.Points {
			m.lineOf[p] = line
		}
	}
	var matches []*lineMatch
	for _, line := range domain.Lines(latest) {
		matches = append(matches, m.matchPoints(line))
	}
	for _, old := range oldLines {
		if removed := m.accountFor(old, matches); removed != nil {
			matches = append(matches, removed)
		}
	}
	for _, match := range matches {
		slices.SortStableFunc(match.pairs, func(a, b pair) int { return cmp.Compare(a.conc(), b.conc()) })
	}
	return matches
}

type matcher struct {
	latest, baseline map[slot][]*domain.Point
	lineOf           map[*domain.Point]*domain.Line // for baseline points
	inherited        map[*domain.Point]bool
	accounted        map[*domain.Point]bool // baseline points that are not lost
}

func bySlot(points []*domain.Point) map[slot][]*domain.Point {
	slots := map[slot][]*domain.Point{}
	for _, p := range points {
		slots[slot{p.Shape(), p.Conc}] = append(slots[slot{p.Shape(), p.Conc}], p)
	}
	return slots
}

func setOf(points []*domain.Point) map[*domain.Point]bool {
	set := make(map[*domain.Point]bool, len(points))
	for _, p := range points {
		set[p] = true
	}
	return set
}

func withKey(points []*domain.Point, key string) []*domain.Point {
	return slices.DeleteFunc(slices.Clone(points), func(p *domain.Point) bool { return p.Key.Name != key })
}

func (m *matcher) matchPoints(line *domain.Line) *lineMatch {
	match := &lineMatch{Line: line, status: New}
	for _, p := range line.Points {
		at := slot{line.Shape, p.Conc}
		fitting := withKey(m.baseline[at], line.ConfigKey)
		if len(fitting) == 0 { // A point that the run measured again under its own key is spoken for.
			fitting = slices.DeleteFunc(slices.Clone(m.baseline[at]), func(old *domain.Point) bool {
				return len(withKey(m.latest[at], old.Key.Name)) > 0
			})
		}
		for _, old := range fitting {
			m.accounted[old] = true
			match.continues(m.lineOf[old])
		}
		switch {
		case len(fitting) == 0:
			match.pairs = append(match.pairs, pair{New, p, nil})
		case len(fitting) == 1 && len(withKey(m.latest[at], line.ConfigKey)) == 1:
			match.pairs = append(match.pairs, pair{Matched, p, fitting[0]})
		default:
			match.pairs = append(match.pairs, pair{Ambiguous, p, nil})
		}
	}
	return match
}

func (match *lineMatch) continues(old *domain.Line) {
	if !slices.Contains(match.counterparts, old) {
		match.status, match.counterparts = Matched, append(match.counterparts, old)
	}
}

// accountFor hands a baseline line's remaining points to the line that
// continues it. With no such line, it returns those points as a removed line.
func (m *matcher) accountFor(old *domain.Line, matches []*lineMatch) (removed *lineMatch) {
	heir := heirOf(old, matches)
	if heir == nil {
		removed = &lineMatch{Line: &domain.Line{Curve: old.Curve, Shape: old.Shape, ConfigKey: old.ConfigKey},
			status: Removed, counterparts: []*domain.Line{old}}
		heir = removed
	} else {
		heir.continues(old)
	}
	for _, p := range old.Points {
		if m.inherited[p] {
			heir.inherited = append(heir.inherited, p)
		} else if !m.accounted[p] {
			heir.pairs = append(heir.pairs, pair{Lost, nil, p})
		}
	}
	if removed == nil || len(removed.pairs) == 0 {
		return nil
	}
	return removed
}

func heirOf(old *domain.Line, matches []*lineMatch) *lineMatch {
	for _, fits := range []func(*lineMatch) bool{
		func(m *lineMatch) bool { return m.ConfigKey == old.ConfigKey },
		func(m *lineMatch) bool { return slices.Contains(m.counterparts, old) },
		func(m *lineMatch) bool { return m.status == New },
	} {
		for _, match := range matches {
			if match.status != Removed && match.Shape == old.Shape && fits(match) {
				return match
			}
		}
	}
	return nil
}
