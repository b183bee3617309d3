package github

import (
	"errors"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	gogithub "github.com/google/go-github/v62/github"

	"github.com/inferencex/ixw/internal/domain"
)

// limits is what is known of the token's rate limit. Once GitHub has said to
// wait, no caller asks before then, since that can get a token banned.
type limits struct {
	mu           sync.Mutex
	rate         gogithub.Rate
	blockedUntil time.Time
	strikes      int // limit replies in a row that named no time
}

func limitedUntil(at time.Time, cause string) *domain.UpstreamError {
	return &domain.UpstreamError{RetryAt: at, Text: cause + " until " + at.UTC().Format(time.RFC3339)}
}

const exceeded = "the rate limit is exceeded"

func (l *limits) admit(anonymous bool) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	switch {
	case now.Before(l.blockedUntil):
		return limitedUntil(l.blockedUntil, exceeded)
	case anonymous && l.rate.Remaining < l.rate.Limit/2 && now.Before(l.rate.Reset.Time):
		return limitedUntil(l.rate.Reset.Time, "the rest of the rate limit is kept for syncing")
	}
	return nil
}

// observe learns from a response, and returns an error if it is a limit reply.
func (l *limits) observe(response *gogithub.Response, err error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if response.Rate.Limit > 0 {
		l.rate = response.Rate
	}
	// go-github makes up a response when it knows that the limit is spent.
	_, spent := errors.AsType[*gogithub.RateLimitError](err)
	spent = spent || response.Header.Get("X-RateLimit-Remaining") == "0"
	seconds, noRetryAfter := strconv.Atoi(response.Header.Get("Retry-After"))
	secondary, isSecondary := errors.AsType[*gogithub.AbuseRateLimitError](err)
	if isLimit := response.StatusCode == http.StatusTooManyRequests || response.StatusCode == http.StatusForbidden &&
		(spent || isSecondary || noRetryAfter == nil || strings.Contains(strings.ToLower(err.Error()), "rate limit")); !isLimit {
		l.strikes = 0
		return nil
	}

	const shortest = 100 * time.Millisecond // Our clock may be ahead of GitHub's.
	var wait time.Duration
	switch {
	case noRetryAfter == nil:
		wait = time.Duration(min(seconds, 3600)) * time.Second
	case spent && !response.Rate.Reset.IsZero():
		wait = max(time.Until(response.Rate.Reset.Time), time.Second)
	case isSecondary && secondary.RetryAfter != nil && len(response.Header) == 0:
		wait = *secondary.RetryAfter
	default:
		wait, l.strikes = time.Minute<<min(l.strikes, 5), l.strikes+1
	}
	l.blockedUntil = time.Now().Add(max(wait, shortest))
	return limitedUntil(l.blockedUntil, exceeded)
}

// Quota returns the rate limit as the last reply reported it.
func (c *Client) Quota() (limit, remaining int, reset time.Time) {
	c.limits.mu.Lock()
	defer c.limits.mu.Unlock()
	return c.limits.rate.Limit, c.limits.rate.Remaining, c.limits.rate.Reset.Time
}
