package domain

import (
	"strings"
	"time"
	"unicode/utf8"
)

// The actions of a Change.
const (
	Publish  = "publish"
	Withdraw = "withdraw"
	Restore  = "restore"
	// Relink is no decision, and has no effect. It records that the producer's report gave a merge run another source.
	Relink = "relink"
)

// The author of the changes that ixw makes itself, and their reasons.
const (
	Self = "ixw"
	// KeptOfficial is why a run of another repository is published.
	KeptOfficial = "It is not of the home repository, and an earlier release published it."
	// NoLongerOffered is why a copy is withdrawn.
	NoLongerOffered = "The followed warehouse no longer offers it."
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
func (c Change) AboutRun() bool {
	return c.Action == Publish || c.Action != Relink && !c.AboutResult() && c.Attempt == 0
}

// Validate refuses a change whose fields contradict each other or its action.
func (c Change) Validate() error {
	narrowed, dated := c.Attempt != 0 || c.ResultID != 0, c.MergeRunID != 0 || !c.Date.IsZero()
	switch {
	case c.Action == Withdraw && strings.TrimSpace(c.Reason) == "":
		return Invalidf("a withdrawal needs a reason")
	case c.Action == Publish && narrowed:
		return Invalidf("a run is published as a whole, so an attempt or point cannot be given")
	case c.Action != Publish && dated:
		return Invalidf("a date or merge run can be given only to publish")
	case c.Attempt != 0 && c.ResultID != 0:
		return Invalidf("give an attempt or a point, not both")
	case c.MergeRunID != 0 && !c.Date.IsZero():
		return Invalidf("give a merge run or a date, not both")
	case strings.ContainsRune(c.By+c.Reason, 0) || !utf8.ValidString(c.By+c.Reason):
		return Invalidf("the author and reason must be UTF-8 text with no NUL character")
	}
	return nil
}
