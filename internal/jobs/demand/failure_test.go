package demand

import (
	"errors"
	"testing"
	"time"

	"github.com/inferencex/ixw/internal/domain"
)

func TestAFailedFetchHasOneStatus(t *testing.T) {
	soon := time.Now().Add(time.Minute)
	for _, c := range []struct {
		err    error
		want   Failure
		status int
	}{
		{errors.New("disk full"), Ours, 500},
		{domain.ErrNotABenchmark, NotABenchmark, 404},
		{domain.Invalidf("over the limit"), TooLarge, 413},
		{domain.ErrOnDemandFull, StorageFull, 503},
		{&domain.UpstreamError{Step: domain.StepRun, Status: 404}, NoSuchRun, 404},
		{&domain.UpstreamError{Step: domain.StepDownload, Status: 404}, GitHubFailed, 503},
		{&domain.UpstreamError{Step: domain.StepWaiting, RetryAt: soon}, StillFetching, 503},
		{&domain.UpstreamError{Step: domain.StepRun, Status: 403, RetryAt: soon}, RateLimited, 503},
	} {
		if got := FailureOf(&RunError{RunID: 1, Err: c.err}); got != c.want || got.Status() != c.status {
			t.Errorf("%#v is failure %d with status %d, want %d with %d", c.err, got, got.Status(), c.want, c.status)
		}
	}
}
