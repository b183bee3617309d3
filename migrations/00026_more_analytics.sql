-- +goose Up

CREATE TABLE builtin_catalog (
    only_row   boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    hardware   jsonb NOT NULL,
    thresholds jsonb NOT NULL
);
INSERT INTO builtin_catalog (hardware, thresholds) VALUES ('[]', '{}');
COMMENT ON TABLE builtin_catalog IS 'The part of ixw''s own catalog that views read. Each start brings it up to date.';

-- Of equal keys, a jsonb object keeps the last.
CREATE VIEW known_hardware AS
WITH entries AS (
    SELECT 0 AS id, entry FROM builtin_catalog, jsonb_array_elements(hardware) entry
    UNION ALL
    SELECT id, chip || jsonb_strip_nulls(jsonb_build_object('key', key, 'name', nullif(name, ''))) FROM catalog_additions WHERE kind = 'hardware'
), merged AS (
    SELECT jsonb_object_agg(field, value ORDER BY id) AS entry FROM entries, jsonb_each(entry) fields (field, value) GROUP BY entries.entry ->> 'key'
)
SELECT key AS hardware, coalesce(name, key) AS name, vendor, architecture, tdp_w, all_in_kw, hyperscaler_usd_per_hour, retail_usd_per_hour
FROM merged, jsonb_to_record(entry) AS chip (key text, name text, vendor text, architecture text,
    tdp_w float8, all_in_kw float8, hyperscaler_usd_per_hour float8, retail_usd_per_hour float8);
COMMENT ON VIEW known_hardware IS 'The built-in hardware with the operators'' additions applied, as catalog.With does.';

-- This follows domain.Thresholds.Judging and analysis.GateEval. A test holds it against the API.
CREATE VIEW eval_gates AS
SELECT e.id, held.threshold, error.se, CASE WHEN figures.score >= held.threshold THEN 'pass' ELSE 'fail' END AS gate,
       abs(figures.score - held.threshold) < 1.96 * error.se AS marginal
