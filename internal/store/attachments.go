package store

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/internal/domain"
)

// writeAttachments is Write without the writers' turn, so that a large log never keeps a result waiting.
// It leaves the version of published data alone: a sweep's hundreds of logs do not empty the dashboard's cache.
func (s *Store) writeAttachments(ctx context.Context, write func(pgx.Tx) (changed bool, err error)) error {
	var version Version
	err := pgx.BeginTxFunc(ctx, s.pool, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock_shared($1)`, erasureLock); err != nil {
			return err
		}
		changed, err := write(tx)
		if err == nil && changed {
			version, err = (&Tx{Snapshot: Snapshot{store: s, tx: tx}}).raiseVersion(ctx)
		}
		return err
	})
	for known := s.written.Load(); err == nil && known < version.Everything; known = s.written.Load() {
		s.written.CompareAndSwap(known, version.Everything)
	}
	return err
}

// SaveAttachment stores a file in place of any with the same artifact and path, and reports whether anything was new.
func (s *Store) SaveAttachment(ctx context.Context, a domain.Attachment, file *PackedContent) (changed bool, err error) {
	err = s.writeAttachments(ctx, func(tx pgx.Tx) (bool, error) {
		if err := (&Snapshot{tx: tx}).RefuseErased(ctx, a.RunID); err != nil {
			return false, err
		}
		if changed, err = file.save(ctx, tx, a.Kind); err != nil {
			return false, err
		}
		if file.Trace != nil {
			if err := file.Trace.save(ctx, tx, file.ID); err != nil {
				return false, err
			}
			changed = true
		}
		saved, err := tx.Exec(ctx, `
			INSERT INTO attachments AS old (run_id, attempt, artifact, path, job, task, content_id) VALUES ($1, $2, $3, $4, $5, $6, $7)
			ON CONFLICT (run_id, attempt, artifact, path) DO UPDATE SET (job, task, content_id) = ($5, $6, $7)
			WHERE (old.job, old.task, old.content_id) <> ($5, $6, $7)`, a.RunID, a.Attempt, a.Artifact, a.Path, a.Job, a.Task, file.ID)
		if err != nil {
			return false, err
		}
		linked, err := tx.Exec(ctx, `
			INSERT INTO attachment_links (result_id, attachment_id)
			SELECT unnest($5::bigint[]), id FROM attachments WHERE (run_id, attempt, artifact, path) = ($1, $2, $3, $4)
			ON CONFLICT DO NOTHING`, a.RunID, a.Attempt, a.Artifact, a.Path, a.ResultIDs)
		changed = changed || saved.RowsAffected()+linked.RowsAffected() > 0
		if err != nil || !changed {
			return false, err
		}
		if slices.Contains(domain.TraceKinds, a.Kind) {
			if err := markNewlyTraced(ctx, tx, a.RunID); err != nil {
				return false, err
			}
		}
		return true, outdateGatesBy(ctx, tx, a)
	})
	return changed, wrap(err, "storing %s/%s", a.Artifact, a.Path)
}

// A StoredAttachment is an attachment and its file.
type StoredAttachment struct {
	domain.Attachment
	Content Content
}

const attachmentColumns = `a.run_id, a.attempt, c.kind, a.artifact, a.path, a.job, a.task, c.id, c.sha256, c.bytes, c.chars`

func (a *StoredAttachment) fields() []any {
	return append([]any{&a.RunID, &a.Attempt, &a.Kind, &a.Artifact, &a.Path, &a.Job, &a.Task}, a.Content.fields()...)
}

func (c *Content) fields() []any { return []any{&c.ID, &c.SHA256, &c.Bytes, &c.Chars} }

// attachments reads those that retention has left. rest follows FROM, which names them "a" and their contents "c".
func (s *Snapshot) attachments(ctx context.Context, rest string, args ...any) ([]*StoredAttachment, error) {
	found, err := collect(ctx, s, (*StoredAttachment).fields,
		`SELECT `+attachmentColumns+` FROM attachments a JOIN contents c ON c.id = a.content_id AND c.kept `+rest, args...)
	return found, wrap(err, "reading attachments")
}

// Attachments returns those of all attempts of a run, by attempt, artifact and path. ResultIDs is not filled in.
func (s *Snapshot) Attachments(ctx context.Context, runID int64) ([]*StoredAttachment, error) {
	return s.attachments(ctx, `WHERE a.run_id = $1 ORDER BY a.attempt, a.artifact COLLATE "C", a.path COLLATE "C"`, runID)
}

// linksOf pairs the rows of points or evals with attachments: by the name of the job,
// which sameJob compares between the row "x" and the attachment "a", or else by id.
//
// The download of a later attempt repeats the artifacts of earlier ones, so an
// attachment of another attempt counts if that attempt has the very same results.
func linksOf(table, sameJob string) string {
	return strings.NewReplacer("{table}", table, "{same job}", sameJob).Replace(`(
		SELECT x.id AS result_id, a.id AS attachment_id, false AS by_id
		FROM {table} x JOIN attachments a ON a.run_id = x.run_id AND {same job}
		WHERE a.attempt = x.source_attempt OR EXISTS (
			SELECT FROM artifacts own JOIN artifacts other USING (run_id, name, hashes)
			WHERE run_id = x.run_id AND name = split_part(x.source_file, '/', 1) AND own.attempt = x.source_attempt AND other.attempt = a.attempt
			  AND own.replaced_at IS NULL AND other.replaced_at IS NULL)
		UNION ALL SELECT result_id, attachment_id, true FROM attachment_links) l`)
}

var (
	pointLinks = linksOf("points", `a.job = substr(split_part(x.source_file, '/', 1), 1 + length(
		CASE WHEN x.source_file ^@ 'bmk_agentic_' THEN 'bmk_agentic_' WHEN x.source_file ^@ 'bmk_' THEN 'bmk_' ELSE '' END))`)
	evalLinks = linksOf("evals", `a.job = x.source_file AND a.task = x.task`)
)

// linksOfPoints is pointLinks for the ids in a parameter. A file counts for at most 256 of them,
// far more than a job measures, since a run could otherwise make a reader hold its points times its files.
func linksOfPoints(ids string) string {
	return `(SELECT * FROM (
		SELECT *, row_number() OVER (PARTITION BY attachment_id, by_id ORDER BY result_id) AS place
		FROM ` + pointLinks + ` WHERE result_id = ANY(` + ids + `)) l WHERE place <= 256) l`
}

// wasPublished is the condition that the result "x" of the run "r" is published, or was until a re-run hid it.
const wasPublished = `r.status = 'official' AND NOT x.held AND NOT x.withdrawn AND EXISTS (
	SELECT FROM attempts t WHERE t.run_id = r.run_id AND t.attempt = ANY(x.visible_in) AND t.attempt <= r.attempt AND NOT t.withdrawn)`

// PointsLinkedToJob returns the points that any attachment of a job names by id.
func (s *Store) PointsLinkedToJob(ctx context.Context, runID int64, attempt int, job string) (ids []int64, err error) {
	err = s.pool.QueryRow(ctx, `
		SELECT array(SELECT DISTINCT l.result_id FROM attachments a JOIN attachment_links l ON l.attachment_id = a.id
			WHERE (a.run_id, a.attempt, a.job) = ($1, $2, $3) ORDER BY 1)`, runID, attempt, job).Scan(&ids)
	return ids, wrap(err, "looking for the points of job %s", job)
}
