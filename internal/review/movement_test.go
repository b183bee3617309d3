package review

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inferencex/ixw/internal/domain"
)

// night returns a healthy line of five points with these other metrics, and its throughput scaled.
func night(key string, factor float64, metrics map[string]float64) []*domain.Point {
	points := sweep(key, 8, nil, 4, 8, 16, 32, 64)
	for _, p := range points {
		all := map[string]float64{domain.Throughput: factor * p.Throughput()}
		maps.Copy(all, metrics)
		p.Metrics = domain.NewMetrics(all, nil)
	}
	return points
}

func nights(factors ...float64) (runs [][]*domain.Point) {
	for _, factor := range factors {
		runs = append(runs, night("a", factor, nil))
	}
	return runs
}

// afterRuns judges the last run, with the one before it as its baseline.
func afterRuns(runs [][]*domain.Point) *Input {
	last := len(runs) - 1
	in := inputOf(runs[last-1], runs[last])
	in.History = func(_ context.Context, curves []domain.Curve) (map[domain.Curve][][]*domain.Point, error) {
		return map[domain.Curve][][]*domain.Point{curves[0]: runs[:last]}, nil
	}
	return in
}

func scaleTop(points []*domain.Point, top int, factor float64) []*domain.Point {
	for _, p := range points[len(points)-top:] {
		p.Metrics.Values[0] *= factor
	}
	return points
}

func TestAVerdictSaysWhyItDiffersFromTheDeltas(t *testing.T) {
	for _, c := range []struct {
		runs                     [][]*domain.Point
		codes, summary, headline string
	}{
		{nights(1, 1, 1, 1, 1.04, 1), "pass",
			"Unchanged: -3.8% (5 points), but the baseline ran 4.0% above this line's usual level, and this run is at that level.", "unchanged"},
		{nights(1, 1, 1, 0.7, 0.94), "warn throughput_regressed",
			"Regressed: +34.3% (5 points), but the baseline ran 30.0% below this line's usual level, and this run is 6.0% below that level.", "regressed -6.0%"},
		{nights(1, 0.99, 0.98, 0.97, 0.96, 0.95, 0.94), "warn throughput_regressed",
			"Regressed: -1.1% (5 points), but the line has drifted by -6.0% over its last 6 runs.", "regressed -6.0%"},
		{append(nights(1), scaleTop(night("a", 1, nil), 1, 0.4)), "warn throughput_mixed",
			"Mixed: typically 0.0% (-60.0% to 0.0%, 5 points), but conc 64 moved by -60.0%.", "mixed -60.0%"},
		{append(nights(1), scaleTop(night("a", 1, nil), 1, 0.9)), "warn point_fell",
			"Unchanged: typically 0.0% (-10.0% to 0.0%, 5 points), but conc 64 moved by -10.0%.", "unchanged"},
	} {
		compared := judged(afterRuns(c.runs))
		summary, headline := compared.Curves[0].Lines[0].Summary, compared.Throughput().Title.String()
		if codes(compared) != c.codes || !strings.HasPrefix(summary, c.summary) || headline != c.headline {
			t.Errorf("got %q, %q and %q, want %q, %q and %q", codes(compared), summary, headline, c.codes, c.summary, c.headline)
		}
	}
}

