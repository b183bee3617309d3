package review

import (
	"slices"
	"strings"
	"testing"

	"github.com/inferencex/ixw/internal/analysis"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
)

type byMetric = map[string]float64

// steady is a completed run that equals its baseline.
func steady() *Input {
	baseline := sweep("a", 8, nil, 4, 8, 16)
	return &Input{
		Run:        &domain.Run{Record: domain.Record{RunID: 2, Progress: "completed", Conclusion: "success"}},
		Points:     sweep("a", 8, nil, 4, 8, 16),
		Baselines:  map[domain.Curve]domain.Stack{baseline[0].Curve(): {{Run: &domain.Run{}, Points: baseline}}},
		Thresholds: catalog.Thresholds(),
	}
}

func gsm8k(scores byMetric) []*domain.Eval {
	return []*domain.Eval{{Task: "gsm8k", Result: domain.Result{Run: &domain.Run{}, Metrics: domain.NewMetrics(scores, nil)}}}
}

func measure(p *domain.Point, more byMetric) {
	metrics := byMetric{}
	for i, name := range p.Metrics.Names {
		metrics[name] = p.Metrics.Values[i]
	}
	for name, value := range more {
		metrics[name] = value
	}
	p.Metrics = domain.NewMetrics(metrics, nil)
}

func TestTheHeadlineSaysWhatWasNotCompared(t *testing.T) {
	for want, change := range map[string]func(*Input){
		"": func(*Input) {},
		"The run ended as failure, so some of its jobs may have left no results.":   func(in *Input) { in.Run.Conclusion = "failure" },
		"The run ended as cancelled, so some of its jobs may have left no results.": func(in *Input) { in.Run.Conclusion = "cancelled" },
		"Power was not compared on 1 point, where the producer marks a measurement as invalid.": func(in *Input) {
			in.brief = true // as for JSON, whose points get their metrics later
			measure(in.Points[0], byMetric{"power_valid": 0})
			measure(in.Points[1], byMetric{"power_valid": 1})
		},
		"The rows of 1 curve are held, and cannot be published.":                 func(in *Input) { in.Points[0].Held = true },
		"Nothing was compared, since no result has a counterpart in a baseline.": func(in *Input) { in.Baselines = nil },
		"The chosen baseline is this run itself, so nothing was compared.":       func(in *Input) { in.Baselines, in.Choice.RunID = nil, 2 },
		"Not compared, for lack of a counterpart in a baseline: 1 of 2 curves and 1 eval.": func(in *Input) {
			other := sweep("b", 8, nil, 4)
			other[0].Workload.ISL = 2
			in.Points, in.Evals = append(in.Points, other...), gsm8k(byMetric{"em_strict": 0.97})
		},
	} {
		in := steady()
		change(in)
		c := judged(in)
		if c.Gaps().String() != want || !strings.HasSuffix(c.Headline, want) {
			t.Errorf("headline %q, want it to end with only %q", c.Headline, want)
		}
		if plain := strings.Contains(c.GateAnswer().Detail.String(), "has no regression"); plain != (want == "") {
			t.Errorf("beside %q, the gate reads %q", want, c.GateAnswer().Detail)
		}
	}
}

func TestTheHeadlineShowsALossAtSinglePoints(t *testing.T) {
	c := compare(sweep("a", 8, nil, 1, 2, 4, 8, 16), slices.Concat(sweep("a", 8, nil, 1, 2, 4), sweep("a", 8, byMetric{domain.Throughput: 0.4}, 8, 16)))
	if title := c.Throughput().Title.String(); !strings.Contains(title, "-60.0%") {
		t.Errorf("the headline is %q", title)
	}
}

