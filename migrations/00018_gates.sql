-- +goose Up

CREATE TABLE gates (
    run_id  bigint PRIMARY KEY,
    method  integer NOT NULL,
    version bigint NOT NULL,
    gate    text NOT NULL,
    summary jsonb NOT NULL,
    stale   boolean NOT NULL
);
COMMENT ON TABLE gates IS 'What each run''s comparison came to when it was last judged. That happens after a write, outside the writers'' lock.';
COMMENT ON COLUMN gates.method IS 'A release with a higher one judges the run again.';
COMMENT ON COLUMN gates.version IS 'The data version that was judged, so that a slow judge cannot overwrite a later one.';
COMMENT ON COLUMN gates.stale IS 'The gate warns of a stale baseline already, so a further publication does not change it.';

CREATE TABLE gate_inputs (
    curve_id bigint NOT NULL,
    evals    boolean NOT NULL,
    run_id   bigint NOT NULL,
    PRIMARY KEY (run_id, evals, curve_id)
);
CREATE INDEX gate_inputs_by_curve ON gate_inputs (curve_id, evals);
COMMENT ON TABLE gate_inputs IS 'The curves whose published points, or evals, a run''s gate reads. The evals of curve 0 stand for the thresholds.';

-- Writers only ever add to the next two tables, so they never wait for a judge.
CREATE TABLE changed_inputs (
    curve_id bigint NOT NULL,
    evals    boolean NOT NULL,
    since    timestamptz NOT NULL,
    day      date
);
COMMENT ON TABLE changed_inputs IS 'Published results that a write has added or removed. A judge turns these rows into outdated_gates.';

CREATE TABLE outdated_gates (
    run_id bigint NOT NULL,
    id     bigint GENERATED ALWAYS AS IDENTITY,
    PRIMARY KEY (run_id, id)
);
COMMENT ON TABLE outdated_gates IS 'Runs to judge again. A judge deletes only the rows that its snapshot saw.';

CREATE TABLE run_terms (
    run_id      bigint PRIMARY KEY,
    words       text NOT NULL,
    config_keys text[] NOT NULL,
    images      text[] NOT NULL,
    digests     text[] NOT NULL
);
COMMENT ON TABLE run_terms IS 'What a search finds a run by, so that it reads no results.';
COMMENT ON COLUMN run_terms.words IS 'Its name, branch, config keys and images, in lower case and one to a line.';

INSERT INTO outdated_runs SELECT run_id FROM runs ON CONFLICT DO NOTHING;
