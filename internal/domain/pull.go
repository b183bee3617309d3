package domain

import (
	"strconv"
	"strings"
	"time"
)

// PullURL returns the address of the run's pull request, in the repository of the run itself, or "" if that is unknown.
func (r Record) PullURL() string {
	repository, _, isRunURL := strings.Cut(r.URL, "/actions/runs/")
	if r.PR == 0 || !isRunURL {
		return ""
	}
	return repository + "/pull/" + strconv.Itoa(r.PR)
}

// PullOptions adjusts one pull. The zero value is ready to use.
type PullOptions struct {
	// Publish, if set, makes an unofficial run official in the name of its By and Reason.
	Publish *Change
	// Queued marks a job's pull. It does nothing unless a request for the run
	// is still waiting, and for a merge run's source it only makes such a request.
	Queued bool
	// AnonymousBytes, if above 0, marks a pull for an anonymous caller. It waits
	// for no rate limit, and all such pulls together store at most this much.
	AnonymousBytes int64
}

// DiscoverOptions adjusts one search. The zero value looks at every run.
type DiscoverOptions struct {
	// Since leaves out the runs created before it.
	Since time.Time
	// SkipSettled lists the recent runs and only a few pages of older ones, as a server's poll does.
	SkipSettled bool
}
