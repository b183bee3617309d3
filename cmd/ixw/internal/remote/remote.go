// Package remote calls /api/v2 of another ixw, for commands that run without a database.
package remote

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/inferencex/ixw/internal/domain"
)

const (
	// A server that is fetching a run from GitHub, or is restarting, answers 503 for a while.
	tries         = 4
	longestPause  = 30 * time.Second
	timeout       = 2 * time.Minute
	maxReplyBytes = 512 << 20
)

// A Server is another ixw.
type Server struct {
	base   *url.URL
	client *http.Client
}

// New takes the values of IXW_SERVER and IXW_READ_TOKEN, and makes no request yet.
func New(address, token string) (*Server, error) {
	base, err := url.Parse(strings.TrimSpace(address))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" || base.RawQuery != "" {
		return nil, errors.New("IXW_SERVER is not an http or https URL, such as https://ixw.example.com")
	}
	client := &http.Client{Timeout: timeout, Transport: withToken{origin: base, token: token}}
	return &Server{base: base.JoinPath("api/v2"), client: client}, nil
}

// JSON decodes the reply into answer.
func (s *Server) JSON(ctx context.Context, call Call, answer any) error {
	body, err := s.do(ctx, call, "application/json")
	if err == nil {
		if err = json.Unmarshal(body, answer); err != nil {
			return fmt.Errorf("IXW_SERVER: the reply of %s cannot be read: %w", s.base.Host, err)
		}
	}
	return err
}

// Markdown returns the reply as Markdown in a language, whose links are the server's own.
func (s *Server) Markdown(ctx context.Context, call Call, lang string, metrics []string) (string, error) {
	call.query = append(slices.Clip(call.query), "format", "markdown", "lang", lang, "metrics", strings.Join(metrics, ","))
	body, err := s.do(ctx, call, "text/markdown")
	return string(body), err
}

func (s *Server) do(ctx context.Context, call Call, contentType string) ([]byte, error) {
	for try := 1; ; try++ {
		status, header, body, err := s.send(ctx, call)
		if err != nil {
			if wrapper, found := errors.AsType[*url.Error](err); found {
				err = wrapper.Err
			}
			return nil, fmt.Errorf("IXW_SERVER: no answer from %s: %w", s.base.Host, err)
		}
		if status == http.StatusOK && strings.HasPrefix(header.Get("Content-Type"), contentType) {
			return body, nil
		}
		seconds, _ := strconv.Atoi(header.Get("Retry-After"))
		pause := time.Duration(max(seconds, 1)) * time.Second
		if busy := status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable; !busy || try == tries || pause > longestPause {
			return nil, s.refusal(status, body)
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pause):
		}
	}
}

func (s *Server) send(ctx context.Context, call Call) (status int, header http.Header, body []byte, err error) {
	target, method := s.base.JoinPath(call.path), http.MethodGet
	if target.RawQuery = call.encodedQuery(); call.zip != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, target.String(), bytes.NewReader(call.zip))
	if err != nil {
		return 0, nil, nil, err
	}
	if call.zip != nil {
		request.Header.Set("Content-Type", "application/zip")
	}
	response, err := s.client.Do(request)
	if err != nil {
		return 0, nil, nil, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err = io.ReadAll(http.MaxBytesReader(nil, response.Body, maxReplyBytes))
	return response.StatusCode, response.Header, body, err
}

// refusal passes on the server's own words, which are those that a local database would give.
func (s *Server) refusal(status int, body []byte) error {
	var problem struct{ Detail string }
	if json.Unmarshal(body, &problem) != nil || problem.Detail == "" {
		return fmt.Errorf("IXW_SERVER: %s answered %d %s, and not as ixw does", s.base.Host, status, http.StatusText(status))
	}
	if status == http.StatusUnauthorized {
		return fmt.Errorf("IXW_SERVER: %s is private and answered 401: set IXW_READ_TOKEN to its token", s.base.Host)
	}
	if status == http.StatusBadRequest || status == http.StatusNotFound {
		return errors.New(domain.Plain(problem.Detail))
	}
	return fmt.Errorf("IXW_SERVER: %s answered %d: %s", s.base.Host, status, domain.Plain(problem.Detail))
}

// Address is the server's own, without any user name or password, so that it may be printed.
func (s *Server) Address() string {
	address := url.URL{Scheme: s.base.Scheme, Host: s.base.Host, Path: s.base.Path}
	return strings.TrimSuffix(strings.TrimRight(address.String(), "/"), "/api/v2")
}
