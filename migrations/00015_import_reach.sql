-- +goose Up

CREATE TABLE import_reach (newest timestamptz);
COMMENT ON TABLE import_reach IS 'One row: when the newest imported attempt began, or null with no import. An earlier run that the incumbent lacks is not published.';

INSERT INTO import_reach
SELECT max(coalesce(r.ranked_at, r.dated_at))
FROM runs r JOIN artifacts a USING (run_id, attempt)
WHERE a.name = 'imported.jsonl' AND a.replaced_at IS NULL
  -- An operator's date of publication says nothing of the incumbent.
  AND NOT EXISTS (SELECT FROM changes c WHERE c.run_id = r.run_id AND c.action = 'publish');

-- Rows that have arrived both ways regain the metrics that only the import has.
INSERT INTO outdated_runs SELECT run_id FROM artifacts WHERE name = 'imported.jsonl' ON CONFLICT DO NOTHING;
