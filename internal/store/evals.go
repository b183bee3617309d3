package store

import (
	"context"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
)

// A ListedEval is an eval with the threshold that its run's comparison holds it to.
type ListedEval struct {
	*domain.Eval
	Threshold float64
}

// Evals lists evals, newest run first. The cursor is empty after the last page. With no limit it lists all.
func (s *Snapshot) Evals(ctx context.Context, sel Selection, page Page) (listed []ListedEval, next string, err error) {
	ids, next, err := s.pageOfIDs(ctx, sel, page)
	if err != nil {
		return nil, "", err
	}
	listed, err = s.listedEvals(ctx, ids)
	return listed, next, err
}

func (s *Snapshot) listedEvals(ctx context.Context, ids []int64) ([]ListedEval, error) {
	evals, err := s.evals(ctx, inGivenOrder("evals", "e"), ids)
	if err != nil {
		return nil, err
	}
	return s.WithThresholds(ctx, evals)
}

// WithThresholds gives each eval its threshold, in one statement.
func (s *Snapshot) WithThresholds(ctx context.Context, evals []*domain.Eval) ([]ListedEval, error) {
	if len(evals) == 0 {
		return nil, nil
	}
	type row struct {
		runID             int64
		inForce, atCommit *domain.Thresholds
	}
	byRun := map[int64]*row{}
	for _, e := range evals {
		byRun[e.Run.RunID] = nil
	}
	rows, err := collect(ctx, s, func(r *row) []any { return []any{&r.runID, &r.inForce, &r.atCommit} }, `
		SELECT run_id, (`+thresholdsBefore("r.created_at", "r.run_id")+`), a.thresholds
		FROM runs r JOIN attempts a USING (run_id, attempt) WHERE run_id = ANY($1)`, keysOf(byRun))
	if err != nil {
		return nil, wrap(err, "reading eval thresholds")
	}
	for _, r := range rows {
		r.inForce, byRun[r.runID] = catalog.Thresholds().Updated(r.inForce), r
	}
	return mapped(evals, func(e *domain.Eval) ListedEval {
		r := byRun[e.Run.RunID]
		return ListedEval{e, r.inForce.Judging(e, r.atCommit)}
	}), nil
}
