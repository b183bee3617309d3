package derive

import (
	"fmt"
	"slices"
	"time"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/decode/incumbent"
	"github.com/inferencex/ixw/internal/domain"
)

// leftOut is what an import has found the incumbent to lack of a run. An operator's decision overrules it.
type leftOut struct {
	// until is set if it lacks the whole run. What would have published the run before then does not count.
	until time.Time
	// attempts are set if it has only earlier attempts of the run. They are read as withdrawn.
	attempts []int
}

func findLeftOut(attempts []Attempt, s state) leftOut {
	var l leftOut
	runIsImported := false
	for _, a := range attempts {
		if slices.ContainsFunc(a.Artifacts, isImported) {
			runIsImported = true
			l.attempts = nil // The incumbent files a run's earlier artifacts under the attempt that it stores.
			continue
		}
		until, marked := markAmong(a.Artifacts)
		if until.After(l.until) {
			l.until = until
		}
		if _, decided := s.withdrawnAttempts[a.Record.Attempt]; marked && !decided {
			l.attempts = append(l.attempts, a.Record.Attempt)
		}
	}
	switch {
	case runIsImported:
		return leftOut{attempts: l.attempts}
	case s.publication != nil || s.namedMerge != 0:
		return leftOut{}
	}
	return leftOut{until: l.until}
}

func markAmong(artifacts []*decode.Artifact) (time.Time, bool) {
	for _, a := range artifacts {
		if until, isMark := incumbent.ReadMark(a.Artifact); isMark {
			return until, true
		}
	}
	return time.Time{}, false
}

func (l leftOut) withdrawAttempts(s state) {
	for _, number := range l.attempts {
		s.withdrawnAttempts[number] = true
	}
}

// covers reports whether the incumbent would have had a publication by that run.
func (l leftOut) covers(publisher domain.Record) bool { return publisher.BeganAt().Before(l.until) }

func (l leftOut) laterMerges(merges []Merge) []Merge {
	return slices.DeleteFunc(slices.Clone(merges), func(m Merge) bool { return l.covers(m.Run.Record) })
}

// explain tells an operator, in the attempts' reports, why they are not published and how to change that.
func (l leftOut) explain(run *domain.Run, views []*view, merges []Merge) {
	const cause = "the incumbent lacks this %s although it has newer ones, so it may have been purged as invalid. To publish it: ixw runs "
	for _, v := range views {
		switch {
		case slices.Contains(l.attempts, v.number()):
			v.report.Warnings = append(v.report.Warnings, fmt.Sprintf(cause+"restore %d --attempt %d", "attempt", run.RunID, v.number()))
		case !l.until.IsZero() && run.Status == domain.Unofficial && v.number() == run.Attempt:
			warning := fmt.Sprintf(cause+"publish %d", "run", run.RunID)
			if len(merges) > 0 {
				warning += fmt.Sprint(" --merge-run ", merges[0].Run.RunID)
			}
			v.report.Warnings = append(v.report.Warnings, warning)
		}
	}
}
