-- +goose Up

ALTER TABLE runs ADD revision bigint NOT NULL DEFAULT (random() * 2 ^ 52)::bigint;
COMMENT ON COLUMN runs.revision IS 'Drawn anew whenever the run''s rows are written, so that a server can tell which of its days have changed.';
