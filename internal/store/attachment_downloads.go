package store

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/internal/domain"
)

// An AttachmentDownload is an artifact on GitHub that holds attachments.
type AttachmentDownload struct {
	ArtifactID int64
	RunID      int64
	Attempt    int
	Name       string
	Kind       domain.AttachmentKind
	Upload     json.RawMessage // what the puller needs to download it
	// Wanted has it downloaded unasked. So are those of an official run.
	Wanted, Done bool
	Tries        int
	NextTryAt    time.Time
	LastError    string
}

var attachmentDownloadColumns = columnsOf(`artifact_id, run_id, attempt, name, kind, upload, wanted, done, tries, next_try_at, last_error`)

func (d *AttachmentDownload) fields() []any {
	return []any{&d.ArtifactID, &d.RunID, &d.Attempt, &d.Name, &d.Kind, &d.Upload, &d.Wanted, &d.Done, &d.Tries, &d.NextTryAt, nullText(&d.LastError)}
}

// NoteAttachmentDownloads records those that are new. They must come in order of id, so that two callers cannot deadlock.
func (s *Store) NoteAttachmentDownloads(ctx context.Context, downloads []AttachmentDownload) error {
	if len(downloads) == 0 {
		return nil
	}
	batch := &pgx.Batch{}
	for _, d := range downloads {
		batch.Queue(attachmentDownloadColumns.insert("attachment_downloads")+`
			ON CONFLICT (artifact_id) DO UPDATE SET wanted = true WHERE excluded.wanted AND NOT attachment_downloads.wanted`, d.fields()...)
	}
	return wrap(s.pool.SendBatch(ctx, batch).Close(), "noting logs and samples to download")
}

// AttachmentDownloads returns all of a run's, oldest first.
func (s *Snapshot) AttachmentDownloads(ctx context.Context, runID int64) ([]*AttachmentDownload, error) {
	found, err := collect(ctx, s, (*AttachmentDownload).fields,
		`SELECT `+attachmentDownloadColumns.String()+` FROM attachment_downloads WHERE run_id = $1 ORDER BY artifact_id`, runID)
	return found, wrap(err, "listing the downloads of run %d", runID)
}

// waitingDownload takes the runs to look at, or NULL for all.
const waitingDownload = `NOT done AND ($1::bigint[] IS NULL OR run_id = ANY($1))
	AND (wanted OR EXISTS (SELECT FROM runs r WHERE r.run_id = attachment_downloads.run_id AND r.status = 'official'))`

// HurryAttachmentDownloads makes the waiting downloads of these runs, or with nil of all, due now, and counts them.
func (s *Store) HurryAttachmentDownloads(ctx context.Context, runIDs []int64) (int, error) {
	hurried, err := s.pool.Exec(ctx, `UPDATE attachment_downloads SET next_try_at = now() WHERE `+waitingDownload, runIDs)
	return int(hurried.RowsAffected()), wrap(err, "rescheduling downloads")
}

// ClaimAttachmentDownload returns a download that is due, or nil, and keeps other
// processes off it for a while. Samples come first, since comparisons use them, and the large traces last.
func (s *Store) ClaimAttachmentDownload(ctx context.Context, runIDs []int64, lease time.Duration) (*AttachmentDownload, error) {
	d := &AttachmentDownload{}
	err := s.pool.QueryRow(ctx, `
		UPDATE attachment_downloads SET next_try_at = now() + $2 WHERE artifact_id = (
			SELECT artifact_id FROM attachment_downloads WHERE next_try_at <= now() AND `+waitingDownload+`
			ORDER BY kind = 'samples' DESC, name ^@ 'agentic_', artifact_id DESC LIMIT 1 FOR UPDATE SKIP LOCKED)
		RETURNING `+attachmentDownloadColumns.String(), runIDs, lease).Scan(d.fields()...)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	return d, wrap(err, "looking for logs and samples to download")
}

// FinishAttachmentDownload records how a try ended. One that is done stays so.
func (s *Store) FinishAttachmentDownload(ctx context.Context, d *AttachmentDownload) error {
	_, err := s.pool.Exec(ctx, `UPDATE attachment_downloads SET (done, tries, next_try_at, last_error) = ($2, $3, $4, $5) WHERE artifact_id = $1 AND NOT done`,
		d.ArtifactID, d.Done, d.Tries, d.NextTryAt, nullText(&d.LastError))
	return wrap(err, "recording the download of %s", d.Name)
}
