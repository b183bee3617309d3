-- +goose Up

-- The schema dashboard shows published data as the incumbent's tables did, for the dashboard's own SQL.

-- This follows config.number of the dashboard's API. The functions that it calls vary with settings for other types only.
-- +goose StatementBegin
CREATE FUNCTION config_number(hardware text, framework text, model text, number_format text, spec_method text, disagg boolean, is_multinode boolean,
    prefill_tp integer, prefill_ep integer, prefill_dp_attention boolean, prefill_num_workers integer,
    decode_tp integer, decode_ep integer, decode_dp_attention boolean, decode_num_workers integer, num_prefill_gpu integer, num_decode_gpu integer)
RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN (
    SELECT 1 + ('x' || left(encode(sha256(convert_to(to_json(config)::text, 'UTF8')), 'hex'), 13))::bit(52)::bigint
    FROM (SELECT hardware, framework, model, number_format AS precision, spec_method, disagg, is_multinode,
                 prefill_tp, prefill_ep, prefill_dp_attention, prefill_num_workers,
                 decode_tp, decode_ep, decode_dp_attention, decode_num_workers, num_prefill_gpu, num_decode_gpu) config);
-- +goose StatementEnd
COMMENT ON FUNCTION config_number IS 'A hash of the 17 fields that the dashboard knows of a config. It fits a JavaScript number.';

ALTER TABLE configs ADD number bigint NOT NULL GENERATED ALWAYS AS (config_number(hardware, framework, model, precision, spec_method, disagg, is_multinode,
    prefill_tp, prefill_ep, prefill_dp_attention, prefill_num_workers,
    decode_tp, decode_ep, decode_dp_attention, decode_num_workers, num_prefill_gpu, num_decode_gpu)) STORED;
CREATE INDEX configs_by_number ON configs (number);
COMMENT ON COLUMN configs.number IS 'The config''s id for the dashboard. Configs that differ only in what it does not know share one.';

