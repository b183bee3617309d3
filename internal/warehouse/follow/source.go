package follow

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/limits"
	"github.com/inferencex/ixw/internal/spool"
)

const (
	requestTimeout = 5 * time.Minute
	// A server that is busy or restarting answers 429 or 503 for a while.
	tries        = 4
	longestPause = time.Minute
)

// client takes no redirect, so that a source cannot aim requests at the follower's own network.
var client = &http.Client{Timeout: requestTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// A Source is a warehouse to follow. It gets no credentials but those in its own URL.
type Source struct{ base *url.URL }

// ParseSource takes the address of a warehouse's start page, or of its API.
func ParseSource(address string) (Source, error) {
	base, err := url.Parse(strings.TrimSpace(address))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" || base.RawQuery != "" {
		return Source{}, errors.New("expected the http or https URL of another ixw, such as https://ixw.example.com")
	}
	path := strings.TrimSuffix(strings.TrimRight(base.Path, "/"), "/api/v2")
	return Source{&url.URL{Scheme: base.Scheme, User: base.User, Host: strings.ToLower(base.Host), Path: path}}, nil
}

// String returns its address without any password, so that it may be printed and stored.
func (s Source) String() string {
	return (&url.URL{Scheme: s.base.Scheme, Host: s.base.Host, Path: s.base.Path}).String()
}

// errUnchanged answers a request that has named the reply's ETag.
var errUnchanged = errors.New("not modified")

// An outage is a failure that says nothing of what was asked for.
type outage struct{ error }

// A request is a GET below /api/v2.
type request struct {
	path, contentType string
	etag              string // of the reply that the follower has, if any
	limit             limits.Limit
}

// get hands the whole reply to read, and returns its ETag.
func (s Source) get(ctx context.Context, r request, read func(io.Reader) error) (etag string, err error) {
	response, err := s.send(ctx, r)
	if err != nil {
		return "", outage{err}
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode == http.StatusNotModified && r.etag != "" {
		return "", errUnchanged
	}
	if response.StatusCode != http.StatusOK || !strings.HasPrefix(response.Header.Get("Content-Type"), r.contentType) {
		return "", refusal(response)
	}
	body, err := spool.New()
	if err != nil {
		return "", outage{err}
	}
	defer func() { _ = body.Close() }()
	size, err := io.Copy(body, io.LimitReader(response.Body, r.limit.Max+1))
	if err != nil {
		return "", outage{fmt.Errorf("its reply broke off: %w", err)}
	}
	if size > r.limit.Max {
		return "", r.limit.Err()
	}
	return response.Header.Get("ETag"), read(io.NewSectionReader(body, 0, size))
}

func (s Source) send(ctx context.Context, r request) (*http.Response, error) {
	get, err := http.NewRequestWithContext(ctx, http.MethodGet, s.base.JoinPath("api/v2", r.path).String(), nil)
	if err != nil {
		return nil, err
	}
	if r.etag != "" {
		get.Header.Set("If-None-Match", r.etag)
	}
	for try := 1; ; try++ {
		response, err := client.Do(get)
		if err != nil {
			return nil, fmt.Errorf("no answer: %w", errors.Unwrap(err)) // without the URL, which may hold a token
		}
		seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16)
		pause := time.Duration(max(seconds, 1)) * time.Second
		if !isBusy(response.StatusCode) || try == tries || pause > longestPause {
			return response, nil
		}
		_ = response.Body.Close()
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pause):
		}
	}
}

func isBusy(status int) bool {
	return status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable
}

func refusal(response *http.Response) error {
	var problem struct{ Detail string }
	_ = json.NewDecoder(io.LimitReader(response.Body, 4<<10)).Decode(&problem) // The status may have to do.
	switch status, location := response.StatusCode, response.Header.Get("Location"); {
	case status == http.StatusUnauthorized:
		return outage{errors.New("it is private: put its own read token in the URL, as in https://:TOKEN@HOST")}
	case location != "":
		return outage{fmt.Errorf("it redirects to %.200q: follow that server, if you trust it", location)}
	case problem.Detail == "":
		return outage{fmt.Errorf("it answered %d %s, and not as ixw does", status, http.StatusText(status))}
	case isBusy(status):
		return outage{fmt.Errorf("it answered %d: %s", status, domain.Plain(problem.Detail))}
	default:
		return fmt.Errorf("it answered %d: %s", status, domain.Plain(problem.Detail))
	}
}
