package e2e

import (
	"net/http"
	"strings"
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

const powerSamples = `hostname,gpu_index,gpu_uuid,timestamp_unix,power_w,gpu_util_pct,temperature_c
b,0,U3,1780000000.25,300,50,2147483632
a.net.oraclevcn.com,1,U2,1780000000.25,100,,40
a.net.oraclevcn.com,1,U2,1780000000.25,999,,40
a.net.oraclevcn.com,1,U2,1780000000.75,201.111,,50
b,0,"U3,1780000001,cut
b,0,U3,1780000002,N/A,0,0
b,0,U3,1780000002.5,400,0,30
b,0,U3,1780000500,500,0,30
`

func TestAPowerAuditGivesASeriesForEachHostAndEachWindow(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	window := func(start int) J { return J{"start_time_unix": start, "end_time_unix": start + 10} }
	audited := func(conc int, source string) J { return f.Row(J{"conc": conc, "power_audit": J{"source": source}}) }
	w.ingest(Files{"run.json": f.Unofficial(1, "2026-09-01"),
		"bmk_job/agg_1.json": audited(1, "power_validation_job_1.json"), "bmk_job/agg_2.json": audited(2, "power_validation_job_2.json"),
		"power_audit_job/LOGS/power/samples.csv": powerSamples,
		"power_audit_job/LOGS/power/manifest.json": J{"producer": "rocm-exporter",
			"expected_devices": []J{{"hostname": "b", "gpu_index": 0, "assignments": []J{{"worker_role": "decode"}}}}},
		"power_audit_job/power_validation_job_1.json": J{"benchmark_window": window(1780000490), "per_gpu_role": J{"b/U3": "prefill"}},
		"power_audit_job/power_validation_job_2.json": J{"selected_window": window(1780000060), "benchmark_window": window(1)},
	})

	series := w.get("/api/v1/gpu-metrics-point?id=" + w.idOf("run_id=1&conc=1")).at("series")
	series.are(J{"artifactName": "power_audit_job", "fileName": "LOGS/power/samples.csv#a.***REDACTED***", "vendor": "amd",
		"sampleCount": 2, "gpuCount": 1, "sampleIntervalS": 0.5, "startedAt": "2026-05-28T20:26:40.250Z", "endedAt": "2026-05-28T20:26:40.750Z",
		"powerAudits": []J{{"source": "power_validation_job_1.json"}, {"source": "power_validation_job_2.json"}},
		"sidecars":    J{"manifest.json": J{"producer": "rocm-exporter"}},
		"stats": []J{{"gpuIndex": 1, "metric": "power_w", "min": 100},
			{"metric": "temperature_c", "count": 2, "max": 50, "mean": 45, "median": 45, "p95": 49.5, "p99": 49.9, "stddev": 5}},
	}, J{"data": []J{{"index": 0, "power": 300, "gpuUtil": 50}, {"temperature": 30}, {"power": 500}}})
	series.at("1 data 0").lacks("temperature")

	const power = "/api/gpu-metrics?runId=1&series=power"
	w.get("/api/gpu-metrics?runId=1").at("artifacts").count(2)
	w.get(power + "&prefix=job_2").is(J{"source": "database", "sourceCoverage": J{"status": "unknown", "missingSources": []string{}}, "series": []J{
		{"source": "power_validation_job_2.json", "startMs": 1780000000000, "t": []float64{0.417, 2.5}, "gpus": []int{0, 1},
			"power": [][]any{{300, 400}, {150.56, nil}}, "devices": []J{{"id": "b/U3", "role": "decode"}, {"id": "a.***REDACTED***/U2"}}},
		{"source": "power_validation_job_1.json", "power": [][]int{{500}}, "devices": []J{{"role": "prefill"}}}}})

	r, body := w.send(http.MethodPost, power, f.Bytes(J{"sources": []string{"power_validation_job_1.json", "power_validation_x.json"}}))
	w.parse(string(body)).is(J{"series": []J{{"source": "power_validation_job_1.json"}},
		"sourceCoverage": J{"status": "incomplete", "missingSources": []string{"power_validation_x.json"}}})
	contains(t, r.Get("Cache-Control"), "no-store")

	const good = `{"sources": ["power_validation_job_1.json"]}`
	for _, c := range []struct {
		path, body string
		status     int
	}{
		{power + "&prefix=job", good, 200}, {power + "&prefix=other", good, 400}, {power + "&prefix=a/b", good, 400},
		{"/api/gpu-metrics?runId=1", good, 400}, {power + "s", good, 400}, {power, "{", 400}, {power, `{"sources": []}`, 400},
		{power, good + strings.Repeat(" ", 256<<10), 413},
	} {
		if r, body := w.send(http.MethodPost, c.path, []byte(c.body)); r.status != c.status {
			t.Errorf("POST %s with %.50s: status %d, want %d: %s", c.path, c.body, r.status, c.status, body)
		}
	}
}

func TestTheCSVsOfAJobGiveItsPower(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	const csv = "timestamp, index, power.draw [W]\n2026/06/10 20:34:26.165, 4, 75 W\n"
	w.ingest(Files{"run.json": f.Official(1, "2026-09-01"), "bmk_a/agg.json": f.Row(), "bmk_c/agg.json": f.Row(J{"conc": 8}),
		"gpu_metrics_a/gpu_metrics.csv": csv, "gpu_metrics_a/gpu_metrics_context.json": J{"timestamp_timezone": "+08:00"}, "power_audit_a/gpu_metrics.csv": csv,
		"gpu_metrics_b/one.csv": csv, "gpu_metrics_b/two.csv": csv, "gpu_metrics_c/gpu_metrics.csv": "no readings\n"})
	w.get("/api/v1/gpu-metrics-point?id=" + w.idOf("conc=4")).at("series").are(J{"vendor": "nvidia", "sampleIntervalS": nil, "startedAt": "2026-06-10T12:34:26.165Z"})
	w.getStatus(404, "/api/v1/gpu-metrics-point?id="+w.idOf("conc=8"))
	series := w.get("/api/gpu-metrics?runId=1&series=power").at("series")
	series.are(J{"artifact": "gpu_metrics_a", "gpus": []int{4}, "t": []float64{0.165}}, J{"gpus": []int{0, 1}, "devices": []J{{"id": "one.csv/4"}, {"id": "two.csv/4"}}})
	series.at("0").lacks("devices", "source")
	_, body := w.send(http.MethodPost, "/api/gpu-metrics?runId=1&series=power", f.Bytes(J{"sources": []string{"power_validation_b.json"}}))
	w.parse(string(body)).is(J{"series": []J{{"artifact": "gpu_metrics_b"}}, "sourceCoverage": J{"status": "complete"}})
}