func TestAPickedBaselineDecidesAndHistoryGivesOnlyTheBand(t *testing.T) {
	in := afterRuns(nights(1, 1, 1, 1, 1.04, 1))
	in.Choice.RunID = 4
	compared := judged(in)
	want := "Regressed: -3.8%, beyond the band of -3.4% to +3.6% from 4 repeats of this line."
	if got := compared.Curves[0].Lines[0].Reason; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLinesOfOneShapeKeepTheirOwnHistories(t *testing.T) {
	both := func(a, b float64) []*domain.Point { return slices.Concat(night("a", a, nil), night("b", b, nil)) }
	lines := judged(afterRuns([][]*domain.Point{both(1, 2), both(1, 2), both(1, 2), both(1.04, 1.5), both(1, 1.88)})).Curves[0].Lines
	if lines[0].Verdict != "unchanged" || lines[1].Verdict != "regressed" {
		t.Errorf("got %q and %q", lines[0].Summary, lines[1].Summary)
	}
}

func TestMeansStandInForMediansAndTailsAreNamed(t *testing.T) {
	type by = map[string]float64
	for _, c := range []struct {
		baseline, latest by
		want             string
	}{
		{by{"mean_ttft": 1, "mean_tpot": 1}, by{"mean_ttft": 3, "mean_tpot": 3}, "latency_regressed mean_ttft, latency_regressed mean_tpot"},
		{by{"mean_ttft": 1, "median_ttft": 1}, by{"mean_ttft": 3, "median_ttft": 1}, ""},
		{by{"mean_ttft": 1}, by{"mean_ttft": 3, "median_ttft": 1}, "latency_regressed mean_ttft"},
		{by{"median_ttft": 1, "p99_ttft": 1, "p99_tpot": 1}, by{"median_ttft": 1, "p99_ttft": 5, "p99_tpot": 2}, "tail_regressed p99_ttft, tail_regressed p99_tpot"},
		{by{"p90_ttft": 1, "p95_ttft": 1}, by{"p90_ttft": 3, "p95_ttft": 5}, "tail_regressed p95_ttft"},
		{by{"p99_ttft": 1, "p99_tpot": 1}, by{"p99_ttft": 1.5, "p99_tpot": 1.1}, ""},
		{by{"median_tpot": 1, "p99_tpot": 1}, by{"median_tpot": 1.3, "p99_tpot": 1.3}, "latency_regressed median_tpot"},
		{by{"median_tpot": 1, "p99_tpot": 1}, by{"median_tpot": 1.3, "p99_tpot": 3}, "latency_regressed median_tpot, tail_regressed p99_tpot"},
	} {
		var found []string
		for _, reason := range compare(night("a", 1, c.baseline), night("a", 1, c.latest)).Reasons {
			found = append(found, reason.Code+" "+reason.Metric)
		}
		if got := strings.Join(found, ", "); got != c.want {
			t.Errorf("%v to %v: got %q, want %q", c.baseline, c.latest, got, c.want)
		}
	}
}

func TestABandIsPrintedWithBothItsEnds(t *testing.T) {
	for ttft, want := range map[float64]string{
		1.215: "Unchanged: +21.5%, inside the default band of -18.1% to +22.1%.",
		0.81:  "Improved: -19.0%, beyond the default band of -18.1% to +22.1%.",
	} {
		line := compare(night("a", 1, map[string]float64{"median_ttft": 1}), night("a", 1, map[string]float64{"median_ttft": ttft})).Curves[0].Lines[0]
		if got := line.Points[0].Metrics["median_ttft"].Reason; got != want || line.Latencies["median_ttft"].Reason != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAComparisonStopsWhenItsContextEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Compare(ctx, afterRuns(nights(1, 1))); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// BenchmarkJaggedLine compares a line on which every third point is an outlier, and one ten times as long. 10 is in step.
func BenchmarkJaggedLine(b *testing.B) {
	jagged := func(n, phase int) (points []*domain.Point) {
		for i := range n {
			factor := 1.0
			if i%3 == phase {
				factor = 0.6
			}
			points = append(points, sweep("a", 8, map[string]float64{domain.Throughput: factor * float64(i+21)}, i+1)...)
		}
		return points
	}
	var seconds [2]float64
	for b.Loop() {
		for i, n := range []int{4500, 45_000} {
			in := afterRuns([][]*domain.Point{jagged(n, 1), jagged(n, 1), jagged(n, 2)})
			start := time.Now()
			judged(in)
			seconds[i] += time.Since(start).Seconds()
		}
	}
	b.ReportMetric(seconds[1]/seconds[0], "x-time")
}
