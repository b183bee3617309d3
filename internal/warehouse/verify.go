package warehouse

import (
	"context"
	"errors"
	"fmt"

	"github.com/inferencex/ixw/internal/derive"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// A Verification says how much was checked, and what is wrong with it.
type Verification struct {
	Files       int `json:"files"`
	Attachments int `json:"attachments"`
	Runs        int `json:"runs"`
	// Damaged is what only a backup can bring back.
	Damaged []string `json:"damaged"`
	// Differing is what Reprocess mends.
	Differing []string `json:"differing"`
}

// Verify checks stored files against their hashes, and each run's rows against its
// input. It only reads, each run in a snapshot of its own, so writers can go on.
func Verify(ctx context.Context, s *store.Store, progress func(done, total int)) (Verification, error) {
	v := Verification{Damaged: []string{}, Differing: []string{}}
	var runIDs, contentIDs []int64
	err := s.Read(ctx, func(snapshot *store.Snapshot) (err error) {
		var blobs, dimensions []string
		if v.Files, blobs, err = snapshot.VerifyBlobs(ctx); err != nil {
			return err
		}
		if dimensions, err = snapshot.VerifyDimensions(ctx); err != nil {
			return err
		}
		v.Damaged = append(append(v.Damaged, blobs...), dimensions...)
		if contentIDs, err = snapshot.KeptContents(ctx); err == nil {
			runIDs, err = snapshot.MentionedRuns(ctx)
		}
		return err
	})
	total := len(contentIDs) + len(runIDs)
	for ; err == nil && v.Attachments < len(contentIDs); v.Attachments++ {
		progress(v.Attachments, total)
		err = s.Read(ctx, func(snapshot *store.Snapshot) error {
			problems, err := snapshot.VerifyContent(ctx, contentIDs[v.Attachments])
			v.Damaged = append(v.Damaged, problems...)
			return err
		})
	}
	for ; err == nil && v.Runs < len(runIDs); v.Runs++ {
		progress(v.Attachments+v.Runs, total)
		err = v.checkRun(ctx, s, runIDs[v.Runs])
	}
	return v, err
}

func (v *Verification) checkRun(ctx context.Context, s *store.Store, runID int64) error {
	err := s.Read(ctx, func(snapshot *store.Snapshot) error {
		names, err := snapshot.Catalog(ctx)
		if err != nil {
			return err
		}
		in, err := (&writer{tx: snapshot.DryRun(), catalog: names}).loadInput(ctx, runID)
		if err != nil {
			return err
		}
		if _, err := loadStored(ctx, snapshot, runID, &in); err != nil {
			return err
		}
		differences, err := snapshot.Differences(ctx, derive.Run(in).Derived)
		for _, difference := range differences {
			v.Differing = append(v.Differing, fmt.Sprintf("run %d: %s", runID, difference))
		}
		return err
	})
	switch {
	case err == nil || ctx.Err() != nil || store.IsUnavailable(err):
		return err
	case errors.Is(err, domain.ErrNotFound):
		v.Damaged = append(v.Damaged, fmt.Sprintf("run %d has derived rows and no input", runID))
	default:
		v.Damaged = append(v.Damaged, fmt.Sprintf("run %d cannot be derived: %v", runID, err))
	}
	return nil
}
