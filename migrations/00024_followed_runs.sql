-- +goose Up

CREATE TABLE followed_runs (
    run_id   bigint NOT NULL,
    source   text NOT NULL,
    revision text,
    PRIMARY KEY (run_id, source)
);
COMMENT ON TABLE followed_runs IS 'The runs that were copied from another warehouse.';
COMMENT ON COLUMN followed_runs.revision IS 'The source''s, as of the last copy. Null once the source no longer offers the run.';

CREATE TABLE followed_sources (
    source       text PRIMARY KEY,
    asked_at     timestamptz NOT NULL,
    caught_up_at timestamptz,
    error        text
);
COMMENT ON TABLE followed_sources IS 'How following each warehouse last went.';
