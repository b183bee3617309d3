package review

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
)

// sweep returns a healthy line, with each metric scaled by its factor.
func sweep(key string, tp int, factors map[string]float64, concs ...int) []*domain.Point {
	var points []*domain.Point
	for _, conc := range concs {
		metrics := map[string]float64{domain.Throughput: 4000 * float64(conc) / float64(conc+20), "median_ttft": 1}
		for name, factor := range factors {
			metrics[name] *= factor
		}
		pool := domain.Pool{TP: tp, GPUs: tp}
		points = append(points, &domain.Point{OffloadMode: "off", Result: domain.Result{Conc: conc, Key: domain.ConfigKey{Name: key},
			Workload: domain.Workload{ISL: 1, OSL: 1}, Metrics: domain.NewMetrics(metrics, nil),
			Config: domain.Config{SpecMethod: "none", Topology: domain.Topology{Prefill: pool, Decode: pool, GPUs: tp}}}})
	}
	return points
}

// judged compares an input that has no store behind it, and so cannot fail.
func judged(in *Input) *Comparison {
	c, err := Compare(context.Background(), in)
	if err != nil {
		panic(err)
	}
	return c
}

func inputOf(baseline, latest []*domain.Point) *Input {
	return &Input{Run: &domain.Run{Record: domain.Record{Progress: "completed"}}, Points: latest,
		Baselines: map[domain.Curve]domain.Stack{baseline[0].Curve(): {{Run: &domain.Run{}, Points: baseline}}}}
}

func compare(baseline, latest []*domain.Point) *Comparison { return judged(inputOf(baseline, latest)) }

func codes(c *Comparison) string {
	text := c.Gate
	for _, reason := range c.Reasons {
		text += " " + reason.Code
	}
	return text
}

func TestLinesMatchByShapeAndKeysOnlyDecide(t *testing.T) {
	line := func(key string, concs ...int) []*domain.Point { return sweep(key, 8, nil, concs...) }
	for name, c := range map[string]struct {
		baseline, latest []*domain.Point
		want             string
	}{
		"renamed":        {line("a", 4, 8), line("b", 4, 8), "b matched: 4 matched 8 matched"},
		"split in two":   {line("a", 4, 8), slices.Concat(line("a", 4), line("b", 8)), "a matched: 4 matched; b matched: 8 matched"},
		"joined":         {slices.Concat(line("a", 4), line("b", 8, 16)), line("c", 4, 8), "c matched: 4 matched 8 matched 16 lost"},
		"a sibling more": {line("a", 4), slices.Concat(line("a", 4), line("b", 4)), "a matched: 4 matched; b new: 4 new"},
		"a sibling less": {slices.Concat(line("a", 4), line("b", 4)), line("b", 4), "b matched: 4 matched; a removed: 4 lost"},
		"two fit":        {slices.Concat(line("a", 4), line("b", 4)), line("c", 4), "c matched: 4 ambiguous"},
		"other concs":    {line("a", 4), line("b", 8), "b matched: 4 lost 8 new"},
	} {
		var lines []string
		for _, l := range compare(c.baseline, c.latest).Curves[0].Lines {
			text := l.ConfigKey + " " + l.Status + ":"
			for _, p := range l.Points {
				text += fmt.Sprint(" ", p.Conc, " ", p.Status)
			}
			lines = append(lines, text)
		}
		if got := strings.Join(lines, "; "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestTheGateAndTheCurvesVerdict(t *testing.T) {
	type by = map[string]float64
	line := func(tp int, factors by) []*domain.Point { return sweep("a", tp, factors, 4, 8, 16, 32) }
	dipped := slices.Concat(sweep("a", 8, nil, 4), sweep("a", 8, by{domain.Throughput: 0.6}, 8), sweep("a", 8, nil, 16, 32))
	for _, c := range []struct {
		latest []*domain.Point
		want   string
	}{
		{slices.Concat(line(8, by{domain.Throughput: 0.97, "median_ttft": 1.2}), line(4, nil)), "unchanged pass"},
		{slices.Concat(line(8, by{domain.Throughput: 1.05}), line(4, nil)), "improved pass"},
		{slices.Concat(line(8, by{domain.Throughput: 0.925}), line(4, nil)), "regressed warn throughput_regressed"},
		{slices.Concat(line(8, by{domain.Throughput: 0.92}), line(4, nil)), "regressed fail throughput_fell"},
		{slices.Concat(line(8, by{domain.Throughput: 0.95}), line(4, by{domain.Throughput: 1.05})), "mixed warn throughput_regressed"},
		{slices.Concat(line(8, by{"median_ttft": 1.3}), line(4, nil)), "unchanged warn latency_regressed"},
		{slices.Concat(dipped, line(4, nil)), "unchanged warn outlier"},
		{line(2, nil), "not_comparable warn line_removed line_removed"},
	} {
		compared := compare(slices.Concat(line(8, nil), line(4, nil)), c.latest)
		if got := string(compared.Curves[0].Verdict) + " " + codes(compared); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestEvalsSetTheGateByTheirHeadlineScore(t *testing.T) {
	type scores = map[string]float64
	eval := func(s scores) []*domain.Eval {
		return []*domain.Eval{{Task: "gsm8k", Result: domain.Result{Run: &domain.Run{}, Metrics: domain.NewMetrics(s, nil)}}}
	}
	for want, s := range map[string]scores{
		"pass":                      {"em_strict": 0.97, "score": 0.1, "n_eff": 1319},
		"warn eval_regressed":       {"em_strict": 0.94, "n_eff": 1319},
		"warn eval_marginal":        {"score": 0.905, "n_eff": 1319},
		"warn eval_other_score_low": {"em_strict": 0.97, "em_flexible": 0.5},
		"fail eval_below_threshold": {"score": 0},
	} {
		c := judged(&Input{Run: &domain.Run{Record: domain.Record{Progress: "completed"}}, Evals: eval(s),
			BaselineEvals: eval(scores{"em_strict": 0.97, "n_eff": 1319}), Thresholds: catalog.Thresholds()})
		if got := codes(c); got != want {
			t.Errorf("%v: got %q, want %q", s, got, want)
		}
	}
}
