-- The tables in which the incumbent keeps traces, logs in blocks and GPU readings.
CREATE TABLE agentic_trace_replay (
    id bigint PRIMARY KEY,
    profile_export_jsonl_gz bytea, server_metrics_json_gz bytea, server_metrics_csv bytea, profile_export_chunk_count integer,
    request_timeline jsonb, request_timeline_gz bytea, chart_series jsonb, aggregate_stats jsonb
);
CREATE TABLE agentic_trace_profile_chunks (trace_replay_id bigint, part integer, data bytea NOT NULL, PRIMARY KEY (trace_replay_id, part));
CREATE TABLE server_log_blocks (
    server_log_id bigint, file_name text, block_index integer, char_offset bigint, char_count integer, data bytea NOT NULL,
    PRIMARY KEY (server_log_id, file_name, block_index)
);
CREATE TABLE server_log_block_files (server_log_id bigint, file_name text, char_count bigint, block_count integer NOT NULL);
CREATE TABLE gpu_metric_series (
    id bigint PRIMARY KEY, workflow_run_id bigint NOT NULL, artifact_name text NOT NULL, file_name text NOT NULL, vendor text NOT NULL,
    sidecars jsonb
);
CREATE TABLE gpu_metric_samples (
    series_id bigint, gpu_index smallint, sampled_at timestamptz,
    power_w real, temperature_c real, sm_clock_mhz real, mem_clock_mhz real, gpu_util_pct real, mem_util_pct real, edge_temp_c real,
    mem_temp_c real, gfx_voltage_mv real, soc_voltage_mv real, mem_voltage_mv real, fclk_mhz real, socclk_mhz real, mm_activity_pct real
);
CREATE TABLE benchmark_result_gpu_metrics (benchmark_result_id bigint, series_id bigint);
