package derive

import (
	"cmp"
	"maps"
	"slices"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/decode/recipe"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
)

// A view is a run as one attempt sees it.
type view struct {
	id        int64
	record    domain.Record
	withdrawn bool
	own       []*decode.Artifact
	// visible adds the artifacts of earlier, unwithdrawn attempts whose name is not repeated. Oldest first.
	visible []*decode.Artifact
	// uploadedBy gives, for each own artifact, the first attempt to have had it. A download of a
	// later attempt includes the earlier ones' artifacts, which are no newer for that.
	uploadedBy map[*decode.Artifact]int

	// context is visible, after the artifacts of all other unwithdrawn attempts.
	// Attempts share a commit, so any of them can supply configs and digests.
	context []*decode.Artifact
	keys    *recipe.Matcher
	report  domain.Report
	unknown map[domain.UnknownName]int
	mixed   int // rows that rejectMixed has taken out
}

func (v *view) number() int { return v.record.Attempt }

func buildViews(attempts []Attempt, s state) []*view {
	var views []*view
	var inherited []*decode.Artifact
	type upload struct {
		artifact *decode.Artifact
		attempt  int
	}
	uploads := map[string][]upload{} // by name, oldest first
	for _, a := range attempts {
		v := &view{id: a.ID, record: fillStandIn(a.Record, attempts), withdrawn: s.withdrawnAttempts[a.Record.Attempt],
			own: slices.Clone(a.Artifacts), uploadedBy: map[*decode.Artifact]int{}, unknown: map[domain.UnknownName]int{}}
		slices.SortFunc(v.own, func(a, b *decode.Artifact) int {
			return cmp.Or(domain.CompareBool(isImported(b), isImported(a)), a.UploadedAt.Compare(b.UploadedAt), cmp.Compare(a.Name, b.Name))
		})
		repeated := map[string]bool{}
		for _, artifact := range v.own {
			repeated[artifact.Name] = !decode.IsLost(artifact.Artifact) // What could not be read replaces nothing.
			uploads[artifact.Name] = append(uploads[artifact.Name], upload{artifact, v.number()})
			named := uploads[artifact.Name]
			first := slices.IndexFunc(named, func(u upload) bool { return u.artifact.SameFiles(artifact.Artifact) })
			v.uploadedBy[artifact] = named[first].attempt
		}
		v.visible = slices.DeleteFunc(slices.Clone(inherited), func(old *decode.Artifact) bool { return repeated[old.Name] })
		v.visible = append(v.visible, v.own...)
		if !v.withdrawn {
			inherited = v.visible
		}
		views = append(views, v)
	}
	return views
}

// fillStandIn prefers what GitHub said of another attempt, since attempts
// share their run's workflow, branch, commit and creation time.
func fillStandIn(record domain.Record, attempts []Attempt) domain.Record {
	if !record.StandIn {
		return record
	}
	for _, other := range slices.Backward(attempts) {
		if filled := other.Record; !filled.StandIn {
			filled.Attempt, filled.Progress, filled.Conclusion, filled.Partial = record.Attempt, record.Progress, record.Conclusion, false
			return filled
		}
	}
	return record
}

func lastOf(artifacts []*decode.Artifact, has func(*decode.Artifact) bool) *decode.Artifact {
	for _, a := range slices.Backward(artifacts) {
		if has(a) {
			return a
		}
	}
	return nil
}

// last returns the newest visible artifact that has something, or nil.
func (v *view) last(has func(*decode.Artifact) bool) *decode.Artifact { return lastOf(v.visible, has) }

// changelogIn prefers the producer's own, since the incumbent keeps only the last entry.
func changelogIn(artifacts []*decode.Artifact) (newest *domain.Changelog) {
	for _, a := range slices.Backward(artifacts) {
		if a.Changelog != nil && !isImported(a) {
			return a.Changelog
		}
		newest = cmp.Or(newest, a.Changelog)
	}
	return newest
}

