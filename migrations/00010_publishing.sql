-- +goose Up

CREATE TABLE repositories (
    name text PRIMARY KEY CHECK (name = lower(name)),
    id   bigint NOT NULL
);
COMMENT ON TABLE repositories IS 'The id that GitHub last gave for a name of the home repository. A renaming keeps the id.';

CREATE TABLE unchecked_origins (run_id bigint PRIMARY KEY);
COMMENT ON TABLE unchecked_origins IS 'Runs that an earlier release may have published though they are of another repository. Only ixw knows its home repository, so its next start works them off.';
INSERT INTO unchecked_origins
SELECT DISTINCT run_id FROM attempts
WHERE NOT fork AND branch = 'main' AND run_id NOT IN (SELECT run_id FROM pulls WHERE attempt IS NOT NULL);

ALTER TABLE changes DROP CONSTRAINT changes_action_check, ADD CHECK (action IN ('publish', 'withdraw', 'restore', 'relink'));
COMMENT ON COLUMN changes.action IS 'A relink has no effect. It records that the producer''s report gave a merge run another source.';

ALTER TABLE runs ADD COLUMN source_doubt text;
COMMENT ON COLUMN runs.source_doubt IS 'Why the producer may have published another sweep than this merge run''s source.';

ALTER TABLE pulls
    ADD COLUMN urgent        boolean NOT NULL DEFAULT false,
    ADD COLUMN seen_attempt  integer,
    ADD COLUMN seen_update   timestamptz,
    ADD COLUMN recheck_since timestamptz,
    ADD COLUMN recheck_at    timestamptz;
CREATE INDEX pulls_to_recheck ON pulls (recheck_at) WHERE recheck_at IS NOT NULL;
COMMENT ON COLUMN pulls.urgent IS 'The run had just ended when it was last seen, so its pull goes before a backlog.';
COMMENT ON COLUMN pulls.seen_attempt IS 'With seen_update, the state that the last request was made for. To see it in another list asks for nothing more.';
COMMENT ON COLUMN pulls.recheck_since IS 'Since when the run has waited for the producer''s report or for a registry. It is pulled again at recheck_at.';

-- An earlier release never read the producer's report after it had found a link, so the next sync does.
UPDATE pulls SET recheck_at = now()
WHERE updated_at > now() - interval '85 days'
  AND run_id IN (SELECT run_id FROM runs WHERE status = 'official' AND (reuses_run_id IS NOT NULL OR missing_source IS NOT NULL));

-- The windows were of all workflows together. Listing them anew pulls nothing twice.
DELETE FROM sync_windows;
ALTER TABLE sync_windows
    ADD COLUMN workflow text NOT NULL,
    ADD COLUMN recent   boolean NOT NULL,
    ADD COLUMN failure  text,
    DROP CONSTRAINT sync_windows_pkey,
    ADD PRIMARY KEY (repo, recent, workflow, first, last);
COMMENT ON TABLE sync_windows IS 'Spans of creation time in which a workflow''s runs have been listed, with the ETag of each page.';
COMMENT ON COLUMN sync_windows.recent IS 'Every poll looks at it. The others cover all time, and take turns.';
COMMENT ON COLUMN sync_windows.split IS 'It has too many runs to list at once, so its halves are listed instead.';
COMMENT ON COLUMN sync_windows.failure IS 'Why a page could not be listed at scanned_at.';

ALTER TABLE sync_state
    ADD COLUMN history_listed boolean NOT NULL DEFAULT false,
    ADD COLUMN history_error  text,
    ADD COLUMN recent_at      timestamptz;
UPDATE sync_state SET history_listed = polled_at IS NOT NULL;
COMMENT ON COLUMN sync_state.history_listed IS 'Every window of all time has been asked for at least once.';
COMMENT ON COLUMN sync_state.recent_at IS 'When the last poll that saw every recent run began.';
COMMENT ON COLUMN sync_state.polled_at IS 'The same as recent_at, but null until history_listed.';
