package alerts

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/store"
)

// Findings returns what a judged run leaves on each curve. A run that was never published leaves nothing.
func Findings(ctx context.Context, s *store.Snapshot, run *domain.Run, judged review.Judged) (map[domain.Curve]*domain.Finding, error) {
	published, err := wasPublished(ctx, s, run)
	if err != nil || !published {
		return nil, err
	}
	findings := map[domain.Curve]*domain.Finding{}
	on := func(curve domain.Curve) *domain.Finding {
		if findings[curve] == nil {
			findings[curve] = &domain.Finding{RunID: run.RunID, Withdrawn: run.Status == domain.Withdrawn}
		}
		return findings[curve]
	}
	points, texts := domain.ByCurve(judged.Points), throughputReasons(judged.Reasons)
	for i, curve := range slices.SortedFunc(maps.Keys(points), domain.Curve.Compare) {
		if !run.EvalsOnly && !points[curve][0].Held {
			addLines(on(curve), judged.Curves[i], points[curve], texts)
			addFrontier(on(curve), judged.Curves[i])
		}
	}
	for i, e := range judged.Evals {
		if !e.Held {
			addEval(on(e.Curve()), e, judged.Comparison.Evals[i])
		}
	}
	return findings, nil
}

func wasPublished(ctx context.Context, s *store.Snapshot, run *domain.Run) (bool, error) {
	if run.Status != domain.Withdrawn {
		return run.Status == domain.Official, nil
	}
	merges, err := s.MergesOf(ctx, run.RunID)
	if err != nil || len(merges) > 0 || run.OfficialByItself() {
		return true, err
	}
	changes, err := s.Changes(ctx, run.RunID)
	return slices.ContainsFunc(changes, func(c domain.Change) bool { return c.Action == domain.Publish }), err
}

// throughputReasons returns their texts by line.
func throughputReasons(reasons []review.Reason) map[review.About]string {
	texts := map[review.About]string{}
	for _, r := range slices.Backward(reasons) {
		if r.Metric == domain.Throughput {
			texts[review.About{Curve: r.Curve, Line: r.Line, ConfigKey: r.ConfigKey}] = r.Text
		}
	}
	return texts
}

func addLines(f *domain.Finding, curve review.CurveComparison, points []*domain.Point, texts map[review.About]string) {
	f.Points, f.Inherits = curve.Coverage.New, curve.Coverage.Inherited > 0
	byID := make(map[string]*domain.Point, len(points))
	for _, p := range points {
		byID[view.ID(p.ID)] = p
	}
	for _, line := range curve.Lines {
		found := domain.LineFinding{Label: line.Label, ConfigKey: line.ConfigKey, Throughputs: map[int]float64{}}
		var measured *domain.Point
		for _, p := range line.Points {
			if p.ID != nil && byID[*p.ID] != nil {
				measured = byID[*p.ID]
				found.Throughputs[p.Conc] = measured.Throughput()
			}
		}
		if measured == nil {
			continue
		}
		found.Shape = shapeLabel(measured.Shape(), measured.Curve())
		for conc, pct := range line.Falls() {
			if found.Falls == nil {
				found.Falls, found.Band = map[int]float64{}, line.Band
				found.Text = texts[review.About{Curve: curve.Label, Line: line.Label, ConfigKey: line.ConfigKey}]
			}
			found.Falls[conc] = -logOf(pct)
		}
		f.Lines = append(f.Lines, found)
	}
}

func addFrontier(f *domain.Finding, curve review.CurveComparison) {
	if curve.Frontier == nil {
		return
	}
	before, after := curve.Frontier.Sides()
	f.Frontier = outlineOf(after)
	if curve.ByFrontier() && curve.Verdict == analysis.Regressed && len(f.Lines) > 0 {
		text := fmt.Sprintf("%s: with its new layouts, throughput at equal interactivity fell, typically %.1f%%.", curve.Label, *curve.Frontier.TypicalPct)
		f.FrontierFall = &domain.FrontierFall{From: outlineOf(before), Text: text}
	}
}

func addEval(f *domain.Finding, measured *domain.Eval, e review.EvalComparison) {
	i := slices.IndexFunc(f.Tasks, func(t domain.TaskFinding) bool { return t.Task == e.Task })
	if i < 0 {
		i = len(f.Tasks)
		f.Tasks = append(f.Tasks, domain.TaskFinding{Task: e.Task})
	}
	task, shape := &f.Tasks[i], shapeLabel(measured.Shape(), measured.Curve())
	switch {
	case e.Gate == review.Fail:
		text := fmt.Sprintf("%s, %s: %s scores %.4f, below the threshold of %s.", measured.Curve().Label(), e.Label, e.Task, e.New, analysis.ThresholdText(e.Threshold))
		task.Failed = append(task.Failed, domain.FailedScore{Shape: shape, ConfigKey: e.ConfigKey, Score: e.New, SE: *cmp.Or(e.NewSE, new(0.0)), Text: text})
	case !e.IsPartial():
		task.Passed = withKey(task.Passed, shape)
	}
}

// shapeLabel is the same for a line whose settings are renamed, and for its evals.
func shapeLabel(shape domain.Shape, curve domain.Curve) string {
	shape.Settings = domain.Settings{}
	return shape.LabelOn(curve)
}

func withKey(keys []string, key string) []string {
	if slices.Contains(keys, key) {
		return keys
	}
	return append(keys, key)
}
