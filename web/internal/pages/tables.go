package pages

import (
	"maps"
	"reflect"
	"slices"

	"github.com/inferencex/ixw/internal/query/published"
	"github.com/inferencex/ixw/internal/query/view"
)

// A table is a view's data as a CSV file: all pages of it, unrounded and in stored units.
type table struct {
	name   string
	header []string
	rows   [][]any
}

var curveColumns = []string{"model", "hardware", "framework", "precision", "spec_method", "disagg", "offload_mode", "benchmark_type", "isl", "osl"}

// newCurveTable opens with the columns of a curve.
func newCurveTable(name string, columns ...string) *table {
	return &table{name: name, header: slices.Concat(curveColumns, columns)}
}

// add takes optional fields as they come.
func (t *table) add(cells ...any) {
	for i, cell := range cells {
		if value := reflect.Indirect(reflect.ValueOf(cell)); value.IsValid() {
			cells[i] = value.Interface()
		} else {
			cells[i] = nil
		}
	}
	t.rows = append(t.rows, cells)
}

func (t *table) addOn(c view.Curve, cells ...any) {
	t.add(append([]any{c.Model, c.Hardware, c.Framework, c.Precision, c.SpecMethod, c.Disagg, c.OffloadMode, c.BenchmarkType, c.ISL, c.OSL}, cells...)...)
}

func deltasTable(curves []runCurve) *table {
	t := newCurveTable("deltas", "config_key", "topology", "gpus", "conc", "run_id", "attempt", "run_status", "baseline_run_id",
		"status", "excluded", "metric", "baseline", "new", "delta_pct", "verdict")
	for _, c := range curves {
		run := c.Of.Run
		for _, line := range c.Lines {
			curve := c.Curve // An agentic one leaves these three to its lines.
			curve.SpecMethod, curve.Disagg, curve.OffloadMode = &line.SpecMethod, &line.Disagg, &line.OffloadMode
			for _, p := range line.Points {
				for _, name := range slices.Sorted(maps.Keys(p.Metrics)) {
					m := p.Metrics[name]
					t.addOn(curve, line.ConfigKey, line.Label, line.GPUs, p.Conc, run.ID, run.Attempt, run.Status, valueOf(c.Baseline).RunID,
						p.Status, p.Excluded, name, m.Baseline, m.New, m.DeltaPct, m.Verdict)
				}
			}
		}
	}
	return t
}

func evalsTable(evals []runEval) *table {
	t := newCurveTable("eval-deltas", "config_key", "topology", "gpus", "conc", "run_id", "attempt", "run_status", "baseline_run_id",
		"task", "metric", "baseline", "baseline_se", "new", "new_se", "delta", "p", "verdict", "threshold", "gate")
	for _, e := range evals {
		run := e.Of.Run
		for _, s := range slices.Insert(slices.Clone(e.OtherScores), 0, e.ScoreComparison) {
			t.addOn(e.Curve, e.ConfigKey, e.Label, e.GPUs, e.Conc, run.ID, run.Attempt, run.Status, valueOf(e.BaselineRun).RunID,
				e.Task, s.Metric, s.Baseline, s.BaselineSE, s.New, s.NewSE, s.Delta, s.P, s.Verdict, s.Threshold, s.Gate)
		}
	}
	return t
}

func scoresTable(evals []view.Eval) *table {
	t := newCurveTable("evals", "config_key", "topology", "gpus", "conc", "run_id", "date", "task", "metric", "score", "se", "threshold", "gate", "marginal")
	for _, e := range evals {
		t.addOn(e.Curve, e.ConfigKey, e.Label, e.GPUs, e.Conc, e.Run.ID, e.Run.Date, e.Task, e.Metric, e.Score, e.SE, e.Threshold, e.Gate, e.Marginal)
	}
	return t
}

// frontiersTable repeats a hardware's reading on each of its points.
func frontiersTable(frontiers []published.Frontier) *table {
	t := newCurveTable("frontiers", "config_key", "gpus", "conc", "run_id", "date", "point_id", "x_metric", "x", "y_metric", "y", "vendor", "basis",
		"at", "rank", "at_y", "at_least", "measured", "interpolated", "tokens_per_second_per_megawatt",
		"usd_per_million_total_tokens", "usd_per_million_output_tokens", "cost_at_most", "usd_per_gpu_hour", "price_basis")
	for _, f := range frontiers {
		reading, cost := make([]any, 7), make([]any, 5)
		if r := f.At; r != nil {
			reading = []any{r.X, r.Rank, r.Y, r.AtLeast, r.Measured, r.Interpolated, r.PerMegawatt}
			if c := r.Cost; c != nil {
				cost = []any{c.Total, c.Output, c.AtMost, c.Price, c.Basis}
			}
		}
		for _, p := range f.Points {
			point := []any{p.ConfigKey, p.GPUs, p.Conc, p.Run.ID, p.Run.Date, p.ID, f.XMetric, p.X, f.YMetric, p.Y, f.Vendor, f.Basis}
			t.addOn(p.Curve, slices.Concat(point, reading, cost)...)
		}
	}
	return t
}

// historyTable has the first change of a value that starts two.
func historyTable(h *published.KeyHistory, series []published.Series) *table {
	t := newCurveTable("history", "config_key", "topology", "gpus", "conc", "run_id", "date", "pr", "image", "image_digest", "image_changed",
		"metric", "value", "change", "change_pct")
	for _, s := range series {
		for i, v := range s.Values {
			var kind, pct any
			if at := slices.IndexFunc(s.Changes, func(c published.Change) bool { return c.Index == i }); at >= 0 {
				kind, pct = s.Changes[at].Kind, s.Changes[at].ChangePct
			}
			image := valueOf(v.Image)
			t.addOn(s.Curve, h.ConfigKey, s.Label, s.GPUs, s.Conc, v.Run.ID, v.Run.Date, v.PR, image.Ref, image.Digest, v.ImageChanged, h.Metric, v.Value, kind, pct)
		}
	}
	return t
}

func runsTable(runs []listedRun) *table {
	t := &table{name: "runs", header: []string{"run_id", "attempt", "status", "gate", "date", "name", "conclusion", "branch", "pr", "head_sha", "point_count", "eval_count"}}
	for _, r := range runs {
		t.add(r.ID, r.Attempt, r.Status, r.Gate, r.Date, r.Name, r.Conclusion, r.Branch, r.PR, r.HeadSHA, r.PointCount, r.EvalCount)
	}
	return t
}

func problemsTable(runID string, problems []attemptProblem) *table {
	t := &table{name: "ingest-report-" + runID, header: []string{"run_id", "attempt", "file", "row", "outcome", "reason"}}
	for _, p := range problems {
		t.add(runID, p.Attempt, p.File, view.Optional(p.Row), p.Outcome, p.Reason)
	}
	return t
}
