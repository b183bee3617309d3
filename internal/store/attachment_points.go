package store

import (
	"context"

	"github.com/inferencex/ixw/internal/domain"
)

// standingAttempt is the newest attempt that has the point "x" of the run "r" and is not withdrawn.
const standingAttempt = `(SELECT max(t.attempt) FROM attempts t WHERE t.run_id = r.run_id AND t.attempt = ANY(x.visible_in) AND NOT t.withdrawn)`

// foundByID is the condition that a look-up by id finds the point: one of any run, unless it is withdrawn.
const foundByID = `r.status <> 'withdrawn' AND NOT x.withdrawn AND ` + standingAttempt + ` IS NOT NULL`

// pointFiles follows some links. It joins the points "x" of runs "r" with their attachments "a", contents "c" and traces "d".
const pointFiles = ` JOIN points x ON x.id = l.result_id JOIN runs r ON r.run_id = x.run_id
	JOIN attachments a ON a.id = l.attachment_id JOIN contents c ON c.id = a.content_id LEFT JOIN traces d ON d.content_id = c.id
	WHERE c.kind = ANY($1::text[]) AND CASE WHEN d.content_id IS NULL THEN c.kept ELSE d.summary IS NOT NULL END
	  AND ` + inFolderOfPoint

// inFolderOfPoint is a condition on that join. A job of several concurrencies has a folder for each, and of those only the logs are shared.
const inFolderOfPoint = `(c.kind = 'log' OR coalesce(substring(a.path FROM '(?:^|/)conc_([0-9]+)/') = x.conc::text, true))`

// A PointFile is an attachment of a point.
type PointFile struct {
	PointID int64
	StoredAttachment
}

// PointFiles returns the attachments of some kinds that points of any run have. Those of a trace are
// listed if they have a summary, even after retention. Of a point's equal paths the first counts.
func (s *Snapshot) PointFiles(ctx context.Context, pointIDs []int64, kinds ...domain.AttachmentKind) ([]*PointFile, error) {
	fields := func(f *PointFile) []any { return append([]any{&f.PointID}, f.fields()...) }
	files, err := collect(ctx, s, fields, `SELECT x.id, `+attachmentColumns+` FROM `+linksOfPoints("$2")+pointFiles+` AND `+foundByID+`
		ORDER BY x.id, l.by_id, a.attempt, a.artifact COLLATE "C" DESC, a.path COLLATE "C"`, kinds, pointIDs)
	return files, wrap(err, "reading the attachments of points")
}

// PointsWithFiles returns, ascending, those of the points for which PointFiles has anything. Nil stands for all published points.
func (s *Snapshot) PointsWithFiles(ctx context.Context, among []int64, kinds ...domain.AttachmentKind) (ids []int64, err error) {
	a := args{kinds}
	chosen := where(&a).when(among == nil, `NOT r.evals_only AND `+wasPublished).when(among != nil, `l.result_id = ANY(?) AND `+foundByID, among)
	err = s.tx.QueryRow(ctx, `SELECT array(SELECT DISTINCT x.id FROM `+pointLinks+pointFiles+` AND `+chosen.String()+` ORDER BY 1)`, a...).Scan(&ids)
	return ids, wrap(err, "looking for the attachments of points")
}

// Siblings returns a point of any run, and the points of the newest attempt that has it.
func (s *Snapshot) Siblings(ctx context.Context, pointID int64) (*domain.Point, []*domain.Point, error) {
	points, err := s.points(ctx, `FROM points p, (
		SELECT run_id, x.held, least(`+standingAttempt+`, CASE WHEN r.attempt = ANY(x.visible_in) THEN r.attempt END) AS attempt
		FROM points x JOIN runs r USING (run_id) WHERE x.id = $1 AND `+foundByID+`) own
		WHERE p.run_id = own.run_id AND own.attempt = ANY(p.visible_in) AND p.held = own.held AND NOT p.withdrawn ORDER BY p.position`, pointID)
	if err != nil {
		return nil, nil, err
	}
	for _, p := range points {
		if p.ID == pointID {
			return p, points, nil
		}
	}
	return nil, nil, domain.NotFoundf("no point has the id %d", pointID)
}
