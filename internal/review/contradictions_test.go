package review

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/inferencex/ixw/internal/domain"
)

// scaled is a line with one factor for each point's throughput.
func scaled(tp int, factors ...float64) []*domain.Point {
	points := sweep("a", tp, nil, []int{4, 8, 16, 32, 64}[:len(factors)]...)
	for i, p := range points {
		p.Metrics = domain.NewMetrics(map[string]float64{domain.Throughput: factors[i] * p.Throughput()}, nil)
	}
	return points
}

// Each case has the shape of a real run, of which a sentence once went against the numbers.
func TestNoSentenceGoesAgainstItsNumbers(t *testing.T) {
	type metrics = map[string]float64
	latencies := func(before, after metrics) [][]*domain.Point {
		return [][]*domain.Point{night("a", 1, before), night("a", 1, after)}
	}
	for name, c := range map[string]struct {
		runs       [][]*domain.Point
		gate, want string
	}{
		"one of two points gains": {[][]*domain.Point{scaled(8, 1, 1), scaled(8, 0.995, 1.454)}, Pass,
			"Inconclusive: typically +20.3% (-0.5% to +45.4%, 2 points), but its points disagree too much to call that a gain."},
		"a fall whose interval holds 0": {[][]*domain.Point{scaled(8, 1, 1, 1), scaled(8, 0.92, 0.95, 0.99)}, Warn, "so the verdict is not certain."},
		"a steady line beside a fall": {[][]*domain.Point{slices.Concat(scaled(4, 1), scaled(8, 1)), slices.Concat(scaled(4, 1.002), scaled(8, 0.93))}, Warn,
			"Throughput per GPU: regressed -7.0%."},
		"a gain with one loss": {[][]*domain.Point{scaled(8, 1, 1, 1, 1, 1), scaled(8, 1.2, 1.2, 1.2, 1.2, 0.87)}, Warn, "Throughput per GPU: mixed -13.0% to +20.0%."},
		"a baseline at its level": {append(nights(1, 1, 1, 1), scaled(8, 0.97, 0.97, 1, 1, 1), scaled(8, 0.95, 0.95, 0.95, 0.98, 0.98)), Warn,
			"but this run is 5.0% below this line's usual level."},
		"a tail against its median": {latencies(metrics{"median_ttft": 1, "p99_ttft": 2}, metrics{"median_ttft": 0.7, "p99_ttft": 6}), Warn,
			"Queueing or prefill is slower in its tail (p99 TTFT +200.0%)."},
		"ITL against TPOT": {latencies(metrics{"median_tpot": 1, "median_itl": 1}, metrics{"median_tpot": 1, "median_itl": 1.1}), Warn,
			"Decode is slower (median ITL +10.0%)."},
	} {
		in := afterRuns(c.runs)
		in.JobFiles = func(context.Context, []int64) ([]*domain.JobFile, error) { return nil, nil }
		compared := judged(in)
		text := compared.HeadlineWords().String()
		for _, line := range compared.Curves[0].Lines {
			text += " " + line.Summary + " " + line.Noise().String()
			if line.Evidence != nil {
				text += " " + line.Evidence.Summary
			}
		}
		if compared.Gate != c.gate || !strings.Contains(text, c.want) {
			t.Errorf("%s: got %s with %q, want %s with %q", name, compared.Gate, text, c.gate, c.want)
		}
	}
}
