// Package githubtest is a stand-in for GitHub on loopback, for the real client
// to talk to. It follows GitHub's published API description: paging, the cap of
// 1,000 runs, ETags, rate limits, apps, renamings, and downloads redirected to another host.
package githubtest

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/testkit/fixture"
)

// Token is the personal token that the stand-in accepts.
const Token = "stand-in-token-0123456789"

const rateLimit = 100_000

// A Hook sees each request first, and reports whether it has answered it. Downloads have the path /blobs/<id>.
type Hook func(http.ResponseWriter, *http.Request) bool

// A Server is the API host and the download host.
type Server struct {
	// URL is the value for GITHUB_API_URL.
	URL string

	t       testing.TB
	blobURL string

	mu        sync.Mutex
	hook      Hook
	requests  []string
	remaining int
	login     string
	commentID int64
	repository
	access
}

// New starts a stand-in that lasts until the test ends.
func New(t testing.TB) *Server {
	s := &Server{t: t, remaining: rateLimit, login: Login, repository: newRepository()}
	s.roles, s.appTokens = map[string]string{}, map[string]time.Time{}
	api, blobs := httptest.NewServer(s.observed(s.routes())), httptest.NewServer(s.observed(http.HandlerFunc(s.serveBlob)))
	t.Cleanup(api.Close)
	t.Cleanup(blobs.Close)
	s.URL, s.blobURL = api.URL, blobs.URL
	return s
}

// SetHook replaces the hook, or with nil removes it.
func (s *Server) SetHook(hook Hook) { s.locked(func() { s.hook = hook }) }

// SetRemaining sets what is left of the rate limit.
func (s *Server) SetRemaining(n int) { s.locked(func() { s.remaining = n }) }

// Spent returns how much of the rate limit has been used.
func (s *Server) Spent() (n int) {
	s.locked(func() { n = rateLimit - s.remaining })
	return n
}

// Requests counts the requests so far whose path contains part.
func (s *Server) Requests(part string) (n int) {
	s.locked(func() {
		for _, path := range s.requests {
			if strings.Contains(path, part) {
				n++
			}
		}
	})
	return n
}

func (s *Server) locked(work func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	work()
}

func (s *Server) observed(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var hook Hook
		s.locked(func() { hook, s.requests = s.hook, append(s.requests, r.URL.Path) })
		isBlob, authorization := strings.HasPrefix(r.URL.Path, "/blobs/"), r.Header.Get("Authorization")
		switch {
		case isBlob && authorization != "":
			s.t.Errorf("the download host got the header Authorization: %s", authorization)
		case !isBlob && !s.admits(r):
			Refuse(w, http.StatusUnauthorized, "Bad credentials: "+authorization)
		case hook == nil || !hook(w, r):
			s.locked(func() { next.ServeHTTP(w, r) })
		}
	})
}

// Refuse answers as GitHub does when it will not.
func Refuse(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(fixture.Bytes(fixture.J{"message": message, "documentation_url": "https://docs.github.com/rest"}))
}

// A getter adds a route that reads the repository.
type getter func(path string, answer func(http.Header, *http.Request) any)

// handle adds a route below both the repository's name and its id.
func (s *Server) handle(mux *http.ServeMux, method, path string, handler http.HandlerFunc) {
	mux.HandleFunc(method+" "+pathByID+path, handler)
	mux.HandleFunc(method+" /repos/"+domain.DefaultRepo+path, func(w http.ResponseWriter, r *http.Request) {
		if !s.redirectIfRenamed(w, r) {
			handler(w, r)
		}
	})
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	get := func(path string, answer func(http.Header, *http.Request) any) {
		s.handle(mux, http.MethodGet, path, func(w http.ResponseWriter, r *http.Request) { s.reply(w, r, answer(w.Header(), r)) })
	}
	get("", func(http.Header, *http.Request) any { return s.identity() })
	get("/actions/artifacts", s.listAllArtifacts)
	get("/actions/runs", s.listRuns)
	get("/actions/workflows/{workflow}/runs", s.listRuns)
	get("/actions/runs/{id}", s.getRun)
	get("/actions/runs/{id}/attempts/{attempt}", s.getRun)
	get("/actions/runs/{id}/artifacts", s.listArtifacts)
	get("/actions/artifacts/{id}/zip", func(header http.Header, r *http.Request) any {
		a := s.artifacts[number(r, "id")]
		if a == nil || a.Expired {
			return http.StatusGone
		}
		header.Set("Location", fmt.Sprintf("%s/blobs/%d?signature=secret-link", s.blobURL, a.ID))
		return http.StatusFound
	})
	s.pullRequestRoutes(mux, get)
	s.accessRoutes(mux, get)
	get("/contents/{path...}", s.getContents)
	mux.HandleFunc("GET /repos/{owner}/{name}/releases", func(w http.ResponseWriter, r *http.Request) { s.reply(w, r, []any{}) })
	return mux
}

// reply sends a body, or for an int that status. A 304 is free, as on GitHub.
func (s *Server) reply(w http.ResponseWriter, r *http.Request, answer any) {
	body := fixture.Bytes(answer)
	status, isStatus := answer.(int)
	etag := fmt.Sprintf(`W/"%x"`, sha256.Sum256(body))
	unchanged, spent := !isStatus && r.Header.Get("If-None-Match") == etag, s.remaining == 0
	if !unchanged && !spent {
		s.remaining--
	}
	w.Header().Set("X-RateLimit-Limit", strconv.Itoa(rateLimit))
	w.Header().Set("X-RateLimit-Remaining", strconv.Itoa(s.remaining))
	w.Header().Set("X-RateLimit-Reset", strconv.FormatInt(time.Now().Add(time.Hour).Unix(), 10))
	switch {
	case spent:
		Refuse(w, http.StatusForbidden, "API rate limit exceeded")
	case unchanged:
		w.WriteHeader(http.StatusNotModified)
	case isStatus:
		Refuse(w, status, http.StatusText(status))
	default:
		w.Header().Set("ETag", etag)
		_, _ = w.Write(body)
	}
}

func (s *Server) serveBlob(w http.ResponseWriter, r *http.Request) {
	id, _ := strconv.ParseInt(strings.TrimPrefix(r.URL.Path, "/blobs/"), 10, 64)
	s.artifacts[id].Downloads++
	_, _ = w.Write(s.artifacts[id].zip)
}

func number(r *http.Request, name string) int64 {
	n, _ := strconv.ParseInt(r.PathValue(name), 10, 64)
	return n
}

// page returns the requested page of items, and links to the next.
func page[T any](header http.Header, r *http.Request, items []T) []T {
	size, _ := strconv.Atoi(r.FormValue("per_page"))
	n, _ := strconv.Atoi(r.FormValue("page"))
	size, n = min(cmp.Or(size, 30), 100), max(n, 1)
	if n*size < len(items) {
		query := r.URL.Query()
		query.Set("page", strconv.Itoa(n+1))
		header.Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, r.Host, r.URL.Path, query.Encode()))
	}
	return append([]T{}, items[min((n-1)*size, len(items)):min(n*size, len(items))]...)
}
