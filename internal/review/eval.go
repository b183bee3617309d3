package review

import (
	"cmp"
	"math"
	"slices"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
)

func compareEval(e *domain.Eval, in *Input) EvalComparison {
	c := EvalComparison{ID: view.ID(e.ID), ConfigKey: e.Key.Name, Curve: view.CurveOf(e.Curve()), Label: e.Shape().LabelOn(e.Curve()),
		Topology: view.TopologyOf(e.Config.Topology), GPUs: e.Config.GPUs, Task: e.Task, Conc: view.Optional(e.Conc), OtherScores: []ScoreComparison{}}
	c.SpecMethod, c.Disagg = &e.Config.SpecMethod, &e.Config.Disagg

	baseline := evalBaseline(e, in.BaselineEvals)
	if baseline != nil {
		c.BaselineID, c.BaselineRun = view.OptionalID(baseline.ID), baselineOf(baseline.Run)
	}
	threshold := in.Thresholds.Judging(e, in.CommitThresholds)
	for i, metric := range analysis.ScoreNames(e) {
		if score := in.compareScore(metric, e, baseline, threshold); i == 0 {
			c.ScoreComparison = score
		} else {
			c.OtherScores = append(c.OtherScores, score)
		}
	}
	return c
}

// evalBaseline prefers the same topology, then the same or else the nearest concurrency.
func evalBaseline(e *domain.Eval, published []*domain.Eval) *domain.Eval {
	curve := e.Curve()
	candidates := slices.DeleteFunc(slices.Clone(published), func(old *domain.Eval) bool { return old.Task != e.Task || old.Curve() != curve })
	if len(candidates) == 0 {
		return nil
	}
	distance := func(old *domain.Eval) float64 {
		a, b := float64(max(old.Conc, 1)), float64(max(e.Conc, 1))
		return max(a/b, b/a)
	}
	return slices.MinFunc(candidates, func(a, b *domain.Eval) int {
		return cmp.Or(domain.CompareBool(!sameLayout(a, e), !sameLayout(b, e)), cmp.Compare(distance(a), distance(b)))
	})
}

// sameLayout disregards GPU counts, which an eval has exactly only when its run measured the line too.
func sameLayout(a, b *domain.Eval) bool {
	layout := func(c domain.Config) domain.Config {
		c.GPUs, c.Prefill.GPUs, c.Decode.GPUs = 0, 0, 0
		return c
	}
	return layout(a.Config) == layout(b.Config)
}

// flips counts the questions that went from right to wrong, and the other way. They
// are paired only if both evals have the same questions, and those add up to their scores.
func flips(before, after map[int64]bool, old, latest analysis.Score) (lost, gained int, paired bool) {
	if len(after) < 2 || len(before) != len(after) {
		return 0, 0, false
	}
	rightBefore := 0
	for question, wasRight := range before {
		isRight, asked := after[question]
		if !asked {
			return 0, 0, false
		}
		rightBefore, lost, gained = rightBefore+countIf(wasRight), lost+countIf(wasRight && !isRight), gained+countIf(isRight && !wasRight)
	}
	addsUp := func(right int, score analysis.Score) bool {
		return math.Abs(float64(right)-score.Value*float64(len(after))) < 1
	}
	return lost, gained, addsUp(rightBefore, old) && addsUp(rightBefore-lost+gained, latest)
}

func (in *Input) compareScore(metric string, e, baseline *domain.Eval, threshold float64) ScoreComparison {
	score, _ := analysis.ScoreOf(e, metric)
	gate := analysis.GateEval(score, threshold)
	c := ScoreComparison{Metric: metric, New: score.Value, NewSE: gate.SE, Threshold: threshold, Gate: Fail, Marginal: gate.Marginal,
		Test: "none", Verdict: NoBaseline, Notes: []string{}}
	if gate.Pass {
		c.Gate = Pass
	}
	if old, found := analysis.ScoreOf(baseline, metric); found {
		change := analysis.CompareEvals(old, score)
		answers := in.Answers[e.ID][metric]
		if lost, gained, paired := flips(in.Answers[baseline.ID][metric], answers, old, score); paired {
			change, c.Lost, c.Gained = change.Paired(lost, gained, len(answers)), &lost, &gained
		}
		c.Baseline, c.Delta, c.BaselineSE, c.WithinOneSE = &old.Value, &change.Delta, change.BaselineSE, change.WithinOneSE
		c.Test, c.Z, c.P, c.CI95, c.Verdict, c.Notes = change.Test, change.Z, change.P, change.CI95, change.Verdict, change.Notes
		if !sameLayout(e, baseline) {
			c.Notes = append(c.Notes, "topology_differs")
		}
	}
	c.Summary = c.summary(e.Task)
	return c
}
