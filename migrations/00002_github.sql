-- +goose Up

-- What has been pulled from GitHub, and what is still to be. River's own tables hold the queue.

CREATE TABLE pulls (
    run_id          bigint PRIMARY KEY,
    requested       bigint NOT NULL DEFAULT 0,
    served          bigint NOT NULL DEFAULT 0,
    attempt         integer,
    updated_at      timestamptz,
    outlived        boolean NOT NULL DEFAULT false,
    last_error      text,
    failed_at       timestamptz,
    on_demand_bytes bigint NOT NULL DEFAULT 0
);
CREATE INDEX pulls_wanted ON pulls (run_id) WHERE requested > served;
COMMENT ON TABLE pulls IS 'Each run''s state of being pulled from GitHub.';
COMMENT ON COLUMN pulls.requested IS 'Counts the requests for a pull. One that comes during a pull leaves this above served, so none is lost.';
COMMENT ON COLUMN pulls.attempt IS 'With updated_at, the completed state of the run that was last pulled, or given up on.';
COMMENT ON COLUMN pulls.outlived IS 'GitHub listed no artifacts, and the run was older than they are kept.';
COMMENT ON COLUMN pulls.on_demand_bytes IS 'Uncompressed bytes stored for anonymous callers.';

CREATE TABLE downloads (
    key    text PRIMARY KEY,
    paths  text[] NOT NULL,
    hashes bytea[] NOT NULL,
    CHECK (cardinality(paths) = cardinality(hashes))
);
COMMENT ON TABLE downloads IS 'The blobs that each download gave, so that none is made twice, even by a pull that fails half-way.';
COMMENT ON COLUMN downloads.key IS 'artifact/<id>, commit/<sha>, or skipped/<run id> for the merged files that stood for skipped uploads.';
COMMENT ON COLUMN downloads.paths IS 'Each begins with the name of its artifact.';

CREATE TABLE sync_windows (
    repo       text NOT NULL,
    first      timestamptz NOT NULL,
    last       timestamptz NOT NULL,
    split      boolean NOT NULL,
    etags      text[],
    scanned_at timestamptz NOT NULL,
    PRIMARY KEY (repo, first, last)
);
COMMENT ON TABLE sync_windows IS 'Spans of creation time whose runs have all been noted in pulls, with the ETag of each page.';
COMMENT ON COLUMN sync_windows.split IS 'It has more runs than GitHub lists at once, so its halves are listed instead.';

CREATE TABLE sync_state (
    only_row   boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    polled_at  timestamptz,
    last_error text
);
INSERT INTO sync_state DEFAULT VALUES;
COMMENT ON COLUMN sync_state.polled_at IS 'When the last poll that saw every run began.';
