-- +goose Up

-- +goose StatementBegin
CREATE FUNCTION refuse_older_writer() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    needed bigint := (SELECT max(version_id) FROM ixw_migrations);
BEGIN
    IF coalesce(nullif(current_setting('ixw.schema_version', true), '')::bigint, 0) < needed THEN
        RAISE 'the database has been migrated to schema version % since this process started: use a newer ixw', needed
            USING ERRCODE = '57P03'; -- as from a server that cannot serve now, so that callers try again
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER refuse_older_writer BEFORE UPDATE ON data_version EXECUTE FUNCTION refuse_older_writer();
COMMENT ON FUNCTION refuse_older_writer IS 'Stops the writes of an older ixw that is still running, since it would leave newer tables behind. Every write raises data_version.';

CREATE TABLE outdated_runs (run_id bigint PRIMARY KEY);
COMMENT ON TABLE outdated_runs IS 'Runs that an earlier release derived. A migration enters them, and ixw derives each again before it does anything else.';
INSERT INTO outdated_runs SELECT run_id FROM runs;
