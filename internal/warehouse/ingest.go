package warehouse

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/decode/incumbent"
	"github.com/inferencex/ixw/internal/decode/runstate"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// unknownConclusion keeps a run that came without its record in the routes that need some conclusion.
const unknownConclusion = "unknown"

// A Submission is one attempt, decoded and compressed, ready to be stored.
type Submission struct {
	// Relink, if set, is why the attempt names another source than before. It goes on the run's record.
	Relink string

	record    domain.Record
	artifacts []*decode.Artifact
	blobs     []store.Blob
	state     *runstate.State // nil without a usable state.json
}

// Prepare compresses an attempt's files. It needs no database, so several can run at once.
func Prepare(record domain.Record, artifacts []*decode.Artifact) *Submission {
	s := &Submission{record: record, artifacts: artifacts}
	s.unpackState()
	for _, a := range s.artifacts {
		for _, file := range a.Files {
			s.blobs = append(s.blobs, store.Pack(file))
		}
	}
	return s
}

// StandIn returns a record for results that came without one. With a zero
// date, the attempt keeps the date that it has, or else gets the present.
func StandIn(runID int64, attempt int, name string, date time.Time) domain.Record {
	return domain.Record{RunID: runID, Attempt: attempt, Name: name, Progress: "completed",
		Conclusion: unknownConclusion, CreatedAt: date, StartedAt: date, StandIn: true}
}

// An Ingested is an attempt as it stands after an ingest.
type Ingested struct {
	Run     *domain.Run
	Attempt *domain.Attempt
	// Unchanged means that the warehouse had all of it already.
	Unchanged bool
	// SourceMissing marks a merge run whose pinned attempt has not arrived.
	SourceMissing bool
	// Ignored says which artifacts did not replace the stored ones of their name, and why.
	Ignored []domain.Problem
}

