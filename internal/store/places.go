package store

import (
	"context"

	"github.com/inferencex/ixw/internal/domain"
)

// An id stays in its warehouse, so an export names a result by its place in the run's files.
// Imported points and evals are numbered separately, so an id alone does not say which it is.
const placesOfRun = `(
	SELECT id, false AS is_eval, source_attempt, source_file, source_row FROM points WHERE run_id = $1 UNION ALL
	SELECT id, true, source_attempt, source_file, source_row FROM evals WHERE run_id = $1) x`

type placed struct {
	id    int64
	place domain.Source
}

func (p *placed) fields() []any { return []any{&p.id, &p.place.Attempt, &p.place.File, &p.place.Row} }

// IDsByPlace returns the ids of a run's points and evals.
func (s *Snapshot) IDsByPlace(ctx context.Context, runID int64) (map[domain.Source]int64, error) {
	rows, err := collect(ctx, s, (*placed).fields, `SELECT id, source_attempt, source_file, source_row FROM `+placesOfRun, runID)
	ids := map[domain.Source]int64{}
	for _, r := range rows {
		ids[r.place] = r.id
	}
	return ids, wrap(err, "reading the results of run %d", runID)
}

// PlaceOf returns the place of a run's result, or zero if it has none with that id. A point goes before an eval.
func (s *Snapshot) PlaceOf(ctx context.Context, runID, id int64) (domain.Source, error) {
	rows, err := collect(ctx, s, (*placed).fields, `SELECT id, source_attempt, source_file, source_row FROM `+placesOfRun+` WHERE id = $2 ORDER BY is_eval`, runID, id)
	if err != nil || len(rows) == 0 {
		return domain.Source{}, wrap(err, "reading result %d", id)
	}
	return rows[0].place, nil
}

// LinkChanges names the results of a run's changes that have only a row's digest.
func (tx *Tx) LinkChanges(ctx context.Context, runID int64, idsByDigest map[string]int64) error {
	_, err := tx.tx.Exec(ctx, `UPDATE changes SET result_id = ($2::jsonb ->> row_digest)::bigint WHERE run_id = $1 AND result_id IS NULL AND $2 ? row_digest`, runID, idsByDigest)
	return wrap(err, "linking the changes of run %d", runID)
}

// LinkedPlaces returns the places of the results that an attachment names by id.
func (s *Snapshot) LinkedPlaces(ctx context.Context, a domain.Attachment) ([]domain.Source, error) {
	rows, err := collect(ctx, s, (*placed).fields, `
		SELECT x.id, source_attempt, source_file, source_row
		FROM attachments a JOIN attachment_links l ON l.attachment_id = a.id JOIN `+placesOfRun+` ON x.id = l.result_id AND x.is_eval = $5
		WHERE (a.run_id, a.attempt, a.artifact, a.path) = ($1, $2, $3, $4) ORDER BY 2, 3, 4`, a.RunID, a.Attempt, a.Artifact, a.Path, a.Kind == domain.EvalSamples)
	return mapped(rows, func(r *placed) domain.Source { return r.place }), wrap(err, "reading the links of %s/%s", a.Artifact, a.Path)
}
