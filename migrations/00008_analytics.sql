-- +goose Up

-- This follows domain.Stack. A curve's newest run wins. An append-only run also keeps the points below it that
-- it does not repeat, down to the first ordinary run or the first other image. It is a function because within
-- a view its estimated cost makes Postgres spend seconds compiling each query.
-- +goose StatementBegin
CREATE FUNCTION current_point_ids() RETURNS SETOF bigint LANGUAGE sql STABLE ROWS 10000
SECURITY DEFINER SET search_path = pg_catalog SET jit = off
BEGIN ATOMIC
    WITH RECURSIVE layers AS (
        SELECT winner.*, 0 AS depth FROM curves c, LATERAL (
            SELECT * FROM published_curves pc WHERE pc.curve_id = c.id AND pc.until IS NULL
            ORDER BY pc.day DESC, pc.ranked_at DESC, pc.run_id DESC LIMIT 1) winner
        UNION ALL
        SELECT below.*, above.depth + 1 FROM layers above, LATERAL (
            SELECT * FROM published_curves pc
            WHERE pc.curve_id = above.curve_id AND pc.until IS NULL AND (pc.day, pc.ranked_at, pc.run_id) < (above.day, above.ranked_at, above.run_id)
            ORDER BY pc.day DESC, pc.ranked_at DESC, pc.run_id DESC LIMIT 1) below
        WHERE above.append_only
    ), stacked AS (
        SELECT p.id, l.curve_id, l.depth,
               p.image_ref = first_value(p.image_ref) OVER (PARTITION BY l.curve_id, p.disagg, p.offload_mode ORDER BY l.depth) AS same_image,
               rank() OVER (PARTITION BY l.curve_id, p.config_id, p.conc, p.offload_mode, p.fingerprint ORDER BY l.depth) > 1 AS repeated
        FROM layers l, LATERAL (
            SELECT id, image_ref, disagg, offload_mode, config_id, conc, fingerprint FROM points
            WHERE run_id = l.run_id AND curve_id = l.curve_id AND l.attempt = ANY(visible_in) AND NOT held AND NOT withdrawn OFFSET 0) p
    )
    SELECT id FROM (SELECT *, min(depth) FILTER (WHERE same_image IS NOT TRUE) OVER (PARTITION BY curve_id) AS broken_at FROM stacked) s
    WHERE NOT repeated AND (depth = 0 OR broken_at IS NULL OR depth < broken_at);
END;
-- +goose StatementEnd
COMMENT ON FUNCTION current_point_ids IS 'The points that make up the curves as published now.';

-- The schema analytics is a public interface: a later migration can add views, and columns at the end of one.
-- It is made by procedures, so that a warehouse whose user lacks the rights still starts, and can call them later.

-- +goose StatementBegin
CREATE PROCEDURE create_analytics() LANGUAGE plpgsql AS $procedure$
DECLARE
    described record;
