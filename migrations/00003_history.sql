-- +goose Up

-- What the history of a curve says, kept up to date by each write so that no read has to go through it.

CREATE TABLE series (
    curve_id  bigint PRIMARY KEY,
    day       date NOT NULL,
    ranked_at timestamptz,
    run_id    bigint NOT NULL,
    tails     bytea NOT NULL
);
COMMENT ON TABLE series IS 'Where the series of each published curve stand after its newest run. A series is one topology and concurrency through time.';
COMMENT ON COLUMN series.tails IS 'A record of fixed size for each series: its last point, and the level that the next one is judged by.';

CREATE TABLE repeats (
    curve_id      bigint NOT NULL,
    config_id     bigint NOT NULL,
    metric_set_id bigint NOT NULL,
    run_id        bigint NOT NULL,
    known_at      timestamptz NOT NULL,
    hardware      text NOT NULL,
    deltas        bytea NOT NULL
);
CREATE INDEX repeats_by_curve ON repeats (curve_id);
CREATE INDEX repeats_by_config ON repeats (config_id, known_at, run_id);
CREATE INDEX repeats_by_hardware ON repeats (hardware, known_at, run_id);
COMMENT ON TABLE repeats IS 'How far the points of one published line lie from their previous measurement with the same image. Noise bands are learned from it.';
COMMENT ON COLUMN repeats.known_at IS 'When both measurements had been published.';
COMMENT ON COLUMN repeats.deltas IS 'For each point, the log ratio of each metric of the set as a little-endian float32, or NaN.';

CREATE TABLE curve_keys (
    config_key text NOT NULL,
    curve_id   bigint NOT NULL,
    PRIMARY KEY (config_key, curve_id)
);
COMMENT ON TABLE curve_keys IS 'The curves that a config key may have been published on. It only narrows a search, so rows are never removed.';
INSERT INTO curve_keys SELECT DISTINCT unnest(config_keys), curve_id FROM published_curves;

CREATE TABLE published_points (
    run_id   bigint NOT NULL,
    curve_id bigint NOT NULL,
    attempt  integer NOT NULL,
    packed   bytea NOT NULL,
    PRIMARY KEY (run_id, attempt, curve_id)
) WITH (toast_tuple_target = 8160);
ALTER TABLE published_points ALTER packed SET STORAGE EXTERNAL, ALTER packed SET STATISTICS 0;
COMMENT ON TABLE published_points IS 'For each row of published_curves, a copy of what the dashboard shows of its points, packed for fast reading.';

CREATE TABLE published_thresholds (
    run_id     bigint PRIMARY KEY,
    dated_at   timestamptz NOT NULL,
    thresholds jsonb NOT NULL
);
CREATE INDEX published_thresholds_by_date ON published_thresholds (dated_at, run_id);
COMMENT ON TABLE published_thresholds IS 'The eval thresholds of the official runs that brought any.';
INSERT INTO published_thresholds
SELECT run_id, r.dated_at, a.thresholds FROM runs r JOIN attempts a USING (run_id, attempt)
WHERE r.status = 'official' AND a.thresholds IS NOT NULL;

CREATE INDEX points_flagged ON points (run_id) WHERE flags IS NOT NULL;
CREATE INDEX points_naming_speculation ON points (run_id) WHERE labels ?| '{spec_algorithm, spec_draft_model}';
CREATE INDEX evals_by_key ON evals (config_key);
COMMENT ON COLUMN points.flags IS 'Dips and spikes within the point''s own line, failed consistency checks, and blips in its series.';

ALTER TABLE data_version ADD COLUMN due bigint NOT NULL DEFAULT 0;
UPDATE data_version SET due = everything;
COMMENT ON COLUMN data_version.due IS 'The last version that readers must see at once. Later ones come from the middle of a bulk write.';

-- No plan depends on these, and they take most of the time of an ANALYZE.
ALTER TABLE points ALTER metric_values SET STATISTICS 0;
ALTER TABLE evals ALTER metric_values SET STATISTICS 0;
ALTER TABLE published_lines ALTER concs SET STATISTICS 0;
