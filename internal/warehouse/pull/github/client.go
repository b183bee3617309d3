// Package github is go-github with what an unattended puller needs around it:
// retries, rate limits, conditional requests and checked downloads.
package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	gogithub "github.com/google/go-github/v62/github"

	"github.com/inferencex/ixw/internal/domain"
)

const maxReplyBytes = 32 << 20

// Options says how to reach GitHub.
type Options struct {
	Token  string
	App    *App   // used in place of Token
	APIURL string // default: api.github.com
	Repo   string // "owner/name"
	// Timeout bounds one API request, and each silence within a download. Default: 30 seconds.
	Timeout time.Duration
	// Backoff is the wait before the first retry, which doubles each time. Default: 100 milliseconds.
	Backoff time.Duration
}

// A Policy says how hard one caller tries.
type Policy struct {
	Tries int
	// MaxWait is how long a request may sit out rate limits before it gives up.
	MaxWait time.Duration
	// Anonymous callers stop when half of the token's rate limit is left.
	Anonymous bool
}

// A Client reads one repository. Copies made by With share its rate limit.
type Client struct {
	options   Options
	policy    Policy
	api       *gogithub.Client
	downloads *http.Client // has no token
	limits    *limits
}

var repoName = regexp.MustCompile(`^[\w.-]+/[\w.-]+$`)

// New returns a client that tries each request once.
func New(options Options) (*Client, error) {
	options.Timeout, options.Backoff = cmp.Or(options.Timeout, 30*time.Second), cmp.Or(options.Backoff, 100*time.Millisecond)
	base, err := url.Parse(strings.TrimRight(cmp.Or(options.APIURL, "https://api.github.com"), "/") + "/")
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("GITHUB_API_URL is not an http or https URL")
	}
	if !repoName.MatchString(options.Repo) {
		return nil, fmt.Errorf("IXW_REPO is %q, expected owner/name", options.Repo)
	}
	transport, _ := http.DefaultTransport.(*http.Transport)
	transport = transport.Clone()
	transport.MaxIdleConnsPerHost = 8
	authenticated := &http.Client{Transport: transport, CheckRedirect: followRenaming}
	api := gogithub.NewClient(authenticated).WithAuthToken(options.Token)
	if options.App != nil {
		if authenticated.Transport, err = newInstallation(transport, *options.App, base, options.Repo); err != nil {
			return nil, err
		}
		api = gogithub.NewClient(authenticated)
	}
	api.BaseURL, api.UserAgent = base, "ixw"
	return &Client{options: options, policy: Policy{Tries: 1}, api: api, downloads: &http.Client{Transport: transport}, limits: &limits{}}, nil
}

// followRenaming follows only a renamed repository, since the credentials go with every request.
// GitHub sends a read on with 301, and a write with 307.
func followRenaming(next *http.Request, via []*http.Request) error {
	first, status := via[0], next.Response.StatusCode
	renamed := status == http.StatusTemporaryRedirect || status == http.StatusMovedPermanently && first.Method == http.MethodGet
	if !renamed || len(via) > 3 || next.URL.Host != first.URL.Host || next.URL.Scheme != first.URL.Scheme {
		return http.ErrUseLastResponse
	}
	return nil
}

// With returns a client that follows policy.
func (c *Client) With(policy Policy) *Client {
	changed := *c
	changed.policy = policy
	return &changed
}

// A request is one read of the API.
type request struct {
	step   string
	path   string // below the repository
	accept string
	etag   string
}

// A reply is a 200, a 302 or a 304.
type reply struct {
	status   int
	header   http.Header
	body     []byte
	nextPage int
}

// get reads a path. parse sees each 200, and its failure is tried again like a cut connection.
func (c *Client) get(ctx context.Context, r request, parse func([]byte) error) (got reply, err error) {
	err = c.retry(ctx, r, func() (err error) {
		if got, err = c.send(ctx, r); err != nil || got.status == http.StatusNotModified && r.etag != "" {
			return err
		}
		if got.status != http.StatusOK {
			return &domain.UpstreamError{Status: got.status, Text: "unexpected " + statusText(got.status)}
		}
		return parse(got.body)
	})
	return got, err
}

