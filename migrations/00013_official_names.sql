-- +goose Up

CREATE TABLE official_names (
    run_id       bigint PRIMARY KEY,
    models       text[] NOT NULL,
    hardware     text[] NOT NULL,
    frameworks   text[] NOT NULL,
    precisions   text[] NOT NULL,
    spec_methods text[] NOT NULL,
    config_keys  text[] NOT NULL,
    metric_sets  bigint[] NOT NULL
);
COMMENT ON TABLE official_names IS 'The names that each official run''s results use. Lists of names come from here, so that no pull request can lengthen them.';

INSERT INTO outdated_runs SELECT run_id FROM runs WHERE status = 'official' ON CONFLICT DO NOTHING;
