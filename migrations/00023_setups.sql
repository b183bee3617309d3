-- +goose Up

ALTER TABLE points ADD checkpoint text, ADD recipe text;
COMMENT ON COLUMN points.checkpoint IS 'The weights, as the row names them: a Hugging Face id or a local path.';
COMMENT ON COLUMN points.recipe IS 'What the master file says of the point beyond its own columns, as lines of name=value. Null without a master file.';

CREATE TABLE file_facts (
    content_id bigint PRIMARY KEY REFERENCES contents,
    unread     boolean NOT NULL DEFAULT false,
    arguments  text,
    exhaustive boolean NOT NULL DEFAULT false,
    gpu_load   jsonb
);
CREATE INDEX file_facts_unread ON file_facts (content_id) WHERE unread;
COMMENT ON TABLE file_facts IS 'What a comparison needs of a log, a launch command or GPU readings, read once. It outlasts retention.';
COMMENT ON COLUMN file_facts.unread IS 'An upgrade has yet to read the file.';
COMMENT ON COLUMN file_facts.arguments IS 'Launch arguments, masked, as lines of name=value.';
COMMENT ON COLUMN file_facts.exhaustive IS 'The arguments include those left at their defaults.';
COMMENT ON COLUMN file_facts.gpu_load IS 'Mean clock, temperature and power of the GPUs at work.';
INSERT INTO file_facts (content_id, unread) SELECT id, true FROM contents WHERE kind IN ('log', 'command', 'gpu_metrics') AND kept;

CREATE TABLE cluster_jobs (
    run_id    bigint NOT NULL,
    cluster   text NOT NULL,
    hardware  text NOT NULL,
    succeeded bigint NOT NULL,
    total     bigint NOT NULL,
    PRIMARY KEY (run_id, cluster)
);
COMMENT ON TABLE cluster_jobs IS 'published_jobs before the clusters of each hardware are added up.';
COMMENT ON COLUMN cluster_jobs.cluster IS 'The name in the run''s stats. Before July 2026 that is the hardware''s.';

INSERT INTO outdated_runs SELECT run_id FROM runs ON CONFLICT DO NOTHING;
