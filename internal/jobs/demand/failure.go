package demand

import (
	"errors"
	"net/http"

	"github.com/inferencex/ixw/internal/domain"
)

// A Failure is why a run could not be fetched. Presenters word it.
type Failure int

// The failures.
const (
	Ours          Failure = iota // neither GitHub nor the run is to blame
	NoSuchRun                    // GitHub does not know it
	NotABenchmark                // its workflow has no results
	TooLarge                     // it is beyond a limit
	StorageFull                  // readers have used up their space
	StillFetching                // the reader's patience ran out first
	RateLimited                  // by GitHub, or by our limit on readers
	GitHubFailed
)

// FailureOf sorts an error of a Fetcher.
func FailureOf(err error) Failure {
	upstream, isUpstream := errors.AsType[*domain.UpstreamError](err)
	switch {
	case errors.Is(err, domain.ErrNotABenchmark):
		return NotABenchmark
	case errors.Is(err, domain.ErrOnDemandFull):
		return StorageFull
	case errors.Is(err, domain.ErrInvalid):
		return TooLarge
	case !isUpstream:
		return Ours
	case upstream.Step == domain.StepWaiting:
		return StillFetching
	case !upstream.RetryAt.IsZero():
		return RateLimited
	case upstream.Step == domain.StepRun && upstream.Gone():
		return NoSuchRun
	}
	return GitHubFailed
}

// Status is the HTTP status that answers it.
func (f Failure) Status() int {
	switch f {
	case Ours:
		return http.StatusInternalServerError
	case NoSuchRun, NotABenchmark:
		return http.StatusNotFound
	case TooLarge:
		return http.StatusRequestEntityTooLarge
	}
	return http.StatusServiceUnavailable
}
