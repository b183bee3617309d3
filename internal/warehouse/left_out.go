package warehouse

import (
	"context"

	"github.com/inferencex/ixw/internal/decode/incumbent"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// LeaveOutUnimported ends an import. It takes back the published attempts that the incumbent lacks, although it has newer ones.
func LeaveOutUnimported(ctx context.Context, s *store.Store) error {
	var unimported []store.Unimported
	err := s.Read(ctx, func(snapshot *store.Snapshot) (err error) {
		unimported, err = snapshot.Unimported(ctx, nil)
		return err
	})
	if err != nil {
		return err
	}
	for _, u := range unimported {
		if err := write(ctx, s, func(w *writer) error { return w.leaveOut(ctx, u.RunID) }); err != nil {
			return err
		}
	}
	return nil
}

// agreeWithImport does the same for an attempt that arrives after an import, and for the sweep that it publishes.
func (w *writer) agreeWithImport(ctx context.Context, sub *Submission) error {
	for _, a := range sub.artifacts {
		if a.Import != nil {
			return w.tx.AdvanceImport(ctx, a.Import.Record.BeganAt())
		}
	}
	if sub.state != nil { // An exported attempt brings its own mark, if it has one.
		return nil
	}
	return w.leaveOut(ctx, sub.record.RunID)
}

// leaveOut repeats itself, since a run falls back on its attempt before, which the incumbent may lack too.
func (w *writer) leaveOut(ctx context.Context, runID int64) error {
	unimported, err := w.tx.Unimported(ctx, &runID)
	if err != nil || len(unimported) == 0 {
		return err
	}
	u := unimported[0]
	mark := incumbent.NewMark(u.Newest)
	if err := w.tx.SaveArtifacts(ctx, u.RunID, u.Attempt, []domain.Artifact{mark}, []store.Blob{store.Pack(mark.Files[0])}); err != nil {
		return err
	}
	if err := w.settle(ctx, u.RunID); err != nil {
		return err
	}
	run, err := w.tx.Run(ctx, u.RunID)
	if err != nil || run.Attempt == u.Attempt {
		return err
	}
	return w.leaveOut(ctx, u.RunID)
}
