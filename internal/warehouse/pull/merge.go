package pull

import (
	"context"
	"errors"
	"slices"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse/pull/github"
	"github.com/inferencex/ixw/internal/warehouse/pull/reuse"
)

// findSource looks for the sweep of a merge run that does not name one itself.
func (p *pull) findSource(ctx context.Context) error {
	merge := p.mergingAttempt()
	if merge == nil {
		return nil
	}
	// A link that has been found stays, since comments can be edited.
	var linked bool
	err := p.store.Read(ctx, func(s *store.Snapshot) error {
		run, err := s.Run(ctx, p.runID)
		linked = err == nil && run.Reuses.RunID != 0
		return err
	})
	if err != nil && !errors.Is(err, domain.ErrNotFound) {
		return err
	}
	if !linked {
		source, err := reuse.Finder{GitHub: p.api, Attempts: p.recordsOf}.Source(ctx, merge.Record)
		if none, isNone := errors.AsType[*reuse.NoSource](err); isNone {
			if p.outcome.NoSource = none.Asked || merge.Conclusion == "success"; p.outcome.NoSource { // Otherwise it is a sweep whose jobs all failed.
				merge.extra = append(merge.extra, decode.ReuseArtifact(domain.Reuse{}, none.Reason))
			}
			return nil
		}
		if err != nil {
			return err
		}
		merge.extra = append(merge.extra, decode.ReuseArtifact(source, ""))
	}
	// A bundle that has expired was only a copy of the source's artifacts.
	merge.uploads = slices.DeleteFunc(merge.uploads, func(u *upload) bool { return u.Name == decode.ReuseBundle })
	return nil
}

// mergingAttempt returns the attempt that chose a source, which is the first to
// have uploaded a changelog. It returns nil for a run that has results or names its source.
func (p *pull) mergingAttempt() (merge *pulledAttempt) {
	for _, attempt := range p.attempts {
		for _, u := range attempt.uploads {
			for _, a := range u.contents {
				if lostBundle := a.Name == decode.ReuseBundle; a.Reuse.RunID != 0 || a.HasResults && !decode.DescribesRun(a.Name) && !lostBundle {
					return nil
				}
				if merge == nil && decode.IsChangelog(a.Name) && attempt.IsPushToMain() && attempt.Completed() {
					merge = attempt
				}
			}
		}
	}
	return merge
}

// recordsOf falls back on the warehouse for a run that GitHub has deleted.
func (p *pull) recordsOf(ctx context.Context, runID int64) (records []domain.Record, err error) {
	latest, err := p.api.Run(ctx, runID, 0)
	if github.IsGone(err) {
		stored, err := p.storedAttempts(ctx, runID)
		for _, a := range stored {
			records = append(records, a.Record)
		}
		return records, err
	}
	if err != nil {
		return nil, err
	}
	attempts, err := p.attemptsUpTo(ctx, latest)
	for _, a := range attempts {
		records = append(records, a.Record)
	}
	return records, err
}
