package pull

import (
	"regexp"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
)

// uncovered returns the per-job uploads of a run's only attempt that its merged
// files are not proven to contain. A sweep has hundreds, at one request each.
func uncovered(uploads []*upload) []*upload {
	var benchmarkJobs, evalJobs []*upload
	var benchmarks, evals merged
	for _, u := range uploads {
		switch isEval := strings.HasPrefix(u.Name, "eval_"); {
		case decode.IsPerJob(u.Name) && isEval:
			evalJobs = append(evalJobs, u)
		case decode.IsPerJob(u.Name):
			benchmarkJobs = append(benchmarkJobs, u)
		case isEval:
			evals.add(u)
		case strings.HasPrefix(u.Name, "results_"):
			benchmarks.add(u)
		}
	}
	if benchmarks.containsAll(benchmarkJobs) {
		benchmarkJobs = nil
	}
	if evals.isUnambiguous() {
		evalJobs = slices.DeleteFunc(evalJobs, evals.containsEval)
	}
	return slices.Concat(benchmarkJobs, evalJobs)
}

// merged is the rows that the producer's collector gathered from per-job uploads.
type merged struct {
	rows    []*decode.Row
	uploads []*upload
}

func (m *merged) add(u *upload) {
	m.uploads = append(m.uploads, u)
	for _, a := range u.contents {
		m.rows = append(m.rows, a.Rows...)
	}
}

func (m *merged) postdates(job *upload) bool {
	return !slices.ContainsFunc(m.uploads, func(u *upload) bool { return job.CreatedAt.After(u.CreatedAt) })
}

// isUnambiguous is false when a row is unreadable, or two disagree about one result: only the jobs' own uploads can settle that.
func (m *merged) isUnambiguous() bool {
	seen := map[domain.Identity]*domain.Result{}
	for _, row := range m.rows {
		if row.Outcome == domain.Rejected {
			return false
		}
		var id domain.Identity
		switch {
		case row.Point != nil:
			id = row.Point.Identity()
		case row.Eval != nil:
			id = row.Eval.Identity()
		default:
			continue
		}
		id.Config.Model, _ = catalog.Builtin().Model(row.Prefix, row.Checkpoint)
		id.Config.Hardware = catalog.HardwareStem(row.Result().Runner)
		if other := seen[id]; other != nil && !other.Metrics.SameValues(row.Result().Metrics) {
			return false
		}
		seen[id] = row.Result()
	}
	return len(m.rows) > 0
}

var concsInName = regexp.MustCompile(`_conc(\d+(?:x\d+)*)_`)

// containsAll counts. Every merged row comes from some job, so if there are as
// many rows as the jobs can have made, none is missing. A single-node job makes
// one row, and a multi-node job one for each concurrency in its name.
func (m *merged) containsAll(jobs []*upload) bool {
	if !m.isUnambiguous() || slices.ContainsFunc(jobs, func(job *upload) bool { return !m.postdates(job) }) {
		return false
	}
	if !slices.ContainsFunc(m.rows, func(row *decode.Row) bool {
		return row.Point == nil || row.Point.Config.Multinode || row.Point.Config.Disagg
	}) {
		return len(m.rows) == len(jobs)
	}
	planned := 0
	for _, job := range jobs {
		lists := concsInName.FindAllStringSubmatch(job.Name, -1)
		if lists == nil {
			return false
		}
		planned += strings.Count(lists[len(lists)-1][1], "x") + 1
	}
	return len(m.rows) == planned
}

// pipelined matches the parallelism that only a job's own metadata gives.
var pipelined = regexp.MustCompile(`[_-](pp|dcp|pcp)([2-9]|1\d)`)

var ofBatch = regexp.MustCompile(`_conc\d+(_\d+)?\.json$`)

// containsEval holds for a job that an aggregate row names as its source, unless the job's metadata could say more.
func (m *merged) containsEval(job *upload) bool {
	named := false
	for _, row := range m.rows {
		if strings.HasPrefix(row.JobFile, job.Name+"/") {
			if row.Eval == nil || row.Eval.Config.Multinode || row.Aggregated != nil {
				return false
			}
			// Only the job knows the rest of its batch, and the size of a task that the catalog lacks.
			if ofBatch.MatchString(row.JobFile) || catalog.Questions(row.Eval.Task) == 0 {
				return false
			}
			named = true
		}
	}
	return named && m.postdates(job) && !pipelined.MatchString(job.Name)
}