func TestEveryReasonReachesItsCurveOrEval(t *testing.T) {
	for _, c := range []struct {
		name, curve, eval string
		change            func(*Input)
	}{
		{"nothing", Pass, Pass, func(*Input) {}},
		{"a stale baseline", Warn, Pass, func(in *Input) { in.PublishedNow = []domain.Standing{{Curve: in.Points[0].Curve(), RunID: 3}} }},
		{"held points", Warn, Pass, func(in *Input) { in.Points[0].Held = true }},
		{"a held eval", Pass, Warn, func(in *Input) { in.Evals[0].Held = true }},
		{"a flexible score that halved", Pass, Warn, func(in *Input) { in.Evals = gsm8k(byMetric{"em_strict": 0.97, "em_flexible": 0.48}) }},
	} {
		in := steady()
		in.Evals = gsm8k(byMetric{"em_strict": 0.97})
		c.change(in)
		got := judged(in)
		if got.Curves[0].Gate != c.curve || got.Evals[0].ReviewGate != c.eval || got.Accuracy().Mark != c.eval {
			t.Errorf("%s: curve %s, eval %s, accuracy %s; want %s and %s", c.name, got.Curves[0].Gate, got.Evals[0].ReviewGate, got.Accuracy().Mark, c.curve, c.eval)
		}
	}
}

func pointsAt(places []analysis.XY) (points []*domain.Point) {
	for _, at := range places {
		metrics := domain.NewMetrics(map[string]float64{domain.Interactivity: at.X, domain.Throughput: at.Y}, nil)
		points = append(points, &domain.Point{Result: domain.Result{Metrics: metrics}})
	}
	return points
}

func TestAFrontiersChangeNeedsAMeasuredPoint(t *testing.T) {
	ends := analysis.Frontier{{X: 20, Y: 1800}, {X: 97, Y: 20}}
	filled := analysis.Frontier{ends[0], {X: 32, Y: 420}, {X: 61, Y: 100}, ends[1]}
	halved := analysis.Frontier{{X: 20, Y: 900}, {X: 32, Y: 210}, {X: 61, Y: 50}, {X: 97, Y: 10}}
	inside := analysis.Frontier{{X: 30, Y: 12}, {X: 60, Y: 10}}
	for name, c := range map[string]struct {
		before, after analysis.Frontier
		want          analysis.Verdict
	}{
		"points added between two":     {ends, filled, analysis.NotComparable},
		"points lost between two":      {filled, ends, analysis.NotComparable},
		"halved":                       {filled, halved, analysis.Regressed},
		"doubled":                      {halved, filled, analysis.Improved},
		"below the baseline's far end": {ends, inside, analysis.Regressed},
	} {
		got := compareFrontiers(pointsAt(c.before), pointsAt(c.after))
		if got.Verdict != c.want || (got.TypicalPct == nil) != (c.want == analysis.NotComparable) {
			t.Errorf("%s: %s, want %s", name, got.Summary, c.want)
		}
	}
}

func TestChosenMetricsAreKnownOrMeasured(t *testing.T) {
	for given, want := range map[string]string{
		"p99_ttft, P99_TTFT,,own_Figure": "p99_ttft own_Figure",
		"avg_power_w":                    "avg_power_w",
		"p99_tft":                        `metrics: "p99_tft" is no metric of these points; did you mean p99_ttft?`,
		"conc":                           `metrics: "conc" is no metric of these points`,
	} {
		chosen, err := ChooseMetrics([]string{given}, []string{"own_Figure", "p99_ttft"})
		got := strings.Join(chosen, " ")
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", given, got, want)
		}
	}
}

func TestAnEvalWithoutAScoreIsInTheHeadline(t *testing.T) {
	in := steady()
	in.Evals = gsm8k(byMetric{"em_strict": 0.97})
	in.Shortfalls = []domain.Shortfall{{Kind: domain.EvalMissing, Curve: in.Points[0].Curve().Label(), Line: "TP4"}}
	c := judged(in)
	if !strings.Contains(c.Headline, "Accuracy: incomplete.") || c.Curves[0].Gate != Pass {
		t.Errorf("the headline is %q, and the curve's gate %s", c.Headline, c.Curves[0].Gate)
	}
	if got := c.EvidencePath(c.Reasons[0].About); got != "/runs/2#report" {
		t.Errorf("its evidence is at %s", got)
	}
}

func TestTheHeadlineTellsOfLatenciesThatRose(t *testing.T) {
	c := compare(sweep("a", 8, nil, 4, 8), sweep("a", 8, byMetric{"median_ttft": 3}, 4, 8))
	if want := "Throughput per GPU: unchanged. Latency: worse on 1 line. Accuracy: not measured."; c.Headline != want {
		t.Errorf("the headline is %q, want %q", c.Headline, want)
	}
}
