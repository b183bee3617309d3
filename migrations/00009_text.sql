-- +goose Up

CREATE TABLE unconverted_runs (run_id bigint PRIMARY KEY);
COMMENT ON TABLE unconverted_runs IS 'Runs from a release that guessed the encoding of files. Before one is derived again, the files that need the guess are stored as UTF-8 too.';
INSERT INTO unconverted_runs SELECT run_id FROM runs;
INSERT INTO outdated_runs SELECT run_id FROM runs ON CONFLICT DO NOTHING;
