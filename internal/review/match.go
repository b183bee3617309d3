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

// matchLines pairs the points of one curve by shape and concurrency. Image and
// fingerprint play no part, as they change with every update. The config key
// and the details only decide between several that fit, since keys get renamed.
func matchLines(latest, baseline, inherited []*domain.Point) []*lineMatch {
	lines, oldLines := domain.Lines(latest), domain.Lines(baseline)
	m := &matcher{
		shapeOf:   continuedShapes(lines, oldLines),
		inherited: map[*domain.Point]bool{},
		accounted: map[*domain.Point]bool{},
		continued: map[succession]bool{},
		heirs:     map[*domain.Line]*lineMatch{},
	}
	for _, p := range inherited {
		m.inherited[p] = true
	}
	var matches []*lineMatch
	var waiting, offered []*step
	matchOf := map[*domain.Line]*lineMatch{}
	for _, line := range lines {
		matchOf[line] = &lineMatch{Line: line, status: New}
		matches, waiting = append(matches, matchOf[line]), append(waiting, stepsOf(line, line.Shape)...)
	}
	for _, old := range oldLines {
		offered = append(offered, stepsOf(old, m.shapeOf(old))...)
	}
	findFitting(waiting, offered)
	for _, s := range waiting {
		m.pairUp(matchOf[s.line], s)
	}
	for _, s := range offered {
		for _, p := range s.points {
			m.accounted[p] = s.taken
		}
	}
	matches = append(matches, m.accountFor(oldLines, matches)...)
	for _, match := range matches {
		slices.SortStableFunc(match.pairs, func(a, b pair) int { return cmp.Compare(a.conc(), b.conc()) })
	}
	return matches
}

type matcher struct {
	shapeOf   func(old *domain.Line) domain.Shape
	inherited map[*domain.Point]bool
	accounted map[*domain.Point]bool // baseline points that were measured again
	continued map[succession]bool
	heirs     map[*domain.Line]*lineMatch // the first line to continue each of the baseline's
}

type succession struct {
	old  *domain.Line
	heir *lineMatch
}

// A step is a line's points at one concurrency. It has several only where they differ in image or fingerprint.
type step struct {
	line   *domain.Line
	points []*domain.Point
	slot   slot

	fitting []*step // the baseline's steps, on one of the run
	taken   bool    // on one of the baseline
}

type slot struct {
	shape              domain.Shape
	conc               int
	configKey, details string
}

func stepsOf(line *domain.Line, shape domain.Shape) (steps []*step) {
	byConc := make(map[int]*step, len(line.Points))
	for _, p := range line.Points {
		s := byConc[p.Conc]
		if s == nil {
			s = &step{line: line, slot: slot{shape: shape, conc: p.Conc, configKey: line.ConfigKey, details: p.Details()}}
			byConc[p.Conc], steps = s, append(steps, s)
		}
		s.points = append(s.points, p)
	}
	return steps
}

// findFitting asks for less in each round. What an earlier round has taken is spoken for.
func findFitting(waiting, offered []*step) {
	for _, loosen := range []func(slot) slot{
		func(s slot) slot { return s },
		func(s slot) slot { return slot{shape: s.shape, conc: s.conc, configKey: s.configKey} },
		func(s slot) slot { return slot{shape: s.shape, conc: s.conc} },
	} {
		free := map[slot][]*step{}
		for _, old := range offered {
			if at := loosen(old.slot); !old.taken {
				free[at] = append(free[at], old)
			}
		}
		for _, s := range waiting {
			if s.fitting != nil {
				continue
			}
			s.fitting = free[loosen(s.slot)]
			for i := 0; i < len(s.fitting) && !s.fitting[i].taken; i++ {
				s.fitting[i].taken = true
			}
		}
	}
}

func (m *matcher) pairUp(match *lineMatch, s *step) {
	// An ambiguous point is shown beside its candidates. A few will do, and all could be every line of the baseline.
	const shown = 8
	for _, old := range s.fitting[:min(len(s.fitting), shown)] {
		m.continues(match, old.line)
	}
	for _, p := range s.points {
		switch {
		case len(s.fitting) == 0:
			match.pairs = append(match.pairs, pair{status: New, latest: p})
		case len(s.points) == 1 && len(s.fitting) == 1 && len(s.fitting[0].points) == 1:
			match.pairs = append(match.pairs, pair{status: Matched, latest: p, baseline: s.fitting[0].points[0]})
		default:
			match.pairs = append(match.pairs, pair{status: Ambiguous, latest: p})
		}
	}
}

func (m *matcher) continues(match *lineMatch, old *domain.Line) {
	if link := (succession{old, match}); !m.continued[link] {
		m.continued[link] = true
		m.heirs[old] = cmp.Or(m.heirs[old], match)
		match.status, match.counterparts = Matched, append(match.counterparts, old)
	}
}

// accountFor hands each baseline line's remaining points to the line that continues it: its namesake, or one
// that has matched it, or a new one of its shape. With no such line, it returns those points as a removed line.
func (m *matcher) accountFor(oldLines []*domain.Line, matches []*lineMatch) (removed []*lineMatch) {
	namesakes, unmatched := map[slot]*lineMatch{}, map[domain.Shape][]*lineMatch{}
	for _, match := range matches {
		namesakes[slot{shape: match.Shape, configKey: match.ConfigKey, details: match.Details}] = match
		unmatched[match.Shape] = append(unmatched[match.Shape], match)
	}
	for _, old := range oldLines {
		shape := m.shapeOf(old)
		for len(unmatched[shape]) > 0 && unmatched[shape][0].status != New {
			unmatched[shape] = unmatched[shape][1:]
		}
		heir := cmp.Or(namesakes[slot{shape: shape, configKey: old.ConfigKey, details: old.Details}], m.heirs[old])
		if heir == nil && len(unmatched[shape]) > 0 {
			heir = unmatched[shape][0]
		}
		if heir != nil {
			m.continues(heir, old)
			m.handOver(old, heir)
			continue
		}
		gone := &lineMatch{Line: new(*old), status: Removed, counterparts: []*domain.Line{old}}
		gone.Points = nil
		if m.handOver(old, gone); len(gone.pairs) > 0 {
			removed = append(removed, gone)
		}
	}
	return removed
}

func (m *matcher) handOver(old *domain.Line, heir *lineMatch) {
	for _, p := range old.Points {
		if m.inherited[p] {
			heir.inherited = append(heir.inherited, p)
		} else if !m.accounted[p] {
			heir.pairs = append(heir.pairs, pair{status: Lost, baseline: p})
		}
	}
}
