package attach

import (
	"context"
	"slices"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// mergedResults finds the results that came from a run's merged files, whose place does not name their job.
type mergedResults struct {
	points map[*decode.Row]int64
	evals  map[jobEval][]int64
}

type jobEval struct{ resultFile, task string }

func loadMergedResults(ctx context.Context, s *store.Store, runID int64) (*mergedResults, error) {
	m := &mergedResults{map[*decode.Row]int64{}, map[jobEval][]int64{}}
	return m, s.Read(ctx, func(snapshot *store.Snapshot) error {
		points, evals, err := snapshot.AllResults(ctx, runID)
		if err != nil {
			return err
		}
		ids := map[domain.Source]int64{}
		for _, p := range points {
			ids[p.Source] = p.ID
		}
		for _, e := range evals {
			ids[e.Source] = e.ID
		}
		attempts, err := snapshot.StoredAttempts(ctx, runID)
		for _, attempt := range attempts {
			merged := slices.DeleteFunc(attempt.Artifacts, func(a domain.Artifact) bool {
				return decode.IsPerJob(a.Name) || decode.Classify(a.Name) != decode.Results
			})
			if err := snapshot.LoadFiles(ctx, merged); err != nil {
				return err
			}
			m.add(attempt.Record.Attempt, decode.ReadAll(merged), ids)
		}
		return err
	})
}

func (m *mergedResults) add(attempt int, artifacts []*decode.Artifact, ids map[domain.Source]int64) {
	for _, a := range artifacts {
		for _, row := range a.Rows {
			switch id := ids[domain.Source{Attempt: attempt, File: row.File, Row: row.Index}]; {
			case id == 0:
			case row.Point != nil:
				m.points[row] = id
			case row.Eval != nil:
				key := jobEval{row.JobFile, row.Eval.Task}
				m.evals[key] = append(m.evals[key], id)
			}
		}
	}
}

// PointsOfJob returns the stored points of a run that a job's own results hold.
func PointsOfJob(ctx context.Context, s *store.Store, runID int64, job []*decode.Artifact) ([]int64, error) {
	merged, err := loadMergedResults(ctx, s, runID)
	return merged.pointsOf(job), err
}

// pointsOf returns the points whose merged row is a copy of one of a job's own.
func (m *mergedResults) pointsOf(job []*decode.Artifact) (ids []int64) {
	for _, a := range job {
		for _, own := range a.Rows {
			for row, id := range m.points {
				if own.Point != nil && row.Point.Metrics.SameValues(own.Point.Metrics) && row.Digest() == own.Digest() {
					ids = append(ids, id)
				}
			}
		}
	}
	return ids
}
