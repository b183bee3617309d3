package derive

import (
	"cmp"
	"slices"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
)

// shortfalls lists what is amiss in the attempt's work, inherited work too. stored are the claims that have won in some attempt.
func (v *view) shortfalls(names *catalog.Catalog, claims, stored []*claim) []domain.Shortfall {
	found := v.failures(names, claims)
	if jobs, failed := v.failedJobs(); failed && jobs.Count > len(found) { // The others have been named.
		found = append(found, jobs)
	}
	found = append(found, v.failedRepeats(names, claims)...)
	for _, c := range stored {
		if c.result.Withdrawn || !slices.Contains(c.result.VisibleIn, v.number()) {
			continue
		}
		for _, doubt := range c.row.Doubts {
			found = append(found, c.locate(doubt))
		}
	}
	return found
}

// failedJobs reads the run stats. They count the jobs of all attempts, so after a re-run that succeeded they tell nothing.
func (v *view) failedJobs() (jobs domain.Shortfall, failed bool) {
	stats := v.last(func(a *decode.Artifact) bool { return len(a.Jobs) > 0 })
	if stats == nil || v.number() > 1 && v.record.Conclusion == "success" {
		return jobs, false
	}
	jobs.Kind = domain.JobsFailed
	for _, count := range stats.Jobs {
		jobs.Count += max(count.Total-count.Succeeded, 0)
		jobs.Total += count.Total
	}
	return jobs, jobs.Count > 0
}

// A ledger knows which jobs have a result or have been reported, by their work and by their file or row.
type ledger struct {
	work    map[domain.Identity]bool
	origins map[string]bool
}

// enter reports whether the work is new to the ledger.
func (l ledger) enter(work domain.Identity) bool {
	isNew := !l.work[work]
	l.work[work] = true
	l.work[anyTask(work)] = true
	return isNew
}

// anyTask stands for a job that failed before it could name its task.
func anyTask(work domain.Identity) domain.Identity {
	if work.Task == "" {
		return work
	}
	work.Task, work.Workload = "", domain.Workload{}
	return work
}

// failures names each failed or missing job once, however many files tell of it.
func (v *view) failures(names *catalog.Catalog, claims []*claim) (found []domain.Shortfall) {
	failed, jobs := v.failedRows()
	if len(failed)+len(jobs) == 0 {
		return nil
	}
	known := ledger{work: map[domain.Identity]bool{}, origins: map[string]bool{}}
	for c := range v.usable(claims) {
		known.enter(v.attempted(c.row, names).work())
	}
	for _, f := range failed {
		origin := f.row.Origin()
		isNew := !known.origins[origin]
		known.origins[origin] = true
		shortfall := domain.Shortfall{Kind: domain.BenchmarkFailed, Place: f.row.Place(), Detail: f.reason}
		if f.row.IsEval {
			shortfall.Kind = domain.EvalFailed
		}
		if tried := cmp.Or(f.row.Tried, f.row); tried.Result() != nil {
			c := v.attempted(tried, names)
			isNew = known.enter(c.work()) && isNew
			shortfall = c.locate(shortfall)
		}
		if isNew {
			found = append(found, shortfall)
		}
	}
	for _, job := range jobs {
		c := v.attempted(job.Row, names)
		missing, work := c.locate(domain.Shortfall{Kind: domain.EvalMissing}), c.work()
		missing.Concs = nil
		for _, conc := range job.Concs {
			if work.Conc = conc; known.enter(work) {
				missing.Concs = append(missing.Concs, conc)
			}
		}
		if len(missing.Concs) > 0 {
			found = append(found, missing)
		}
	}
	return found
}

// failedRepeats finds the benchmarks that failed beside a good measurement of the same point. Only a later attempt makes one good.
// After the first attempt, the producer's merged files repeat old failures, so only a load client's count.
func (v *view) failedRepeats(names *catalog.Catalog, claims []*claim) (found []domain.Shortfall) {
	failed, _ := v.failedRows()
	if len(failed) == 0 {
		return nil
	}
	measuredIn := map[domain.Identity]int{}
	for c := range v.usable(claims) {
		work := v.attempted(c.row, names).work()
		measuredIn[work] = max(measuredIn[work], v.uploadedBy[c.artifact])
	}
	places, seen := map[domain.Identity]int{}, map[string]bool{}
	for _, f := range failed {
		if f.row.IsEval || f.row.Tried == nil || seen[f.row.Origin()] || f.attempt > 1 && !f.row.OfClient {
			continue
		}
		seen[f.row.Origin()] = true
		c := v.attempted(f.row.Tried, names)
		work := c.work()
		if last, measured := measuredIn[work]; !measured || last > f.attempt {
			continue
		}
		if _, told := places[work]; !told {
			places[work] = len(found)
			found = append(found, c.locate(domain.Shortfall{Kind: domain.RepeatFailed, Detail: f.reason}))
		}
		found[places[work]].Count++
	}
	return found
}

type failedRow struct {
	row     *decode.Row
	reason  string
	attempt int // the one that uploaded it
}

// failedRows returns the visible ones, and the eval jobs that may lack results.
func (v *view) failedRows() (failed []failedRow, jobs []decode.EvalJob) {
	refused := v.refusals()
	for _, a := range v.visible {
		jobs = append(jobs, a.EvalJobs...)
		for _, row := range a.Rows {
			if outcome, reason := refused.outcomeOf(row); outcome == domain.Failed {
				failed = append(failed, failedRow{row: row, reason: reason, attempt: v.uploadedBy[a]})
			}
		}
	}
	return failed, jobs
}

// attempted makes a claim of what a row itself says, only to name its work.
func (v *view) attempted(row *decode.Row, names *catalog.Catalog) *claim {
	if row.Point != nil {
		p := new(*row.Point)
		c := newClaim(v, nil, row, &p.Result, names)
		c.point = p
		return c
	}
	e := new(*row.Eval)
	c := newClaim(v, nil, row, &e.Result, names)
	c.eval = e
	return c
}

// work is the identity without what a failed row, or one of an eval's two files, may not know.
func (c *claim) work() domain.Identity {
	if c.point != nil {
		id := c.point.Identity()
		id.Config, id.Details = id.Config.Layout(), ""
		return id
	}
	id := domain.Identity{Config: outline(c.eval.Config), Conc: c.eval.Conc, Task: c.eval.Task}
	if id.Task != "" {
		id.Workload = c.eval.Workload
	}
	return id
}

// locate says which work a shortfall is about.
func (c *claim) locate(s domain.Shortfall) domain.Shortfall {
	s.Place = c.row.Place()
	if c.result.Conc != 0 {
		s.Concs = []int{c.result.Conc}
	}
	var key domain.ConfigKey
	if p := c.point; p != nil {
		s.Curve, s.Line, key = p.Curve().Label(), p.Shape().LabelOn(p.Curve()), c.view.keys.ForPoint(p)
	} else {
		e := c.eval
		s.Curve, s.Line, s.Task, key = e.Curve().Label(), e.Shape().LabelOn(e.Curve()), e.Task, c.view.keys.ForEval(e)
	}
	s.ConfigKeys = append([]string{key.Name}, key.Candidates...)
	return s
}