FROM evals e JOIN runs r USING (run_id) JOIN attempts a ON (a.run_id, a.attempt) = (r.run_id, r.attempt)
     JOIN configs c ON c.id = e.config_id JOIN metric_sets m ON m.id = e.metric_set_id CROSS JOIN builtin_catalog builtin
     LEFT JOIN LATERAL (SELECT t.thresholds FROM published_thresholds t
         WHERE (t.dated_at, t.run_id) < (r.created_at, r.run_id) AND t.run_id <> r.run_id ORDER BY t.dated_at DESC, t.run_id DESC LIMIT 1) published ON true,
     LATERAL (SELECT greatest(
         coalesce(published.thresholds #>> ARRAY['models', c.model, e.task], builtin.thresholds #>> ARRAY['models', c.model, e.task],
                  published.thresholds #>> ARRAY['default', e.task], builtin.thresholds #>> ARRAY['default', e.task], '0.85')::float8,
         coalesce(a.thresholds #>> ARRAY['models', c.model, e.task], a.thresholds #>> ARRAY['default', e.task])::float8)) held (threshold),
     LATERAL (SELECT CASE WHEN 'em_strict' = ANY(m.names) THEN 'em_strict' WHEN 'score' = ANY(m.names) THEN 'score' ELSE 'em_flexible' END) headline (metric),
     LATERAL (SELECT coalesce(e.metric_values[array_position(m.names, headline.metric)], 0),
                     e.metric_values[array_position(m.names, headline.metric || '_se')],
                     trunc(e.metric_values[array_position(m.names, 'n_eff')])) figures (score, stated_se, questions),
     LATERAL (SELECT CASE WHEN figures.stated_se > 0 THEN figures.stated_se
                          WHEN figures.questions >= 2 AND figures.score BETWEEN 0 AND 1
                          THEN sqrt(figures.score * (1 - figures.score) / (figures.questions - 1)) END) error (se);
COMMENT ON VIEW eval_gates IS 'Each eval''s headline score, held against the threshold that its run''s comparison uses.';

-- +goose StatementBegin
CREATE PROCEDURE extend_analytics() LANGUAGE plpgsql AS $procedure$
DECLARE
    reader regrole;
BEGIN
    CREATE VIEW analytics.hardware AS
    SELECT hardware, name, vendor, architecture, tdp_w, all_in_kw, hyperscaler_usd_per_hour, retail_usd_per_hour FROM known_hardware;
    COMMENT ON VIEW analytics.hardware IS 'The catalog''s hardware. Figures are for one chip, and null where they are unknown.';
    COMMENT ON COLUMN analytics.hardware.hardware IS 'Hardware key, such as h100.';
    COMMENT ON COLUMN analytics.hardware.name IS 'Display name.';
    COMMENT ON COLUMN analytics.hardware.vendor IS 'Who makes it.';
    COMMENT ON COLUMN analytics.hardware.architecture IS 'Its architecture, such as Hopper.';
    COMMENT ON COLUMN analytics.hardware.tdp_w IS 'Thermal design power, in watts.';
    COMMENT ON COLUMN analytics.hardware.all_in_kw IS 'Power with its share of host and network, in kilowatts.';
    COMMENT ON COLUMN analytics.hardware.hyperscaler_usd_per_hour IS 'Estimated cost to a hyperscaler, in US dollars an hour.';
    COMMENT ON COLUMN analytics.hardware.retail_usd_per_hour IS 'Estimated rent, in US dollars an hour.';

    CREATE VIEW analytics.eval_gates AS SELECT id, threshold, se, gate, marginal FROM eval_gates;
    COMMENT ON VIEW analytics.eval_gates IS 'Each eval''s headline score against its threshold. Join it to evals or all_evals by id.';
    COMMENT ON COLUMN analytics.eval_gates.id IS 'The eval''s id.';
    COMMENT ON COLUMN analytics.eval_gates.threshold IS 'The lowest accepted score, as its run''s comparison has it.';
    COMMENT ON COLUMN analytics.eval_gates.se IS 'The score''s standard error. Null when unknown.';
    COMMENT ON COLUMN analytics.eval_gates.gate IS 'pass or fail.';
    COMMENT ON COLUMN analytics.eval_gates.marginal IS 'The score is within 1.96 standard errors of the threshold. Null without one.';

    CREATE VIEW analytics.job_counts AS
    SELECT run_id, r.day AS date, j.hardware, j.cluster, j.succeeded, j.total FROM cluster_jobs j JOIN runs r USING (run_id);
    COMMENT ON VIEW analytics.job_counts IS 'How many jobs of each official run succeeded, by cluster.';
    COMMENT ON COLUMN analytics.job_counts.run_id IS 'GitHub''s id of the run.';
    COMMENT ON COLUMN analytics.job_counts.date IS 'UTC day of the run, or of whatever published it.';
    COMMENT ON COLUMN analytics.job_counts.hardware IS 'Hardware key, such as h100.';
    COMMENT ON COLUMN analytics.job_counts.cluster IS 'The cluster, or the hardware where the run names none.';
    COMMENT ON COLUMN analytics.job_counts.succeeded IS 'Jobs that succeeded.';
    COMMENT ON COLUMN analytics.job_counts.total IS 'All jobs.';

    -- Whoever may read the earlier views may read these.
    FOR reader IN
        SELECT grantee FROM pg_class, aclexplode(relacl)
        WHERE oid = 'analytics.all_evals'::regclass AND privilege_type = 'SELECT' AND grantee NOT IN (0, relowner)
    LOOP
        EXECUTE format('GRANT SELECT ON analytics.hardware, analytics.eval_gates, analytics.job_counts TO %s', reader);
    END LOOP;
END $procedure$;
-- +goose StatementEnd
COMMENT ON PROCEDURE extend_analytics IS 'The second part of create_analytics.';

ALTER PROCEDURE create_analytics RENAME TO create_result_analytics;
COMMENT ON PROCEDURE create_result_analytics IS 'The first part of create_analytics.';

-- +goose StatementBegin
CREATE PROCEDURE create_analytics() LANGUAGE plpgsql AS $procedure$
BEGIN
    IF to_regclass('analytics.runs') IS NULL THEN
        CALL create_result_analytics();
    END IF;
    CALL extend_analytics();
END $procedure$;
-- +goose StatementEnd
COMMENT ON PROCEDURE create_analytics IS 'Makes the views of the schema analytics, where a migration lacked the rights.';

-- +goose StatementBegin
CREATE OR REPLACE PROCEDURE grant_analytics(reader name) LANGUAGE plpgsql AS $procedure$
BEGIN
    EXECUTE format('GRANT USAGE ON SCHEMA analytics TO %I', reader);
    EXECUTE format('GRANT SELECT ON analytics.runs, analytics.points, analytics.all_points, analytics.evals, analytics.all_evals,
        analytics.hardware, analytics.eval_gates, analytics.job_counts TO %I', reader);
END $procedure$;
-- +goose StatementEnd

-- +goose StatementBegin
DO $$
BEGIN
    CALL extend_analytics();
EXCEPTION WHEN insufficient_privilege OR invalid_schema_name OR undefined_table OR duplicate_table THEN
    RAISE WARNING 'the schema analytics was not extended: %', SQLERRM;
END $$;
-- +goose StatementEnd
