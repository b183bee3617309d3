-- +goose Up

CREATE TABLE comments (
    run_id     bigint PRIMARY KEY,
    attempt    integer NOT NULL,
    ended_at   timestamptz NOT NULL,
    handled_at timestamptz NOT NULL DEFAULT now(),
    url        text,
    refusal    text
);
COMMENT ON TABLE comments IS 'The state of each sweep that the server last commented on. A sweep in any other state is due a comment.';
COMMENT ON COLUMN comments.ended_at IS 'With attempt, that state: when GitHub last changed the run.';
COMMENT ON COLUMN comments.refusal IS 'Why no comment could be posted, if trying again would not have helped.';

CREATE INDEX runs_sweeps_ended ON runs ((coalesce(updated_at, started_at, created_at))) WHERE event = 'pull_request';
