package metric

import "testing"

func TestMetricsAreDescribedInTheirUnits(t *testing.T) {
	for _, c := range []struct {
		name   string
		stored float64
		want   string
	}{
		{"tput_per_gpu", 1177.66, "Throughput per GPU: 1,177.7 tok/s"},
		{"tput_per_gpu", 123456.7, "Throughput per GPU: 123,456.7 tok/s"},
		{"median_tpot", 0.005194, "Median TPOT: 5.19 ms"},
		{"p99_ttft", 0.0258, "p99 TTFT: 26 ms"},
		{"p50_ttft", 1.5, "p50 TTFT: 1,500 ms"},
		{"std_ttft", 0.00031, "Std. dev. of TTFT: 0.310 ms"},
		{"gpu_kv_cache_usage_pct", 0.742, "KV cache usage: 74.2 %"},
		{"avg_util_pct", 74.2, "Mean GPU utilisation: 74.2 %"},
		{"em_strict", 0.95678, "Strict match: 0.9568"},
		{"conc", 1024, "Concurrency: 1,024 requests"},
		{"avg_power_w", 0, "Mean power per GPU: 0 W"},
		{"drift_pct", -1500, "drift_pct: -1,500.0"},
	} {
		if got := Of(c.name).Describe(c.stored); got != c.want {
			t.Errorf("%s of %g = %q, want %q", c.name, c.stored, got, c.want)
		}
	}
}

func TestWhichEndIsBetter(t *testing.T) {
	for name, want := range map[string]string{
		"tput_per_gpu": Higher, "p90_intvty": Higher, "p50_intvty": Higher, "score": Higher,
		"median_ttft": Lower, "std_ttft": Lower, "gpus": Lower, "joules_per_total_token": Lower, "p90_ttlt": Lower,
		"conc": "", "duration_seconds": "", "drift": "",
	} {
		if got := Of(name).Better; got != want {
			t.Errorf("the better end of %s = %q, want %q", name, got, want)
		}
	}
}

func TestHeadingsInBothLanguages(t *testing.T) {
	for name, want := range map[string]string{
		"tput_per_gpu": "total tok/s/GPU, 总吞吐 tok/s/GPU",
		"median_ttft":  "TTFT ms, TTFT ms",
		"mean_ttft":    "mean TTFT ms, 平均 TTFT ms",
		"mean_e2el":    "mean E2E s, 平均端到端 s",
	} {
		if got := Of(name).Heading() + ", " + Of(name).HeadingZH(); got != want {
			t.Errorf("headings of %s = %q, want %q", name, got, want)
		}
	}
}

func TestNoTwoMetricsShareALabel(t *testing.T) {
	named := map[string]string{}
	for name, m := range table {
		for _, label := range []string{"en " + m.Label, "zh " + m.LabelZH} {
			if other, taken := named[label]; taken {
				t.Errorf("%s and %s are both %q", name, other, label)
			}
			named[label] = name
		}
	}
}
