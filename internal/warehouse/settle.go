// Package warehouse holds the writes. Each one records a new fact, then
// derives the runs that it touches afresh, in one transaction.
package warehouse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/derive"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/store"
)

// A writer is one transaction's work.
type writer struct {
	tx      *store.Tx
	catalog *catalog.Catalog
	// decoded spares reading back the artifacts that this write brought along.
	decoded map[artifactPlace]*decode.Artifact
	// newArtifacts is set once a stored row's file may have been replaced.
	newArtifacts bool
}

type artifactPlace struct {
	attempt int
	name    string
}

func write(ctx context.Context, s *store.Store, work func(*writer) error) error {
	return s.Write(ctx, func(tx *store.Tx) error {
		names, err := tx.Catalog(ctx)
		if err != nil {
			return err
		}
		return work(&writer{tx: tx, catalog: names, decoded: map[artifactPlace]*decode.Artifact{}})
	})
}

// settle derives a run and, if it is or was a merge run, its source.
func (w *writer) settle(ctx context.Context, runID int64) error {
	previous, out, err := w.deriveRun(ctx, runID)
	if err != nil {
		return err
	}
	if out.CarriesResults {
		_, _, err := w.saveAttempt(ctx, sourceStandIn(out.Run), nil, nil)
		if errors.Is(err, domain.ErrErased) {
			err = w.dropCarried(ctx, runID)
		}
		if err != nil {
			return err
		}
	}
	sources := []int64{out.Run.Reuses.RunID}
	if previous != nil {
		sources = slices.Compact(append(sources, previous.Reuses.RunID))
	}
	for _, id := range sources {
		if id == 0 {
			continue
		}
		// A source that has not arrived finds its merge run when it does.
		if _, _, err := w.deriveRun(ctx, id); err != nil && !errors.Is(err, domain.ErrNotFound) {
			return err
		}
	}
	return nil
}

// sourceStandIn describes a reused sweep from what its merge run says of it.
func sourceStandIn(merge *domain.Run) domain.Record {
	source := merge.Reuses
	url, _, _ := strings.Cut(source.URL, "/attempts/")
	if base, isRunURL := strings.CutSuffix(merge.URL, "/"+strconv.FormatInt(merge.RunID, 10)); isRunURL {
		url = cmp.Or(url, base+"/"+strconv.FormatInt(source.RunID, 10))
	}
	return domain.Record{RunID: source.RunID, Attempt: source.Attempt, Name: merge.Name, Progress: "completed",
		Conclusion: cmp.Or(merge.Conclusion, unknownConclusion), HeadSHA: source.HeadSHA, URL: url, PR: source.PR,
		CreatedAt: merge.CreatedAt, StartedAt: merge.StartedAt, UpdatedAt: merge.CreatedAt, StandIn: true}
}

// deriveRun derives a second time if storing the run has changed which traces its points have, as when they
// are new, restored or withdrawn. Traces find their points only among the stored ones.
func (w *writer) deriveRun(ctx context.Context, runID int64) (previous *domain.Run, out derive.Output, err error) {
	previous, in, out, err := w.deriveOnce(ctx, runID)
	if err != nil {
		return nil, out, err
	}
	traced, err := traceMetrics(ctx, &w.tx.Snapshot, runID, out.Points)
	if err == nil && !maps.EqualFunc(traced, in.TraceMetrics, domain.Metrics.SameValues) {
		_, _, out, err = w.deriveOnce(ctx, runID)
	}
	return previous, out, err
}

func (w *writer) deriveOnce(ctx context.Context, runID int64) (previous *domain.Run, in derive.Input, out derive.Output, err error) {
	in, err = w.loadInput(ctx, runID)
	if err != nil {
		return nil, in, out, err
	}
	previous, err = loadStored(ctx, &w.tx.Snapshot, runID, &in)
	if err != nil {
		return nil, in, out, err
	}
	out = derive.Run(in)
	if err := w.tx.Replace(ctx, previous, out.Derived); err != nil {
		return nil, in, out, err
	}
	before, after := domain.Results(in.Points, in.Evals), domain.Results(out.Points, out.Evals)
	return previous, in, out, w.tx.RelinkAttachments(ctx, runID, before, after)
}

