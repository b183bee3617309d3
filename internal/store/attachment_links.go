package store

import (
	"context"

	"github.com/inferencex/ixw/internal/domain"
)

// RelinkAttachments follows the results that have changed their id, as a synced one does when it is imported too.
func (tx *Tx) RelinkAttachments(ctx context.Context, points []*domain.Point, evals []*domain.Eval, now domain.Derived) error {
	if len(points)+len(evals) == 0 {
		return nil
	}
	before := map[domain.Source]*domain.Result{}
	for _, r := range domain.Results(points, evals) {
		before[r.Source] = r
	}
	var oldIDs, newIDs []int64
	for _, r := range domain.Results(now.Points, now.Evals) {
		old := before[r.Source]
		if old == nil || old.ID == r.ID || old.HasImportedID() == r.HasImportedID() {
			continue
		}
		if old.Config == r.Config && old.Workload == r.Workload && old.Conc == r.Conc {
			oldIDs = append(oldIDs, old.ID)
			newIDs = append(newIDs, r.ID)
		}
	}
	if len(oldIDs) == 0 {
		return nil
	}
	_, err := tx.tx.Exec(ctx, `
		INSERT INTO attachment_links (result_id, attachment_id)
		SELECT new_id, attachment_id FROM unnest($1::bigint[], $2::bigint[]) moved (result_id, new_id) JOIN attachment_links USING (result_id)
		ON CONFLICT DO NOTHING`, oldIDs, newIDs)
	return wrap(err, "moving the attachments of run %d", now.Run.RunID)
}
