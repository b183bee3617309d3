package store

import (
	"context"

	"github.com/inferencex/ixw/internal/domain"
)

// RelinkAttachments follows the results that have changed their id, as a synced one does when it is imported too.
func (tx *Tx) RelinkAttachments(ctx context.Context, points []*domain.Point, evals []*domain.Eval, now domain.Derived) error {
	before := map[domain.Source]*domain.Result{}
	for _, r := range resultsOf(points, evals) {
		before[r.Source] = r
	}
	var oldIDs, newIDs []int64
	for _, r := range resultsOf(now.Points, now.Evals) {
		if old := before[r.Source]; old != nil && r.ID != 0 && r.ID != old.ID && old.Metrics.SameValues(r.Metrics) {
			oldIDs, newIDs = append(oldIDs, old.ID), append(newIDs, r.ID)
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

func resultsOf(points []*domain.Point, evals []*domain.Eval) []*domain.Result {
	return append(mapped(points, func(p *domain.Point) *domain.Result { return &p.Result }),
		mapped(evals, func(e *domain.Eval) *domain.Result { return &e.Result })...)
}
