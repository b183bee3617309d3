-- +goose Up

-- Input: what the warehouse has been told. Nothing here is ever deleted. ----

CREATE TABLE attempts (
    id          bigint GENERATED ALWAYS AS IDENTITY (START WITH 1099511627776) UNIQUE,
    run_id      bigint NOT NULL CHECK (run_id > 0),
    attempt     integer NOT NULL CHECK (attempt > 0),
    name        text NOT NULL,
    workflow    text NOT NULL,
    event       text NOT NULL,
    progress    text NOT NULL,
    conclusion  text,
    branch      text,
    head_sha    text,
    url         text,
    pr          integer,
    fork        boolean NOT NULL,
    created_at  timestamptz NOT NULL,
    started_at  timestamptz,
    updated_at  timestamptz,
    stand_in    boolean NOT NULL,
    partial     boolean NOT NULL,
    -- Derived:
    withdrawn   boolean NOT NULL DEFAULT false,
    changelog   jsonb,
    thresholds  jsonb,
    counts      jsonb NOT NULL DEFAULT '{}',
    rejections  integer NOT NULL DEFAULT 0,
    problems    jsonb,
    unknown     jsonb,
    warnings    text[],
    PRIMARY KEY (run_id, attempt)
);
COMMENT ON TABLE attempts IS 'One try of a GitHub Actions run: its record, and the account of its own rows.';
COMMENT ON COLUMN attempts.progress IS 'GitHub''s status, such as in_progress or completed.';
COMMENT ON COLUMN attempts.stand_in IS 'Made up from flags or a merge run''s metadata, until GitHub''s own record arrives.';
COMMENT ON COLUMN attempts.partial IS 'Pulled from GitHub while it was running, and so not published.';
COMMENT ON COLUMN attempts.thresholds IS 'Eval thresholds at the run''s commit.';
COMMENT ON COLUMN attempts.rejections IS 'Rejected rows and files, those of inherited artifacts too.';
COMMENT ON COLUMN attempts.unknown IS 'Model and hardware names that the catalog lacks.';

CREATE TABLE blobs (
    sha256 bytea PRIMARY KEY,
    size   bigint NOT NULL,
    zstd   bytea NOT NULL
);
ALTER TABLE blobs ALTER COLUMN zstd SET STORAGE EXTERNAL;
COMMENT ON TABLE blobs IS 'The files of artifacts, compressed, under the hash of their uncompressed content.';

CREATE TABLE artifacts (
    run_id      bigint NOT NULL,
    attempt     integer NOT NULL,
    name        text NOT NULL,
    paths       text[] NOT NULL,
    hashes      bytea[] NOT NULL,
    uploaded_at timestamptz,
    stored_at   timestamptz NOT NULL DEFAULT now(),
    replaced_at timestamptz,
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    FOREIGN KEY (run_id, attempt) REFERENCES attempts,
    CHECK (cardinality(paths) = cardinality(hashes))
);
CREATE UNIQUE INDEX artifacts_in_use ON artifacts (run_id, attempt, name) WHERE replaced_at IS NULL;
COMMENT ON TABLE artifacts IS 'Named sets of blobs. A repeated name replaces the earlier artifact, which stays on record.';

CREATE TABLE changes (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    run_id       bigint NOT NULL,
    action       text NOT NULL CHECK (action IN ('publish', 'withdraw', 'restore')),
    attempt      integer,
    result_id    bigint,
    row_digest   text,
    merge_run_id bigint,
    date         timestamptz,
    changed_by   text NOT NULL,
    reason       text NOT NULL,
    changed_at   timestamptz NOT NULL
);
CREATE INDEX changes_by_run ON changes (run_id);
CREATE INDEX changes_by_merge_run ON changes (merge_run_id) WHERE merge_run_id IS NOT NULL;
COMMENT ON TABLE changes IS 'Operators'' publications, withdrawals and restorations. The latest about a target stands.';
COMMENT ON COLUMN changes.attempt IS 'The attempt withdrawn or restored, or the one that merge_run_id publishes.';
COMMENT ON COLUMN changes.row_digest IS 'Hash of the row of result_id, which finds the same measurement in a later attempt.';

