package analysis

import (
	"slices"

	"github.com/inferencex/ixw/internal/domain"
)

// A Selection sorts the concurrencies that two lines share by whether they can be trusted.
type Selection struct {
	Used     []int
	Excluded []int // flagged on one side
	// StableKinks have the same flag on both sides. That is the line's real shape, so they are used.
	StableKinks []int
	// Rerun is flagged on the new side alone, shared or not. It may be a real regression.
	Rerun []int
}

// Select decides from the throughput flags which shared concurrencies count.
// Every metric of the line uses the same selection. All lists are sorted by concurrency.
func Select(shared []int, baseline, latest []domain.Flag) Selection {
	var s Selection
	suspect := map[int]bool{}
	for _, flag := range latest {
		if HasFlag(FlagsAt(baseline, flag.Conc), flag) {
			s.StableKinks = append(s.StableKinks, flag.Conc)
		} else {
			s.Rerun = append(s.Rerun, flag.Conc)
			suspect[flag.Conc] = true
		}
	}
	for _, flag := range baseline {
		if !HasFlag(FlagsAt(latest, flag.Conc), flag) {
			suspect[flag.Conc] = true
		}
	}
	for _, conc := range shared {
		if suspect[conc] {
			s.Excluded = append(s.Excluded, conc)
		} else {
			s.Used = append(s.Used, conc)
		}
	}
	return s
}

// A Pair is one metric of one point, before and after.
type Pair struct{ Baseline, New float64 }

// A Summary is how one metric moved along a line.
type Summary struct {
	Verdict                    Verdict
	Points                     int
	TypicalPct, MinPct, MaxPct float64
}

// Summarize judges the median change, which one odd point cannot move.
func Summarize(pairs []Pair, band Band) Summary {
	var deltas []float64
	for _, p := range pairs {
		if usable(p.Baseline) && usable(p.New) {
			deltas = append(deltas, logRatio(p.Baseline, p.New))
		}
	}
	if len(deltas) == 0 {
		return Summary{Verdict: NotComparable}
	}
	typical := Median(deltas)
	return Summary{Verdict: band.judge(typical), Points: len(deltas),
		TypicalPct: pct(typical), MinPct: pct(slices.Min(deltas)), MaxPct: pct(slices.Max(deltas))}
}

// Combine gives a curve the verdict of its lines.
func Combine(lines []Verdict) Verdict {
	has := func(v Verdict) bool { return slices.Contains(lines, v) }
	switch {
	case has(Mixed), has(Improved) && has(Regressed):
		return Mixed
	case has(Regressed):
		return Regressed
	case has(Inconclusive):
		return Inconclusive
	case has(Improved):
		return Improved
	case has(Unchanged):
		return Unchanged
	}
	return NotComparable
}
