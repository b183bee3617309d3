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
	Fork       bool
	CreatedAt  time.Time
	StartedAt  time.Time // zero when unknown
	UpdatedAt  time.Time // zero when unknown
	// StandIn marks a record made up from flags or from a merge run's
	// metadata. GitHub's own record replaces it, and never the reverse.
	StandIn bool
}

// Completed reports whether the attempt has ended.
func (r Record) Completed() bool { return r.Progress == "completed" }

var schedulerWorkflow = regexp.MustCompile(`^(workflow|full-sweep-\d+k\d+k)-scheduler\.yml$`)

// OfficialByItself reports whether the producer publishes such a run with no
// merge or operator involved.
func (r Record) OfficialByItself() bool {
	if r.Fork || r.Branch != "main" {
		return false
	}
	file, _, _ := strings.Cut(r.Workflow, "@")
	switch file = path.Base(file); {
	case file == "run-sweep.yml", file == "merge-ingest.yml":
		return r.Event == "push"
	case schedulerWorkflow.MatchString(file):
		return r.Event == "schedule" || r.Event == "workflow_dispatch"
	}
	return false
}

// Replaces reports whether r is better evidence of an attempt than the stored record.
func (r Record) Replaces(stored Record) bool {
	switch {
	case r.StandIn != stored.StandIn:
		return stored.StandIn
	case r.Completed() != stored.Completed():
		return r.Completed()
	}
	return r != stored && !r.UpdatedAt.Before(stored.UpdatedAt)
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
	AppendOnly        bool
	EvalsOnly         bool
	Changelog         *Changelog // the merge run's, once there is one
	Points, Evals     int        // how many the attempt has, held ones included
}

// Day returns the UTC day that the run's results carry.
func (r *Run) Day() string { return r.DatedAt.UTC().Format(time.DateOnly) }

// Midnight returns the start of that day.
func (r *Run) Midnight() time.Time { return r.DatedAt.Truncate(24 * time.Hour) }

// CompareRank orders runs as they replace each other: by day, then start, then id.
func (r *Run) CompareRank(o *Run) int {
	return cmp.Or(r.Midnight().Compare(o.Midnight()), r.RankedAt.Compare(o.RankedAt), cmp.Compare(r.RunID, o.RunID))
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

var runReference = regexp.MustCompile(`^(?:([0-9]+)|https?://[^?#]*/actions/runs/([0-9]+)(?:/attempts/([0-9]{1,4}))?(?:[/?#].*)?)$`)

// ParseRunReference reads a run id or a GitHub run URL. The attempt is 0 unless the URL names one.
func ParseRunReference(text string) (runID int64, attempt int, err error) {
	if match := runReference.FindStringSubmatch(strings.TrimSpace(text)); match != nil {
		runID, err = strconv.ParseInt(match[1]+match[2], 10, 64)
		if err == nil && runID > 0 && runID <= MaxID {
			attempt, _ = strconv.Atoi(match[3])
			return runID, attempt, nil
		}
	}
	return 0, 0, Invalidf("%q is not a run: expected a GitHub Actions run id or run URL", text)
}

// ParseMoment reads a UTC day, as its first second, or an RFC 3339 time.
func ParseMoment(text string) (time.Time, error) {
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if t, err := time.Parse(layout, strings.TrimSpace(text)); err == nil && t.Year() >= 1970 {
			return t.UTC().Truncate(time.Second), nil
		}
	}
	return time.Time{}, Invalidf("%q is not a date: expected YYYY-MM-DD or a time such as 2026-07-05T14:00:00Z", text)
}
