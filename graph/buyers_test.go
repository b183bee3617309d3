package graph_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/inferencex/ixw/internal/testkit/fixture"
)

// buyersSite has few points, all at 50 tokens/s per user or faster, so that each answer can be worked out by hand.
func buyersSite(t *testing.T) site {
	dsr1 := J{"infmax_model_prefix": "dsr1", "model_prefix": "dsr1"}
	point := func(hardware string, throughput float64, change J) J {
		return fixture.Row(dsr1, J{"hw": hardware, "median_intvty": 50, "tput_per_gpu": throughput, "output_tput_per_gpu": throughput / 10}, change)
	}
	eval := func(hardware, precision string, score float64) J {
		return fixture.Eval(dsr1, J{"hw": hardware, "precision": precision, "em_strict": score, "em_strict_se": 0.005})
	}
	jobs := func(succeeded, total int) J { return J{"n_success": succeeded, "total": total} }
	// 8 of its 32 GPUs decode, so its output is 1,000 over all of them.
	disaggregated := J{"framework": "dynamo-trt", "precision": "fp4", "disagg": true, "is_multinode": true, "tp": nil, "ep": nil, "output_tput_per_gpu": 4000,
		"prefill_tp": 8, "prefill_ep": 1, "prefill_num_workers": 3, "num_prefill_gpu": 24, "decode_tp": 8, "decode_ep": 8, "decode_num_workers": 1, "num_decode_gpu": 8}
	first := fixture.Files{"run.json": fixture.Official(1, "2026-09-01"),
		fixture.Benchmarks: []J{point("b200", 2000, nil), point("mi355x", 3000, J{"median_intvty": 60})},
		fixture.Evals:      []J{eval("b200", "fp8", 0.5), eval("mi355x", "fp8", 0.97)},
		fixture.Stats:      J{"cluster:b200-a": jobs(1, 4), "mi355x": jobs(2, 2), "h100": jobs(0, 0)}}
	second := fixture.Files{"run.json": fixture.Official(2, "2026-09-10"),
		fixture.Benchmarks: []J{point("b200", 4000, nil), point("b200", 5000, J{"ep": 8}), point("b200", 6000, J{"precision": "fp4"}), point("gb300", 9000, disaggregated)},
		fixture.Evals:      []J{eval("b200", "fp8", 0.95), eval("b200", "fp4", 0.9)},
		fixture.Stats:      J{"cluster:b200-a": jobs(5, 6), "cluster:b200-b": jobs(3, 3)}}
	return newSite(t, first.Write(t), second.Write(t))
}

func TestTheBuyersQuestionsTakeOneQueryEach(t *testing.T) {
	t.Parallel()
	s := buyersSite(t)
	answer := func(number int, path string) any { return at(s.ask(t, readText(t, questions(t)[number-1])), path) }

	agree(t, answer(16, "ranking.nodes.*.tokensPerSecondPerMegawatt"), []any{9000e3 / 2.12, 6000e3 / 1.71, 3000e3 / 2.09})
	agree(t, answer(17, "ranking.nodes"), []any{
		J{"rank": 1, "group": J{"vendor": "NVIDIA"}, "hardware": "gb300", "y": 9000, "atLeast": nil},
		J{"rank": 2, "group": J{"vendor": "AMD"}, "hardware": "mi355x", "y": nil, "atLeast": 3000}})
	weeks := list(answer(18, "trends.nodes.0.days"))
	agree(t, weeks[0], J{"date": "2026-03-19"})
	agree(t, weeks[23:], []any{J{"reading": J{"y": nil}}, J{"date": "2026-09-03", "reading": J{"y": 2000}}, J{"date": "2026-09-10", "reading": J{"y": 6000}}})
	agree(t, answer(19, "ranking.nodes"), []any{
		J{"hardware": "gb300", "outputPerGpu": 1000, "cost": J{"usdPerMillionOutputTokens": 2.31 / 3.6, "atMost": false, "priceBasis": "hyperscaler"}},
		J{"hardware": "b200", "outputPerGpu": 600},
		J{"hardware": "mi355x", "cost": J{"usdPerMillionOutputTokens": 1.5 / 1.08, "atMost": true}}})
	agree(t, list(answer(20, "ranking.nodes"))[2:4], []any{
		J{"group": J{"hardware": "b200", "precision": "fp8", "ep": 8}, "y": 5000}, J{"group": J{"hardware": "b200", "precision": "fp8", "ep": 1}, "y": 4000}})
	agree(t, answer(21, "evalAggregates.nodes"), []any{
		J{"group": J{"precision": "fp4"}, "count": 1, "failCount": 1, "mean": 0.9},
		J{"group": J{"precision": "fp8"}, "count": 2, "failCount": 0, "min": 0.95, "mean": 0.96, "max": 0.97, "typicalSe": 0.005}})
	agree(t, answer(22, "reliability.nodes"), []any{
		J{"hardware": "b200", "cluster": "b200-a", "succeeded": 6, "total": 10, "successPct": 60},
		J{"hardware": "b200", "cluster": "b200-b", "total": 3}, J{"hardware": "mi355x", "cluster": "mi355x", "total": 2}})
	// The faster two have no eval, or fail theirs.
	agree(t, answer(23, "points.nodes.*.tputPerGpu"), []any{5000, 4000, 3000})

	agree(t, s.ask(t, `{
		none: points(filter: {evalGate: none, vendor: "nvidia", tp: 8, ep: 8}) { nodes { hardware tokensPerSecondPerMegawatt } }
		failed: evals(filter: {evalGate: fail, marginal: false}) { nodes { score } }
		all: reliability(groupBy: [], hardware: "B200", from: "2026-09-02") { nodes { cluster runCount total } }
		trends(at: 50, filter: {hardware: "mi355x"}, count: 1) { nodes { days { reading { evidence { point { configKey source { row } } } } } } } }`), J{
		"none":   J{"nodes": []any{J{"hardware": "gb300", "tokensPerSecondPerMegawatt": 9000e3 / 2.12}}},
		"failed": J{"nodes": inAnyOrder{J{"score": 0.5}, J{"score": 0.9}}},
		"all":    J{"nodes": []any{J{"cluster": nil, "runCount": 1, "total": 9}}},
		"trends": J{"nodes": []any{J{"days": []any{J{"reading": J{"evidence": []any{J{"point": J{"configKey": "dsr1-fp8-mi355x-sglang", "source": J{"row": 2}}}}}}}}}}})
}