CREATE TABLE digests (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    run_id      bigint NOT NULL,
    image_ref   text NOT NULL,
    digest      text NOT NULL,
    source      text NOT NULL,
    recorded_by text NOT NULL,
    reason      text NOT NULL,
    recorded_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX digests_by_run ON digests (run_id);
COMMENT ON TABLE digests IS 'What a tag stood for in one run, learned outside its artifacts. The latest stands.';

CREATE TABLE catalog_additions (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind     text NOT NULL CHECK (kind IN ('model', 'hardware')),
    key      text NOT NULL,
    name     text NOT NULL,
    aliases  text[],
    added_by text NOT NULL,
    added_at timestamptz NOT NULL DEFAULT now()
);
COMMENT ON TABLE catalog_additions IS 'Models and hardware beyond the built-in catalog, applied in order.';

-- Dimensions. Each id is a hash of the row, so writers need no look-up and
-- readers can cache rows for good. -------------------------------------------

CREATE TABLE curves (
    id           bigint PRIMARY KEY,
    model        text NOT NULL,
    hardware     text NOT NULL,
    framework    text NOT NULL,
    precision    text NOT NULL,
    isl          integer,
    osl          integer,
    spec_method  text,
    disagg       boolean NOT NULL,
    offload_mode text,
    CONSTRAINT curves_identity UNIQUE NULLS NOT DISTINCT (model, hardware, framework, precision, isl, osl, spec_method, disagg, offload_mode)
);
COMMENT ON TABLE curves IS 'The groups of points that a newer run replaces as a whole. On an agentic curve the last five columns are null or false.';

CREATE TABLE configs (
    id                   bigint PRIMARY KEY,
    model                text NOT NULL,
    hardware             text NOT NULL,
    framework            text NOT NULL,
    precision            text NOT NULL,
    spec_method          text NOT NULL,
    disagg               boolean NOT NULL,
    is_multinode         boolean NOT NULL,
    gpus                 integer NOT NULL,
    prefill_tp           integer NOT NULL,
    prefill_ep           integer NOT NULL,
    prefill_pp           integer NOT NULL,
    prefill_dcp_size     integer NOT NULL,
    prefill_pcp_size     integer NOT NULL,
    prefill_dp_attention boolean NOT NULL,
    prefill_num_workers  integer NOT NULL,
    num_prefill_gpu      integer NOT NULL,
    decode_tp            integer NOT NULL,
    decode_ep            integer NOT NULL,
    decode_pp            integer NOT NULL,
    decode_dcp_size      integer NOT NULL,
    decode_pcp_size      integer NOT NULL,
    decode_dp_attention  boolean NOT NULL,
    decode_num_workers   integer NOT NULL,
    num_decode_gpu       integer NOT NULL,
    CONSTRAINT configs_identity UNIQUE (model, hardware, framework, precision, spec_method, disagg, is_multinode, gpus,
        prefill_tp, prefill_ep, prefill_pp, prefill_dcp_size, prefill_pcp_size, prefill_dp_attention, prefill_num_workers, num_prefill_gpu,
        decode_tp, decode_ep, decode_pp, decode_dcp_size, decode_pcp_size, decode_dp_attention, decode_num_workers, num_decode_gpu)
);
COMMENT ON TABLE configs IS 'What was measured, topology included.';
COMMENT ON COLUMN configs.gpus IS 'All GPUs of the deployment. The two pools'' counts add up to it only when they are separate.';

CREATE TABLE metric_sets (
    id    bigint PRIMARY KEY,
    names text[] NOT NULL
);
COMMENT ON TABLE metric_sets IS 'Sorted metric names. A result stores only the values: metric_values[array_position(names, ''tput_per_gpu'')].';

-- Derived: rewritten for a whole run by every write that touches it. ---------

CREATE TABLE runs (
    run_id         bigint PRIMARY KEY,
    attempt        integer NOT NULL,
    name           text NOT NULL,
    workflow       text NOT NULL,
    event          text NOT NULL,
    progress       text NOT NULL,
    conclusion     text,
    branch         text,
    head_sha       text,
    url            text,
    pr             integer,
    fork           boolean NOT NULL,
    created_at     timestamptz NOT NULL,
    started_at     timestamptz,
    updated_at     timestamptz,
    stand_in       boolean NOT NULL,
    partial        boolean NOT NULL,
    attempt_id     bigint NOT NULL,
    status         text NOT NULL CHECK (status IN ('official', 'unofficial', 'withdrawn')),
    dated_at       timestamptz NOT NULL,
    ranked_at      timestamptz,
    merge_run_id   bigint,
    reuses_run_id  bigint,
    reuses_attempt integer,
    reuses_pr      integer,
    missing_source text,
    append_only    boolean NOT NULL,
    evals_only     boolean NOT NULL,
    points         integer NOT NULL,
    evals          integer NOT NULL,
    changelog      jsonb,
    day            date NOT NULL GENERATED ALWAYS AS ((dated_at AT TIME ZONE 'UTC')::date) STORED,
    FOREIGN KEY (run_id, attempt) REFERENCES attempts
);
CREATE INDEX runs_by_date ON runs (dated_at, run_id);
CREATE INDEX runs_by_source ON runs (reuses_run_id) WHERE reuses_run_id IS NOT NULL;
COMMENT ON TABLE runs IS 'Each run as it is read: through one attempt, under the date of whatever published it.';
COMMENT ON COLUMN runs.dated_at IS 'Creation time of the run, or of the merge run that published it, or an operator''s date.';
COMMENT ON COLUMN runs.ranked_at IS 'The matching start time, which ranks the runs of one day.';
COMMENT ON COLUMN runs.reuses_run_id IS 'On a merge run, the sweep that it publishes. That run may not have arrived yet.';

CREATE SEQUENCE result_ids START WITH 1099511627776;
COMMENT ON SEQUENCE result_ids IS 'Ids of points and evals. They start at 2^40, above those of any imported history.';

-- Results have no foreign keys to the dimensions: both are written by one
-- transaction from the same values, and each key costs a look-up per row.
CREATE TABLE points (
    id             bigint PRIMARY KEY,
    run_id         bigint NOT NULL,
    curve_id       bigint NOT NULL,
    config_id      bigint NOT NULL,
    metric_set_id  bigint NOT NULL,
    attempt        integer NOT NULL,
    source_attempt integer NOT NULL,
    position       integer NOT NULL,
    isl            integer,
    osl            integer,
    conc           integer NOT NULL CHECK (conc > 0),
    source_row     integer NOT NULL,
    held           boolean NOT NULL,
    withdrawn      boolean NOT NULL,
    key_loose      boolean NOT NULL,
    disagg         boolean NOT NULL,
    hardware       text NOT NULL,
    config_key     text NOT NULL,
    key_source     text NOT NULL,
    key_candidates text[],
    runner         text NOT NULL,
    source_file    text NOT NULL,
    visible_in     integer[] NOT NULL,
    metric_values  double precision[] NOT NULL,
    offload_mode   text NOT NULL,
    fingerprint    text,
    image          text,
    image_ref      text,
    image_digest   text,
    digest_source  text,
    digest_at      timestamptz,
    dataset        text,
    labels         jsonb,
    power          json,
    flags          jsonb,
    CONSTRAINT points_identity UNIQUE NULLS NOT DISTINCT (run_id, curve_id, attempt, config_id, conc, offload_mode, fingerprint, image_ref)
);
CREATE INDEX points_lookup ON points (config_key, image_digest, hardware, disagg, conc);
CREATE INDEX points_by_digest ON points (image_digest) WHERE image_digest IS NOT NULL;
CREATE INDEX points_by_candidate ON points USING gin (key_candidates) WHERE key_candidates IS NOT NULL;
COMMENT ON TABLE points IS 'One benchmark measurement.';
COMMENT ON CONSTRAINT points_identity ON points IS 'What the row itself says. Config key and digest can become known later, so they are left to points_lookup.';
COMMENT ON COLUMN points.attempt IS 'The first attempt that has it. That is source_attempt, which uploaded it, unless another row hid it there.';
COMMENT ON COLUMN points.visible_in IS 'The attempts that have it, as their own or inherited. Inherited points are not copied.';
COMMENT ON COLUMN points.position IS 'Rank within the run by the point''s own fields, for paging.';
COMMENT ON COLUMN points.conc IS 'Requests kept in flight; on agentic points, users.';
COMMENT ON COLUMN points.held IS 'The catalog lacks its model or hardware, so it is not published.';
COMMENT ON COLUMN points.key_candidates IS 'Every recipe that fits, when several do.';
COMMENT ON COLUMN points.image_ref IS 'The image in canonical spelling.';
COMMENT ON COLUMN points.labels IS 'Text settings that are served among the metrics.';
COMMENT ON COLUMN points.flags IS 'Dips and spikes within the point''s own line.';

CREATE TABLE evals (
    id             bigint PRIMARY KEY,
    run_id         bigint NOT NULL,
    curve_id       bigint NOT NULL,
    config_id      bigint NOT NULL,
    metric_set_id  bigint NOT NULL,
    attempt        integer NOT NULL,
    source_attempt integer NOT NULL,
    position       integer NOT NULL,
    isl            integer,
    osl            integer,
    conc           integer,
    source_row     integer NOT NULL,
    held           boolean NOT NULL,
    withdrawn      boolean NOT NULL,
    key_loose      boolean NOT NULL,
    config_key     text NOT NULL,
    key_source     text NOT NULL,
    key_candidates text[],
    runner         text NOT NULL,
    source_file    text NOT NULL,
    visible_in     integer[] NOT NULL,
    metric_values  double precision[] NOT NULL,
    task           text NOT NULL,
    fingerprint    text,
    CONSTRAINT evals_identity UNIQUE NULLS NOT DISTINCT (run_id, curve_id, attempt, config_id, conc, task, fingerprint)
);
CREATE INDEX evals_by_curve ON evals (curve_id, task);
COMMENT ON TABLE evals IS 'One accuracy measurement. Columns mean what they do in points.';

CREATE TABLE published_attempts (
    run_id    bigint NOT NULL,
    attempt   integer NOT NULL,
    since     timestamptz NOT NULL,
    until     timestamptz,
    ranked_at timestamptz,
    PRIMARY KEY (run_id, attempt)
);
COMMENT ON TABLE published_attempts IS 'When each attempt of an official run was the published one, so that a re-run leaves earlier baselines alone.';
COMMENT ON COLUMN published_attempts.until IS 'Null for the attempt that is published now.';

CREATE TABLE published_curves (
    run_id      bigint NOT NULL,
    curve_id    bigint NOT NULL,
    attempt     integer NOT NULL,
    day         date NOT NULL,
    ranked_at   timestamptz NOT NULL,
    since       timestamptz NOT NULL,
    until       timestamptz,
    append_only boolean NOT NULL,
    config_keys text[] NOT NULL,
    PRIMARY KEY (run_id, attempt, curve_id)
);
CREATE INDEX published_curves_by_rank ON published_curves (curve_id, day, ranked_at, run_id);
COMMENT ON TABLE published_curves IS 'Which published attempts have points on which curve, so that finding a curve''s newest run is one index probe.';
COMMENT ON COLUMN published_curves.ranked_at IS '-infinity for a run with no start time, which loses within its day.';

CREATE TABLE published_lines (
    run_id    bigint NOT NULL,
    config_id bigint NOT NULL,
    day       date NOT NULL,
    concluded boolean NOT NULL,
    isl       integer,
    osl       integer,
    concs     integer[] NOT NULL,
    image     text,
    UNIQUE NULLS NOT DISTINCT (run_id, config_id, isl, osl)
);
CREATE INDEX published_lines_by_day ON published_lines (day);
COMMENT ON TABLE published_lines IS 'An outline of the published points, for the routes that count them.';

CREATE TABLE published_jobs (
    run_id    bigint NOT NULL,
    hardware  text NOT NULL,
    day       date NOT NULL,
    succeeded bigint NOT NULL,
    total     bigint NOT NULL,
    PRIMARY KEY (run_id, hardware)
);
COMMENT ON TABLE published_jobs IS 'Job counts of official runs.';

CREATE TABLE data_version (
    only_row   boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    everything bigint NOT NULL,
    published  bigint NOT NULL
);
INSERT INTO data_version (everything, published) VALUES (1, 1);
COMMENT ON TABLE data_version IS 'Raised by every write, and by those that change published data. Replies are cached under it.';