-- +goose StatementBegin
CREATE PROCEDURE create_dashboard() LANGUAGE plpgsql AS $procedure$
BEGIN
    IF to_regnamespace('dashboard') IS NULL THEN
        CREATE SCHEMA dashboard;
        COMMENT ON SCHEMA dashboard IS 'Published results under the names of the incumbent''s tables, for the dashboard''s own SQL.';
    END IF;

    CREATE VIEW dashboard.workflow_runs AS
    SELECT attempt_id AS id, run_id AS github_run_id, attempt AS run_attempt, name, progress AS status, conclusion, head_sha, branch AS head_branch,
           url AS html_url, dated_at AS created_at, ranked_at AS run_started_at, day AS date, append_only
    FROM runs WHERE status = 'official' AND reuses_run_id IS NULL;
    COMMENT ON VIEW dashboard.workflow_runs IS 'Official runs, each as the attempt that is published. A reused sweep stands for its merge run, and has its times.';

    CREATE VIEW dashboard.latest_workflow_runs AS TABLE dashboard.workflow_runs;
    COMMENT ON VIEW dashboard.latest_workflow_runs IS 'The same as workflow_runs, since a published attempt includes what it keeps of earlier ones.';

    CREATE VIEW dashboard.benchmark_results AS
    SELECT p.id, r.attempt_id AS workflow_run_id, c.number AS config_id,
           CASE WHEN p.isl IS NULL THEN 'agentic_traces' ELSE 'single_turn' END AS benchmark_type,
           r.day AS date, p.isl, p.osl, p.conc, p.image,
           (SELECT jsonb_object_agg(name, value) FROM unnest(m.names, p.metric_values) pairs (name, value)
            WHERE p.isl IS NOT NULL OR name !~ '(^|_)trace_(isl|osl|kv_cache_usage|cache_hit_rate|error_rate|failed_requests)$') || coalesce(p.labels, '{}') AS metrics,
           NULL::text AS error, NULL::bigint AS server_log_id, (p.power -> 'workers')::jsonb AS workers, p.offload_mode, NULL::bigint AS trace_replay_id,
           p.fingerprint AS recipe_fingerprint,
           (p.power -> 'power_invalid_reasons')::jsonb AS power_invalid_reasons, (p.power -> 'power_audit')::jsonb AS power_audit
    FROM points p JOIN runs r ON r.run_id = p.run_id AND r.attempt = ANY(p.visible_in) JOIN configs c ON c.id = p.config_id
         LEFT JOIN metric_sets m ON m.id = p.metric_set_id
    WHERE r.status = 'official' AND NOT r.evals_only AND NOT p.held AND NOT p.withdrawn;
    COMMENT ON VIEW dashboard.benchmark_results IS 'The published points of all days. Logs and traces are served by the API alone, so their ids are null.';

    -- With IN, the planner would expect 200 ids, and look up every model's points one by one.
    CREATE VIEW dashboard.latest_benchmarks AS SELECT b.* FROM dashboard.benchmark_results b JOIN current_point_ids() standing (id) USING (id);
    COMMENT ON VIEW dashboard.latest_benchmarks IS 'The points of the curves as published now, with those that an append-only run keeps.';

    CREATE VIEW dashboard.eval_results AS
    SELECT e.id, r.attempt_id AS workflow_run_id, c.number AS config_id, e.task, r.day AS date, e.isl, e.osl, e.conc, NULL::text AS lm_eval_version,
           (SELECT jsonb_object_agg(name, value) FROM unnest(m.names, e.metric_values) pairs (name, value)) AS metrics
    FROM evals e JOIN runs r ON r.run_id = e.run_id AND r.attempt = ANY(e.visible_in) JOIN configs c ON c.id = e.config_id
         LEFT JOIN metric_sets m ON m.id = e.metric_set_id
    WHERE r.status = 'official' AND NOT e.held AND NOT e.withdrawn;
    COMMENT ON VIEW dashboard.eval_results IS 'The published accuracy results of all days. The version of lm-eval is not stored.';

    CREATE VIEW dashboard.configs AS
    SELECT DISTINCT number AS id, hardware, framework, model, precision, spec_method, disagg, is_multinode,
           prefill_tp, prefill_ep, prefill_dp_attention, prefill_num_workers,
           decode_tp, decode_ep, decode_dp_attention, decode_num_workers, num_prefill_gpu, num_decode_gpu
    FROM configs c WHERE id IN (SELECT config_id FROM published_lines) OR number IN (SELECT config_id FROM dashboard.eval_results);
    COMMENT ON VIEW dashboard.configs IS 'The configs that have a published point or eval. The id is the config_id of the API.';

    CREATE VIEW dashboard.availability AS
    SELECT DISTINCT c.model, l.isl, l.osl, c.precision, c.hardware, c.framework, c.spec_method, c.disagg, l.day AS date,
           CASE WHEN l.isl IS NULL THEN 'agentic_traces' ELSE 'single_turn' END AS benchmark_type
    FROM published_lines l JOIN configs c ON c.id = l.config_id WHERE l.concluded;
    COMMENT ON VIEW dashboard.availability IS 'What has published points on which day, from runs that have completed.';

    CREATE VIEW dashboard.run_stats AS
    SELECT row_number() OVER (ORDER BY r.attempt_id, j.hardware) AS id, r.attempt_id AS workflow_run_id, j.day AS date, j.hardware,
           least(j.succeeded, 2147483647)::integer AS n_success, least(j.total, 2147483647)::integer AS total
    FROM published_jobs j JOIN runs r USING (run_id);
    COMMENT ON VIEW dashboard.run_stats IS 'Job counts of official runs, by hardware. The id only orders the rows.';

    -- This follows changelogRows of the dashboard's API, and the catalog's framework aliases.
    CREATE VIEW dashboard.changelog_entries AS
    SELECT row_number() OVER (ORDER BY r.attempt_id, place) AS id, r.attempt_id AS workflow_run_id, r.day AS date,
           log ->> 'base_ref' AS base_ref, log ->> 'head_ref' AS head_ref,
           ARRAY(SELECT replace(replace(replace(key, 'sglang-disagg', 'mori-sglang'), 'atom-disagg', 'mooncake-atom'), 'trtllm', 'trt')
                 FROM jsonb_array_elements_text(nullif(entry -> 'config_keys', 'null')) key) AS config_keys,
           entry ->> 'description' AS description,
           CASE WHEN entry ->> 'pr_link' !~ '/pull/(?=0*[1-9])[0-9]{1,9}\y' AND r.pr IS NOT NULL AND strpos(r.url, '/actions/runs/') > 0
                THEN split_part(r.url, '/actions/runs/', 1) || '/pull/' || r.pr ELSE entry ->> 'pr_link' END AS pr_link,
           coalesce((entry -> 'append_only')::boolean, false) AS append_only
    FROM runs r,
         LATERAL (SELECT CASE WHEN r.changelog -> 'entries' -> 0 IS NOT NULL THEN r.changelog ELSE jsonb_build_object('base_ref', 'unknown',
                  'head_ref', coalesce(r.branch, ''), 'entries', jsonb_build_array(jsonb_build_object('description', r.name))) END) changelog (log),
         jsonb_array_elements(log -> 'entries') WITH ORDINALITY entries (entry, place)
    WHERE r.status = 'official' AND r.reuses_run_id IS NULL;
    COMMENT ON VIEW dashboard.changelog_entries IS 'Every changelog entry of official runs. A run without any has its title as one. The id only orders the rows.';

    CREATE TABLE IF NOT EXISTS dashboard.agentic_trace_replay (
        id                                    bigint PRIMARY KEY,
        created_at                            timestamptz,
        profile_export_jsonl_gz               bytea,
        profile_export_uncompressed_size      bigint,
        server_metrics_csv                    bytea,
        server_metrics_csv_size               bigint,
        server_metrics_json_gz                bytea,
        server_metrics_json_uncompressed_size bigint,
        aggregate_stats                       jsonb,
        chart_series                          jsonb,
        request_timeline                      jsonb
    );
    COMMENT ON TABLE dashboard.agentic_trace_replay IS 'Empty, so that the dashboard''s queries find no trace instead of failing. The API serves traces.';

    CREATE TABLE IF NOT EXISTS dashboard.datasets (
        id                 text PRIMARY KEY,
        slug               text,
        label              text,
        variant            text,
        description        text,
        hf_url             text,
        license            text,
        conversation_count integer,
        summary            jsonb,
        chart_data         jsonb,
        dataset_version    integer,
        ingested_at        timestamptz
    );
    COMMENT ON TABLE dashboard.datasets IS 'Empty, so that the dashboard lists no data set instead of failing.';
