package store

import (
	"context"
	"errors"
	"slices"

	"github.com/inferencex/ixw/internal/domain"
)

var (
	recordColumns = columnsOf(`run_id, attempt, name, workflow, event, progress, conclusion, branch, head_sha, url, pr, fork,
		created_at, started_at, updated_at, stand_in, partial`)
	runColumns = slices.Concat(recordColumns, columnsOf(`attempt_id, status, dated_at, ranked_at, merge_run_id,
		reuses_run_id, reuses_attempt, reuses_pr, missing_source, source_doubt, append_only, evals_only, points, evals, changelog`))
)

func recordFields(r *domain.Record) []any {
	return []any{&r.RunID, &r.Attempt, &r.Name, &r.Workflow, &r.Event, &r.Progress, nullText(&r.Conclusion), nullText(&r.Branch),
		nullText(&r.HeadSHA), nullText(&r.URL), nullInt(&r.PR), &r.Fork,
		nullTime(&r.CreatedAt), nullTime(&r.StartedAt), nullTime(&r.UpdatedAt), &r.StandIn, &r.Partial}
}

func runFields(r *domain.Run) []any {
	return append(recordFields(&r.Record), &r.AttemptID, (*string)(&r.Status), nullTime(&r.DatedAt), nullTime(&r.RankedAt),
		nullInt64(&r.MergeRunID), nullInt64(&r.Reuses.RunID), nullInt(&r.Reuses.Attempt), nullInt(&r.Reuses.PR), nullText(&r.MissingSource),
		nullText(&r.SourceDoubt), &r.AppendOnly, &r.EvalsOnly, &r.Points, &r.Evals, &r.Changelog)
}

// selectRuns reads runs as "r". rest follows WHERE.
func (s *Snapshot) selectRuns(ctx context.Context, rest string, args ...any) ([]*domain.Run, error) {
	return s.runsFrom(ctx, `runs r WHERE `+rest, args...)
}

// runsFrom remembers the runs that it reads, for the results that refer to them.
func (s *Snapshot) runsFrom(ctx context.Context, from string, args ...any) ([]*domain.Run, error) {
	runs, err := collectMany(ctx, s, runFields, `SELECT `+runColumns.String()+` FROM `+from, args...)
	for _, run := range runs {
		s.runs[run.RunID] = run
	}
	return runs, wrap(err, "reading runs")
}

func (s *Snapshot) loadRuns(ctx context.Context, ids []int64) error {
	missing := slices.DeleteFunc(slices.Clone(ids), func(id int64) bool { return s.runs[id] != nil })
	if len(missing) == 0 {
		return nil
	}
	slices.Sort(missing)
	// One index probe each, even by a plan that was made while the table was small.
	_, err := s.runsFrom(ctx, `unnest($1::bigint[]) wanted (id), LATERAL (SELECT * FROM runs WHERE run_id = wanted.id OFFSET 0) r`, slices.Compact(missing))
	return err
}

// Run returns a run, or ErrNotFound.
func (s *Snapshot) Run(ctx context.Context, id int64) (*domain.Run, error) {
	if err := s.loadRuns(ctx, []int64{id}); err != nil {
		return nil, err
	}
	if s.runs[id] == nil {
		return nil, domain.NotFoundf("run %d is not in the warehouse", id)
	}
	return s.runs[id], nil
}

// ExplainAbsence adds to a run's ErrNotFound the note of its erasure, what is known of attempts to pull it, or else the runs that may be meant. Other errors pass as they are.
func (s *Snapshot) ExplainAbsence(ctx context.Context, runID int64, err error) error {
	if !errors.Is(err, domain.ErrNotFound) {
		return err
	}
	if erased := s.RefuseErased(ctx, runID); errors.Is(erased, domain.ErrErased) {
		return domain.NotFoundf("%v", erased)
	} else if erased != nil {
		return erased
	}
	switch state, stateErr := s.PullState(ctx, runID); {
	case stateErr != nil:
		return stateErr
	case state.LastError != "":
		return domain.NotFoundf("%v; its last pull failed: %s", err, state.LastError)
	case state.Wanted():
		return domain.NotFoundf("%v; a pull is queued", err)
	}
	near, nearErr := s.runsNear(ctx, runID)
	if nearErr != nil {
		return nearErr
	}
	return domain.NotFoundf("%v%s", err, domain.DidYouMean(near))
}

// MeasuringRun returns the run that holds a run's results: itself or, for a merge run, its source.
func (s *Snapshot) MeasuringRun(ctx context.Context, id int64) (*domain.Run, error) {
	run, err := s.Run(ctx, id)
	if err != nil || run.Reuses.RunID == 0 {
		return run, err
	}
	if err := s.loadRuns(ctx, []int64{run.Reuses.RunID}); err != nil {
		return nil, err
	}
	if source := s.runs[run.Reuses.RunID]; source != nil {
		return source, nil
	}
	if erased := s.RefuseErased(ctx, run.Reuses.RunID); errors.Is(erased, domain.ErrErased) {
		return nil, domain.NotFoundf("run %d is a merge run, and %v", id, erased)
	}
	return nil, domain.NotFoundf("run %d publishes run %d, which is not in the warehouse yet", id, run.Reuses.RunID)
}

// Runs lists runs, newest first. The cursor is empty after the last page.
func (s *Snapshot) Runs(ctx context.Context, sel RunSelection, page Page) (runs []*domain.Run, next string, err error) {
	return s.pageOfRuns(ctx, sel.conditions(&args{}), page)
}

// RunIDs returns the ids of all runs, ascending. With onlyUnknown, it returns
// those that name a model or hardware which the catalog lacked.
func (s *Snapshot) RunIDs(ctx context.Context, onlyUnknown bool) ([]int64, error) {
	var ids []int64
	err := s.tx.QueryRow(ctx, `
		SELECT array_agg(DISTINCT run_id ORDER BY run_id) FROM attempts WHERE unknown IS NOT NULL OR NOT $1`, onlyUnknown).Scan(&ids)
	return ids, wrap(err, "listing runs")
}

// Attempts returns a run's attempts, ascending.
func (s *Snapshot) Attempts(ctx context.Context, runID int64) ([]*domain.Attempt, error) {
	attempts, err := collect(ctx, s, func(a *domain.Attempt) []any {
		return append(recordFields(&a.Record), &a.Withdrawn, &a.Changelog, &a.Thresholds,
			&a.Report.Counts, &a.Report.Problems, &a.Report.Unknown, &a.Report.Warnings, &a.Rejections, &a.Shortfalls)
	}, `SELECT `+recordColumns.String()+`, withdrawn, changelog, thresholds, counts, problems, unknown, warnings, rejections, shortfalls
		FROM attempts WHERE run_id = $1 ORDER BY attempt`, runID)
	return attempts, wrap(err, "reading the attempts of run %d", runID)
}

// MergesOf returns the merge runs that name a run as their source, oldest first.
func (s *Snapshot) MergesOf(ctx context.Context, runID int64) ([]*domain.Run, error) {
	return s.selectRuns(ctx, `reuses_run_id = $1 ORDER BY dated_at, run_id`, runID)
}

// Attempt returns one attempt of a run, or an ErrNotFound that lists those there are.
func (s *Snapshot) Attempt(ctx context.Context, runID int64, number int) (*domain.Attempt, error) {
	attempts, err := s.Attempts(ctx, runID)
	if err != nil {
		return nil, err
	}
	return domain.PickAttempt(attempts, runID, number)
}
