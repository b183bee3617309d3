package analysis

import (
	"math"
	"slices"
	"strconv"

	"github.com/inferencex/ixw/internal/domain"
)

const (
	z95          = 1.96
	significance = 0.05
)

// A Score is one accuracy figure in 0..1. SE, N and Conc are 0 when not reported.
type Score struct {
	Value, SE float64
	N, Conc   int
}

// ScoreNames lists an eval's distinct scores, the headline first. Beside em_strict, score only repeats it.
func ScoreNames(e *domain.Eval) []string {
	has := func(name string) bool { _, found := e.Metrics.Get(name); return found }
	names := []string{"score", "em_flexible"}
	if has("em_strict") {
		names[0] = "em_strict"
	}
	return slices.DeleteFunc(names, func(name string) bool { return !has(name) })
}

// ScoreOf returns one score of an eval, which may be nil.
func ScoreOf(e *domain.Eval, metric string) (Score, bool) {
	if e == nil {
		return Score{}, false
	}
	value, found := e.Metrics.Get(metric)
	se, _ := e.Metrics.Get(metric + "_se")
	n, _ := e.Metrics.Get("n_eff")
	return Score{Value: value, SE: se, N: int(n), Conc: e.Conc}, found
}

// standardError returns the reported error or, failing that, the binomial one.
func (s Score) standardError() (se *float64, recomputed bool) {
	switch {
	case s.SE > 0:
		return &s.SE, false
	case s.N >= 2:
		return new(math.Sqrt(s.Value * (1 - s.Value) / float64(s.N-1))), true
	}
	return nil, false
}

// An EvalGate is a score held against its threshold.
type EvalGate struct {
	Threshold float64
	Pass      bool
	SE        *float64
	// Marginal is whether sampling alone could put the score on the other side. It is nil without an SE.
	Marginal *bool
}

// GateEval needs no baseline.
func GateEval(s Score, threshold float64) EvalGate {
	gate := EvalGate{Threshold: threshold, Pass: s.Value >= threshold}
	if gate.SE, _ = s.standardError(); gate.SE != nil {
		gate.Marginal = new(math.Abs(s.Value-threshold) < z95**gate.SE)
	}
	return gate
}

// Reason returns a sentence such as "Passes 0.94, marginally."
func (g EvalGate) Reason() string {
	text := "Fails "
	if g.Pass {
		text = "Passes "
	}
	if text += ThresholdText(g.Threshold); g.Marginal != nil && *g.Marginal {
		text += ", marginally"
	}
	return text + "."
}

// ThresholdText spells a threshold exactly, with two decimals at least.
func ThresholdText(threshold float64) string {
	if text := strconv.FormatFloat(threshold, 'f', -1, 64); len(text) > len("0.90") {
		return text
	}
	return strconv.FormatFloat(threshold, 'f', 2, 64)
}

// An EvalChange is the difference between two scores of one task. A nil field could not be computed.
type EvalChange struct {
	Delta             float64
	BaselineSE, NewSE *float64
	// WithinOneSE is the wording that reviewers use. It never decides the verdict.
	WithinOneSE  *bool
	Test         string // two_sample, paired or none
	Z, SEDiff, P *float64
	CI95         []float64
	Verdict      Verdict
	Notes        []string
}

// CompareEvals applies a two-sample z-test.
func CompareEvals(baseline, latest Score) EvalChange {
	c := EvalChange{Delta: latest.Value - baseline.Value, Test: "none", Verdict: NotJudged, Notes: []string{}}
	var baselineRecomputed, newRecomputed bool
	c.BaselineSE, baselineRecomputed = baseline.standardError()
	c.NewSE, newRecomputed = latest.standardError()
	if baselineRecomputed || newRecomputed {
		c.Notes = append(c.Notes, "se_recomputed")
	}
	if baseline.Conc != 0 && latest.Conc != 0 && baseline.Conc != latest.Conc {
		c.Notes = append(c.Notes, "conc_differs")
	}
	if baseline.N != 0 && latest.N != 0 && baseline.N != latest.N {
		c.Notes = append(c.Notes, "n_differs")
	}
	if c.BaselineSE != nil {
		c.WithinOneSE = new(math.Abs(c.Delta) <= *c.BaselineSE)
	}
	if c.BaselineSE == nil || c.NewSE == nil {
		return c
	}
	se, p := math.Hypot(*c.BaselineSE, *c.NewSE), 0.0
	if z := c.Delta / se; !math.IsNaN(z) && !math.IsInf(z, 0) {
		c.Z, p = &z, math.Erfc(math.Abs(z)/math.Sqrt2)
	} else if c.Delta == 0 {
		p = 1
	}
	return c.tested("two_sample", c.Delta, se, p)
}

// Paired replaces the z-test by the exact McNemar test, for runs that answered
// the same n questions: lost went from right to wrong, and gained the other way.
func (c EvalChange) Paired(lost, gained, n int) EvalChange {
	flips, shift := float64(lost+gained), float64(gained-lost)/float64(n)
	tail := 0.0
	for i := range min(lost, gained) + 1 {
		tail += math.Exp(logFactorial(flips) - logFactorial(float64(i)) - logFactorial(flips-float64(i)) - flips*math.Ln2)
	}
	c.Z = nil
	return c.tested("paired", shift, math.Sqrt((flips/float64(n)-shift*shift)/float64(n-1)), min(1, 2*tail))
}

func logFactorial(n float64) float64 {
	value, _ := math.Lgamma(n + 1)
	return value
}

func (c EvalChange) tested(test string, shift, se, p float64) EvalChange {
	c.Test, c.SEDiff, c.P, c.CI95 = test, &se, &p, []float64{shift - z95*se, shift + z95*se}
	switch {
	case p >= significance:
		c.Verdict = Unchanged
	case shift > 0:
		c.Verdict = Improved
	default:
		c.Verdict = Regressed
	}
	return c
}
