-- +goose Up

CREATE TABLE engine_releases (
    repo         text PRIMARY KEY,
    tag          text NOT NULL,
    published_at text NOT NULL
);
COMMENT ON TABLE engine_releases IS 'The newest stable release of each engine, as GitHub last gave it.';