BEGIN
    IF to_regnamespace('analytics') IS NULL THEN
        CREATE SCHEMA analytics;
        COMMENT ON SCHEMA analytics IS 'InferenceX results for SQL clients. Unlike the tables behind them, these views keep their columns.';
    END IF;

    CREATE VIEW analytics.runs AS
    SELECT run_id, attempt AS run_attempt, status AS run_status, day AS date, url AS run_url, head_sha, branch, pr, merge_run_id,
           name, conclusion, created_at, reuses_run_id AS source_run_id, append_only, evals_only, points AS point_count, evals AS eval_count
    FROM runs;
    COMMENT ON VIEW analytics.runs IS 'Every stored run, whatever its status.';

    CREATE VIEW analytics.all_points AS
    SELECT p.id, r.day AS date, p.config_key, c.model, c.hardware, c.framework, c.precision, c.spec_method, c.disagg, p.offload_mode,
           CASE WHEN p.isl IS NULL THEN 'agentic_traces' ELSE 'single_turn' END AS benchmark_type, p.isl, p.osl, p.conc, c.gpus, p.dataset,
           ARRAY(SELECT f ->> 'kind' FROM jsonb_array_elements(p.flags) f) AS flags, standing.id IS NOT NULL AS current,
           p.metric_values[array_position(m.names, 'tput_per_gpu')] AS tput_per_gpu,
           p.metric_values[array_position(m.names, 'output_tput_per_gpu')] AS output_tput_per_gpu,
           p.metric_values[array_position(m.names, 'median_intvty')] AS median_intvty,
           p.metric_values[array_position(m.names, 'median_ttft')] AS median_ttft,
           p.metric_values[array_position(m.names, 'median_tpot')] AS median_tpot,
           p.metric_values[array_position(m.names, 'median_e2el')] AS median_e2el,
           (SELECT jsonb_object_agg(name, value) FROM unnest(m.names, p.metric_values) pairs (name, value)) || coalesce(p.labels, '{}') AS metrics,
           c.is_multinode, c.prefill_tp, c.prefill_ep, c.prefill_pp, c.prefill_dcp_size, c.prefill_pcp_size, c.prefill_dp_attention, c.prefill_num_workers, c.num_prefill_gpu,
           c.decode_tp, c.decode_ep, c.decode_pp, c.decode_dcp_size, c.decode_pcp_size, c.decode_dp_attention, c.decode_num_workers, c.num_decode_gpu,
           p.image, p.image_digest, p.fingerprint AS recipe_fingerprint,
           r.run_id, r.attempt AS run_attempt, r.status AS run_status, r.url AS run_url, r.head_sha, r.pr, p.runner, p.key_source AS config_key_source,
           p.held, p.withdrawn, r.status = 'official' AND NOT r.evals_only AND NOT p.held AND NOT p.withdrawn AS published,
           p.source_attempt, p.source_file, p.source_row
    FROM points p JOIN runs r ON r.run_id = p.run_id AND r.attempt = ANY(p.visible_in) JOIN configs c ON c.id = p.config_id
         LEFT JOIN metric_sets m ON m.id = p.metric_set_id LEFT JOIN (SELECT DISTINCT id FROM current_point_ids() id) standing ON standing.id = p.id;
    COMMENT ON VIEW analytics.all_points IS 'The benchmark points of every run, with unofficial, held and withdrawn ones.';

    CREATE VIEW analytics.points AS SELECT * FROM analytics.all_points WHERE published;
    COMMENT ON VIEW analytics.points IS 'The published benchmark points of all days. Add WHERE current for what the dashboard shows now.';

    CREATE VIEW analytics.all_evals AS
    SELECT e.id, r.day AS date, e.config_key, c.model, c.hardware, c.framework, c.precision, c.spec_method, c.disagg,
           CASE WHEN e.isl IS NULL THEN 'agentic_traces' ELSE 'single_turn' END AS benchmark_type, e.isl, e.osl, e.conc, c.gpus, e.task,
           headline.metric, e.metric_values[array_position(m.names, headline.metric)] AS score,
           (SELECT jsonb_object_agg(name, value) FROM unnest(m.names, e.metric_values) pairs (name, value)) AS metrics,
           c.is_multinode, c.prefill_tp, c.prefill_ep, c.prefill_pp, c.prefill_dcp_size, c.prefill_pcp_size, c.prefill_dp_attention, c.prefill_num_workers, c.num_prefill_gpu,
           c.decode_tp, c.decode_ep, c.decode_pp, c.decode_dcp_size, c.decode_pcp_size, c.decode_dp_attention, c.decode_num_workers, c.num_decode_gpu,
           r.run_id, r.attempt AS run_attempt, r.status AS run_status, r.url AS run_url, r.head_sha, r.pr, e.runner, e.key_source AS config_key_source,
           e.held, e.withdrawn, r.status = 'official' AND NOT e.held AND NOT e.withdrawn AS published, e.source_attempt, e.source_file, e.source_row
    FROM evals e JOIN runs r ON r.run_id = e.run_id AND r.attempt = ANY(e.visible_in) JOIN configs c ON c.id = e.config_id
         JOIN metric_sets m ON m.id = e.metric_set_id,
         LATERAL (SELECT CASE WHEN 'em_strict' = ANY(m.names) THEN 'em_strict' WHEN 'score' = ANY(m.names) THEN 'score' ELSE 'em_flexible' END) headline (metric);
    COMMENT ON VIEW analytics.all_evals IS 'The accuracy results of every run, with unofficial, held and withdrawn ones.';

    CREATE VIEW analytics.evals AS SELECT * FROM analytics.all_evals WHERE published;
    COMMENT ON VIEW analytics.evals IS 'The published accuracy results of all days.';

    -- A name means the same in every view.
    FOR described IN
        WITH meanings (name, meaning) AS (VALUES
            ('id', 'The id that the API shows. An imported point and an imported eval can have the same.'),
            ('date', 'UTC day of the run, or of whatever published it.'),
            ('config_key', 'The recipe''s name in the producer''s master config.'),
            ('config_key_source', 'Where the config key came from: master, changelog or derived.'),
            ('model', 'Model key, such as dsr1.'),
            ('hardware', 'Hardware key, such as h100.'),
            ('framework', 'Serving framework, such as sglang.'),
            ('precision', 'Number format of the weights, such as fp8.'),
            ('spec_method', 'Speculative decoding method, or none.'),
            ('disagg', 'Prefill and decode run on separate GPUs.'),
            ('offload_mode', 'Whether the KV cache is offloaded: on or off.'),
            ('benchmark_type', 'single_turn or agentic_traces.'),
            ('isl', 'Input tokens of a request. Null when agentic.'),
            ('osl', 'Output tokens of a request. Null when agentic.'),
            ('conc', 'Requests kept in flight or, when agentic, users. Null on an eval that does not say.'),
            ('gpus', 'All GPUs of the deployment. Use this, and not the sum of the two pools.'),
            ('dataset', 'The traces that an agentic point replayed.'),
            ('flags', 'Why the throughput is in doubt: dip, spike, too_high, too_low or blip. Empty if it is not.'),
            ('current', 'Part of its curve as published now.'),
            ('tput_per_gpu', 'Input and output tokens per second and GPU.'),
            ('output_tput_per_gpu', 'Output tokens per second and GPU.'),
            ('median_intvty', 'Median interactivity, in tokens per second and user.'),
            ('median_ttft', 'Median time to the first token, in seconds.'),
            ('median_tpot', 'Median time per output token, in seconds.'),
            ('median_e2el', 'Median end-to-end latency, in seconds.'),
            ('metrics', 'All metrics by name, as in the API. Read one with (metrics -> ''p99_ttft'')::float8.'),
            ('task', 'The eval''s task, such as gsm8k.'),
            ('metric', 'The name of the headline score: em_strict, else score, else em_flexible.'),
            ('score', 'The headline score, from 0 to 1.'),
            ('is_multinode', 'The deployment spans several nodes.'),
            ('image', 'Container image, as the result names it.'),
            ('image_digest', 'What the image stood for in this run. Null when unknown.'),
            ('recipe_fingerprint', 'The producer''s hash of the recipe, where it gives one.'),
            ('runner', 'The runner label that the result names.'),
            ('held', 'The catalog lacks its model or hardware, so it is not published.'),
            ('withdrawn', 'This result alone was withdrawn. For its run, see run_status.'),
            ('published', 'Part of the official history.'),
            ('source_attempt', 'The attempt that uploaded the result.'),
            ('source_file', 'The artifact and file that hold the result.'),
            ('source_row', 'Position in that file, from 1.'),
            ('run_id', 'GitHub''s id of the run.'),
            ('run_attempt', 'The attempt that the run is read through.'),
            ('run_status', 'official, unofficial or withdrawn.'),
            ('run_url', 'The run''s page on GitHub.'),
            ('head_sha', 'The commit that the run measured.'),
            ('branch', 'The branch that the run measured.'),
            ('pr', 'The number of the run''s pull request.'),
            ('merge_run_id', 'The merge run that published this one.'),
            ('source_run_id', 'On a merge run, the sweep that it publishes.'),
            ('name', 'The run''s title.'),
            ('conclusion', 'GitHub''s conclusion, such as success. Null until the run has completed.'),
            ('created_at', 'When the run itself was created.'),
            ('append_only', 'The run extends its curves instead of replacing them.'),
            ('evals_only', 'The run publishes its evals alone.'),
            ('point_count', 'The run''s points, held ones included.'),
            ('eval_count', 'The run''s evals, held ones included.')
        ), pools (name, meaning) AS (VALUES
            ('%s_tp', 'Tensor parallelism of a %s worker.'),
            ('%s_ep', 'Expert parallelism of a %s worker. It adds no GPUs.'),
            ('%s_pp', 'Pipeline parallelism of a %s worker.'),
            ('%s_dcp_size', 'Decode context parallelism of a %s worker.'),
            ('%s_pcp_size', 'Prefill context parallelism of a %s worker.'),
            ('%s_dp_attention', 'A %s worker uses data-parallel attention.'),
            ('%s_num_workers', 'Number of %s workers. 0 on a single node.'),
            ('num_%s_gpu', 'GPUs of the %s pool. Without disaggregation both pools are the same GPUs.')
        )
        SELECT attrelid::regclass AS relation, attname, meaning
        FROM (TABLE meanings UNION ALL SELECT format(name, pool), format(meaning, pool) FROM pools, unnest('{prefill, decode}'::text[]) pool) known
        JOIN pg_attribute ON attname = name
        WHERE attrelid = ANY('{analytics.runs, analytics.points, analytics.all_points, analytics.evals, analytics.all_evals}'::text[]::regclass[])
    LOOP
        EXECUTE format('COMMENT ON COLUMN %s.%I IS %L', described.relation, described.attname, described.meaning);
    END LOOP;
