package derive_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/inferencex/ixw/internal/derive"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/testkit/derivetest"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

func runOfRows(t *testing.T, rows ...f.J) derive.Output {
	t.Helper()
	return derivetest.Run(t, attemptsOfRun1(f.Files{f.Benchmarks: rows})...)
}

func TestRowsThatDifferInOneSettingAreTwoLines(t *testing.T) {
	offloading := f.With(f.Agentic, f.J{"kv_offloading": "dram"})
	component := func(name, version string) f.J { return f.J{"name": name, "version": version} }
	for _, c := range []struct {
		shared      f.J
		field       string
		one, other  any
		wantedLines string
	}{
		{offloading, "kv_offload_backend", "lmcache", component("mooncake", "1"), "TP8, offload, lmcache; TP8, offload, mooncake"},
		{offloading, "kv_offload_backend", component("lmcache", "1"), component("lmcache", "2"), "TP8, offload, lmcache, backend 1; TP8, offload, lmcache, backend 2"},
		{offloading, "allocated_cpu_dram_gb", 600, 1200, "TP8, offload, 1200 GB; TP8, offload, 600 GB"},
		{f.With(offloading, f.J{"kv_offload_backend": "native"}), "kv_offloading", "dram", "nvme", "TP8, offload, native; TP8, offload, nvme, native"},
		{f.Agentic, "offloading", "hicache", "lmcache", "TP8, offload, hicache; TP8, offload, lmcache"},
		{f.Agentic, "dataset", f.J{"hf_dataset_name": "o/june"}, f.J{"hf_dataset_name": "o/july"}, "TP8, july; TP8, june"},
		{f.J{"tp": 1}, "dp_size", 1, 4, "TP1; TP1 DP4"},
		{f.J{"tp": 1, "num_gpus": 4}, "dp", 4, 8, "TP1 DP4; TP1 DP8"},
		{f.J{"prefill_tp": 8}, "prefill_dwdp_size", 1, 4, "TP8; TP8 DWDP4"},
		{nil, "router", component("a", "1"), component("b", "1"), "TP8, a; TP8, b"},
		{nil, "router", component("a", "1"), component("a", "2"), "TP8, a, router 1; TP8, a, router 2"},
		{nil, "kv_p2p_transfer", "mooncake", "nixl", "TP8, mooncake; TP8, nixl"},
		{nil, "spec_algorithm", "dspark", "eagle3", "TP8, dspark; TP8, eagle3"},
		{nil, "spec_draft_model", "o/large", "o/small", "TP8, o/large; TP8, o/small"},
	} {
		out := runOfRows(t, f.Row(c.shared, f.J{c.field: c.other}), f.Row(c.shared, f.J{c.field: c.one, "tput_per_gpu": 800}))
		var labels []string
		for _, line := range domain.Lines(out.Points) {
			labels = append(labels, line.Label())
		}
		if got := strings.Join(labels, "; "); got != c.wantedLines || out.Run.Points != 2 {
			t.Errorf("%s: %d points on %q, want two on %q", c.field, out.Run.Points, got, c.wantedLines)
		}
	}
}

func TestGPUsThatARowDoesNotState(t *testing.T) {
	nested := func(total int) f.J {
		return f.J{"request_metrics": f.J{"throughput": f.J{"total": f.J{"tokens_per_second": total}, "per_gpu": f.J{"total_tput_tps": 700}}}}
	}
	experts := f.J{"tp": 1, "ep": 8, "dp_attention": "true"}
	for name, c := range map[string]struct {
		row  f.J
		want int
	}{
		"no replicas":                     {f.Row(f.J{"tp": 1, "dp_size": 1}), 1},
		"replicas":                        {f.Row(f.J{"tp": 2, "dp_size": 4}), 8},
		"replicas of a pool":              {f.Row(f.J{"prefill_tp": 1, "prefill_dp_size": 4, "decode_tp": 2, "decode_num_workers": 1}), 6},
		"DP attention within tp":          {f.Row(f.J{"tp": 8, "dp_size": 8, "dp_attention": true}), 8},
		"flat rates":                      {f.Row(f.Agentic, experts, f.J{"total_tput_tps": 5600}), 8},
		"nested rates":                    {f.Row(f.Agentic, experts, nested(5600)), 8},
		"rates that show no count":        {f.Row(f.Agentic, experts, nested(5000)), 1},
		"a stated count beats the rates":  {f.Row(f.Agentic, experts, nested(5600), f.J{"num_gpus": 4}), 4},
		"experts within tp add no GPUs":   {f.Row(f.Agentic, f.J{"ep": 8}, nested(64*700)), 8},
		"experts with nothing to go upon": {f.Row(experts), 1},
	} {
		if got := runOfRows(t, c.row).Points[0].Config.GPUs; got != c.want {
			t.Errorf("%s: %d GPUs, want %d", name, got, c.want)
		}
	}
}

