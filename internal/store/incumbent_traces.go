package store

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/internal/domain"
)

const traceTable = "agentic_trace_replay"

// IncumbentTraces are the rows of agentic_trace_replay.
type IncumbentTraces struct {
	// OfResult gives the id of the trace of each benchmark result that has one.
	OfResult map[int64]int64

	in      *Incumbent
	columns []string
}

// Traces lists the source's traces. An older dump has none, or lacks some columns.
func (in *Incumbent) Traces(ctx context.Context) (*IncumbentTraces, error) {
	t := &IncumbentTraces{in: in}
	if !in.Has(traceTable) {
		return t, nil
	}
	// trace_replay_id is read from the row if it has that column, and else from the outer query.
	err := in.tx.QueryRow(ctx, `
		SELECT array(SELECT attname::text FROM pg_attribute WHERE attrelid = $1::text::regclass AND NOT attisdropped), (
			SELECT jsonb_object_agg(result_id, trace_id) FROM (VALUES (NULL::bigint)) fallback (trace_replay_id),
			LATERAL (SELECT id, trace_replay_id FROM benchmark_results) own (result_id, trace_id) WHERE trace_id IS NOT NULL)`,
		traceTable).Scan(&t.columns, &t.OfResult)
	return t, wrap(err, "listing the source's traces")
}

// An IncumbentTraceFile is one payload of a trace.
type IncumbentTraceFile struct {
	Path string

	kind domain.AttachmentKind
	// isThere is a condition on the row, and bytes a query for its pieces. Both need the column.
	column, isThere, bytes string
}

func gzipOrText(kind domain.AttachmentKind, path, column string) IncumbentTraceFile {
	return IncumbentTraceFile{Path: path, kind: kind, column: column, isThere: column + ` IS NOT NULL`, bytes: `
		SELECT substring(` + column + ` FROM start FOR 1048576)
		FROM ` + traceTable + `, generate_series(1, octet_length(` + column + `), 1048576) start WHERE id = $1::bigint`}
}

func jsonValue(kind domain.AttachmentKind, column string) IncumbentTraceFile {
	return IncumbentTraceFile{Path: column + ".json", kind: kind, column: column, isThere: `jsonb_typeof(` + column + `) = 'object'`,
		bytes: inSlices(column+`::text`, traceTable+` WHERE id = $1::bigint`)}
}

// traceFiles lists the forms of each kind by preference.
var traceFiles = []IncumbentTraceFile{
	{
		Path: "aiperf_artifacts/profile_export.jsonl.gz", kind: domain.TraceRequests,
		column: "profile_export_chunk_count", isThere: `profile_export_chunk_count > 0`,
		bytes: `SELECT data FROM agentic_trace_profile_chunks WHERE trace_replay_id = $1::bigint ORDER BY part`,
	},
	gzipOrText(domain.TraceRequests, "aiperf_artifacts/profile_export.jsonl.gz", "profile_export_jsonl_gz"),
	gzipOrText(domain.TraceMetrics, "aiperf_artifacts/server_metrics_export.json.gz", "server_metrics_json_gz"),
	gzipOrText(domain.TraceMetricsCSV, "aiperf_artifacts/server_metrics_export.csv", "server_metrics_csv"),
	gzipOrText(domain.ImportedTimeline, "request_timeline.json.gz", "request_timeline_gz"),
	jsonValue(domain.ImportedTimeline, "request_timeline"),
	jsonValue(domain.ImportedCharts, "chart_series"),
	gzipOrText(domain.ImportedCharts, "chart_series_summary.json.gz", "chart_series_summary_gz"),
	jsonValue(domain.ImportedSummary, "aggregate_stats"),
}

