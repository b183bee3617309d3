package format

import "testing"

func TestMetricsAreDescribedInTheirUnits(t *testing.T) {
	for _, c := range []struct {
		name   string
		stored float64
		want   string
	}{
		{"tput_per_gpu", 1177.66, "Throughput per GPU: 1,177.7 tok/s"},
		{"tput_per_gpu", 123456.7, "Throughput per GPU: 123,457 tok/s"},
		{"median_tpot", 0.005194, "Median TPOT: 5.19 ms"},
		{"p99_ttft", 0.0258, "p99 TTFT: 0.0258 s"},
		{"conc", 1024, "Concurrency: 1,024 requests"},
		{"avg_power_w", 0, "avg_power_w: 0 W"},
		{"drift", -1500, "drift: -1,500.0"},
	} {
		if got := MetricOf(c.name).Describe(c.stored); got != c.want {
			t.Errorf("%s of %g = %q, want %q", c.name, c.stored, got, c.want)
		}
	}
}
