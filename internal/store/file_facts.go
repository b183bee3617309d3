package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/inferencex/ixw/internal/domain"
)

func saveFacts(ctx context.Context, tx pgx.Tx, contentID int64, facts domain.FileFacts) error {
	_, err := tx.Exec(ctx, `
		INSERT INTO file_facts (content_id, arguments, exhaustive, gpu_load) VALUES ($1, nullif($2, ''), $3, $4)
		ON CONFLICT (content_id) DO UPDATE
		SET (unread, arguments, exhaustive, gpu_load) = (false, excluded.arguments, excluded.exhaustive, excluded.gpu_load)`,
		contentID, string(facts.Arguments.Options), facts.Arguments.Exhaustive, facts.GPULoad)
	return err
}

// An UnreadFile was stored by an earlier release, without its facts.
type UnreadFile struct {
	Content
	Kind domain.AttachmentKind
}

// UnreadFiles returns those that retention has left.
func (s *Store) UnreadFiles(ctx context.Context) ([]UnreadFile, error) {
	rows, _ := s.pool.Query(ctx, `SELECT id, sha256, bytes, chars, kind FROM file_facts JOIN contents ON id = content_id WHERE unread AND kept ORDER BY id`)
	files, err := pgx.CollectRows(rows, pgx.RowToStructByPos[UnreadFile])
	return files, wrap(err, "listing unread files")
}

// SaveFacts stores the facts of such a file.
func (s *Store) SaveFacts(ctx context.Context, file UnreadFile, facts domain.FileFacts) error {
	err := s.writeAttachments(ctx, func(tx pgx.Tx) (bool, error) {
		return true, saveFacts(ctx, tx, file.ID, facts)
	})
	return wrap(err, "storing the facts of file %d", file.ID)
}

// JobFiles returns what is known of the attachments of points, also after retention. It reads no file.
// They are in order of preference, as in PointFiles.
func (s *Snapshot) JobFiles(ctx context.Context, pointIDs []int64) ([]*domain.JobFile, error) {
	fields := func(f *domain.JobFile) []any {
		return []any{&f.PointIDs, &f.Kind, &f.Job, &f.Path, &f.Arguments.Options, &f.Arguments.Exhaustive, &f.Measured}
	}
	files, err := collect(ctx, s, fields, `
		SELECT array_agg(x.id), c.kind, a.job, a.path, coalesce(f.arguments, ''), coalesce(f.exhaustive, false),
		       coalesce(f.gpu_load, jsonb_strip_nulls(jsonb_build_object($2::text, d.summary #> '{waiting, mean}')))
		FROM `+linksOfPoints("$1")+` JOIN points x ON x.id = l.result_id
		JOIN attachments a ON a.id = l.attachment_id JOIN contents c ON c.id = a.content_id
		LEFT JOIN file_facts f ON f.content_id = c.id LEFT JOIN traces d ON d.content_id = c.id
		WHERE `+inFolderOfPoint+`
		GROUP BY l.by_id, a.id, c.id, f.content_id, d.content_id
		ORDER BY l.by_id, a.attempt, a.artifact COLLATE "C" DESC, a.path COLLATE "C"`,
		pointIDs, domain.TraceWaiting)
	return files, wrap(err, "reading the files of jobs")
}