// loadStored adds what is stored of a run to its input, and returns the run. That is nil for a new one.
func loadStored(ctx context.Context, s *store.Snapshot, runID int64, in *derive.Input) (*domain.Run, error) {
	run, err := s.Run(ctx, runID)
	if errors.Is(err, domain.ErrNotFound) {
		return nil, nil
	}
	if err == nil {
		in.Points, in.Evals, err = s.AllResults(ctx, runID)
	}
	if err == nil {
		in.TraceMetrics, err = traceMetrics(ctx, s, runID, in.Points)
	}
	return run, err
}

func (w *writer) loadInput(ctx context.Context, runID int64) (in derive.Input, err error) {
	in = derive.Input{Catalog: w.catalog, SameArtifacts: !w.newArtifacts}
	if in.Attempts, err = w.loadAttempts(ctx, runID); err != nil {
		return in, err
	}
	if in.Digests, err = w.tx.Digests(ctx, runID); err != nil {
		return in, err
	}
	if in.Merges, err = w.loadMerges(ctx, runID); err != nil {
		return in, err
	}
	changes, err := w.tx.Changes(ctx, runID)
	for _, c := range changes {
		if c.RunID == runID {
			in.Changes = append(in.Changes, c)
		} else {
			in.Mended = domain.Reuse{RunID: c.RunID, Attempt: max(c.Attempt, 1)}
		}
	}
	return in, err
}

func (w *writer) loadMerges(ctx context.Context, runID int64) ([]derive.Merge, error) {
	runs, err := w.tx.MergesOf(ctx, runID)
	merges := make([]derive.Merge, len(runs))
	for i, run := range runs {
		attempts, err := w.loadAttempts(ctx, run.RunID)
		if err != nil {
			return nil, err
		}
		changes, err := w.tx.Changes(ctx, run.RunID)
		if err != nil {
			return nil, err
		}
		merges[i].Run = run
		// A source that an operator named instead is not the one that these artifacts belong to.
		if !slices.ContainsFunc(changes, func(c domain.Change) bool { return c.RunID != run.RunID }) {
			merges[i].Carried = derive.Carried(attempts, changes)
		}
	}
	return merges, err
}

func (w *writer) loadAttempts(ctx context.Context, runID int64) ([]derive.Attempt, error) {
	stored, err := w.tx.StoredAttempts(ctx, runID)
	if err != nil {
		return nil, err
	}
	if len(stored) == 0 {
		return nil, domain.NotFoundf("run %d is not in the warehouse", runID)
	}
	attempts := make([]derive.Attempt, len(stored))
	for i, a := range stored {
		attempts[i] = derive.Attempt{ID: a.ID, Record: a.Record}
		unread := slices.DeleteFunc(slices.Clone(a.Artifacts), func(artifact domain.Artifact) bool { return w.recall(a.Record.Attempt, artifact) != nil })
		if err := w.tx.LoadFiles(ctx, unread); err != nil {
			return nil, fmt.Errorf("run %d attempt %d: %w", runID, a.Record.Attempt, err)
		}
		for _, artifact := range a.Artifacts {
			decoded := w.recall(a.Record.Attempt, artifact)
			if decoded == nil {
				decoded = decode.Read(artifact)
			}
			// A copy, since derive tells the artifacts of two attempts apart by address.
			decoded = new(*decoded)
			decoded.UploadedAt = artifact.UploadedAt
			attempts[i].Artifacts = append(attempts[i].Artifacts, decoded)
		}
	}
	return attempts, nil
}

func (w *writer) recall(attempt int, artifact domain.Artifact) *decode.Artifact {
	known := w.decoded[artifactPlace{attempt: attempt, name: artifact.Name}]
	if known != nil && known.SameFiles(artifact) {
		return known
	}
	return nil
}

func now() time.Time { return time.Now().UTC().Truncate(time.Second) }