// retry repeats try while it may yet succeed. Its own errors are *domain.UpstreamError.
func (c *Client) retry(ctx context.Context, r request, try func() error) error {
	deadline := time.Now().Add(c.policy.MaxWait)
	for tries := 1; ; {
		err := try()
		if err == nil || ctx.Err() != nil || errors.Is(err, domain.ErrInvalid) {
			return cmp.Or(ctx.Err(), err)
		}
		failure, found := errors.AsType[*domain.UpstreamError](err)
		if !found {
			failure = &domain.UpstreamError{Text: withoutURL(err).Error()}
		}
		wait := time.Until(failure.RetryAt)
		again := !failure.RetryAt.After(deadline) && time.Now().Before(deadline)
		if failure.RetryAt.IsZero() {
			wait = c.options.Backoff << (tries - 1)
			wait += rand.N(wait/2 + 1)
			transient := failure.Status == 0 || failure.Status >= http.StatusInternalServerError || failure.Status == http.StatusRequestTimeout
			again, tries = transient && tries < c.policy.Tries, tries+1
		}
		if !again {
			path, _, _ := strings.Cut(r.path, "?")
			failure.Step, failure.Text = r.step, c.withoutSecrets("GET "+cmp.Or(path, c.options.Repo)+": "+failure.Text)
			return failure
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait):
		}
	}
}

var (
	linkQuery = regexp.MustCompile(`\?[^\s"]*=[^\s"]*`)
	appToken  = regexp.MustCompile(`\bghs_[\w.-]+`)
)

// withoutSecrets masks tokens, and the signature of any link that an error quotes.
func (c *Client) withoutSecrets(text string) string {
	if c.options.Token != "" {
		text = strings.ReplaceAll(text, c.options.Token, "[token]")
	}
	text = appToken.ReplaceAllString(text, "[token]")
	return linkQuery.ReplaceAllString(text, "?[signature]")
}

// withoutURL drops the address from an error, since a download link is a credential of its own.
func withoutURL(err error) error {
	if wrapper, found := errors.AsType[*url.Error](err); found {
		return wrapper.Err
	}
	return err
}

func (c *Client) send(ctx context.Context, r request) (reply, error) {
	if err := c.limits.admit(c.policy.Anonymous); err != nil {
		return reply{}, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, c.options.Timeout, fmt.Errorf("no answer within %s", c.options.Timeout))
	defer cancel()
	httpRequest, err := c.api.NewRequest(http.MethodGet, strings.TrimSuffix("repos/"+c.options.Repo+"/"+r.path, "/"), nil)
	if err != nil {
		return reply{}, err
	}
	httpRequest.Header.Set("Accept", cmp.Or(r.accept, "application/vnd.github+json"))
	if r.etag != "" {
		httpRequest.Header.Set("If-None-Match", r.etag)
	}
	response, err := c.api.BareDo(ctx, httpRequest)
	if response == nil {
		return reply{}, cmp.Or(context.Cause(ctx), err)
	}
	defer func() { _ = response.Body.Close() }()
	got := reply{status: response.StatusCode, header: response.Header, nextPage: response.NextPage}
	if limited := c.limits.observe(response, err); limited != nil {
		return got, limited
	}
	if got.status >= http.StatusBadRequest {
		return got, &domain.UpstreamError{Status: got.status, Text: c.describeRefusal(got.status, err)}
	}
	if got.body, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1)); len(got.body) > maxReplyBytes {
		return got, domain.Invalidf("GET %s: the reply is larger than the limit of %d MiB", r.path, maxReplyBytes>>20)
	}
	if err != nil {
		return got, cmp.Or(context.Cause(ctx), err)
	}
	return got, nil
}

func statusText(status int) string { return strconv.Itoa(status) + " " + http.StatusText(status) }

func (c *Client) describeRefusal(status int, err error) string {
	text := statusText(status)
	if refusal, found := errors.AsType[*gogithub.ErrorResponse](err); found && refusal.Message != "" && refusal.Message != http.StatusText(status) {
		text += fmt.Sprintf(" (%.200q)", c.withoutSecrets(refusal.Message)) // masked first, or the cut could spare half a token
	}
	if status == http.StatusUnauthorized || status == http.StatusForbidden {
		text += "; check " + c.Credential() + " and its permissions"
	}
	return text
}

// Credential names what the client signs in with, for messages.
func (c *Client) Credential() string {
	if c.options.App != nil {
		return "the GitHub App"
	}
	return "GITHUB_TOKEN"
}
