package review

import (
	"slices"
	"strings"
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

// measuredBy is a file of vLLM's records as it is stored, with the flags for 8192/1024.
func measuredBy(records ...f.J) f.Files {
	for _, record := range records {
		record["ixw_flags"] = f.J{"hw": "h200", "framework": "vllm", "precision": "fp8", "tp": "8", "isl": "8192", "osl": "1024"}
	}
	return f.Files{"own.json": records}
}

func TestOnlyTheSameLoadIsRepeatedOrCompared(t *testing.T) {
	atRate := func(rate float64, changes ...f.J) f.J {
		return f.With(f.VLLM(64, 9216*rate, f.J{"request_rate": rate, "mean_e2el_ms": 3000, "median_tpot_ms": 3}), changes...)
	}
	ofLength := func(conc, input int, total float64) f.J {
		return f.VLLM(conc, total, f.J{"total_input_tokens": input * 10 * conc, "output_throughput": 500, "median_tpot_ms": 10})
	}
	usual := func(conc int) f.J { return ofLength(conc, 8192, 9000) }
	for name, c := range map[string]struct {
		baseline, latest f.Files
		want             string
	}{
		"a sweep of rates":     {measuredBy(atRate(1), atRate(2)), measuredBy(atRate(2), atRate(1)), "TP8, 1 req/s unchanged; TP8, 2 req/s unchanged"},
		"another rate":         {measuredBy(atRate(4)), measuredBy(atRate(1)), "TP8, 1 req/s new; TP8, 4 req/s removed; line_removed"},
		"a rate against none":  {measuredBy(f.VLLM(64, 90000)), measuredBy(atRate(1)), "TP8, 1 req/s new; TP8 removed; line_removed"},
		"in bursts":            {measuredBy(atRate(1)), measuredBy(atRate(1, f.J{"burstiness": 0.5})), "TP8, 1 req/s with burstiness 0.5 new; TP8, 1 req/s removed; line_removed"},
		"three lengths":        {measuredBy(usual(16)), measuredBy(ofLength(16, 1024, 2000), usual(16), ofLength(16, 4096, 5000)), "TP8 unchanged; rejected_rows"},
		"lengths by conc":      {measuredBy(usual(16)), measuredBy(usual(16), ofLength(32, 1024, 2000)), "TP8 unchanged; rejected_rows"},
		"few, random requests": {measuredBy(usual(1)), measuredBy(ofLength(1, 5000, 9000), usual(1)), "TP8 unchanged"},
		"longer than before":   {measuredBy(ofLength(16, 1024, 2000)), measuredBy(usual(16)), "TP8 not_comparable; other_lengths"},
		"a failed repeat":      {measuredBy(usual(16)), measuredBy(usual(16), f.With(usual(16), f.J{"completed": 0, "failed": 160})), "TP8 unchanged; repeat_failed"},
		"two checkpoints": {measuredBy(usual(16)), measuredBy(usual(16), usual(32), f.With(ofLength(32, 8192, 20000), f.J{"model_id": "nvidia/Qwen3.5-397B-A17B-NVFP4"})),
			"TP8 unchanged; rejected_rows"},
	} {
		comparison := judged(inputOfFiles(t, c.baseline, c.latest))
		var got []string
		for _, line := range comparison.Curves[0].Lines {
			outcome := line.Status
			if outcome == Matched {
				outcome = string(line.Verdict)
			}
			got = append(got, line.Label+" "+outcome)
		}
		for _, reason := range comparison.Reasons {
			got = append(got, reason.Code)
		}
		if got := strings.Join(slices.Compact(got), "; "); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestOtherLengthsGiveNoFigure(t *testing.T) {
	ofLength := func(input int, concs ...int) f.Files {
		var records []f.J
		for _, conc := range concs {
			records = append(records, f.VLLM(conc, float64(input*conc), f.J{"total_input_tokens": input * 10 * conc, "median_tpot_ms": conc}))
		}
		return measuredBy(records...)
	}
	for _, latest := range []f.Files{ofLength(8192, 16, 32, 64), ofLength(8192, 20, 40, 80)} {
		c := judged(inputOfFiles(t, ofLength(1024, 16, 32, 64), latest))
		answer := c.Throughput()
		if answer.Title.String() != "not comparable" || !strings.Contains(answer.Detail.String(), "other lengths") || !strings.Contains(codes(c), "other_lengths") {
			t.Errorf("%s: %s %s", codes(c), answer.Sentence(), answer.Detail)
		}
	}
}
