package e2e

import (
	"bytes"
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/andybalholm/brotli"

	"github.com/inferencex/ixw/internal/query/serverlog"
	"github.com/inferencex/ixw/internal/store"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

var (
	someRequests = f.Request(3, 3000, J{"x_correlation_id": "later", "was_cancelled": true}) + f.Request(1, 1000) +
		f.Request(0, 7, J{"benchmark_phase": "warmup", "conversation_id": "first"})
	someMetrics = J{"metrics": J{"vllm:kv_cache_usage_perc": f.Metric(
		f.Series("http://203.0.113.5:1/metrics", J{"dynamo_component": "prefill"}, 0.2, 0.2),
		f.Series("http://10.0.0.2:1/metrics", J{"dynamo_component": "backend", "worker_id": "w"}, 0.4, 0.8))}}
	disaggAgentic = f.Row(f.Agentic, J{"framework": "dynamo-vllm", "disagg": true, "is_multinode": true, "num_prefill_gpu": 8, "num_decode_gpu": 8,
		"prefill_tp": 8, "prefill_num_workers": 1, "decode_tp": 8, "decode_num_workers": 1, "kv_cache_pool_tokens": 500})
)

// tracedJob is the files of an agentic job with a whole trace.
func tracedJob(job string, row J) Files {
	return Files{"bmk_agentic_" + job + "/row.json": row, "agentic_" + job + "/" + f.RequestFile: someRequests,
		"agentic_" + job + "/" + f.MetricsFile + ".gz": f.Gzip(someMetrics), "agentic_" + job + "/vllm_command.txt": "vllm serve --api-key hunter2 \n"}
}

func (w *warehouse) idOf(point string) string {
	w.Helper()
	return w.points(point).at("0 id").text()
}

// exportedCopy returns a new warehouse that has ingested this one's run folders.
func (w *warehouse) exportedCopy() *warehouse {
	w.Helper()
	dir, copied := filepath.Join(w.TempDir(), "export"), newWarehouse(w.T)
	w.ixw("export", "--format", "runs", dir)
	copied.ingestPaths(dir)
	return copied
}

// servesSomeTrace demands the replies that someRequests and someMetrics give.
func (w *warehouse) servesSomeTrace(id string) {
	w.Helper()
	get := func(route string) value { return w.get("/api/v1/" + route + "?id=" + id + "&ids=9," + id) }
	get("trace-availability").is(J{id: true})
	get("request-timeline").is(J{"version": 6, "durationS": 5, "requests": []J{
		{"cid": "first", "ri": 0, "start": 0, "ack": nil}, {"ri": 0, "start": 1e9, "end": 3e9, "isl": 1000}, {"ri": 1, "cancelled": true}}})
	get("request-chart-data").is(J{"version": 602, "timelineVersion": 6, "cids": []string{"first", "talk"}, "phases": []string{"warmup", "profiling"},
		"requests": [][]float64{{0, 0, 0, 2e6, 500.123, 15, 7, 100, 0}, {1, 1, 1e6, 3e6, 500.123, 15, 1000, 100, 0}, {1, 1, 3e6, 5e6, 500.123, 15, 3000, 100, 1}}})
	get("trace-histograms").is(J{id: J{"isl": []int{7, 1000, 3000}, "osl": []int{100, 100, 100}}})
	get("derived-agentic-metrics").is(J{id: J{"p75_e2e_norm_intvty": 50}})
	get("agentic-aggregates").is(J{"9": J{"id": 9, "isl": nil}, id: J{"isl": J{"n": 1, "p95": 1000}, "kvCacheUtil": J{"mean": 0.4}, "prefixCacheHitRate": nil}})
	get("resident-sequence-lengths").is(J{"coveredPoints": 1, "requestedPoints": 2, "isl": J{"n": 1, "minBin": 2548, "counts": []int{1}}})
	get("benchmark-siblings").at("siblings 0").is(J{"has_trace": true})

	const masked = "dynamo|prefill|http://***REDACTED***:1/metrics"
	metrics := get("trace-server-metrics")
	metrics.is(J{"meta": J{"decode_tp": 8, "recipe_fingerprint": nil}, "kvCachePoolTokens": 500, "queueDepth": []J{},
		"kvCacheUsage": []J{{"t": 0, "value": 0.3}, {"t": 1, "value": 0.5}}, "metricSources": []J{{"source": J{"id": masked}}, {"source": J{"role": "decode"}}}})
	metrics.at("metricSources 0").lacks("kvCacheUsage")
	w.get("/api/v1/trace-server-metric-source?id=" + id + "&source=" + url.QueryEscape(masked)).is(J{
		"source": J{"endpointUrl": "http://***REDACTED***:1/metrics", "dpRank": nil}, "kvCacheUsage": []J{{"value": 0.2}, {"value": 0.2}}, "promptTps": []J{}})
}

func TestATraceOfAnyRunIsServedExportedAndOutlastsItsFiles(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	files := tracedJob("a", disaggAgentic)
	w.ingest(with(files, Files{"run.json": f.Unofficial(1, "2026-09-01")}))
	id := w.idOf("run_id=1")
	w.servesSomeTrace(id)
	w.get("/api/v1/benchmark-presence").is(J{"trace": []int{}})
	w.getStatus(400, "/api/v1/trace-server-metric-source?source=+&id="+id).is(J{"error": "source is required"})
	w.getStatus(404, "/api/v1/trace-server-metric-source?source=other&id="+id)
	w.getStatus(404, "/api/v1/request-timeline?id=9").is(J{"error": "Not found"})

	dir := filepath.Join(t.TempDir(), "export")
	w.ixw("export", "--format", "runs", dir)
	for name, content := range files {
		found, _ := filepath.Glob(filepath.Join(dir, "*", name))
		w.asValue(found).count(1)
		if exported, err := os.ReadFile(found[0]); err != nil || !bytes.Equal(exported, f.Bytes(content)) {
			t.Errorf("%s is not exported as it came: %v", name, err)
		}
	}
	copied := newWarehouse(t)
	copied.ingestPaths(dir)
	copied.servesSomeTrace(copied.idOf("run_id=1"))

	if removed, err := w.store.ExpireAttachments(t.Context(), time.Now().Add(time.Hour)); removed != 2 || err != nil {
		t.Fatalf("retention removed %d files: %v", removed, err)
	}
	w.ixw("runs", "publish", "1")
	w.servesSomeTrace(id)
	restored := w.exportedCopy()
	restored.servesSomeTrace(restored.idOf("run_id=1"))
	present := ungap(w.get("/api/v1/benchmark-presence").at("trace"))
	w.asValue(present).are(w.parse(id).data)
	err := w.store.Read(t.Context(), func(s *store.Snapshot) error {
		commands, err := serverlog.Commands(t.Context(), s, int64(present[0]))
		w.asValue(commands).are(J{"Name": "vllm_command.txt", "Text": "vllm serve --api-key ***REDACTED***"})
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestABadTraceCostsOnlyItself(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	row := func(conc int) J { return f.Row(f.Agentic, J{"conc": conc}) }
	folder := Files{"run.json": f.Official(1, "2026-09-01"),
		"bmk_agentic_a/a_conc1.json": row(1), "bmk_agentic_a/a_conc2.json": row(2), "bmk_agentic_a/a_conc3.json": row(3), "bmk_agentic_a/a_conc4.json": row(4),
		"agentic_a/conc_1/" + f.RequestFile: someRequests + `{"metadata": {"con`, "agentic_a/conc_1/" + f.MetricsFile: f.Bytes(someMetrics)[:99],
		"agentic_a/conc_2/" + f.RequestFile + ".gz": f.Gzip(someRequests)[:99], "agentic_a/conc_2/" + f.MetricsFile: J{"metrics": J{}},
		"agentic_a/conc_3/" + f.RequestFile:                    "",
		"multinode_server_logs_a/multinode_server_logs.tar.gz": tarOfLog(t, "agentic/conc_4/"+f.RequestFile, f.Request(0, 44)),
	}.Write(t)
	for range 2 {
		_, said := w.exits(0, "ingest", folder)
		contains(t, said, `profile_export.jsonl" is incomplete: 1 line could not be read, from line 4 on`,
			`server_metrics_export.json" is stored, but gives no trace: it was cut short`, `profile_export.jsonl.gz" is stored, but gives no trace`)
	}
	cutLine, cutZip, empty, inTar := w.idOf("conc=1"), w.idOf("conc=2"), w.idOf("conc=3"), w.idOf("conc=4")
	ids := "?ids=" + cutLine + "," + cutZip + "," + empty + "," + inTar
	available := w.get("/api/v1/trace-availability" + ids)
	available.is(J{cutLine: true, empty: true, inTar: true})
	available.lacks(cutZip)
	histograms := w.get("/api/v1/trace-histograms" + ids)
	histograms.is(J{cutLine: J{"isl": []int{7, 1000, 3000}}, inTar: J{"isl": []int{44}}})
	histograms.lacks(empty, cutZip)
	w.getStatus(404, "/api/v1/request-timeline?id="+empty)
	w.getStatus(404, "/api/v1/trace-server-metrics?id="+cutLine)
	w.get("/api/v1/trace-server-metrics?id=" + cutZip).is(J{"kvCacheUsage": []J{}, "promptTokensBySource": J{}, "metricSources": []J{}})
}

func TestTracesAndPowerAuditsFromGitHubFindTheirMergedRows(t *testing.T) {
	w, github := connected(t)
	github.Add(with(tracedJob("a", disaggAgentic), Files{"run.json": f.Official(1, "2026-09-01"), f.Benchmarks: []J{disaggAgentic},
		"power_audit_a/LOGS/power/samples.csv": powerSamples}))
	w.pull(1)
	w.servesSomeTrace(w.idOf(""))
	w.get("/api/v1/gpu-metrics-point?id=" + w.idOf("")).at("series").count(2)
	noneTwice(t, github)
}

func brotliOf(text string) []byte {
	var packed bytes.Buffer
	w := brotli.NewWriter(&packed)
	_, _ = w.Write([]byte(text)) // A buffer takes everything.
	_ = w.Close()
	return packed.Bytes()
}

func TestAnImportBringsTracesInEveryForm(t *testing.T) {
	t.Parallel()
	rows := []J{f.With(disaggAgentic, J{"conc": 1}), f.With(disaggAgentic, J{"conc": 2}), f.With(disaggAgentic, J{"conc": 3})}
	w, source := newWarehouse(t), incumbentWith(t, run(f.Official(1, "2026-09-01"), rows)).AddAttachmentTables()
	zipped := f.Gzip(someRequests)
	timeline := J{"version": 5, "startNs": 1.78e18, "endNs": 1.78e18, "durationS": 2, "requests": []J{{"cid": "c", "phase": "profiling", "end": 2e9, "isl": 3}}}
	charts := J{"version": 12, "decodeTps": []J{{"t": 0, "value": 9}}, "metricSources": []J{{"source": J{"id": "dynamo|decode|203.0.113.5"}}}}
	stats := J{"version": 7, "isl": J{"mean": 3, "n": 1}, "e2elPerOsl": J{"p75": 0.5, "p90": 0.25}}
	source.Exec(`UPDATE benchmark_results SET trace_replay_id = id`)
	source.Exec(`INSERT INTO agentic_trace_replay (id, profile_export_jsonl_gz, server_metrics_json_gz, profile_export_chunk_count, request_timeline, chart_series, aggregate_stats)
		VALUES (1, $1, $2, 0, $3, $4, $5), (2, NULL, $2, 2, NULL, NULL, NULL), (3, NULL, 'broken', NULL, $3, $4, $5)`, zipped, f.Gzip(someMetrics), timeline, charts, stats)
	source.Exec(`INSERT INTO agentic_trace_profile_chunks VALUES (2, 1, $2), (2, 0, $1)`, zipped[:50], zipped[50:])

	result := w.importExits(0, source)
	result.is(J{"traces": 3})
	contains(t, result.at("warnings").text(), "server_metrics_export.json.gz is stored, but gives no trace")
	w.servesSomeTrace("1")
	w.servesSomeTrace("2")
	servesDerived := func(w *warehouse, id string) {
		w.get("/api/v1/request-timeline?id=" + id).is(timeline)
		w.get("/api/v1/derived-agentic-metrics?ids=" + id).is(J{id: J{"p75_e2e_norm_intvty": 2, "p90_e2e_norm_intvty": 4}})
		w.get("/api/v1/resident-sequence-lengths?ids=" + id).is(J{"isl": J{"minBin": 384}, "osl": nil})
		w.get("/api/v1/trace-server-metrics?id=" + id).is(J{"decodeTps": charts["decodeTps"], "metricSources": []J{{"source": J{"id": "dynamo|decode|***REDACTED***"}}}})
	}
	servesDerived(w, "3")
	w.importExits(0, source).is(J{"traces": 0})

	light := newWarehouse(t)
	light.importExits(0, source, "--traces=derived").is(J{"traces": 2})
	servesDerived(light, "1")
}

func TestAnImportBringsLogsInBlocksAndGPUReadings(t *testing.T) {
	t.Parallel()
	w, source := newWarehouse(t), incumbentWith(t, run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4))).AddAttachmentTables()
	source.Exec(`ALTER TABLE server_logs DROP server_log; INSERT INTO server_logs (id) VALUES (7); UPDATE benchmark_results SET server_log_id = 7;
		INSERT INTO server_log_files VALUES (7, 'router.log', 'up'), (7, 'server.log', 'outdated');
		INSERT INTO server_log_block_files (server_log_id, file_name, block_count) VALUES (7, 'server.log', 2), (7, 'cut.log', 2);
		INSERT INTO gpu_metric_series VALUES (5, 1, 'gpu_metrics_a', 'gpu_metrics.csv', 'amd', '{"identity": {"gpus": 1}}');
		INSERT INTO gpu_metric_samples (series_id, gpu_index, sampled_at, power_w, fclk_mhz) VALUES (5, 0, '2026-09-01 10:00:00.25Z', 76.1, 1200);
		INSERT INTO benchmark_result_gpu_metrics VALUES (1, 5)`)
	source.Exec(`INSERT INTO server_log_blocks (server_log_id, file_name, block_index, data)
		VALUES (7, 'server.log', 1, $2), (7, 'server.log', 0, $1), (7, 'cut.log', 0, $1)`, brotliOf("é first, "), brotliOf("second"))

	result := w.importExits(1, source, "--logs")
	result.is(J{"logs": 2, "gpu_series": 1})
	contains(t, result.at("problems 0").text(), "cut.log was not stored", "lacks 1 of its blocks")
	w.get("/api/v1/server-log-files?id=1").are("server.log", "router.log")
	w.get("/api/v1/server-log?id=1").is(J{"serverLog": "é first, second"})
	series := w.get("/api/v1/gpu-metrics-point?id=1").at("series")
	series.are(J{"artifactName": "gpu_metrics_a", "fileName": "gpu_metrics.csv", "vendor": "amd", "sidecars": J{"identity": J{"gpus": 1}},
		"data": []J{{"timestamp": "2026-09-01T10:00:00.250Z", "index": 0, "power": 76.1, "fclk": 1200}}})
	series.at("0 data 0").lacks("temperature")
}
