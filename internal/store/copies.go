package store

import (
	"context"

	"github.com/inferencex/ixw/internal/decode/incumbent"
	"github.com/inferencex/ixw/internal/domain"
)

// An Offer is a run that followers copy. Its revision changes whenever the run may have.
type Offer struct {
	RunID    int64
	Revision string
}

// Offers returns the runs that bear on what is published or has been withdrawn: one of them, or with 0 all.
// A sweep comes just before its merge runs, so that its withdrawal is known before they publish it.
func (s *Snapshot) Offers(ctx context.Context, runID int64) ([]Offer, error) {
	var a args
	conditions := where(&a).
		when(runID != 0, `r.run_id = ?`, runID).
		when(true, `r.status <> 'unofficial' OR r.run_id IN (SELECT reuses_run_id FROM runs WHERE reuses_run_id IS NOT NULL)
			OR r.run_id IN (SELECT run_id FROM artifacts WHERE name = ?)`, incumbent.Mark)
	offers, err := collect(ctx, s, func(o *Offer) []any { return []any{&o.RunID, &o.Revision} }, `
		SELECT run_id, revision::text FROM runs r WHERE `+conditions.String()+`
		ORDER BY coalesce(reuses_run_id, run_id), reuses_run_id IS NOT NULL, run_id`, a...)
	return values(offers), wrap(err, "listing the runs to offer")
}

// FollowedRevisions returns, by run id, the revisions last copied of the runs that a source still offered then.
func (s *Snapshot) FollowedRevisions(ctx context.Context, source string) (revisions map[int64]string, err error) {
	err = s.tx.QueryRow(ctx, `
		SELECT coalesce(jsonb_object_agg(run_id, revision), '{}') FROM followed_runs WHERE source = $1 AND revision IS NOT NULL`,
		source).Scan(&revisions)
	return revisions, wrap(err, "listing the followed runs")
}

// IsFollowed reports whether a run has ever been copied from another warehouse.
func (s *Snapshot) IsFollowed(ctx context.Context, runID int64) (followed bool, err error) {
	err = s.tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM followed_runs WHERE run_id = $1)`, runID).Scan(&followed)
	return followed, wrap(err, "looking for run %d among the followed", runID)
}

// NoteFollowed records a copy or, with no revision, that the source no longer offers the run.
func (tx *Tx) NoteFollowed(ctx context.Context, source string, offer Offer) error {
	_, err := tx.tx.Exec(ctx, `
		INSERT INTO followed_runs (run_id, source, revision) VALUES ($1, $2, $3)
		ON CONFLICT (run_id, source) DO UPDATE SET revision = $3`, offer.RunID, source, nullText(&offer.Revision))
	return wrap(err, "recording the copy of run %d", offer.RunID)
}

// ForgetNoLongerOffered deletes the withdrawals that only said so. A restoration would also overrule the source's own decisions.
func (tx *Tx) ForgetNoLongerOffered(ctx context.Context, runID int64) error {
	_, err := tx.tx.Exec(ctx, `DELETE FROM changes WHERE run_id = $1 AND changed_by = $2 AND reason = $3`, runID, domain.Self, domain.NoLongerOffered)
	return wrap(err, "taking up run %d again", runID)
}
