package pull

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse"
	"github.com/inferencex/ixw/internal/warehouse/pull/github"
	"github.com/inferencex/ixw/internal/warehouse/pull/reuse"
)

// provisionalFor is how long the producer's report can overrule what its pull request's commands say.
// It is posted after the incumbent's ingest, and so usually after the merge run has been pulled.
const provisionalFor = day

// A link is what the warehouse has of a merge run's source.
type link struct {
	source domain.Reuse
	search decode.Search
	// final is set when the run itself, the producer's report or an operator has named the source.
	final bool
}

// findSource looks for the sweep of a merge run that does not name one itself.
func (p *pull) findSource(ctx context.Context) error {
	merge := p.mergingAttempt()
	if merge == nil {
		return nil
	}
	stored, err := p.storedLink(ctx, merge)
	if err != nil {
		return err
	}
	linked := true
	switch {
	case stored.final:
	case stored.source.RunID != 0: // Its commands are not read again, since comments can be edited.
		linked, err = p.awaitReport(ctx, merge, stored)
	default:
		choice, chooseErr := p.finder().Choose(ctx, merge.Record)
		linked, err = p.keepChoice(merge, stored, choice, chooseErr)
	}
	if linked { // A bundle that has expired was only a copy of the source's artifacts.
		merge.uploads = slices.DeleteFunc(merge.uploads, func(u *upload) bool { return u.Name == decode.ReuseBundle })
	}
	return err
}

func (p *pull) finder() reuse.Finder { return reuse.Finder{GitHub: p.api, Attempts: p.recordsOf} }

func (p *pull) storedLink(ctx context.Context, merge *pulledAttempt) (l link, err error) {
	err = p.store.Read(ctx, func(s *store.Snapshot) error {
		run, err := s.Run(ctx, p.runID)
		if err != nil {
			return err
		}
		l.search, err = warehouse.OpenSearch(ctx, s, p.runID)
		l.source, l.final = run.Reuses, run.Reuses.RunID != 0 && !l.search.Provisional
		return err
	})
	if errors.Is(err, domain.ErrNotFound) {
		return link{}, nil
	}
	l.search.At = cmp.Or(l.search.At, merge.endedAt())
	return l, err
}

// keepChoice has the answer of a search stored with the merge run, and reports whether it is a source.
func (p *pull) keepChoice(merge *pulledAttempt, stored link, choice reuse.Choice, err error) (linked bool, _ error) {
	search := decode.Search{Provisional: choice.Provisional, Doubt: choice.Doubt, At: time.Now()}
	if none, isNone := errors.AsType[*reuse.NoSource](err); isNone {
		if !none.Asked && merge.Conclusion != "success" { // a sweep whose jobs all failed
			return false, nil
		}
		p.outcome.NoSource, search.NoSource = true, none.Reason
		if stored.search.NoSource != "" {
			search.At = stored.search.At
		}
	} else if err != nil {
		return false, err
	}
	merge.extra = append(merge.extra, decode.ReuseArtifact(choice.Source, search))
	p.expectReport(merge, search)
	return search.NoSource == "", nil
}

// expectReport has a provisional merge pulled again, unless it is of a backfill, where a report would be there already.
func (p *pull) expectReport(merge *pulledAttempt, search decode.Search) {
	if search.Provisional && time.Since(search.At) < provisionalFor && search.At.Sub(merge.endedAt()) < provisionalFor {
		p.recheckWithin = time.Hour
	}
}

// awaitReport lets the producer's report confirm or overrule a provisional link. It goes by
// when the report was written, so a server that was down for days misses none.
func (p *pull) awaitReport(ctx context.Context, merge *pulledAttempt, stored link) (linked bool, _ error) {
	report, err := p.finder().Report(ctx, p.runID, stored.source.PR)
	if err != nil && !github.IsGone(err) {
		return false, err
	}
	search := stored.search
	switch {
	case report.RunID == 0:
		p.expectReport(merge, search)
		return true, nil
	case report.RunID == stored.source.RunID:
		search.Provisional, search.Doubt = false, ""
	case report.At.Sub(search.At) > provisionalFor:
		search.Doubt = fmt.Sprintf("the producer's report on pull request %d names run %d, but was written more than a day after the link was found", stored.source.PR, report.RunID)
	default:
		merge.relink = fmt.Sprintf("The producer's report on pull request %d names run %d, which overrules run %d from the comments.", stored.source.PR, report.RunID, stored.source.RunID)
		p.warnf("%s", merge.relink)
		choice, err := p.finder().Follow(ctx, merge.Record, stored.source.PR, report)
		return p.keepChoice(merge, stored, choice, err)
	}
	merge.extra = append(merge.extra, decode.ReuseArtifact(stored.source, search))
	return true, nil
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