END $procedure$;
-- +goose StatementEnd
COMMENT ON PROCEDURE create_analytics IS 'Makes the views of the schema analytics, where the migration lacked the rights.';

-- +goose StatementBegin
CREATE PROCEDURE grant_analytics(reader name) LANGUAGE plpgsql AS $procedure$
BEGIN
    EXECUTE format('GRANT USAGE ON SCHEMA analytics TO %I', reader);
    EXECUTE format('GRANT SELECT ON analytics.runs, analytics.points, analytics.all_points, analytics.evals, analytics.all_evals TO %I', reader);
END $procedure$;
-- +goose StatementEnd
COMMENT ON PROCEDURE grant_analytics IS 'Lets a role read the views of the schema analytics, and nothing else.';

-- Roles belong to the whole cluster. This one is named after its database, so that it opens no other warehouse.
-- +goose StatementBegin
DO $$
DECLARE
    reader name := CASE WHEN octet_length(current_database()) <= 55 THEN current_database()::text ELSE md5(current_database()) END || '_analyst';
BEGIN
    CALL create_analytics();
    BEGIN
        IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = reader) THEN
            EXECUTE format('CREATE ROLE %I NOLOGIN', reader);
        END IF;
        CALL grant_analytics(reader);
    EXCEPTION WHEN insufficient_privilege THEN
        RAISE WARNING 'the role % was not made: %', reader, SQLERRM;
    END;
EXCEPTION WHEN insufficient_privilege OR duplicate_table THEN
    RAISE WARNING 'the schema analytics was not made: %', SQLERRM;
END $$;
-- +goose StatementEnd
