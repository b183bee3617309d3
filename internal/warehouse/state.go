package warehouse

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/decode/runstate"
	"github.com/inferencex/ixw/internal/domain"
)

// unpackState makes the record and artifacts of an exported attempt what they were.
func (s *Submission) unpackState() {
	i := slices.IndexFunc(s.artifacts, func(a *decode.Artifact) bool { return a.State != nil })
	if i < 0 {
		return
	}
	s.state = s.artifacts[i].State
	if !s.record.StandIn {
		s.record = s.state.Record.Apply(s.record)
	}
	for _, name := range slices.Sorted(maps.Keys(s.state.Enclosed)) {
		enclosed, files := domain.Artifact{Name: name}, s.state.Enclosed[name]
		for _, path := range slices.Sorted(maps.Keys(files)) {
			enclosed.Files = append(enclosed.Files, domain.NewFile(path, files[path]))
		}
		if !slices.ContainsFunc(s.artifacts, func(a *decode.Artifact) bool { return a.Name == name }) {
			s.artifacts = append(s.artifacts, decode.Read(enclosed))
		}
	}
	for _, a := range s.artifacts {
		a.UploadedAt = s.state.UploadedAt[a.Name]
	}
}

// adoptState records what a state.json has that is not on record yet, and settles
// the run. It returns the catalog entries that contradict this warehouse's own.
func (w *writer) adoptState(ctx context.Context, runID int64, state *runstate.State) (conflicts []domain.Problem, err error) {
	if conflicts, err = w.adoptAdditions(ctx, state.Catalog); err != nil {
		return nil, err
	}
	if err := w.adoptDigests(ctx, runID, state.Digests); err != nil {
		return nil, err
	}
	for _, k := range state.Acknowledgements {
		if err := w.tx.Acknowledge(ctx, runID, k); err != nil {
			return nil, err
		}
	}
	merges, err := w.adoptChanges(ctx, runID, state.Changes)
	if err != nil {
		return nil, err
	}
	if err := w.settleAll(ctx, append([]int64{runID}, merges...)); err != nil {
		return nil, err
	}
	run, err := w.tx.Run(ctx, runID)
	if err != nil {
		return nil, err
	}
	return conflicts, errors.Join(w.linkChanges(ctx, runID), w.linkChanges(ctx, run.Reuses.RunID))
}

func (w *writer) adoptAdditions(ctx context.Context, additions []runstate.Addition) (conflicts []domain.Problem, err error) {
	known, err := w.tx.CatalogAdditions(ctx)
	if err != nil {
		return nil, err
	}
	for _, a := range additions {
		// Each known entry answers for one, since a name can be changed and changed back.
		if i := slices.IndexFunc(known, a.SameEntry); i >= 0 {
			known = slices.Delete(known, i, i+1)
		} else if conflict := w.catalog.Check(a.Entry()); conflict != nil {
			conflicts = append(conflicts, domain.Problem{File: decode.StateFile, Outcome: domain.Rejected,
				Reason: "its " + a.Kind + " " + a.Key + " was not added to the catalog: " + conflict.Error()})
		} else if err := w.addToCatalog(ctx, a.Entry(), a.By); err != nil {
			return nil, err
		}
	}
	return conflicts, nil
}

func (w *writer) adoptDigests(ctx context.Context, runID int64, digests []runstate.Digest) error {
	known, err := w.tx.DigestRecords(ctx, runID)
	for _, d := range digests {
		if d.At = d.At.UTC(); err == nil && !slices.Contains(known, d) {
			err = w.tx.AddDigest(ctx, runID, d.Image, domain.Digest{Value: d.Digest, Source: d.Source, At: d.At}, d.By, d.Reason)
		}
	}
	return err
}

// adoptChanges returns the stored merge runs that the new changes name.
func (w *writer) adoptChanges(ctx context.Context, runID int64, changes []runstate.Change) (merges []int64, err error) {
	known, err := w.tx.Changes(ctx, runID)
	if err != nil {
		return nil, err
	}
	for _, spelled := range changes {
		c, _ := spelled.Parse() // The decoder has validated it.
		c.RunID = runID
		// Each known change answers for one, since the same can be made twice within a second.
		if i := slices.IndexFunc(known, func(k domain.Change) bool { k.ResultID = 0; return k == c }); i >= 0 {
			known = slices.Delete(known, i, i+1)
			continue
		}
		if err := w.tx.AddChange(ctx, c); err != nil {
			return nil, err
		}
		if slices.Contains(merges, c.MergeRunID) {
			continue
		}
		if _, err := w.tx.Run(ctx, c.MergeRunID); err == nil {
			merges = append(merges, c.MergeRunID)
		} else if !errors.Is(err, domain.ErrNotFound) {
			return nil, err
		}
	}
	return merges, nil
}

// linkChanges gives the adopted changes to single rows their results' new ids, by which a withdrawal
// outlasts a change of the row. That row may arrive later: with another attempt, or with a merge run.
func (w *writer) linkChanges(ctx context.Context, runID int64) error {
	known, err := w.tx.Changes(ctx, runID)
	if err != nil || !slices.ContainsFunc(known, func(c domain.Change) bool { return c.RunID == runID && c.RowDigest != "" && c.ResultID == 0 }) {
		return err
	}
	ids, err := w.tx.IDsByPlace(ctx, runID)
	if err != nil {
		return err
	}
	attempts, err := w.loadAttempts(ctx, runID)
	if err != nil {
		return err
	}
	byDigest := map[string]int64{}
	for _, attempt := range attempts {
		for _, a := range attempt.Artifacts {
			if a.State == nil {
				continue
			}
			for _, c := range a.State.Changes {
				if id, arrived := ids[domain.Source(c.Row)]; arrived {
					byDigest[c.RowDigest] = id
				}
			}
		}
	}
	if err := w.tx.LinkChanges(ctx, runID, byDigest); err != nil {
		return err
	}
	return w.settle(ctx, runID)
}
