package view

import (
	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/store"
)

// Eval is one accuracy measurement, with its headline score held against the threshold.
type Eval struct {
	ID        string `json:"id"`
	Run       RunRef `json:"run"`
	ConfigKey string `json:"config_key"`
	Curve
	Label     string         `json:"label" doc:"The topology in a few words"`
	Topology  Topology       `json:"topology"`
	GPUs      int            `json:"gpus"`
	Task      string         `json:"task"`
	Conc      *int           `json:"conc"`
	Metric    string         `json:"metric" doc:"The name of the headline score: em_strict, else score"`
	Score     float64        `json:"score" doc:"From 0 to 1"`
	SE        *float64       `json:"se" doc:"The score's standard error"`
	Threshold float64        `json:"threshold" doc:"The one that its run's comparison uses"`
	Gate      string         `json:"gate" enum:"pass,fail"`
	Marginal  *bool          `json:"marginal" doc:"Within 1.96 standard errors of the threshold"`
	Reason    string         `json:"reason"`
	Metrics   map[string]any `json:"metrics"`
	Held      bool           `json:"held" doc:"The catalog lacks its model or hardware"`
	Withdrawn bool           `json:"withdrawn" doc:"This eval alone was withdrawn"`
	Source    Source         `json:"source"`
}

// EvalOf presents an eval.
func EvalOf(e store.ListedEval) Eval {
	v := Eval{ID: ID(e.ID), Run: RunRefOf(e.Run), ConfigKey: e.Key.Name, Curve: CurveOf(e.Curve()), Label: e.Shape().LabelOn(e.Curve()),
		Topology: TopologyOf(e.Config.Topology), GPUs: e.Config.GPUs, Task: e.Task, Conc: Optional(e.Conc), Threshold: e.Threshold, Gate: "fail",
		Metrics: e.Metrics.Map(), Held: e.Held, Withdrawn: e.Withdrawn, Source: Source(e.Source)}
	v.SpecMethod, v.Disagg = &e.Config.SpecMethod, &e.Config.Disagg
	if names := analysis.ScoreNames(e.Eval); len(names) > 0 {
		v.Metric = names[0]
	}
	score, _ := analysis.ScoreOf(e.Eval, v.Metric)
	gate := analysis.GateEval(score, e.Threshold)
	if v.Score, v.SE, v.Marginal, v.Reason = score.Value, gate.SE, gate.Marginal, gate.Reason(); gate.Pass {
		v.Gate = "pass"
	}
	return v
}
