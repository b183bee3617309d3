-- +goose Up

ALTER TABLE points ADD settings jsonb, ADD variant bigint, DROP CONSTRAINT points_identity,
    ADD CONSTRAINT points_identity UNIQUE NULLS NOT DISTINCT (run_id, curve_id, attempt, config_id, conc, offload_mode, fingerprint, image_ref, variant);
COMMENT ON CONSTRAINT points_identity ON points IS 'What the row itself says. Config key and digest can become known later, so they are left to points_lookup.';
COMMENT ON COLUMN points.settings IS 'The choices beyond its config that split points into lines, such as the offload backend. Null when the row states none.';
COMMENT ON COLUMN points.variant IS 'A hash of the settings and of what else tells points apart: versions, host memory and data set.';

ALTER TABLE evals ADD subset integer;
COMMENT ON COLUMN evals.subset IS 'The questions that a partial eval scored. Null on a whole one.';

ALTER TABLE attempts ADD shortfalls jsonb;
COMMENT ON COLUMN attempts.shortfalls IS 'Work that failed, is missing or contradicts itself, and that no retry has made good.';

CREATE TABLE gpu_use (
    content_id bigint PRIMARY KEY REFERENCES contents,
    seen       integer,
    busy       integer,
    idle       integer
);
CREATE INDEX gpu_use_unread ON gpu_use (content_id) WHERE seen IS NULL;
COMMENT ON TABLE gpu_use IS 'How many GPUs a file of readings shows, and shows at work. It outlasts retention, so that no gate changes. Null until an upgrade has read the file.';
INSERT INTO gpu_use (content_id) SELECT id FROM contents WHERE kind = 'gpu_metrics' AND kept;

INSERT INTO outdated_runs SELECT run_id FROM runs ON CONFLICT DO NOTHING;

-- This follows domain.Stack. A curve's newest run wins. An append-only run also keeps the points below it that
-- it does not repeat, down to the first ordinary run or the first other image. A repeat agrees in the settings
-- and fingerprint that both state, and two objects agree when their concatenation is the same either way round.
-- +goose StatementBegin
CREATE OR REPLACE FUNCTION current_point_ids() RETURNS SETOF bigint LANGUAGE sql STABLE ROWS 10000
SECURITY DEFINER SET search_path = pg_catalog SET jit = off
BEGIN ATOMIC
    WITH RECURSIVE layers AS (
        SELECT winner.*, 0 AS depth FROM curves c, LATERAL (
            SELECT * FROM published_curves pc WHERE pc.curve_id = c.id AND pc.until IS NULL
            ORDER BY pc.day DESC, pc.ranked_at DESC, pc.run_id DESC LIMIT 1) winner
        UNION ALL
        SELECT below.*, above.depth + 1 FROM layers above, LATERAL (
            SELECT * FROM published_curves pc
            WHERE pc.curve_id = above.curve_id AND pc.until IS NULL AND (pc.day, pc.ranked_at, pc.run_id) < (above.day, above.ranked_at, above.run_id)
            ORDER BY pc.day DESC, pc.ranked_at DESC, pc.run_id DESC LIMIT 1) below
        WHERE above.append_only
    ), stacked AS (
        SELECT p.id, l.curve_id, l.depth, p.stated,
               p.image_ref = first_value(p.image_ref) OVER (PARTITION BY l.curve_id, p.disagg, p.offload_mode ORDER BY l.depth) AS same_image,
               array_agg(p.stated) OVER (PARTITION BY l.curve_id, p.config_id, p.conc, p.offload_mode
                                         ORDER BY l.depth RANGE BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS stated_above
        FROM layers l, LATERAL (
            SELECT id, image_ref, disagg, offload_mode, config_id, conc,
                   coalesce(settings, '{}') || jsonb_strip_nulls(jsonb_build_object('fingerprint', fingerprint)) AS stated
            FROM points
            WHERE run_id = l.run_id AND curve_id = l.curve_id AND l.attempt = ANY(visible_in) AND NOT held AND NOT withdrawn OFFSET 0) p
        WHERE l.append_only OR l.depth > 0 -- Most curves have one layer, and need none of this.
    )
    SELECT p.id FROM layers l, LATERAL (
        SELECT id FROM points
        WHERE run_id = l.run_id AND curve_id = l.curve_id AND l.attempt = ANY(visible_in) AND NOT held AND NOT withdrawn OFFSET 0) p
    WHERE l.depth = 0
    UNION ALL
    SELECT id FROM (SELECT *, min(depth) FILTER (WHERE same_image IS NOT TRUE) OVER (PARTITION BY curve_id) AS broken_at FROM stacked) s
    WHERE depth > 0 AND (broken_at IS NULL OR depth < broken_at)
        AND NOT EXISTS (SELECT FROM unnest(stated_above) above WHERE above || stated = stated || above);
END;
-- +goose StatementEnd
