package domain

import (
	"cmp"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Status says whether a run's results are published.
type Status string

// The statuses of a run.
const (
	Official   Status = "official"
	Unofficial Status = "unofficial"
	Withdrawn  Status = "withdrawn"
)

// MaxID is the largest id that JavaScript clients can hold in a number.
const MaxID = 1<<53 - 1

// A Record is what GitHub says about one attempt of a run.
type Record struct {
	RunID      int64
	Attempt    int
	Name       string
	Workflow   string // path of the workflow file
	Event      string
	Progress   string // GitHub's "status", such as in_progress or completed
	Conclusion string
	Branch     string
	HeadSHA    string
	URL        string
	PR         int
	Fork       bool // of, or from, another repository than the home one
	CreatedAt  time.Time
	StartedAt  time.Time // zero when unknown
	UpdatedAt  time.Time // zero when unknown
	// StandIn marks a record made up from flags or from a merge run's
	// metadata. GitHub's own record replaces it, and never the reverse.
	StandIn bool
	// Partial marks an attempt pulled from GitHub while it was running. It can
	// be looked at, but is not published until it has been pulled whole.
	Partial bool
}

// Completed reports whether the attempt has ended.
func (r Record) Completed() bool { return r.Progress == "completed" }

// BeganAt returns when the attempt started or, where that is unknown, when the run was created.
func (r Record) BeganAt() time.Time {
	if r.StartedAt.IsZero() {
		return r.CreatedAt
	}
	return r.StartedAt
}

// The producer's workflows that the warehouse follows, beside its schedulers.
const (
	SweepWorkflow   = "run-sweep.yml"
	ManualWorkflow  = "e2e-tests.yml"
	MergeWorkflow   = "merge-ingest.yml"
	recoverWorkflow = "recover-reused-ingest.yml"
)

// Workflows are the file names under which the producer has measured or published results.
var Workflows = []string{SweepWorkflow, MergeWorkflow, ManualWorkflow, recoverWorkflow,
	"workflow-scheduler.yml", "full-sweep-1k1k-scheduler.yml", "full-sweep-1k8k-scheduler.yml", "full-sweep-8k1k-scheduler.yml"}

var schedulerWorkflow = regexp.MustCompile(`^(workflow|full-sweep-\d+k\d+k)-scheduler\.yml$`)

// WorkflowFile returns the file name of the run's workflow.
func (r Record) WorkflowFile() string {
	file, _, _ := strings.Cut(r.Workflow, "@")
	return path.Base(file)
}

// IsBenchmark reports whether runs of this workflow measure or publish results.
func (r Record) IsBenchmark() bool {
	file := r.WorkflowFile()
	return file == SweepWorkflow || file == ManualWorkflow || file == MergeWorkflow || file == recoverWorkflow || schedulerWorkflow.MatchString(file)
}

// IsPushToMain reports whether a merge or push started the run, which may then reuse a sweep.
func (r Record) IsPushToMain() bool {
	file := r.WorkflowFile()
	return !r.Fork && r.Branch == "main" && r.Event == "push" && (file == SweepWorkflow || file == MergeWorkflow)
}

// OfficialByItself reports whether the producer publishes such a run with no
// merge or operator involved.
func (r Record) OfficialByItself() bool {
	scheduled := schedulerWorkflow.MatchString(r.WorkflowFile()) && (r.Event == "schedule" || r.Event == "workflow_dispatch")
	return r.IsPushToMain() || scheduled && !r.Fork && r.Branch == "main"
}

// Predates reports whether r shows an attempt at an earlier time than o does.
func (r Record) Predates(o Record) bool {
	if r.Completed() != o.Completed() {
		return o.Completed()
	}
	return !r.UpdatedAt.IsZero() && r.UpdatedAt.Before(o.UpdatedAt)
}

// Replaces reports whether r is better evidence of an attempt than the stored record.
func (r Record) Replaces(stored Record) bool {
	if r.StandIn != stored.StandIn {
		return stored.StandIn
	}
	return r != stored && !r.Predates(stored)
}

// A Run is a workflow run as the warehouse reads it: through one attempt, and
// under the date of whatever published it.
type Run struct {
	Record          // of the attempt that is read
	AttemptID int64 // the warehouse's own number for that attempt
	Status    Status
	// DatedAt and RankedAt are the run's creation and start, or those of the
	// merge run or operator that published it. RankedAt is zero when unknown.
	DatedAt, RankedAt time.Time
	MergeRunID        int64 // the merge run that published this one
	Reuses            Reuse // on a merge run, the sweep that it publishes
	// MissingSource says why a run that looks like a merge run names no sweep.
	MissingSource string
	// SourceDoubt says why the producer may have published another sweep than a merge run's source.
	SourceDoubt   string
	AppendOnly    bool
	EvalsOnly     bool
	Changelog     *Changelog // the merge run's, once there is one
	Points, Evals int        // how many the attempt has, held ones included
}

// Day returns the UTC day that the run's results carry.
func (r *Run) Day() string { return r.DatedAt.UTC().Format(time.DateOnly) }

// Midnight returns the start of that day.
func (r *Run) Midnight() time.Time { return r.DatedAt.Truncate(24 * time.Hour) }

// CompareRank orders runs as they replace each other: by day, then start, then id.
func (r *Run) CompareRank(o *Run) int {
	return cmp.Or(r.Midnight().Compare(o.Midnight()), r.RankedAt.Compare(o.RankedAt), cmp.Compare(r.RunID, o.RunID))
}

// A Tenure is the time for which one attempt of an official run was the published one.
type Tenure struct {
	Attempt      int
	Since, Until time.Time // Until is zero for the attempt that is read now
	RankedAt     time.Time
}

// A Reuse points from a merge run to the sweep that it publishes. RunID is 0 for none.
type Reuse struct {
	RunID   int64
	Attempt int
	PR      int
	HeadSHA string
	URL     string
}

// An Attempt is one try of a run, with the account of its own rows.
type Attempt struct {
	Record
	Withdrawn  bool
	Changelog  *Changelog
	Thresholds *Thresholds // at the run's commit
	Report     Report
	// Rejections counts rejected rows and files, those of inherited artifacts too.
	Rejections int
	Shortfalls []Shortfall
}

// PickAttempt returns the attempt of that number, or an ErrNotFound that lists the others.
func PickAttempt(attempts []*Attempt, runID int64, number int) (*Attempt, error) {
	var stored []string
	for _, a := range attempts {
		if a.Attempt == number {
			return a, nil
		}
		stored = append(stored, strconv.Itoa(a.Attempt))
	}
	return nil, NotFoundf("run %d has no attempt %d in the warehouse, only %s", runID, number, strings.Join(stored, ", "))
}

// A JobCount is how many of a run's jobs on one hardware succeeded.
type JobCount struct {
	Hardware         string
	Succeeded, Total int
}
