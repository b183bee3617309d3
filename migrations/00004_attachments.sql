-- +goose Up

-- Attachments: the server logs, eval samples and GPU metrics of a run's jobs. No result depends on
-- them, and they are written apart from results, so nothing here refers to the other tables.

CREATE TABLE contents (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind      text NOT NULL CHECK (kind IN ('log', 'samples', 'gpu_metrics')),
    sha256    bytea NOT NULL,
    bytes     bigint NOT NULL,
    chars     bigint NOT NULL,
    stored_at timestamptz NOT NULL DEFAULT now(),
    kept      boolean NOT NULL DEFAULT false,
    UNIQUE (sha256, kind)
);
CREATE INDEX contents_by_age ON contents (stored_at) WHERE kept;
COMMENT ON TABLE contents IS 'The distinct files among attachments. A re-run repeats most of an earlier attempt''s.';
COMMENT ON COLUMN contents.chars IS 'Unicode code points. A byte that is not UTF-8 counts as one.';
COMMENT ON COLUMN contents.kept IS 'False once retention has removed its blocks.';

CREATE TABLE content_blocks (
    content_id bigint NOT NULL REFERENCES contents,
    first_byte bigint NOT NULL,
    first_char bigint NOT NULL,
    zstd       bytea NOT NULL,
    PRIMARY KEY (content_id, first_byte)
);
CREATE INDEX content_blocks_by_char ON content_blocks (content_id, first_char);
ALTER TABLE content_blocks ALTER COLUMN zstd SET STORAGE EXTERNAL;
COMMENT ON TABLE content_blocks IS 'A file in pieces that end between characters, each compressed alone, so that a range costs only its own.';

CREATE TABLE samples (
    content_id bigint NOT NULL REFERENCES contents,
    doc_id     bigint NOT NULL,
    first_byte bigint NOT NULL,
    bytes      integer NOT NULL,
    passed     boolean,
    strict     boolean,
    flexible   boolean,
    PRIMARY KEY (content_id, doc_id)
);
COMMENT ON TABLE samples IS 'Each question of a samples file: where its line is, and its verdicts. They outlast retention, so that no comparison changes.';

CREATE TABLE attachments (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    run_id     bigint NOT NULL,
    attempt    integer NOT NULL,
    artifact   text NOT NULL,
    path       text NOT NULL,
    job        text NOT NULL,
    task       text NOT NULL,
    content_id bigint NOT NULL REFERENCES contents,
    UNIQUE (run_id, attempt, artifact, path)
);
CREATE INDEX attachments_by_job ON attachments (run_id, job);
COMMENT ON TABLE attachments IS 'One file of an artifact. It finds its results by name when it is read, so either can arrive first.';
COMMENT ON COLUMN attachments.job IS 'The name that a job''s artifacts share or, for samples, the source_file of their eval.';

CREATE TABLE attachment_links (
    result_id     bigint NOT NULL,
    attachment_id bigint NOT NULL REFERENCES attachments,
    PRIMARY KEY (result_id, attachment_id)
);
COMMENT ON TABLE attachment_links IS 'The attachments of points and evals whose source, a merged file or an import, does not name their job.';

CREATE TABLE attachment_downloads (
    artifact_id bigint PRIMARY KEY,
    run_id      bigint NOT NULL,
    attempt     integer NOT NULL,
    name        text NOT NULL,
    kind        text NOT NULL,
    upload      jsonb NOT NULL,
    wanted      boolean NOT NULL,
    done        boolean NOT NULL DEFAULT false,
    tries       integer NOT NULL DEFAULT 0,
    next_try_at timestamptz NOT NULL DEFAULT now(),
    last_error  text
);
CREATE INDEX attachment_downloads_by_run ON attachment_downloads (run_id);
CREATE INDEX attachment_downloads_waiting ON attachment_downloads (next_try_at) WHERE NOT done;
COMMENT ON TABLE attachment_downloads IS 'The artifacts on GitHub that hold attachments. A pull lists them, and they are downloaded after it.';
COMMENT ON COLUMN attachment_downloads.upload IS 'What GitHub lists of the artifact, and of its job''s results.';
COMMENT ON COLUMN attachment_downloads.wanted IS 'False for a run that only anonymous readers asked for, until it is published.';
COMMENT ON COLUMN attachment_downloads.done IS 'Stored or, with last_error, given up on.';
