-- +goose Up

ALTER TABLE contents DROP CONSTRAINT contents_kind_check, ADD CONSTRAINT contents_kind_check CHECK (kind IN (
    'log', 'samples', 'command', 'gpu_metrics', 'power_samples', 'gpu_context',
    'requests', 'server_metrics', 'server_metrics_csv', 'imported_timeline', 'imported_charts', 'imported_summary', 'trace_detail'));
DROP INDEX contents_by_age;
CREATE INDEX contents_by_age ON contents (stored_at) WHERE kept AND kind NOT IN ('command', 'trace_detail');
COMMENT ON COLUMN contents.kept IS 'False once retention has removed its blocks. It spares the kinds command and trace_detail.';

CREATE TABLE traces (
    content_id bigint PRIMARY KEY REFERENCES contents,
    summary    jsonb,
    flaw       text
);
COMMENT ON TABLE traces IS 'What was derived, once, from a file of an agentic trace. It outlasts retention.';
COMMENT ON COLUMN traces.summary IS 'Percentiles and sketches of this file alone. Null if the file could not be used.';
COMMENT ON COLUMN traces.flaw IS 'Why the file, or some of its lines, could not be used.';

CREATE TABLE trace_details (
    content_id bigint NOT NULL REFERENCES traces,
    name       text NOT NULL CHECK (name IN ('timeline', 'lengths', 'series', 'charts')),
    detail_id  bigint NOT NULL REFERENCES contents,
    PRIMARY KEY (content_id, name)
);
COMMENT ON TABLE trace_details IS 'The derived JSON documents that are too large for a summary, stored in blocks like files.';

-- Earlier releases downloaded these for their logs, and dropped the traces.
UPDATE attachment_downloads SET (done, tries, next_try_at, last_error) = (false, 0, now(), NULL) WHERE done AND name ^@ 'agentic_';
