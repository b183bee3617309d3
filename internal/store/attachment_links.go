package store

import (
	"context"
	"slices"

	"github.com/inferencex/ixw/internal/domain"
)

// RelinkAttachments follows the results that have gained or lost the incumbent's id. It comes after Replace.
func (tx *Tx) RelinkAttachments(ctx context.Context, runID int64, before, after []*domain.Result) error {
	hasImportedID := (*domain.Result).HasImportedID
	if len(before) == 0 || !slices.ContainsFunc(before, hasImportedID) && !slices.ContainsFunc(after, hasImportedID) {
		return nil
	}
	ids, err := tx.IDsByPlace(ctx, runID)
	if err != nil {
		return err
	}
	byPlace := map[domain.Source]*domain.Result{}
	for _, r := range before {
		byPlace[r.Source] = r
	}
	var oldIDs, newIDs []int64
	for _, r := range after {
		old := byPlace[r.Source]
		if old == nil || old.HasImportedID() == r.HasImportedID() {
			continue
		}
		if old.Config == r.Config && old.Workload == r.Workload && old.Conc == r.Conc {
			oldIDs = append(oldIDs, old.ID)
			newIDs = append(newIDs, ids[r.Source])
		}
	}
	_, err = tx.tx.Exec(ctx, `
		INSERT INTO attachment_links (result_id, attachment_id)
		SELECT new_id, attachment_id FROM unnest($1::bigint[], $2::bigint[]) moved (result_id, new_id) JOIN attachment_links USING (result_id)
		ON CONFLICT DO NOTHING`, oldIDs, newIDs)
	return wrap(err, "moving the attachments of run %d", runID)
}
