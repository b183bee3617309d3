package review

import (
	"context"
	"testing"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
)

// replay returns an agentic line whose total throughput, input length and output throughput are scaled.
func replay(total, input, output float64) []*domain.Point {
	points := sweep("a", 8, map[string]float64{domain.Throughput: total}, 4, 8, 16, 32)
	for _, p := range points {
		p.Workload = domain.Workload{}
		p.Metrics = p.Metrics.With(domain.NewMetrics(map[string]float64{domain.MeanInput: 1e5 * input, analysis.OutputThroughput: output * float64(p.Conc)}, nil))
	}
	return points
}

func TestThroughputThatFollowsTheInputLengthIsInconclusive(t *testing.T) {
	collapsed := replay(0.7, 0.6, 1.1)
	collapsed[3] = replay(0.3, 0.6, 0.5)[3]
	for name, c := range map[string]struct {
		latest []*domain.Point
		want   string
	}{
		"shorter inputs":            {replay(0.7, 0.6, 1.1), "inconclusive warn input_length_changed"},
		"a server that is slower":   {replay(0.7, 0.9, 0.8), "regressed fail throughput_fell"},
		"inputs as long as before":  {replay(0.7, 1, 1), "regressed fail throughput_fell"},
		"no output is stated":       {replay(0.7, 0.6, 0), "regressed fail throughput_fell"},
		"a collapse of one point":   {collapsed, "regressed fail throughput_fell"},
		"longer inputs":             {replay(1.3, 1.3, 1), "inconclusive pass"},
		"longer inputs hide a loss": {replay(1.2, 1.5, 0.8), "inconclusive warn input_length_changed"},
		"a server that is faster":   {replay(1.3, 1.1, 1.2), "improved pass"},
	} {
		compared := compare(replay(1, 1, 1), c.latest)
		if got := string(compared.Curves[0].Verdict) + " " + codes(compared); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestTheRunAfterAChangeOfTracesIsNoRegressionEither(t *testing.T) {
	baseline := replay(0.7, 0.6, 1.1)
	in := inputOf(baseline, replay(0.7, 0.6, 1.1))
	in.History = func(context.Context, []domain.Curve) (map[domain.Curve][][]*domain.Point, error) {
		return map[domain.Curve][][]*domain.Point{baseline[0].Curve(): {replay(1, 1, 1), replay(1, 1, 1), replay(1, 1, 1), baseline}}, nil
	}
	if line := judged(in).Curves[0].Lines[0]; len(line.Falls()) > 0 {
		t.Errorf("the line would open an alert: %s", line.Summary)
	}
}

func TestAFrontierThatFollowsTheInputLengthIsInconclusive(t *testing.T) {
	laidOut := func(tp int, points []*domain.Point) []*domain.Point {
		for _, p := range points {
			p.Config.Prefill.TP, p.Config.Decode.TP = tp, tp
			p.Metrics = p.Metrics.With(domain.NewMetrics(map[string]float64{domain.Interactivity: 2000 / float64(p.Conc+20)}, nil))
		}
		return points
	}
	for name, c := range map[string]struct {
		latest []*domain.Point
		want   string
	}{
		"shorter inputs":           {replay(0.7, 0.6, 1.1), "inconclusive warn input_length_changed line_removed"},
		"a server that is slower":  {replay(0.7, 0.9, 0.7), "regressed warn frontier_regressed line_removed"},
		"inputs as long as before": {replay(0.7, 1, 1), "regressed warn frontier_regressed line_removed"},
		"no output is stated":      {replay(0.7, 0.6, 0), "regressed warn frontier_regressed line_removed"},
		"longer inputs":            {replay(1.3, 1.3, 1), "inconclusive warn line_removed"},
		"a server that is faster":  {replay(1.3, 1.1, 1.3), "improved warn line_removed"},
	} {
		compared := compare(laidOut(8, replay(1, 1, 1)), laidOut(4, c.latest))
		if got := string(compared.Curves[0].Verdict) + " " + codes(compared); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