func TestAnEvalGateIsThatOfTheDayAndOfWholeEvals(t *testing.T) {
	t.Parallel()
	evaluated := func(id int64, day string, eval J) string {
		return fixture.Files{"run.json": fixture.Official(id, day), fixture.Benchmarks: []J{fixture.Row()}, fixture.Evals: []J{fixture.Eval(eval)}}.Write(t)
	}
	s := newSite(t, evaluated(1, "2026-09-01", J{"em_strict": 0.99}), evaluated(2, "2026-09-02", J{"em_strict": 0.5}),
		evaluated(3, "2026-09-03", J{"em_strict": 1, "n_eff": 10}))
	agree(t, s.ask(t, `{
		then: points(filter: {asOf: "2026-09-01", evalGate: pass}) { totalCount }
		later: points(filter: {asOf: "2026-09-02", evalGate: fail}) { totalCount }
		now: points(filter: {scope: latest, evalGate: fail}) { totalCount }
		trends(at: 1, filter: {evalGate: pass}, until: "2026-09-01") { totalCount } }`),
		J{"then": J{"totalCount": 1}, "later": J{"totalCount": 1}, "now": J{"totalCount": 1}, "trends": J{"totalCount": 1}})
}

// rankings holds the faults that real runs once showed.
func (q inquiry) rankings(t *testing.T) {
	const subject = `model: "dsr1", isl: 8192, osl: 1024`
	fastest := slices.Max(column(having(q.latest8k, "hw", "gb300"), "tput_per_gpu"))
	agree(t, at(q.ask(t, `{ ranking(at: 20, filter: {%s}) { nodes { hardware y atLeast } } }`, subject), "ranking.nodes.0"),
		J{"hardware": "gb300", "y": nil, "atLeast": fastest})
	agree(t, at(q.ask(t, readText(t, questions(t)[16])), "ranking.nodes.0.y"), q.ranked()[0]["tputPerGpu"])

	// Eight input tokens come with each output token, on one node and on many.
	costs := q.ask(t, `{ ranking(at: 50, filter: {%s}) { nodes { cost { usdPerMillionTotalTokens usdPerMillionOutputTokens } } } }`, subject)
	for _, cost := range list(at(costs, "ranking.nodes.*.cost")) {
		if ratio := raw(cost.(J)).number("usdPerMillionOutputTokens") / raw(cost.(J)).number("usdPerMillionTotalTokens"); ratio < 8.8 || ratio > 9.2 {
			t.Errorf("an output token costs %.2f times any token: %v", ratio, cost)
		}
	}

	const reading = `y atLeast hardware evidence { point { id } }`
	trends := q.ask(t, `{ trends(at: 50, filter: {%s}, groupBy: [], count: 8, everyDays: 25) { nodes { days { date reading { %s } } } } }`, subject, reading)
	for _, day := range list(at(trends, "trends.nodes.0.days")) {
		asOf := fmt.Sprintf(`{ ranking(at: 50, filter: {%s, asOf: %q}, groupBy: []) { nodes { %s } } }`, subject, at(day, "date"), reading)
		agree(t, at(day, "reading"), at(q.ask(t, asOf), "ranking.nodes.0"))
	}
}
