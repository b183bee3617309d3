// Package analysis holds the statistics as pure functions. docs/methods.md
// gives the reasons for each method and its limits.
//
// Differences are log ratios, d = ln(new / baseline), so that a doubling and a
// halving are equally far from no change.
package analysis

import (
	"math"
	"slices"
)

// A Verdict is the judgement of a difference.
type Verdict string

// The verdicts.
const (
	Improved      Verdict = "improved"
	Regressed     Verdict = "regressed"
	Unchanged     Verdict = "unchanged"
	Mixed         Verdict = "mixed"
	NotComparable Verdict = "not_comparable"
	NotJudged     Verdict = "not_judged"
	Inconclusive  Verdict = "inconclusive"
	NoOverlap     Verdict = "no_overlap"
)

func usable(value float64) bool { return value > 0 && !math.IsInf(value, 0) }

// logRatio subtracts logs, since the ratio of extreme values can overflow.
func logRatio(baseline, latest float64) float64 { return math.Log(latest) - math.Log(baseline) }

// pct turns a log ratio into a percentage that JSON can carry.
func pct(d float64) float64 { return min(100*math.Expm1(d), math.MaxFloat64) }

// Median returns the middle of some values, or NaN for none.
func Median(values []float64) float64 { return medianInPlace(slices.Clone(values)) }

func medianInPlace(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