// Ingest stores one attempt in one transaction. With publish, which needs only
// By and Reason, an unofficial run becomes official under its own date.
//
// It reports on the attempt and, for a merge run that carries its source's
// results, on the source's attempt too. The note of an erasure gets no report.
func Ingest(ctx context.Context, s *store.Store, sub *Submission, publish *domain.Change) ([]Ingested, error) {
	var results [][]Ingested
	err := write(ctx, s, func(w *writer) (err error) {
		results, err = w.ingest(ctx, []*Submission{sub}, publish)
		return err
	})
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

// A saved submission is on record, and not yet derived.
type saved struct {
	*Submission
	changed bool
	ignored []domain.Problem
}

// ingest stores attempts of one run, and derives it once. One that has a state comes alone.
func (w *writer) ingest(ctx context.Context, subs []*Submission, publish *domain.Change) ([][]Ingested, error) {
	if state := subs[0].state; state != nil && state.Erasure != nil {
		return [][]Ingested{nil}, w.adoptErasure(ctx, subs[0].record.RunID, *state.Erasure)
	}
	attempts := make([]saved, len(subs))
	for i, sub := range subs {
		var err error
		attempts[i], err = w.save(ctx, sub)
		if err != nil {
			return nil, err
		}
	}
	if slices.ContainsFunc(attempts, func(a saved) bool { return a.changed }) {
		conflicts, err := w.settleSubmitted(ctx, subs[0])
		if err != nil {
			return nil, err
		}
		attempts[0].ignored = append(attempts[0].ignored, conflicts...)
	}
	results := make([][]Ingested, len(subs))
	for i, attempt := range attempts {
		var err error
		results[i], err = w.conclude(ctx, attempt, publish)
		if err != nil {
			return nil, err
		}
	}
	return results, nil
}

func (w *writer) save(ctx context.Context, sub *Submission) (saved, error) {
	var artifacts []domain.Artifact
	for _, a := range sub.artifacts {
		w.decoded[artifactPlace{attempt: sub.record.Attempt, name: a.Name}] = a
		artifacts = append(artifacts, a.Artifact)
	}
	changed, ignored, err := w.saveAttempt(ctx, sub.record, artifacts, sub.blobs)
	return saved{Submission: sub, changed: changed, ignored: ignored}, err
}

func (w *writer) settleSubmitted(ctx context.Context, sub *Submission) (conflicts []domain.Problem, err error) {
	if sub.state == nil {
		return nil, w.settle(ctx, sub.record.RunID)
	}
	return w.adoptState(ctx, sub.record.RunID, sub.state)
}

// conclude does what follows from an attempt once its run is derived, and reports on it.
func (w *writer) conclude(ctx context.Context, a saved, publish *domain.Change) ([]Ingested, error) {
	if a.changed && a.Relink != "" {
		relink := domain.Change{RunID: a.record.RunID, Action: domain.Relink, By: domain.Self, Reason: a.Relink, At: now()}
		if err := w.tx.AddChange(ctx, relink); err != nil {
			return nil, err
		}
	}
	if a.changed {
		if err := w.agreeWithImport(ctx, a.Submission); err != nil {
			return nil, err
		}
	}
	if publish != nil {
		published, err := w.publishOnce(ctx, a.record.RunID, *publish)
		if err != nil {
			return nil, err
		}
		a.changed = a.changed || published
	}
	results, err := w.report(ctx, a.Submission, !a.changed)
	results[0].Ignored = a.ignored
	return results, err
}

// saveAttempt stores whatever is news in a record and its artifacts.
func (w *writer) saveAttempt(ctx context.Context, record domain.Record, artifacts []domain.Artifact, blobs []store.Blob) (changed bool, ignored []domain.Problem, err error) {
	attempts, err := w.tx.StoredAttempts(ctx, record.RunID)
	if err == nil && len(attempts) == 0 {
		err = w.tx.RefuseErased(ctx, record.RunID)
	}
	if err != nil {
		return false, nil, err
	}
	stored := &store.StoredAttempt{}
	i := slices.IndexFunc(attempts, func(a *store.StoredAttempt) bool { return a.Record.Attempt == record.Attempt })
	if i >= 0 {
		stored = attempts[i]
	}
	undated := record.CreatedAt.IsZero()
	if undated && len(attempts) > 0 { // A re-run keeps its run's date.
		record.CreatedAt, record.StartedAt = attempts[0].Record.CreatedAt, attempts[0].Record.StartedAt
	} else if undated {
		record.CreatedAt, record.StartedAt = now(), now()
	}
	// What the incumbent says of an attempt is better than any other stand-in.
	outranked := record.StandIn && hasImport(stored.Artifacts) && !hasImport(artifacts)
	if changed = i < 0 || !undated && !outranked && record.Replaces(stored.Record); changed {
		if err := w.tx.SaveRecord(ctx, record); err != nil {
			return false, nil, err
		}
	}
	artifacts, ignored = news(artifacts, stored.Artifacts, !stored.Record.StandIn && !record.StandIn && record.Predates(stored.Record))
	if len(artifacts) == 0 {
		return changed, ignored, nil
	}
	w.newArtifacts = true
	return true, ignored, w.tx.SaveArtifacts(ctx, record.RunID, record.Attempt, artifacts, blobs)
}

func hasImport(artifacts []domain.Artifact) bool {
	return slices.ContainsFunc(artifacts, func(a domain.Artifact) bool { return a.Name == incumbent.File })
}

// news returns the artifacts to store. An outdated download may fill gaps but
// undoes nothing, and what cannot be read never replaces what could.
func news(artifacts, stored []domain.Artifact, outdated bool) (fresh []domain.Artifact, ignored []domain.Problem) {
	existing := map[string]domain.Artifact{}
	for _, a := range stored {
		existing[a.Name] = a
	}
	for _, a := range artifacts {
		switch old, exists := existing[a.Name]; {
		case !exists:
			fresh = append(fresh, a)
		case a.SameFiles(old), wasConverted(a, old, existing[decode.Originals]):
		case decode.IsLost(a) && !decode.IsLost(old):
			ignored = append(ignored, domain.Problem{File: a.Name, Outcome: domain.Rejected, Reason: "cannot be read, so the stored copy stays"})
		case !outdated || decode.IsLost(old):
			fresh = append(fresh, a)
		case a.Name != decode.RunFile:
			ignored = append(ignored, domain.Problem{File: a.Name, Outcome: domain.Superseded, Reason: "the stored copy is from later in the attempt, and stays"})
		}
	}
	return fresh, ignored
}

// publishOnce leaves a withdrawn run withdrawn: a repeated ingest never undoes an operator's decision.
func (w *writer) publishOnce(ctx context.Context, runID int64, c domain.Change) (bool, error) {
	run, err := w.tx.Run(ctx, runID)
	if err != nil || run.Status != domain.Unofficial {
		return false, err
	}
	c.RunID, c.Action = runID, domain.Publish
	return true, w.apply(ctx, c)
}

func (w *writer) report(ctx context.Context, sub *Submission, unchanged bool) ([]Ingested, error) {
	own, err := w.ingested(ctx, sub.record.RunID, sub.record.Attempt, unchanged)
	if err != nil || own.Run.Reuses.RunID == 0 {
		return []Ingested{own}, err
	}
	source, err := w.ingested(ctx, own.Run.Reuses.RunID, own.Run.Reuses.Attempt, unchanged)
	if own.SourceMissing = errors.Is(err, domain.ErrNotFound); own.SourceMissing {
		return []Ingested{own}, nil
	}
	if slices.ContainsFunc(sub.artifacts, func(a *decode.Artifact) bool { return a.HasResults }) {
		return []Ingested{own, source}, err
	}
	return []Ingested{own}, err
}

func (w *writer) ingested(ctx context.Context, runID int64, number int, unchanged bool) (Ingested, error) {
	run, err := w.tx.Run(ctx, runID)
	if err != nil {
		return Ingested{}, err
	}
	attempt, err := w.tx.Attempt(ctx, runID, number)
	if err != nil {
		return Ingested{}, fmt.Errorf("reporting on the ingest: %w", err)
	}
	return Ingested{Run: run, Attempt: attempt, Unchanged: unchanged}, nil
}
