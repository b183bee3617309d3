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
// Every metric of the line uses the same selection.
func Select(shared []int, baseline, latest []domain.Flag) Selection {
	var s Selection
	suspect := map[int]bool{}
	for _, flag := range latest {
		if HasFlag(baseline, flag) {
			s.StableKinks = append(s.StableKinks, flag.Conc)
		} else {
			s.Rerun = append(s.Rerun, flag.Conc)
			suspect[flag.Conc] = true
		}
	}
	for _, flag := range baseline {
		if !HasFlag(latest, flag) {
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
	// Severe marks a typical change for the worse of more than twice the band.
	Severe bool
}

// Summarize judges the median change, which one odd point cannot move. A point
// far out in a direction that the verdict does not name makes it Mixed, which
// catches a collapse at the top concurrency.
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
	typical, wide := median(deltas), band
	wide.Width *= 2
	s := Summary{Verdict: band.judge(typical), Points: len(deltas), Severe: wide.judge(typical) == Regressed,
		TypicalPct: pct(typical), MinPct: pct(slices.Min(deltas)), MaxPct: pct(slices.Max(deltas))}
	if slices.ContainsFunc(deltas, func(d float64) bool { far := wide.judge(d); return far != Unchanged && far != s.Verdict }) {
		s.Verdict = Mixed
	}
	return s
}

// Combine gives a curve the verdict of its lines.
func Combine(lines []Verdict) Verdict {
	has := func(v Verdict) bool { return slices.Contains(lines, v) }
	switch {
	case has(Mixed), has(Improved) && has(Regressed):
		return Mixed
	case has(Improved):
		return Improved
	case has(Regressed):
		return Regressed
	case has(Unchanged):
		return Unchanged
	}
	return NotComparable
}
