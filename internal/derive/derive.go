// Package derive computes everything that the warehouse serves about one run
// from everything that it has been told about that run.
//
// It is a pure function of stored input, and every write goes through it. That
// is why the order of ingestion cannot matter, and why a withdrawal, a new
// catalog entry or a decoder fix needs no code of its own to take effect.
package derive

import (
	"slices"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
)

// Input is all that is known about a run.
type Input struct {
	Attempts []Attempt                // at least one, ascending
	Changes  []domain.Change          // oldest first
	Digests  map[string]domain.Digest // from operators and registries, by canonical image reference
	Merges   []Merge                  // oldest first
	// Mended is the source that an operator named for this run, if it is a merge run.
	Mended  domain.Reuse
	Catalog *catalog.Catalog

	// The results stored so far, whose ids carry over.
	Points []*domain.Point
	Evals  []*domain.Eval
	// TraceMetrics are what the traces of those points add to them, by id.
	TraceMetrics map[int64]domain.Metrics
	// SameArtifacts promises that each stored result's file and row still hold that measurement.
	SameArtifacts bool
}

// An Attempt is one try's record and its own artifacts.
type Attempt struct {
	ID        int64
	Record    domain.Record
	Artifacts []*decode.Artifact
}

// Output is what the store keeps of a run, and what the writer needs to know besides.
type Output struct {
	domain.Derived
	// CarriesResults marks a merge run that brought its source's results along.
	CarriesResults bool
}

// Run derives a run.
func Run(in Input) Output {
	state := foldChanges(in.Changes)
	leftOut := findLeftOut(in.Attempts, state)
	leftOut.withdrawAttempts(state)
	views := buildViews(withCarried(in.Attempts, in.Merges), state)
	merge := publishingMerge(leftOut.laterMerges(in.Merges), views, state)
	if merge == nil {
		merge = importedPublication(views, in.Merges)
	}
	newest := views[len(views)-1].record
	published := in.Mended.RunID != 0 || state.publication != nil || newest.OfficialByItself() && !leftOut.covers(newest)
	read, usable := attemptToRead(views, merge, published)

	out := Output{Derived: domain.Derived{Run: describeRun(read, usable, state, merge)}}
	if published && !read.record.Partial {
		out.CarriesResults = linkMergeRun(out.Run, views, read, in.Mended)
		if out.Run.Status == domain.Unofficial {
			out.Run.Status = domain.Official
		}
	}
	leftOut.explain(out.Run, views, in.Merges)
	out.Tenures = tenures(out.Run, views, read)

	for _, v := range views {
		v.prepare(views, in.Catalog, merge)
	}
	pointClaims := claimPoints(views, in)
	points := choose(views, pointClaims)
	out.Points = resultsOf(points, func(c *claim) *domain.Point { return c.point }, (*domain.Point).Compare)
	evalClaims := claimEvals(views, in.Catalog, out.Points)
	evals := choose(views, evalClaims)
	out.Evals = resultsOf(evals, func(c *claim) *domain.Eval { return c.eval }, (*domain.Eval).Compare)

	stored, claims := slices.Concat(points, evals), slices.Concat(pointClaims, evalClaims)
	keepIDs(stored, in)
	for _, c := range stored {
		c.result.Run, c.result.Withdrawn = out.Run, state.withdraws(c, claims)
		if counted := !c.result.Withdrawn && slices.Contains(c.result.VisibleIn, read.number()); counted && c.point != nil {
			out.Run.Points++
		} else if counted {
			out.Run.Evals++
		}
	}
	adoptImportedValues(stored, claims)
	flagOutliers(out.Points, views, read)

	for _, v := range views {
		if jobs := v.countJobs(in.Catalog); v == read {
			out.Jobs, out.Clusters = jobs, v.countClusterJobs(in.Catalog)
		}
		attempt := v.attempt(in.Catalog)
		attempt.Shortfalls = v.shortfalls(in.Catalog, claims, stored)
		out.Attempts = append(out.Attempts, attempt)
	}
	for _, c := range stored {
		c.showRepeats()
	}
	addTraceMetrics(out.Points, in)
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

// RowDigest returns the digest of a result's row, or "" if there is none.
func (in Input) RowDigest(result *domain.Result) string {
	for _, attempt := range withCarried(in.Attempts, in.Merges) {
		for _, artifact := range attempt.Artifacts {
			for _, row := range artifact.Rows {
				if (domain.Source{Attempt: attempt.Record.Attempt, File: row.File, Row: row.Index}) != result.Source {
					continue
				}
				if result.HasImportedID() {
					return importedName(result.ID, row.Eval != nil)
				}
				return row.Digest()
			}
		}
	}
	return ""
}
