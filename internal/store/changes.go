package store

import (
	"context"

	"github.com/inferencex/ixw/internal/decode/runstate"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
)

var changeColumns = columnsOf(`run_id, action, attempt, result_id, row_digest, merge_run_id, date, changed_by, reason, changed_at`)

func changeFields(c *domain.Change) []any {
	return []any{&c.RunID, &c.Action, nullInt(&c.Attempt), nullInt64(&c.ResultID), nullText(&c.RowDigest),
		nullInt64(&c.MergeRunID), nullTime(&c.Date), &c.By, &c.Reason, nullTime(&c.At)}
}

// Changes returns, oldest first, the changes to a run and the publications that name it as their merge run.
func (s *Snapshot) Changes(ctx context.Context, runID int64) ([]domain.Change, error) {
	changes, err := collect(ctx, s, changeFields,
		`SELECT `+changeColumns.String()+` FROM changes WHERE run_id = $1 OR merge_run_id = $1 ORDER BY changed_at, id`, runID)
	return values(changes), wrap(err, "reading the changes to run %d", runID)
}

// Decisions returns a run's changes and digests as they travel to another warehouse.
func (s *Snapshot) Decisions(ctx context.Context, runID int64) (runstate.State, error) {
	decisions := runstate.State{Changes: []runstate.Change{}}
	changes, err := s.Changes(ctx, runID)
	if err != nil {
		return decisions, err
	}
	for _, c := range changes {
		if c.RunID != runID { // It names this run as its merge run, and travels with its own.
			continue
		}
		var place domain.Source
		if c.ResultID != 0 {
			if place, err = s.PlaceOf(ctx, runID, c.ResultID); err != nil {
				return decisions, err
			}
		}
		decisions.Changes = append(decisions.Changes, runstate.ChangeOf(c, place))
	}
	decisions.Digests, err = s.DigestRecords(ctx, runID)
	return decisions, err
}

func values[T any](pointers []*T) []T { return mapped(pointers, func(p *T) T { return *p }) }

// AddChange records an operator's change. It takes effect when the run is next derived.
func (tx *Tx) AddChange(ctx context.Context, c domain.Change) error {
	_, err := tx.tx.Exec(ctx, changeColumns.insert("changes"), changeFields(&c)...)
	return wrap(err, "recording a change to run %d", c.RunID)
}

// Digests returns the latest digest recorded for each canonical image reference of a run.
func (s *Snapshot) Digests(ctx context.Context, runID int64) (map[string]domain.Digest, error) {
	records, err := s.DigestRecords(ctx, runID)
	digests := map[string]domain.Digest{}
	for _, r := range records {
		digests[r.Image] = domain.Digest{Value: r.Digest, Source: r.Source, At: r.At}
	}
	return digests, err
}

// DigestRecords returns all that has been recorded of a run's images, oldest first.
func (s *Snapshot) DigestRecords(ctx context.Context, runID int64) ([]runstate.Digest, error) {
	records, err := collect(ctx, s, func(d *runstate.Digest) []any {
		return []any{&d.Image, &d.Digest, &d.Source, &d.By, &d.Reason, nullTime(&d.At)}
	},
		`SELECT image_ref, digest, source, recorded_by, reason, recorded_at FROM digests WHERE run_id = $1 ORDER BY id`, runID)
	return values(records), wrap(err, "reading the digests of run %d", runID)
}

// AddDigest records what an image stood for in a run. It takes effect when the run is next derived.
func (tx *Tx) AddDigest(ctx context.Context, runID int64, image string, digest domain.Digest, by, reason string) error {
	_, err := tx.tx.Exec(ctx, `
		INSERT INTO digests (run_id, image_ref, digest, source, recorded_at, recorded_by, reason) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		runID, image, digest.Value, digest.Source, digest.At, by, reason)
	return wrap(err, "recording a digest for run %d", runID)
}

// Catalog returns the built-in catalog with the operators' additions.
func (s *Snapshot) Catalog(ctx context.Context) (*catalog.Catalog, error) {
	additions, err := s.CatalogAdditions(ctx)
	if err != nil {
		return nil, err
	}
	return catalog.Builtin().With(mapped(additions, runstate.Addition.Entry)...), nil
}

// CatalogAdditions returns the operators' additions, in the order in which they apply.
func (s *Snapshot) CatalogAdditions(ctx context.Context) ([]runstate.Addition, error) {
	additions, err := collect(ctx, s, func(a *runstate.Addition) []any { return []any{&a.Kind, &a.Key, &a.Name, &a.Aliases, &a.Chip, &a.By} },
		`SELECT kind, key, name, aliases, chip, added_by FROM catalog_additions ORDER BY id`)
	return values(additions), wrap(err, "reading the catalog")
}

// AddToCatalog records an addition. Requests accept its names at once; runs follow when they are next derived.
func (tx *Tx) AddToCatalog(ctx context.Context, a catalog.Addition, by string) error {
	tx.changed, tx.changedPublished = true, true
	_, err := tx.tx.Exec(ctx, `INSERT INTO catalog_additions (kind, key, name, aliases, chip, added_by) VALUES ($1, $2, $3, $4, $5, $6)`,
		a.Kind, a.Key, a.Name, a.Aliases, a.Chip, by)
	return wrap(err, "adding %s %s to the catalog", a.Kind, a.Key)
}
