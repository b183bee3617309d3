package review

import (
	"fmt"
	"hash/fnv"
	"slices"
)

// The pages that show a comparison.
const (
	curvesPage = "/inference"
	evalsPage  = "/evaluation"
)

// ShowParameter names an anchor, and makes a long list open at the page that has it.
const ShowParameter = "show"

// CurvesPath is the address of this comparison's charts. Like the others, it keeps the attempt, baseline and config key.
func (c *Comparison) CurvesPath() string { return c.pathOn(curvesPage) }

// EvalsPath is the address of its evals.
func (c *Comparison) EvalsPath() string { return c.pathOn(evalsPage) }

// RunPath is the address of the run's checks and ingest report.
func (c *Comparison) RunPath() string {
	if c.Parameters == "" {
		return "/runs/" + c.Run.ID
	}
	return "/runs/" + c.Run.ID + "?" + c.Parameters
}

func (c *Comparison) pathOn(page string) string {
	path := page + "?unofficialRun=" + c.Run.ID
	if c.Parameters != "" {
		path += "&" + c.Parameters
	}
	return path
}

// Anchor is the id, on a page, of the run's curve, line or eval that a note is about.
func (c *Comparison) Anchor(a About) string {
	place := []any{c.Run.ID, c.Run.Attempt, a.Curve}
	if a.Line != "" {
		place = append(place, a.Line, a.ConfigKey)
	}
	if a.Task != "" {
		place = append(place, a.Task, a.Conc)
	}
	hash := fnv.New32a()
	_, _ = fmt.Fprintln(hash, place...) // A hash takes every write.
	return fmt.Sprintf("at-%08x", hash.Sum32())
}

// EvidencePath is the address of what a note rests on. For what has no result to show, that is the ingest report.
func (c *Comparison) EvidencePath(a About) string {
	isEval := func(e EvalComparison) bool {
		return e.Task == a.Task && e.Label == a.Line && e.ConfigKey == a.ConfigKey && (e.Conc == nil || *e.Conc == a.Conc)
	}
	isPoint := func(p PointComparison) bool { return p.Conc == a.Conc && p.Status != Lost }
	isLine := func(line LineComparison) bool {
		return line.Label == a.Line && line.ConfigKey == a.ConfigKey && (a.Conc == 0 || slices.ContainsFunc(line.Points, isPoint))
	}
	isOnCurve := func(curve CurveComparison) bool {
		return curve.Label == a.Curve && (a.Line == "" || slices.ContainsFunc(curve.Lines, isLine))
	}
	anchor := c.Anchor(a)
	shown := "&" + ShowParameter + "=" + anchor + "#" + anchor
	switch {
	case a.RunID != "":
		return curvesPage + "?unofficialRun=" + a.RunID
	case slices.ContainsFunc(c.Evals, isEval):
		return c.EvalsPath() + shown
	case a.Task == "" && slices.ContainsFunc(c.Curves, isOnCurve):
		return c.CurvesPath() + shown
	}
	return c.RunPath() + "#report"
}

// About names a line of the curve as its reasons do.
func (c *CurveComparison) About(line LineComparison) About {
	return About{Curve: c.Label, Line: line.Label, ConfigKey: line.ConfigKey}
}

// About names the eval as its reasons do.
func (e EvalComparison) About() About { return e.about }