func TestMixedHardwareHasACurveOfItsOwn(t *testing.T) {
	for want, pools := range map[string]f.J{
		"b200+h100 false": {"prefill_hw": "b200", "decode_hw": "H100-cw"},
		"h200+b200 false": {"prefill_hw": "h200"},
		"b200 false":      {"prefill_hw": "b200", "decode_hw": "b200"},
		"b200+x900 true":  {"decode_hw": "x900"},
	} {
		p := runOfRows(t, f.Row(f.J{"hw": "b200-dgxc"}, pools)).Points[0]
		if got := fmt.Sprint(p.Curve().Hardware, " ", p.Held); got != want {
			t.Errorf("hardware and held are %s, want %s", got, want)
		}
	}
}

func TestRepeatsThatNothingOrdersGiveTheirMedian(t *testing.T) {
	inOneFile := func(throughputs ...int) f.Files {
		var rows []f.J
		for _, throughput := range throughputs {
			rows = append(rows, rowAt(4, throughput))
		}
		return f.Files{f.Benchmarks: rows}
	}
	for name, c := range map[string]struct {
		attempts []f.Files
		want     string
	}{
		"the best last":          {[]f.Files{inOneFile(850, 800, 1000)}, "850 of 3, spread 0.24"},
		"the best first":         {[]f.Files{inOneFile(1000, 850, 800)}, "850 of 3, spread 0.24"},
		"of two the lower":       {[]f.Files{inOneFile(800, 1000)}, "800 of 2, spread 0.25"},
		"two alike":              {[]f.Files{inOneFile(1000, 800, 1000)}, "1000 of 3, spread 0.20"},
		"all alike":              {[]f.Files{inOneFile(800, 800)}, "800 of 0, spread 0.00"},
		"jobs without a time":    {[]f.Files{{"bmk_a/a.json": rowAt(4, 800), "bmk_b/a.json": rowAt(4, 1000)}}, "800 of 2, spread 0.25"},
		"a copy of the file":     {[]f.Files{f.With(inOneFile(800, 1000), f.Files{"results_copy/a.json": []f.J{rowAt(4, 1000)}})}, "800 of 2, spread 0.25"},
		"a retry":                {[]f.Files{inOneFile(800), inOneFile(1000)}, "1000 of 0, spread 0.00"},
		"a retry in merged rows": {[]f.Files{inOneFile(800), inOneFile(1000, 800)}, "1000 of 0, spread 0.00"},
	} {
		out := derivetest.Run(t, attemptsOfRun1(c.attempts...)...)
		p := out.Points[slices.IndexFunc(out.Points, func(p *domain.Point) bool { return slices.Contains(p.VisibleIn, out.Run.Attempt) })]
		count, _ := p.Metrics.Get(domain.RepeatCount)
		spread, _ := p.Metrics.Get(domain.RepeatSpread)
		if got := fmt.Sprintf("%v of %v, spread %.2f", p.Throughput(), count, spread); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestAnAppendOnlyRunReplacesWhatItMeasuresAgain(t *testing.T) {
	for name, c := range map[string]struct {
		before, again f.J
		want          int
	}{
		"now with a fingerprint": {nil, f.J{"recipe_fingerprint": "f2"}, 3},
		"now without one":        {f.J{"recipe_fingerprint": "f1"}, nil, 3},
		"now with a router":      {nil, f.J{"router": "a"}, 3},
		"another recipe":         {f.J{"recipe_fingerprint": "f1"}, f.J{"recipe_fingerprint": "f2"}, 5},
		"another router":         {f.J{"router": "a"}, f.J{"router": "b"}, 5},
	} {
		below := runOfRows(t, f.Sweep(c.before, 1, 2, 4)...)
		above := runOfRows(t, f.Sweep(c.again, 1, 2)...)
		above.Run.AppendOnly = true
		stack := domain.Stack{{Run: above.Run, Points: above.Points}, {Run: below.Run, Points: below.Points}}
		if got := len(stack.Points()); got != c.want {
			t.Errorf("%s: %d points, want %d", name, got, c.want)
		}
	}
}

func TestNewerProducerOutputCostsNothing(t *testing.T) {
	records := strings.Repeat(`{"ttft": 0.123456789, "text": "a\u0000"},`, 250_000)
	row := strings.Replace(string(f.Bytes(f.Row(f.J{"is_multinode": true, "prefill_tp": 8, "prefill_num_workers": 1}))), `"ep":1`, `"request_records":{"all":[`+records+`{}]},"ep":1`, 1)
	out := derivetest.Run(t, attemptsOfRun1(f.Files{"bmk_a/a.json": "[" + row + "]", "job_event_a/event.json": f.J{"hw": "h100"},
		"configs/a-master.yaml": `its-key: {model-prefix: qwen3.5, runner: h100, precision: fp8, framework: sglang, multinode: true,
  seq-len-configs: [{isl: 8192, osl: 1024, search-space: [{worker: {tp: 8}, conc-list: [4]}]}]}`})...)
	if report := out.Attempts[0].Report; report.Read != 1 || report.Accepted != 1 || len(report.Warnings) > 0 {
		t.Fatalf("report: %+v", report)
	}
	if p := out.Points[0]; p.Key.Name != "its-key" || p.Key.Loose || len(p.Metrics.Names) != 1 {
		t.Errorf("key %+v, metrics %v", p.Key, p.Metrics.Names)
	}
}

func TestEachLatencyOfRepeatsHasItsOwnMedian(t *testing.T) {
	var rows []f.J
	for throughput, ttft := range map[int]float64{800: 0.5, 850: 9, 900: 0.4} {
		rows = append(rows, f.Row(f.J{"tput_per_gpu": throughput, "median_ttft": ttft}))
	}
	p := derivetest.Run(t, attemptsOfRun1(f.Files{f.Benchmarks: rows})...).Points[0]
	ttft, _ := p.Metrics.Get("median_ttft")
	spread, _ := p.Metrics.Get(domain.SpreadOf("median_ttft"))
	if p.Throughput() != 850 || ttft != 0.5 || spread != 17.2 {
		t.Errorf("throughput %v, TTFT %v with a spread of %v", p.Throughput(), ttft, spread)
	}
}

func TestTheProducersRejectionFindsARowThatHasLostItsRequestRecords(t *testing.T) {
	refused := []f.J{{"errors": []string{"no schema fits"}, "row": f.Row(f.J{"request_records": []int{1, 2}})}}
	out := derivetest.Run(t, attemptsOfRun1(f.Files{"bmk_a/a.json": f.Row(f.J{"request_records": []int{}}), "rejected_rows_bmk/rejected_rows.json": refused})...)
	if len(out.Points) != 0 || out.Attempts[0].Rejections != 1 {
		t.Errorf("%d points and %d rejections", len(out.Points), out.Attempts[0].Rejections)
	}
}

func TestRequestRecordsCostNoRowInAnyFormOfFile(t *testing.T) {
	records := `"request_records": {"ttfts": [` + strings.Repeat("0.123456789, ", 400_000) + `NaN]}`
	row := func(conc int) string { return string(f.Bytes(f.Row(f.J{"conc": conc}))) }
	first := func(conc int) string { return "{" + records + "," + row(conc)[1:] }
	last := strings.TrimSuffix(row(16), "}") + "," + records + "}"
	out := derivetest.Run(t, attemptsOfRun1(f.Files{"bmk_a/a.json": first(1), "bmk_b/b.json": row(2) + "\n" + first(4) + "\n" + row(8),
		f.Benchmarks: "[" + last + "," + row(32) + "]"})...)
	if report := out.Attempts[0].Report; report.Read != 6 || report.Accepted != 6 || len(report.Warnings) > 0 {
		t.Errorf("report: %+v", report)
	}
}
