package derive

import (
	"cmp"
	"slices"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
)

// state is where the operators' changes have left a run.
type state struct {
	withdrawn         bool
	withdrawnAttempts map[int]bool
	resultChanges     []domain.Change
	// publication is the operator's own. One through a merge run stands or falls with that run instead.
	publication *domain.Change
}

func foldChanges(changes []domain.Change) state {
	s := state{withdrawnAttempts: map[int]bool{}}
	for _, c := range changes {
		switch {
		case c.Action == domain.Publish:
			s.withdrawn, s.publication = false, &c
			if c.MergeRunID != 0 {
				s.publication = nil
			}
		case c.AboutResult():
			s.resultChanges = append(s.resultChanges, c)
		case c.AboutRun():
			s.withdrawn = c.Action == domain.Withdraw
		default:
			s.withdrawnAttempts[c.Attempt] = c.Action == domain.Withdraw
		}
	}
	return s
}

func (s state) withdraws(c *claim) bool {
	if len(s.resultChanges) == 0 {
		return false
	}
	var digests []string
	for _, twin := range c.twins {
		digests = append(digests, twin.row.Digest())
	}
	for _, change := range slices.Backward(s.resultChanges) {
		if change.ResultID != 0 && change.ResultID == c.result.ID || slices.Contains(digests, change.RowDigest) {
			return change.Action == domain.Withdraw
		}
	}
	return false
}

// latestMerge returns the last merge run whose pinned attempt has arrived, or nil.
func latestMerge(merges []*domain.Run, views []*view) *domain.Run {
	var latest *domain.Run
	for _, m := range merges {
		arrived := slices.ContainsFunc(views, func(v *view) bool { return v.number() == m.Reuses.Attempt })
		if arrived && (latest == nil || cmp.Or(m.DatedAt.Compare(latest.DatedAt), cmp.Compare(m.RunID, latest.RunID)) > 0) {
			latest = m
		}
	}
	return latest
}

// attemptToRead returns the newest attempt that is not withdrawn and not later
// than a merge's pin. With none, the run is still shown through its newest.
func attemptToRead(views []*view, merge *domain.Run) (read *view, usable bool) {
	for _, v := range slices.Backward(views) {
		if !v.withdrawn && (merge == nil || v.number() <= merge.Reuses.Attempt) {
			return v, true
		}
	}
	return views[len(views)-1], false
}

// describeRun takes results, attempt, commit and link from the run itself, and
// its day, rank and changelog from whatever published it.
func describeRun(read *view, usable bool, s state, merge *domain.Run) *domain.Run {
	run := &domain.Run{Record: read.record, AttemptID: read.id, Status: domain.Unofficial,
		DatedAt: read.record.CreatedAt, RankedAt: read.record.StartedAt, Changelog: read.changelog()}
	if merge != nil {
		run.Status, run.MergeRunID, run.DatedAt, run.RankedAt = domain.Official, merge.RunID, merge.DatedAt, merge.RankedAt
		run.Changelog, run.PR = cmp.Or(merge.Changelog, run.Changelog), cmp.Or(merge.Reuses.PR, run.PR)
	}
	if s.publication != nil && !s.publication.Date.IsZero() {
		run.DatedAt, run.RankedAt = s.publication.Date, s.publication.Date
	}
	if s.withdrawn || !usable {
		run.Status = domain.Withdrawn
	}
	run.PR = cmp.Or(run.PR, run.Changelog.PR())
	run.AppendOnly, run.EvalsOnly = run.Changelog.AppendOnly(), run.Changelog.EvalsOnly()
	return run
}

// linkMergeRun follows an official run's pointer to the sweep that it reuses.
// Results that it carries are that sweep's, so they are set aside to be lent.
func linkMergeRun(run *domain.Run, views []*view, read *view, mended domain.Reuse) (lent []domain.Artifact) {
	if reuse := read.reuse(); reuse.RunID != 0 {
		run.Reuses = reuse
		if read.last(func(a *decode.Artifact) bool { return a.HasResults }) != nil {
			for _, a := range read.visible {
				if !decode.DescribesRun(a.Name) {
					lent = append(lent, domain.Artifact{Name: a.Name, Files: a.Files, LentBy: run.RunID})
				}
			}
		}
	}
	if mended.RunID != 0 {
		run.Reuses, lent = mended, nil
	}
	run.PR = cmp.Or(run.Reuses.PR, run.PR)
	for _, v := range views {
		if v.reuse().RunID != 0 {
			measured := func(a *decode.Artifact) bool { return a.HasResults || len(a.Jobs) > 0 }
			v.own, v.visible = slices.DeleteFunc(slices.Clone(v.own), measured), slices.DeleteFunc(slices.Clone(v.visible), measured)
		}
	}
	return lent
}
