package store

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/internal/domain"
)

// erasureLock is held alone by an erasure, and shared by the writes that do not wait for the writers' turn.
const erasureLock = 0x69787710

// runTables are all that have a run_id, but for erasures. Each comes before those that it refers to.
var runTables = slices.Concat(resultTables, []string{
	"gates", "outdated_gates", "findings", "alerts", "acknowledgements", "comments",
	"pulls", "downloads", "attachment_downloads", "attachments", "followed_runs",
	"outdated_runs", "unconverted_runs", "unchecked_origins", "newly_traced_runs",
	"changes", "digests", "artifacts", "runs", "attempts"})

// contentTables hold what is read from an attachment's file, by content_id. Each comes before those that it refers to.
var contentTables = []string{"content_blocks", "samples", "gpu_use", "file_facts", "trace_details", "traces"}

// Erasures returns the note of one run, if there is any, or with 0 all notes.
func (s *Snapshot) Erasures(ctx context.Context, runID int64) ([]domain.Erasure, error) {
	var a args
	conditions := where(&a).when(runID != 0, `run_id = ?`, runID)
	notes, err := collect(ctx, s, func(e *domain.Erasure) []any { return []any{&e.RunID, &e.By, &e.Reason, nullTime(&e.At)} },
		`SELECT run_id, erased_by, reason, erased_at FROM erasures WHERE `+conditions.String()+` ORDER BY run_id`, a...)
	return values(notes), wrap(err, "looking for erased runs")
}

// RefuseErased returns a domain.ErrErased for a run that has been erased.
func (s *Snapshot) RefuseErased(ctx context.Context, runID int64) error {
	notes, err := s.Erasures(ctx, runID)
	if err != nil || runID == 0 || len(notes) == 0 {
		return err
	}
	return notes[0].Err()
}

// RefuseErased is the same, outside a snapshot.
func (s *Store) RefuseErased(ctx context.Context, runID int64) error {
	return s.Read(ctx, func(snapshot *Snapshot) error { return snapshot.RefuseErased(ctx, runID) })
}

// Erase deletes the rows of a run that is not official, and leaves the note unless there is one. Its files wait for DeleteUnused.
func (tx *Tx) Erase(ctx context.Context, e domain.Erasure) error {
	tx.changed, tx.changedPublished = true, true
	delete(tx.runs, e.RunID)
	batch := &pgx.Batch{}
	batch.Queue(`SELECT pg_advisory_xact_lock($1)`, erasureLock)
	batch.Queue(`INSERT INTO erasures (run_id, erased_by, reason, erased_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`, e.RunID, e.By, e.Reason, e.At)
	batch.Queue(`INSERT INTO outdated_alerts SELECT curve_id FROM findings WHERE run_id = $1`, e.RunID)
	batch.Queue(`DELETE FROM attachment_links WHERE attachment_id IN (SELECT id FROM attachments WHERE run_id = $1)`, e.RunID)
	batch.Queue(`DELETE FROM river_job WHERE (args ->> 'run_id')::bigint = $1`, e.RunID)
	batch.Queue(deleteDownloads, e.RunID)
	for _, table := range runTables {
		batch.Queue(`DELETE FROM `+table+` WHERE run_id = $1`, e.RunID)
	}
	return wrap(tx.tx.SendBatch(ctx, batch).Close(), "erasing run %d", e.RunID)
}

// deleteDownloads knows those of an earlier release by their files. To delete another run's costs only a second download.
const deleteDownloads = `
	DELETE FROM downloads
	WHERE run_id = $1 OR run_id IS NULL AND hashes && array(SELECT DISTINCT unnest(hashes) FROM artifacts WHERE run_id = $1)`

// DeleteArtifacts deletes some names from all attempts of a run, and the files that this leaves unused.
func (tx *Tx) DeleteArtifacts(ctx context.Context, runID int64, names []string) error {
	batch := &pgx.Batch{}
	batch.Queue(deleteDownloads, runID)
	batch.Queue(`DELETE FROM artifacts WHERE run_id = $1 AND name = ANY($2)`, runID, names)
	batch.Queue(deleteUnusedBlobs)
	return wrap(tx.tx.SendBatch(ctx, batch).Close(), "deleting artifacts of run %d", runID)
}

const deleteUnusedBlobs = `
	DELETE FROM blobs WHERE sha256 IN (
		SELECT sha256 FROM blobs EXCEPT SELECT unnest(hashes) FROM artifacts EXCEPT SELECT unnest(hashes) FROM downloads)`

// DeleteUnused follows Erase. It deletes all files and names that no run uses, since those
// that a run had before a correction can no longer be traced to it. It reads all results.
func (tx *Tx) DeleteUnused(ctx context.Context) error {
	var unused []int64
	err := tx.tx.QueryRow(ctx, `
		SELECT array(SELECT id FROM contents EXCEPT SELECT content_id FROM attachments
			EXCEPT SELECT detail_id FROM trace_details JOIN attachments USING (content_id))`).Scan(&unused)
	if err != nil {
		return wrap(err, "looking for unused files")
	}
	batch := &pgx.Batch{}
	for _, table := range contentTables {
		batch.Queue(`DELETE FROM `+table+` WHERE content_id = ANY($1)`, unused)
	}
	batch.Queue(`DELETE FROM contents WHERE id = ANY($1)`, unused)
	batch.Queue(deleteUnusedBlobs)
	for _, dimension := range []string{"curve", "config", "metric_set"} {
		batch.Queue(`DELETE FROM ` + dimension + `s WHERE id IN (
			SELECT id FROM ` + dimension + `s EXCEPT SELECT ` + dimension + `_id FROM points EXCEPT SELECT ` + dimension + `_id FROM evals)`)
	}
	batch.Queue(`DELETE FROM curve_keys WHERE (config_key, curve_id) IN (
		SELECT config_key, curve_id FROM curve_keys EXCEPT SELECT unnest(config_keys), curve_id FROM published_curves)`)
	return wrap(tx.tx.SendBatch(ctx, batch).Close(), "deleting unused files")
}

// forgetErased keeps a Bulk from relying on dimensions that an erasure between two of its writes may have deleted.
func (w *writtenDimensions) forgetErased(ctx context.Context, tx pgx.Tx) error {
	var erasures int
	err := tx.QueryRow(ctx, `SELECT count(*) FROM erasures`).Scan(&erasures)
	if erasures != w.erasures {
		w.erasures = erasures
		w.forget()
	}
	return wrap(err, "counting erasures")
}
