package terminal

import (
	"fmt"

	"github.com/inferencex/ixw/ingest"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/query/view"
)

// maxListed is the most attempts that each get a line. Beyond it, only those with something to say do.
const maxListed = 30

// Ingested accounts for the rows of an outcome's attempts.
func Ingested(o ingest.Outcome) *Text {
	t := &Text{}
	for i, a := range view.IngestedAttempts(o) {
		details := &Text{}
		a.Warnings = o.Attempts[i].Attempt.Report.Warnings // The path's own go to stderr.
		details.Problems("  ", a.RunID, a.Report, false)
		if why := o.Attempts[i].Run.MissingSource; why != "" {
			details.missingSource("  ", a.RunID, why)
		}
		if why := o.Attempts[i].Run.SourceDoubt; why != "" {
			details.sourceDoubt("  ", a.RunID, why)
		}
		if source := o.Attempts[i].Run.Reuses; o.Attempts[i].SourceMissing {
			details.Linef("  waiting: it publishes attempt %d of run %d, as soon as that is ingested", source.Attempt, source.RunID)
		} else if source.RunID != 0 && o.Total <= maxListed {
			details.Linef("  It publishes attempt %d of run %d.", source.Attempt, source.RunID)
		}
		if o.Total > maxListed && details.String() == "" {
			continue
		}
		state := string(a.Status)
		if a.Unchanged {
			state += ", unchanged"
		}
		t.Linef("Run %s attempt %d (%s) from %s", a.RunID, a.Attempt, state, o.Path)
		t.Linef("  %s", Counts(a.Counts))
		t.out.WriteString(details.String())
	}
	return t
}

// IngestRemarks tells of what an outcome passed over, or why nothing was stored.
func IngestRemarks(o ingest.Outcome) *Text {
	t := &Text{}
	for _, warning := range o.Warnings {
		t.Linef("warning: %s: %s", o.Path, warning)
	}
	if o.Err != nil {
		t.Linef("error: %s: %v", o.Path, o.Err)
	}
	return t
}

// An IngestSummary adds up outcomes.
type IngestSummary struct {
	counts                        domain.Counts
	attempts, unchanged, failures int
	rejects                       bool
}

// Add counts an outcome.
func (s *IngestSummary) Add(o ingest.Outcome) {
	if s.rejects = s.rejects || o.NoSource; o.Err != nil {
		s.failures++
	}
	for _, a := range o.Attempts {
		s.attempts++
		s.counts.Add(a.Attempt.Report.Counts)
		s.rejects = s.rejects || domain.Rejects(a.Attempt.Report.Problems) || domain.Rejects(a.Ignored)
		if a.Unchanged {
			s.unchanged++
		}
	}
}

// Empty reports whether nothing was stored.
func (s *IngestSummary) Empty() bool { return s.attempts == 0 }

// Rejects reports whether a path, run, file or row could not be used.
func (s *IngestSummary) Rejects() bool { return s.rejects || s.failures > 0 }

// Text is empty for a single path, whose own report says it all.
func (s *IngestSummary) Text() *Text {
	t := &Text{}
	if s.attempts+s.failures == 1 || s.attempts == 0 {
		return t
	}
	line := "Total of " + domain.Count(s.attempts, "attempt")
	if s.unchanged > 0 {
		line += fmt.Sprintf(" (%d unchanged)", s.unchanged)
	}
	t.Linef("%s, %s", line, Counts(s.counts))
	if s.failures > 0 {
		t.Linef("Not ingested: %d, for the errors above", s.failures)
	}
	return t
}
