package warehouse

import (
	"context"
	"slices"
	"time"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// CheckOrigins finishes the migration of runs that an earlier release published though they are of
// another repository than homeRepo. Each stays as it is, through a publication on its record.
func CheckOrigins(ctx context.Context, s *store.Store, homeRepo string) error {
	ids, err := s.UncheckedOrigins(ctx)
	if len(ids) == 0 {
		return err
	}
	home, err := s.Home(ctx, homeRepo)
	if err != nil {
		return err
	}
	return upgradeEach(ctx, s, ids, func(w *writer, _ context.Context, runID int64) error {
		unchecked, err := w.tx.TakeUncheckedOrigin(ctx, runID)
		if !unchecked {
			return err
		}
		return w.checkOrigin(ctx, runID, home)
	})
}

func (w *writer) checkOrigin(ctx context.Context, runID int64, home domain.Home) error {
	attempts, err := w.tx.StoredAttempts(ctx, runID)
	if err != nil {
		return err
	}
	// The newest record from GitHub decides whether a run is official by itself.
	attempts = slices.DeleteFunc(attempts, func(a *store.StoredAttempt) bool { return a.Record.StandIn })
	if len(attempts) == 0 || !attempts[len(attempts)-1].Record.OfficialByItself() {
		return nil
	}
	foreign, err := w.isForeign(ctx, attempts[len(attempts)-1], home)
	if err != nil || !foreign {
		return err
	}
	for _, a := range attempts {
		a.Record.Fork = true
		if err := w.tx.SaveRecord(ctx, a.Record); err != nil {
			return err
		}
	}
	changes, err := w.tx.Changes(ctx, runID)
	if err != nil {
		return err
	}
	kept := domain.Change{RunID: runID, Action: domain.Publish, By: domain.Self, Reason: domain.KeptOfficial, At: now()}
	if len(changes) > 0 {
		kept.At = changes[0].At.Add(-time.Second) // The latest change stands, and that must stay the operator's.
	}
	if err := w.tx.AddChange(ctx, kept); err != nil {
		return err
	}
	return w.settle(ctx, runID)
}

// isForeign reads the attempt's run.json again, since its record does not name the repository.
func (w *writer) isForeign(ctx context.Context, a *store.StoredAttempt, home domain.Home) (bool, error) {
	files := slices.DeleteFunc(a.Artifacts, func(artifact domain.Artifact) bool { return artifact.Name != decode.RunFile })
	if err := w.tx.LoadFiles(ctx, files); err != nil || len(files) == 0 {
		return false, err
	}
	record, err := decode.RecordAt(files[0].Files[0].Data, home)
	return record.Fork, err
}
