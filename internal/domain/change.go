package domain

import "time"

// The actions of a Change.
const (
	Publish  = "publish"
	Withdraw = "withdraw"
	Restore  = "restore"
)

// A Change is an operator's decision about a run, one attempt or one result.
// Changes are only ever added; the latest about a target stands.
type Change struct {
	RunID  int64
	Action string
	// Attempt is the attempt withdrawn or restored, or the one that a merge run publishes.
	Attempt int
	// ResultID and RowDigest both name one point or eval. The digest of its row
	// follows the measurement into a later attempt's rebuilt results file.
	ResultID   int64
	RowDigest  string
	MergeRunID int64
	Date       time.Time // of a publication without a merge run; zero keeps the run's own
	By, Reason string
	At         time.Time
}

// AboutResult reports whether the change concerns a single point or eval.
func (c Change) AboutResult() bool { return c.ResultID != 0 || c.RowDigest != "" }

// AboutRun reports whether the change concerns the run as a whole.
func (c Change) AboutRun() bool { return c.Action == Publish || !c.AboutResult() && c.Attempt == 0 }
