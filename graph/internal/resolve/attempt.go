package resolve

import (
	"context"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
	"github.com/inferencex/ixw/internal/store"
)

// An Attempt is one try of a run.
type Attempt struct {
	inBatch[*Attempt]
	Number     int
	Conclusion *string
	StartedAt  *time.Time
	Withdrawn  bool
	Report     Report

	runID int64
}

func (a *Attempt) runNumber() int64 { return a.runID }
func (a *Attempt) key() string      { return store.UploadKey(a.runID, a.Number) }

// attempts reads the attempts of runs.
func (r *request) attempts(ctx context.Context, runIDs []int64) (map[int64][]*Attempt, error) {
	attempts, err := r.snapshot.AttemptsOf(ctx, runIDs)
	return grouped(together(attempts, func(a *domain.Attempt) *Attempt {
		return &Attempt{Number: a.Attempt, Conclusion: view.Optional(a.Conclusion), StartedAt: view.Optional(a.StartedAt),
			Withdrawn: a.Withdrawn, Report: a.Report, runID: a.RunID}
	}), (*Attempt).runNumber), err
}

// Run is the run that it is a try of.
func (a *Attempt) Run(ctx context.Context) (*Run, error) {
	return load(ctx, a, (*Attempt).runNumber, (*request).runs)
}

var ofAttempt = ownership[*Attempt, string]{by: store.ByUpload, key: (*Attempt).key, belowRun: true,
	narrow: func(sel *store.Selection, attempts []*Attempt) {
		// What a later attempt replaced is not official.
		sel.AnyAttempt = sel.Status != domain.Official
		sel.Match(store.ByRun, mapped(attempts, (*Attempt).runNumber))
	}}

// Points lists the points that it uploaded.
func (a *Attempt) Points(ctx context.Context, filter Filter, orderBy *ResultOrder, first int, after *string) (*PointConnection, error) {
	return listOwned(ctx, a, ofAttempt, pointKind, resultList{filter, orderBy, window{first, after}})
}

// Evals lists the evals that it uploaded.
func (a *Attempt) Evals(ctx context.Context, filter Filter, orderBy *ResultOrder, first int, after *string) (*EvalConnection, error) {
	return listOwned(ctx, a, ofAttempt, evalKind, resultList{filter, orderBy, window{first, after}})
}
