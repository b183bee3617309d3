package gates

import (
	"context"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/review"
	"github.com/inferencex/ixw/internal/review/alerts"
	"github.com/inferencex/ixw/internal/store"
)

// listedCauses keeps a page of runs small. The comparison has all of them.
const listedCauses = 5

func judgeRun(ctx context.Context, s *store.Snapshot, runID int64) (store.Judgement, error) {
	judgement := store.Judgement{RunID: runID}
	run, err := s.Run(ctx, runID)
	if err != nil || run.Reuses.RunID != 0 { // A merge run shows its sweep's gate.
		return judgement, err
	}
	judged, err := review.JudgeRun(ctx, s, run)
	if err != nil {
		return judgement, err
	}
	judgement.Gate = Of(judged.Comparison)
	judgement.Findings, err = alerts.Findings(ctx, s, run, judged)
	return judgement, err
}

// Of returns what is stored of a comparison.
func Of(c *review.Comparison) domain.Gate {
	gate := domain.Gate{Gate: c.Gate, Reasons: []domain.GateReason{}}
	for _, cause := range review.Causes(c.Reasons) {
		switch cause.Gate {
		case review.Fail:
			gate.Counts.Fail++
		case review.Pending:
			gate.Counts.Pending++
		default:
			gate.Counts.Warn++
		}
		if len(gate.Reasons) < listedCauses {
			gate.Reasons = append(gate.Reasons, domain.GateReason{Code: cause.Code, Gate: cause.Gate, Text: cause.Text})
		}
	}
	if len(c.Curves) > 0 {
		gate.Throughput = answerOf(c.Throughput())
	}
	if len(c.Evals) > 0 {
		gate.Accuracy = answerOf(c.Accuracy())
	}
	return gate
}

func answerOf(a review.Answer) *domain.GateAnswer {
	return &domain.GateAnswer{Mark: a.Mark, Title: a.Title.Capitalized().String(), Detail: a.Detail.String()}
}
