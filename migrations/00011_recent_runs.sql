-- +goose Up

-- Bands and blips are worked out from the few runs around a run, which published_points holds.
DROP TABLE series, repeats;
