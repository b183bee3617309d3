-- +goose Up

ALTER TABLE data_version ADD COLUMN models jsonb NOT NULL DEFAULT '{}';
COMMENT ON COLUMN data_version.models IS 'By model key, the last version that changed its published points. The empty key has the last that may concern any model.';
