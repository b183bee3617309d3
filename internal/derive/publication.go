package derive

import (
	"cmp"
	"slices"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
)

// A Merge is a merge run that names the run as its source.
type Merge struct {
	Run *domain.Run
	// Carried holds the source's artifacts that came with it.
	Carried []*decode.Artifact
}

// Carried returns what an official merge run holds on its source's behalf.
func Carried(attempts []Attempt, changes []domain.Change) []*decode.Artifact {
	views := buildViews(attempts, foldChanges(changes))
	read, _ := attemptToRead(views, nil, true)
	return carriedBy(views, read)
}

func carriedBy(views []*view, read *view) (carried []*decode.Artifact) {
	source := read.reuse().RunID
	for _, v := range views {
		for _, a := range v.own {
			if source != 0 && v.reuse().RunID == source && slices.Contains(read.visible, a) && !decode.DescribesRun(a.Name) {
				carried = append(carried, a)
			}
		}
	}
	// Without results, the configs are those of the merge's own commit.
	if !slices.ContainsFunc(carried, hasResults) {
		return slices.DeleteFunc(carried, func(a *decode.Artifact) bool { return a.Name != decode.ImagesFile })
	}
	return carried
}

func hasResults(a *decode.Artifact) bool { return a.HasResults }

// withCarried adds the merges' artifacts to the attempts that they pin. An
// attempt's own artifact beats a carried one of the same name.
func withCarried(attempts []Attempt, merges []Merge) []Attempt {
	attempts = slices.Clone(attempts)
	for _, m := range merges {
		i := slices.IndexFunc(attempts, func(a Attempt) bool { return a.Record.Attempt == m.Run.Reuses.Attempt })
		if i < 0 {
			continue
		}
		artifacts := slices.Clone(attempts[i].Artifacts)
		for _, carried := range m.Carried {
			switch j := slices.IndexFunc(artifacts, func(a *decode.Artifact) bool { return a.Name == carried.Name }); {
			case j < 0:
				artifacts = append(artifacts, carried)
			case decode.IsLost(artifacts[j].Artifact):
				artifacts[j] = carried
			}
		}
		attempts[i].Artifacts = artifacts
	}
	return attempts
}

// publishingMerge returns the merge run that an operator named, or else the
// first whose pinned attempt has arrived: a sweep becomes official once.
func publishingMerge(merges []Merge, views []*view, s state) (chosen *domain.Run) {
	for _, m := range merges {
		arrived := slices.ContainsFunc(views, func(v *view) bool { return v.number() == m.Run.Reuses.Attempt && !v.record.Partial })
		if arrived && m.Run.Status == domain.Official && (chosen == nil || m.Run.RunID == s.namedMerge) {
			chosen = m.Run
		}
	}
	return chosen
}

// attemptToRead returns the newest attempt that is not withdrawn and not later
// than a merge's pin, and for a published run one that was pulled whole if there
// is any. With none, the run is still shown through its newest.
func attemptToRead(views []*view, merge *domain.Run, published bool) (read *view, usable bool) {
	for _, v := range slices.Backward(views) {
		if v.withdrawn || merge != nil && v.number() > merge.Reuses.Attempt {
			continue
		}
		if !published || !v.record.Partial {
			return v, true
		}
		read = cmp.Or(read, v)
	}
	return cmp.Or(read, views[len(views)-1]), read != nil
}

// describeRun takes results, attempt, commit and link from the run itself, and
// its day, rank and changelog from whatever published it.
func describeRun(read *view, usable bool, s state, merge *domain.Run) *domain.Run {
	run := &domain.Run{Record: read.record, AttemptID: read.id, Status: domain.Unofficial,
		DatedAt: read.record.CreatedAt, RankedAt: read.record.StartedAt, Changelog: read.changelog()}
	if merge != nil {
		run.Status, run.MergeRunID, run.DatedAt, run.RankedAt = domain.Official, merge.RunID, merge.DatedAt, merge.RankedAt
		run.Changelog, run.PR = cmp.Or(merge.Changelog, run.Changelog), cmp.Or(merge.Reuses.PR, run.PR)
		run.Conclusion = cmp.Or(run.Conclusion, merge.Conclusion) // The dashboard offers only runs that have one.
	}
	if s.publication != nil && !s.publication.Date.IsZero() {
		run.DatedAt, run.RankedAt = s.publication.Date, s.publication.Date
	}
	if s.withdrawn || !usable {
		run.Status = domain.Withdrawn
	}
	run.PR = cmp.Or(run.PR, run.Changelog.PR())
	run.AppendOnly, run.EvalsOnly = run.Changelog.AppendOnly(), run.Changelog.EvalsOnly()
	return run
}

// linkMergeRun follows an official run's pointer to the sweep that it reuses.
// Results that it carries are that sweep's, so they are set aside.
func linkMergeRun(run *domain.Run, views []*view, read *view, mended domain.Reuse) (carriesResults bool) {
	carriesResults = mended.RunID == 0 && slices.ContainsFunc(carriedBy(views, read), hasResults)
	run.Reuses = cmp.Or(mended, read.reuse())
	run.PR = cmp.Or(run.Reuses.PR, run.PR)
	if run.Reuses.RunID == 0 {
		run.MissingSource = read.missingSource()
	}
	if searched := read.last(func(a *decode.Artifact) bool { return a.Search.Doubt != "" }); searched != nil && mended.RunID == 0 {
		run.SourceDoubt = searched.Search.Doubt
	}
	for _, v := range views {
		if v.reuse().RunID != 0 {
			measured := func(a *decode.Artifact) bool { return a.HasResults || len(a.Jobs) > 0 }
			v.own, v.visible = slices.DeleteFunc(slices.Clone(v.own), measured), slices.DeleteFunc(slices.Clone(v.visible), measured)
		}
	}
	return carriesResults
}

// missingSource recognises a merge run by its success with a changelog and no work of its own.
func (v *view) missingSource() string {
	if a := v.last(func(a *decode.Artifact) bool { return a.Search.NoSource != "" }); a != nil {
		return a.Search.NoSource
	}
	worked := v.last(func(a *decode.Artifact) bool { return a.HasResults || len(a.Jobs) > 0 }) != nil
	if v.record.IsPushToMain() && v.record.Conclusion == "success" && v.changelog() != nil && !worked {
		return "it has a changelog and no results, and does not name a source"
	}
	return ""
}

// tenures says when each attempt of an official run was the published one. A
// re-run takes over as it starts, while a merge publishes one attempt for good.
func tenures(run *domain.Run, views []*view, read *view) []domain.Tenure {
	var all []domain.Tenure
	since := run.DatedAt
	for _, v := range views {
		if run.MergeRunID != 0 || v.withdrawn || v.record.Partial || v.number() > read.number() {
			continue
		}
		if n := len(all); n > 0 && v.record.StartedAt.After(since) {
			since = v.record.StartedAt
			all[n-1].Until = since
		} else if n > 0 {
			all = all[:n-1]
		}
		rankedAt := run.RankedAt
		if run.DatedAt.Equal(v.record.CreatedAt) && v != read {
			rankedAt = v.record.StartedAt
		}
		all = append(all, domain.Tenure{Attempt: v.number(), Since: since, RankedAt: rankedAt})
	}
	if len(all) == 0 || all[len(all)-1].Attempt != read.number() {
		return []domain.Tenure{{Attempt: read.number(), Since: run.DatedAt, RankedAt: run.RankedAt}}
	}
	return all
}
