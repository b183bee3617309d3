package gates

import (
	"context"
	"slices"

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
	judgement.Stale = slices.ContainsFunc(judged.Reasons, func(r review.Reason) bool { return r.Code == review.StaleBaseline })
	judgement.Findings, err = alerts.Findings(ctx, s, run, judged)
	return judgement, err
}

// Of returns what is stored of a comparison.
func Of(c *review.Comparison) domain.Gate {
	gate := domain.Gate{Gate: c.Gate, Reasons: []domain.GateReason{}}
	for _, cause := range lastingCauses(c) {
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

// lastingCauses tells of a stale baseline once, and names no run or curve, so that later publications leave the gate as it is.
func lastingCauses(c *review.Comparison) (causes []review.Cause) {
	told := false
	for _, cause := range review.Causes(c.Reasons) {
		if cause.Code == review.StaleBaseline {
			if told {
				continue
			}
			told = true
			cause.Text = "A newer baseline has been published since this run was created."
		}
		causes = append(causes, cause)
	}
	return causes
}

func answerOf(a review.Answer) *domain.GateAnswer {
	return &domain.GateAnswer{Mark: a.Mark, Title: a.Title.Capitalized().String(), Detail: a.Detail.String()}
}
