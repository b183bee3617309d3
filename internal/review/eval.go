package review

import (
	"math"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
)

func compareEval(e, baseline *domain.Eval, in *Input) EvalComparison {
	c := EvalComparison{ID: view.ID(e.ID), ConfigKey: e.Key.Name, Curve: view.CurveOf(e.Curve()), Label: e.Shape().LabelOn(e.Curve()),
		Topology: view.TopologyOf(e.Config.Topology), GPUs: e.Config.GPUs, Task: e.Task, Conc: view.Optional(e.Conc), OtherScores: []ScoreComparison{}}
	c.SpecMethod, c.Disagg = &e.Config.SpecMethod, &e.Config.Disagg

	c.scored, c.questions = partOf(e, baseline)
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

// partOf returns the questions that a partial eval scored and those of its task, or zeros.
// Where nothing tells the size of a task, its baseline does.
func partOf(e, baseline *domain.Eval) (scored, questions int) {
	const nearlyAll = 0.9
	n, counted := e.Metrics.Get("n_eff")
	if all, partial := e.Metrics.Get(domain.TaskQuestions); partial {
		return int(n), int(all)
	}
	if baseline != nil && counted {
		if all, _ := baseline.Metrics.Get("n_eff"); n < nearlyAll*all {
			return int(n), int(all)
		}
	}
	return 0, 0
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
		if e.Config.Layout() != baseline.Config.Layout() {
			c.Notes = append(c.Notes, "topology_differs")
		}
		if _, questions := partOf(e, baseline); questions > 0 {
			c.asPartial(score.N == old.N)
		}
	}
	c.Summary = c.summary(e.Task)
	return c
}

// asPartial withdraws a verdict that says more than part of a task can. That can show a fall, and never a gain.
func (s *ScoreComparison) asPartial(sameQuestions bool) {
	s.Notes = append(s.Notes, partialNote)
	if s.Verdict == analysis.Regressed || s.Verdict == analysis.Unchanged && sameQuestions {
		return
	}
	s.Verdict = analysis.NotComparable
	if !sameQuestions {
		s.Test, s.Z, s.P, s.CI95, s.WithinOneSE = "none", nil, nil, nil, nil
	}
}
