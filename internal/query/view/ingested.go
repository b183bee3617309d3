package view

import (
	"slices"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/warehouse"
)

// An IngestedAttempt is one line of "ixw ingest --json".
type IngestedAttempt struct {
	RunID   string        `json:"run_id"`
	Attempt int           `json:"attempt"`
	Status  domain.Status `json:"status"`
	domain.Report
	Path          string `json:"path"`
	Unchanged     bool   `json:"unchanged"`
	MissingSource string `json:"missing_source,omitempty"`
}

// IngestedAttempts returns the JSON form of an outcome's attempts.
func IngestedAttempts(o warehouse.Outcome) []IngestedAttempt {
	var attempts []IngestedAttempt
	for _, a := range o.Attempts {
		attempt := IngestedAttempt{ID(a.Run.RunID), a.Attempt.Attempt, a.Run.Status, ReportOf(a.Attempt.Report), o.Path, a.Unchanged, a.Run.MissingSource}
		if a.Attempt.Withdrawn {
			attempt.Status = domain.Withdrawn
		}
		attempt.Problems = List(slices.Concat(a.Ignored, attempt.Problems))
		attempt.Warnings = List(slices.Concat(o.Warnings, attempt.Warnings))
		attempts = append(attempts, attempt)
	}
	return attempts
}
