package warehouse

import (
	"context"
	"errors"
	"slices"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/decode/incumbent"
	"github.com/inferencex/ixw/internal/decode/runstate"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// Copy stores a run of a followed warehouse in one transaction. Each attempt, of which there must be one, has a state.
func Copy(ctx context.Context, s *store.Store, source string, offer store.Offer, attempts []*Submission) error {
	return write(ctx, s, func(w *writer) error {
		if err := w.refuseOwnRun(ctx, offer.RunID, attempts); err != nil {
			return err
		}
		if err := w.tx.NoteFollowed(ctx, source, offer); err != nil {
			return err
		}
		if err := w.tx.ForgetNoLongerOffered(ctx, offer.RunID); err != nil {
			return err
		}
		for _, attempt := range attempts {
			if _, err := w.save(ctx, attempt); err != nil {
				return err
			}
		}
		decisions := &runstate.State{Changes: attempts[0].state.Changes, Digests: attempts[0].state.Digests}
		if _, err := w.adoptState(ctx, offer.RunID, decisions); err != nil {
			return err
		}
		return w.refuseLinksToOwnRuns(ctx, offer.RunID, decisions.Changes)
	})
}

// refuseOwnRun keeps a copy from results that have got the same number here: from --run-id, or from another GitHub.
func (w *writer) refuseOwnRun(ctx context.Context, runID int64, copies []*Submission) error {
	run, err := w.tx.Run(ctx, runID)
	if errors.Is(err, domain.ErrNotFound) {
		return nil
	}
	if err != nil || run.Points+run.Evals == 0 {
		return err
	}
	followed, err := w.tx.IsFollowed(ctx, runID)
	if err != nil || followed {
		return err
	}
	stored, err := w.tx.StoredAttempts(ctx, runID)
	for _, attempt := range stored {
		ownFiles := attempt.Record.StandIn && slices.ContainsFunc(attempt.Artifacts, func(a domain.Artifact) bool { return isOwn(a, copies) })
		otherCommit := slices.ContainsFunc(copies, func(sub *Submission) bool { return ofOtherCommits(sub.record, attempt.Record) })
		if ownFiles || otherCommit {
			return domain.Invalidf("this warehouse has other results under the number %d", runID)
		}
	}
	return err
}

func ofOtherCommits(a, b domain.Record) bool {
	return !a.StandIn && !b.StandIn && a.HeadSHA != b.HeadSHA
}

func isOwn(a domain.Artifact, copies []*Submission) bool {
	if decode.IsReserved(a.Name) || a.Name == incumbent.Mark {
		return false
	}
	return !slices.ContainsFunc(copies, func(sub *Submission) bool {
		return slices.ContainsFunc(sub.artifacts, func(other *decode.Artifact) bool { return other.SameFiles(a) })
	})
}

// refuseLinksToOwnRuns keeps a copy from publishing such results, as its sweep or as its merge run.
func (w *writer) refuseLinksToOwnRuns(ctx context.Context, runID int64, changes []runstate.Change) error {
	run, err := w.tx.Run(ctx, runID)
	if err != nil {
		return err
	}
	linked := map[int64]bool{run.Reuses.RunID: true}
	for _, spelled := range changes {
		c, _ := spelled.Parse() // The decoder has validated it.
		linked[c.MergeRunID] = true
	}
	delete(linked, 0)
	for id := range linked {
		if err := w.refuseOwnRun(ctx, id, nil); err != nil {
			return err
		}
	}
	return nil
}

// WithdrawCopy follows a source that no longer offers a run, and reports whether it was published here.
// Nothing is deleted, since the source may only have lost its data. The next Copy undoes it.
func WithdrawCopy(ctx context.Context, s *store.Store, source string, runID int64) (withdrawn bool, err error) {
	err = write(ctx, s, func(w *writer) error {
		if err := w.tx.NoteFollowed(ctx, source, store.Offer{RunID: runID}); err != nil {
			return err
		}
		run, err := w.tx.Run(ctx, runID)
		if err != nil || run.Status != domain.Official {
			return err
		}
		withdrawn = true
		return w.apply(ctx, domain.Change{RunID: runID, Action: domain.Withdraw, By: domain.Self, Reason: domain.NoLongerOffered})
	})
	return withdrawn, err
}

// CopyCatalog adds a followed warehouse's valid entries, and returns those that contradict this one's.
func CopyCatalog(ctx context.Context, s *store.Store, additions []runstate.Addition) (conflicts []domain.Problem, err error) {
	err = write(ctx, s, func(w *writer) error {
		conflicts, err = w.adoptAdditions(ctx, additions)
		return err
	})
	return conflicts, err
}
