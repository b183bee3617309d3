// Package derive computes everything that the warehouse serves about one run
// from everything that it has been told about that run.
//
// It is a pure function of stored input, and every write goes through it. That
// is why the order of ingestion cannot matter, and why a withdrawal, a new
// catalog entry or a decoder fix needs no code of its own to take effect.
package derive

import (
	"slices"

	"github.com/inferencex/ixw/internal/catalog"
	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
)

// Input is all that is known about a run.
type Input struct {
	Attempts []Attempt                // at least one, ascending
	Changes  []domain.Change          // oldest first
	Digests  map[string]domain.Digest // recorded by operators, by canonical image reference
	Merges   []*domain.Run            // the standing merge runs that name this run as their source
	// Mended is the source that an operator named for this run, if it is a merge run.
	Mended  domain.Reuse
	Catalog *catalog.Catalog

	// The results stored so far, whose ids carry over.
	Points []*domain.Point
	Evals  []*domain.Eval
	// SameArtifacts promises that each stored result's file and row still hold that measurement.
	SameArtifacts bool
}

// An Attempt is one try's record and its own artifacts, sorted by name.
type Attempt struct {
	ID        int64
	Record    domain.Record
	Artifacts []*decode.Artifact
}

// Output is what the store keeps of a run. New results have ID 0.
type Output struct {
	Run      *domain.Run
	Attempts []domain.Attempt
	Points   []*domain.Point // sorted
	Evals    []*domain.Eval  // sorted
	Jobs     []domain.JobCount
	// Lent holds the artifacts that a merge run carries for its source.
	Lent []domain.Artifact
}

// Run derives a run.
func Run(in Input) Output {
	state := foldChanges(in.Changes)
	views := buildViews(in.Attempts, state)
	merge := latestMerge(in.Merges, views)
	read, usable := attemptToRead(views, merge)

	out := Output{Run: describeRun(read, usable, state, merge)}
	if in.Mended.RunID != 0 || state.publication != nil || read.record.OfficialByItself() {
		out.Lent = linkMergeRun(out.Run, views, read, in.Mended)
		if out.Run.Status == domain.Unofficial {
			out.Run.Status = domain.Official
		}
	}

	for _, v := range views {
		v.prepare(views, in.Catalog, merge)
	}
	points := choose(views, claimPoints(views, in))
	out.Points = resultsOf(points, func(c *claim) *domain.Point { return c.point }, (*domain.Point).Compare)
	evals := choose(views, claimEvals(views, in.Catalog, out.Points))
	out.Evals = resultsOf(evals, func(c *claim) *domain.Eval { return c.eval }, (*domain.Eval).Compare)

	all := slices.Concat(points, evals)
	keepIDs(all, in)
	for _, c := range all {
		c.result.Run, c.result.Withdrawn = out.Run, state.withdraws(c)
		if counted := !c.result.Withdrawn && slices.Contains(c.result.VisibleIn, read.number()); counted && c.point != nil {
			out.Run.Points++
		} else if counted {
			out.Run.Evals++
		}
	}
	flagOutliers(out.Points, views, read)

	for _, v := range views {
		if jobs := v.countJobs(in.Catalog); v == read {
			out.Jobs = jobs
		}
		out.Attempts = append(out.Attempts, v.attempt(in.Catalog))
	}
	return out
}

func resultsOf[T any](claims []*claim, pick func(*claim) T, compare func(a, b T) int) []T {
	results := make([]T, len(claims))
	for i, c := range claims {
		results[i] = pick(c)
	}
	slices.SortFunc(results, compare)
	return results
}
