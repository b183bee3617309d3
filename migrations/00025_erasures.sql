-- +goose Up

CREATE TABLE erasures (
    run_id    bigint PRIMARY KEY,
    erased_by text NOT NULL,
    reason    text NOT NULL,
    erased_at timestamptz NOT NULL
);
COMMENT ON TABLE erasures IS 'All that is left of the runs that operators have removed for good. No such run is stored again.';

ALTER TABLE downloads ADD run_id bigint;
COMMENT ON COLUMN downloads.run_id IS 'The run whose pull made the download. Null where an earlier release did not say.';
UPDATE downloads SET run_id = split_part(key, '/', 2)::bigint WHERE key ^@ 'skipped/';

-- +goose StatementBegin
CREATE FUNCTION skip_erased_run() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared(x'69787710'::bigint); -- erasureLock: waits for an erasure that is under way
    IF EXISTS (SELECT FROM erasures WHERE run_id = NEW.run_id) THEN
        RETURN NULL;
    END IF;
    RETURN NEW;
END $$;
-- +goose StatementEnd
COMMENT ON FUNCTION skip_erased_run IS 'Guards the bookkeeping that is written outside the writers'' turn, and so can come after an erasure.';
CREATE TRIGGER skip_erased_run BEFORE INSERT ON pulls FOR EACH ROW EXECUTE FUNCTION skip_erased_run();
CREATE TRIGGER skip_erased_run BEFORE INSERT ON attachment_downloads FOR EACH ROW EXECUTE FUNCTION skip_erased_run();
CREATE TRIGGER skip_erased_run BEFORE INSERT ON comments FOR EACH ROW EXECUTE FUNCTION skip_erased_run();
CREATE TRIGGER skip_erased_run BEFORE INSERT ON gates FOR EACH ROW EXECUTE FUNCTION skip_erased_run();