// File returns a trace's payload of one kind, or nil if it has none.
func (t *IncumbentTraces) File(ctx context.Context, id int64, kind domain.AttachmentKind) (*IncumbentTraceFile, error) {
	for _, file := range traceFiles {
		if file.kind != kind || !slices.Contains(t.columns, file.column) {
			continue
		}
		condition := file.isThere
		if file.column == "profile_export_chunk_count" { // A dump can have the count without the chunks.
			if !t.in.Has("agentic_trace_profile_chunks") {
				continue
			}
			condition += ` AND EXISTS (SELECT FROM agentic_trace_profile_chunks WHERE trace_replay_id = $1)`
		}
		var isThere bool
		err := t.in.tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM `+traceTable+` WHERE id = $1::bigint AND `+condition+`)`, id).Scan(&isThere)
		if err != nil || isThere {
			return &file, wrap(err, "looking at the source's trace %d", id)
		}
	}
	return nil, nil
}

// Read passes a payload to read as the source has it, gzipped or not.
func (t *IncumbentTraces) Read(ctx context.Context, id int64, file *IncumbentTraceFile, read func(io.Reader) error) error {
	return t.in.stream(ctx, read, file.bytes, id)
}

// An IncumbentGPUSeries is a row of gpu_metric_series.
type IncumbentGPUSeries struct {
	ID, GitHubRunID int64
	Attempt         int
	Artifact        string
	ResultIDs       []int64
}

// GPUSeries lists the source's stored GPU readings.
func (in *Incumbent) GPUSeries(ctx context.Context) ([]IncumbentGPUSeries, error) {
	if !in.Has("gpu_metric_series") || !in.Has("gpu_metric_samples") {
		return nil, nil
	}
	links := `SELECT NULL::bigint, NULL::bigint[]`
	if in.Has("benchmark_result_gpu_metrics") {
		links = `SELECT series_id, array_agg(benchmark_result_id::bigint) FROM benchmark_result_gpu_metrics GROUP BY 1`
	}
	rows, _ := in.tx.Query(ctx, `
		SELECT s.id::bigint, w.github_run_id, greatest(w.run_attempt, 1)::int, s.artifact_name, l.results
		FROM gpu_metric_series s JOIN workflow_runs w ON w.id = s.workflow_run_id
		LEFT JOIN (`+links+`) l (series_id, results) ON l.series_id = s.id ORDER BY 1`)
	series, err := pgx.CollectRows(rows, pgx.RowToStructByPos[IncumbentGPUSeries])
	return series, wrap(err, "listing the source's GPU readings")
}

// gpuColumns pairs the columns of gpu_metric_samples with those of the GPU tools' CSVs.
var gpuColumns = [][2]string{
	{"gpu_index", "index"}, {"power_w", "power.draw"}, {"temperature_c", "temperature.gpu"},
	{"sm_clock_mhz", "clocks.current.sm"}, {"mem_clock_mhz", "clocks.current.memory"},
	{"gpu_util_pct", "utilization.gpu"}, {"mem_util_pct", "utilization.memory"}, {"edge_temp_c", "edge"}, {"mem_temp_c", "mem"},
	{"gfx_voltage_mv", "gfx_voltage"}, {"soc_voltage_mv", "soc_voltage"}, {"mem_voltage_mv", "mem_voltage"},
	{"fclk_mhz", "fclk_0_clk"}, {"socclk_mhz", "socclk_0_clk"}, {"mm_activity_pct", "mm_activity"},
}

// ReadGPUSamples passes a series' readings to read, as a CSV like those of the GPU tools.
func (in *Incumbent) ReadGPUSamples(ctx context.Context, seriesID int64, read func(io.Reader) error) error {
	header := "timestamp"
	cells := `to_char(sampled_at, 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`
	for _, column := range gpuColumns {
		header += "," + column[1]
		cells += fmt.Sprintf(`, sample ->> '%s'`, column[0])
	}
	withHeader := func(lines io.Reader) error { return read(io.MultiReader(strings.NewReader(header+"\n"), lines)) }
	return in.stream(ctx, withHeader, `
		SELECT convert_to(array_to_string(ARRAY[`+cells+`], ',', '') || E'\n', 'UTF8')
		FROM gpu_metric_samples s, to_jsonb(s) sample WHERE series_id = $1::bigint ORDER BY sampled_at, gpu_index`, seriesID)
}

// ReadGPUSeries passes a row of gpu_metric_series to read, as JSON.
func (in *Incumbent) ReadGPUSeries(ctx context.Context, seriesID int64, read func(io.Reader) error) error {
	return in.stream(ctx, read, `SELECT convert_to(to_jsonb(s)::text, 'UTF8') FROM gpu_metric_series s WHERE id = $1::bigint`, seriesID)
}
