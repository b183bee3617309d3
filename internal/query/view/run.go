package view

import (
	"context"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// RunRef identifies a run.
type RunRef struct {
	ID      string        `json:"id" doc:"GitHub's run id"`
	Attempt int           `json:"attempt" doc:"The attempt that is read"`
	Status  domain.Status `json:"status" enum:"official,unofficial,withdrawn"`
	Date    string        `json:"date" doc:"UTC day of the run, or of whatever published it"`
	HeadSHA *string       `json:"head_sha"`
	URL     *string       `json:"url"`
}

// RunRefOf presents a run briefly.
func RunRefOf(r *domain.Run) RunRef {
	return RunRef{ID(r.RunID), r.Attempt, r.Status, r.Day(), Optional(r.HeadSHA), Optional(r.URL)}
}

// Run is a run as lists show it.
type Run struct {
	RunRef
	Name          string    `json:"name"`
	Conclusion    *string   `json:"conclusion" doc:"Null until the run has completed"`
	Branch        *string   `json:"branch"`
	PR            *int      `json:"pr"`
	MergeRunID    *string   `json:"merge_run_id" doc:"The merge run that published this one"`
	SourceRunID   *string   `json:"source_run_id" doc:"On a merge run, the sweep that it publishes"`
	MissingSource *string   `json:"missing_source" doc:"Why a run that looks like a merge run names no sweep"`
	SourceDoubt   *string   `json:"source_doubt" doc:"Why the producer may have published another sweep than this merge run does"`
	CreatedAt     time.Time `json:"created_at"`
	AppendOnly    bool      `json:"append_only" doc:"It extends its curves instead of replacing them"`
	EvalsOnly     bool      `json:"evals_only" doc:"It publishes its evals alone"`
	PointCount    int       `json:"point_count"`
	EvalCount     int       `json:"eval_count"`
}

// RunOf presents a run.
func RunOf(r *domain.Run) Run {
	return Run{RunRef: RunRefOf(r), Name: r.Name, Conclusion: Optional(r.Conclusion), Branch: Optional(r.Branch), PR: Optional(r.PR),
		MergeRunID: OptionalID(r.MergeRunID), SourceRunID: OptionalID(r.Reuses.RunID), MissingSource: Optional(r.MissingSource), CreatedAt: r.CreatedAt,
		SourceDoubt: Optional(r.SourceDoubt), AppendOnly: r.AppendOnly, EvalsOnly: r.EvalsOnly, PointCount: r.Points, EvalCount: r.Evals}
}

// RunDetail is a run with its history.
type RunDetail struct {
	GatedRun
	Attempts     []Attempt         `json:"attempts"`
	Changelog    *domain.Changelog `json:"changelog"`
	Report       domain.Report     `json:"report" doc:"The ingest report of the attempt that is read"`
	StateChanges []StateChange     `json:"state_changes" doc:"Oldest first"`
	LastError    *string           `json:"last_error" doc:"Why the last pull from GitHub failed, until one succeeds"`
}

// Attempt is one try of a run.
type Attempt struct {
	Attempt    int           `json:"attempt"`
	Conclusion *string       `json:"conclusion"`
	StartedAt  *time.Time    `json:"started_at"`
	Withdrawn  bool          `json:"withdrawn"`
	Report     domain.Report `json:"report" doc:"The account of the rows in this attempt's own artifacts"`
}

// StateChange is an operator's decision.
type StateChange struct {
	Action     string     `json:"action" enum:"publish,withdraw,restore,relink" doc:"A relink records that the producer's report gave a merge run another source"`
	Attempt    *int       `json:"attempt"`
	PointID    *string    `json:"point_id" doc:"A point's or an eval's id"`
	RowDigest  *string    `json:"row_digest" doc:"Identifies that point's row in any warehouse"`
	MergeRunID *string    `json:"merge_run_id"`
	Date       *time.Time `json:"date" doc:"The date given to a publication"`
	By         string     `json:"by"`
	Reason     string     `json:"reason"`
	At         time.Time  `json:"at"`
}

// ReportOf presents a report.
func ReportOf(r domain.Report) domain.Report {
	r.Problems, r.Unknown, r.Warnings = List(r.Problems), List(r.Unknown), List(r.Warnings)
	return r
}

// LoadRunDetail reads and presents one run.
func LoadRunDetail(ctx context.Context, s *store.Snapshot, runID int64) (*RunDetail, error) {
	run, err := s.Run(ctx, runID)
	if err != nil {
		return nil, s.ExplainAbsence(ctx, runID, err)
	}
	pull, err := s.PullState(ctx, runID)
	if err != nil {
		return nil, err
	}
	attempts, err := s.Attempts(ctx, runID)
	if err != nil {
		return nil, err
	}
	changes, err := s.Changes(ctx, runID)
	if err != nil {
		return nil, err
	}
	gated, err := LoadGatedRuns(ctx, s, []*domain.Run{run})
	if err != nil {
		return nil, err
	}
	detail := &RunDetail{GatedRun: gated[0], Changelog: run.Changelog, StateChanges: []StateChange{}, LastError: Optional(pull.LastError)}
	for _, a := range attempts {
		detail.Attempts = append(detail.Attempts, Attempt{a.Attempt, Optional(a.Conclusion), Optional(a.StartedAt), a.Withdrawn, ReportOf(a.Report)})
		if a.Attempt == run.Attempt {
			detail.Report = ReportOf(a.Report)
		}
	}
	for _, c := range changes {
		if c.RunID == runID {
			detail.StateChanges = append(detail.StateChanges, StateChange{c.Action, Optional(c.Attempt), OptionalID(c.ResultID),
				Optional(c.RowDigest), OptionalID(c.MergeRunID), Optional(c.Date), c.By, c.Reason, c.At})
		}
	}
	return detail, nil
}
