package domain

import (
	"net/http"
	"time"
)

// The steps of pulling a run at which GitHub can fail.
const (
	StepRun      = "run"
	StepList     = "list"
	StepDownload = "download"
	StepOther    = "other"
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
}

// ExpiredReason is why an artifact is missing that GitHub deleted before it was pulled.
const ExpiredReason = "it expired on GitHub before it was downloaded"
