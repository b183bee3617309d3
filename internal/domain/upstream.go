package domain

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"
)

// The steps of pulling a run at which GitHub can fail.
const (
	StepRun      = "run"
	StepList     = "list"
	StepDownload = "download"
	StepOther    = "other"
	// StepWaiting is no failure yet: the reader's patience ran out first.
	StepWaiting = "waiting"
)

// An UpstreamError is a failure to get something from GitHub. Its text holds no secret.
type UpstreamError struct {
	Step   string
	Status int // GitHub's, or 0 if it gave none
	// RetryAt is set when a rate limit is the cause: GitHub's, or ours on anonymous callers.
	RetryAt time.Time
	Text    string
}

func (e *UpstreamError) Error() string { return e.Text }

// Gone reports whether asking again cannot help, because the thing does not exist or no longer does.
func (e *UpstreamError) Gone() bool {
	return e.Status == http.StatusNotFound || e.Status == http.StatusGone
}

// A Sighting is a completed attempt as a list of runs or a webhook shows it.
type Sighting struct {
	RunID     int64
	Attempt   int
	UpdatedAt time.Time
	// Urgent marks a run that has just ended, whose pull goes before a backlog.
	Urgent bool
}

// ExpiredReason is why an artifact is missing that GitHub deleted before it was pulled.
const ExpiredReason = "it expired on GitHub before it was downloaded"

// Expired reports whether the report lacks an artifact for that reason.
func (r Report) Expired() bool {
	return slices.ContainsFunc(r.Problems, func(p Problem) bool { return strings.HasSuffix(p.Reason, ExpiredReason) })
}

var (
	// ErrNotABenchmark is the ErrInvalid of a run whose workflow has no results.
	ErrNotABenchmark = Invalidf("its workflow has no benchmark results")
	// ErrNoToken means that nothing can be pulled.
	ErrNoToken = errors.New("neither GITHUB_TOKEN nor GITHUB_APP_ID is set, and GitHub serves artifacts only with a token")
	// ErrOnDemandFull means that anonymous callers have used up the space that they may.
	ErrOnDemandFull = errors.New("the space for runs fetched on demand is used up: ask an operator to ingest this one")
)

// IsFinal reports whether a pull that failed with err would fail again.
func IsFinal(err error) bool {
	failure, isUpstream := errors.AsType[*UpstreamError](err)
	return isUpstream && failure.Gone() || errors.Is(err, ErrInvalid)
}
