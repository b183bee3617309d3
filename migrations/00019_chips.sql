-- +goose Up

ALTER TABLE catalog_additions ADD chip jsonb NOT NULL DEFAULT '{}';
COMMENT ON COLUMN catalog_additions.chip IS 'The vendor, prices and power that the addition gives its hardware.';