func (v *view) changelog() *domain.Changelog { return changelogIn(v.visible) }

func (v *view) reuse() domain.Reuse {
	if a := v.last(func(a *decode.Artifact) bool { return a.Reuse.RunID != 0 }); a != nil && a.Reuse.RunID != v.record.RunID {
		return a.Reuse
	}
	return domain.Reuse{}
}

// prepare gathers what the attempt's rows are read against.
func (v *view) prepare(views []*view, names *catalog.Catalog, merge *domain.Run) {
	for _, other := range views {
		if other != v && !other.withdrawn {
			v.context = append(v.context, other.own...)
		}
	}
	v.context = append(v.context, v.visible...)

	var recipes []recipe.Recipe
	if a := lastOf(v.context, func(a *decode.Artifact) bool { return len(a.Recipes) > 0 }); a != nil {
		recipes = a.Recipes
	}
	changelog := changelogIn(v.context)
	if changelog == nil && merge != nil {
		changelog = merge.Changelog
	}
	v.keys = recipe.NewMatcher(names, recipes, changelog.ConfigKeys())
}

// countJobs adds up the clusters of each hardware. The newest file already covers all attempts so far.
func (v *view) countJobs(names *catalog.Catalog) []domain.JobCount {
	stats := v.last(func(a *decode.Artifact) bool { return len(a.Jobs) > 0 })
	if stats == nil {
		return nil
	}
	var jobs []domain.JobCount
	for _, count := range stats.Jobs {
		hardware, known := names.HardwareOf(count.Hardware)
		i := slices.IndexFunc(jobs, func(j domain.JobCount) bool { return j.Hardware == hardware })
		switch {
		case !known:
			v.unknown[domain.UnknownName{Kind: domain.HardwareName, Value: hardware}] += 0
		case i < 0:
			jobs = append(jobs, domain.JobCount{Hardware: hardware, Succeeded: count.Succeeded, Total: count.Total})
		default:
			jobs[i].Succeeded += count.Succeeded
			jobs[i].Total += count.Total
		}
	}
	return jobs
}

// attempt completes the report, once every row has its outcome.
func (v *view) attempt(names *catalog.Catalog) domain.Attempt {
	report := v.report
	for _, a := range v.own {
		report.Problems = append(report.Problems, a.Problems...)
		report.Warnings = append(report.Warnings, a.Warnings...)
	}
	unseen := v.unseenRefusals()
	report.Problems = append(report.Problems, unseen...)
	slices.SortStableFunc(report.Problems, func(a, b domain.Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Row, b.Row))
	})
	for name, rows := range v.unknown {
		name.Rows = rows
		report.Unknown = append(report.Unknown, name)
	}
	slices.SortFunc(report.Unknown, func(a, b domain.UnknownName) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Value, b.Value))
	})
	attempt := domain.Attempt{Record: v.record, Withdrawn: v.withdrawn, Changelog: v.changelog(), Thresholds: v.thresholds(names), Report: report}
	attempt.Rejections = len(unseen) + v.mixed
	refused := v.refusals()
	for _, a := range v.visible {
		attempt.Rejections += len(a.Problems)
		for _, row := range a.Rows {
			if outcome, _ := refused.outcomeOf(row); outcome == domain.Rejected {
				attempt.Rejections++
			}
		}
	}
	return attempt
}

// thresholds returns those at the run's commit, by model key.
func (v *view) thresholds(names *catalog.Catalog) *domain.Thresholds {
	a := lastOf(v.context, func(a *decode.Artifact) bool { return a.Thresholds != nil })
	if a == nil {
		return nil
	}
	t := &domain.Thresholds{Default: a.Thresholds.Default, Models: map[string]map[string]float64{}}
	for _, prefix := range slices.Sorted(maps.Keys(a.Thresholds.Models)) {
		key, _ := names.Model(prefix, "")
		t.Models[key] = a.Thresholds.Models[prefix]
	}
	return t
}