END $procedure$;
-- +goose StatementEnd
COMMENT ON PROCEDURE create_dashboard IS 'Makes the relations of the schema dashboard, where the migration lacked the rights.';

-- Both public schemas give their rights through these two procedures.

-- +goose StatementBegin
CREATE PROCEDURE grant_reading(reader name, schema_name name, relations name[]) LANGUAGE plpgsql AS $procedure$
DECLARE
    relation name;
BEGIN
    EXECUTE format('GRANT USAGE ON SCHEMA %I TO %I', schema_name, reader);
    FOREACH relation IN ARRAY relations LOOP
        EXECUTE format('GRANT SELECT ON %I.%I TO %I', schema_name, relation, reader);
    END LOOP;
END $procedure$;
-- +goose StatementEnd
COMMENT ON PROCEDURE grant_reading IS 'Lets a role read the named relations of a schema, and none that others have put there.';

-- Roles belong to the whole cluster. This one is named after its database, so that it opens no other warehouse.
-- +goose StatementBegin
CREATE PROCEDURE create_reader(schema_name name, suffix text) LANGUAGE plpgsql AS $procedure$
DECLARE
    fits boolean := octet_length(current_database() || suffix) <= 63;
    reader name := CASE WHEN fits THEN current_database()::text ELSE md5(current_database()) END || suffix;
BEGIN
    IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = reader) THEN
        EXECUTE format('CREATE ROLE %I NOLOGIN', reader);
    END IF;
    EXECUTE format('CALL %I(%L)', 'grant_' || schema_name, reader);
EXCEPTION WHEN insufficient_privilege THEN
    RAISE WARNING 'the role % was not made: %', reader, SQLERRM;
END $procedure$;
-- +goose StatementEnd
COMMENT ON PROCEDURE create_reader IS 'Makes the role that reads a public schema, as in create_reader(''analytics'', ''_analyst''), or warns that the user cannot.';

-- +goose StatementBegin
CREATE OR REPLACE PROCEDURE grant_analytics(reader name) LANGUAGE plpgsql AS $procedure$
BEGIN
    CALL grant_reading(reader, 'analytics', '{runs, points, all_points, evals, all_evals}');
END $procedure$;

CREATE PROCEDURE grant_dashboard(reader name) LANGUAGE plpgsql AS $procedure$
BEGIN
    CALL grant_reading(reader, 'dashboard', '{configs, workflow_runs, latest_workflow_runs, benchmark_results, latest_benchmarks,
        availability, eval_results, run_stats, changelog_entries, agentic_trace_replay, datasets}');
END $procedure$;
-- +goose StatementEnd
COMMENT ON PROCEDURE grant_dashboard IS 'Lets a role read the schema dashboard, and nothing else.';

-- +goose StatementBegin
DO $$
BEGIN
    IF current_user = 'dashboard' THEN -- Its search path would find the view configs before the table.
        RAISE WARNING 'the schema dashboard was not made: the warehouse''s user has the same name';
        RETURN;
    END IF;
    CALL create_dashboard();
    CALL create_reader('dashboard', '_dashboard');
EXCEPTION WHEN insufficient_privilege OR duplicate_table THEN
    RAISE WARNING 'the schema dashboard was not made: %', SQLERRM;
END $$;
-- +goose StatementEnd
