package replies

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/pgtest"
	"github.com/inferencex/ixw/internal/warehouse"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestNegotiation(t *testing.T) {
	for header, want := range map[string]string{
		"": "", "deflate": "", "gzip": "gzip", "gzip, deflate, br, zstd": "br", "br;q=0.5, GZIP": "gzip", "br; q=0, *": "gzip",
		"*": "br", "gzip;q=0": "", "identity, gzip;q=0.5": "",
	} {
		if got := negotiate(header); got != want {
			t.Errorf("negotiate(%q) = %q, want %q", header, got, want)
		}
	}
}

// countingServer answers with 1,000 bytes, and counts how often it has to.
type countingServer struct {
	*Cache
	store  *store.Store
	echo   *echo.Echo
	builds atomic.Int64
}

func newCountingServer(t *testing.T, maxBytes int) *countingServer {
	s := &countingServer{store: pgtest.Open(t, pgtest.URL(t)), echo: echo.New()}
	s.Cache = newIdleCache(t.Context(), s.store, maxBytes)
	handler := func(c echo.Context) error {
		s.builds.Add(1)
		return c.String(http.StatusOK, strings.Repeat("x", 1000))
	}
	s.echo.GET("/everything", handler, s.Middleware)
	s.echo.GET("/published", func(c echo.Context) error {
		DependOn(c.Request().Context(), Published)
		return handler(c)
	}, s.Middleware)
	return s
}

func (s *countingServer) get(t *testing.T, path string) {
	recorder := httptest.NewRecorder()
	s.echo.ServeHTTP(recorder, httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil))
	if recorder.Code != http.StatusOK || recorder.Body.Len() != 1000 {
		t.Errorf("GET %s: status %d with %d bytes", path, recorder.Code, recorder.Body.Len())
	}
}

func (s *countingServer) ingest(ctx context.Context, t *testing.T, run f.J) {
	t.Helper()
	record, err := decode.Record(f.Bytes(run), domain.DefaultRepo)
	if err == nil {
		_, err = warehouse.Ingest(ctx, s.store, warehouse.Prepare(record, nil), nil)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheMostAskedRepliesAreRebuiltWithinABound(t *testing.T) {
	s := newCountingServer(t, 1<<20)
	for range 3 {
		s.get(t, "/published?old")
		s.get(t, "/published")
	}
	old, _ := s.kept.entries.Peek(key{path: "/published", query: "old"})
	old.askedAt = time.Now().Add(-inUseFor)
	for i := range maxRebuilds + 5 {
		s.get(t, fmt.Sprint("/published?n=", i))
	}
	s.ingest(t.Context(), t, f.Official(1, "2026-09-01"))
	s.builds.Store(0)
	s.rebuild(t.Context())
	s.get(t, "/published")
	if got := s.builds.Swap(0); got != maxRebuilds {
		t.Errorf("%d builds, want %d and none for the next reader", got, maxRebuilds)
	}
	s.get(t, "/published?old")
	if s.builds.Load() != 1 {
		t.Error("a reply that was out of use was rebuilt")
	}
}

func TestALargeReplyGoesThroughAFileInAnyEncoding(t *testing.T) {
	s := newCountingServer(t, 1<<20)
	content := bytes.Repeat([]byte("0123456789"), maxInMemory/10+1)
	s.echo.GET("/large", func(c echo.Context) error { return c.Blob(http.StatusOK, "text/plain", content) }, s.Middleware)
	for _, encoding := range encodings {
		request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/large?"+encoding, nil)
		request.Header.Set("Accept-Encoding", encoding)
		sent := httptest.NewRecorder()
		s.echo.ServeHTTP(sent, request)
		var plain bytes.Buffer
		err := decompress(&plain, sent.Body, encoding)
		if err != nil || sent.Header().Get("Content-Encoding") != encoding || sent.Header().Get("ETag") == "" || !bytes.Equal(plain.Bytes(), content) {
			t.Errorf("in %q: %d of %d bytes with %v: %v", encoding, plain.Len(), len(content), sent.Header(), err)
		}
	}
}

func TestManyCallersCauseOneBuild(t *testing.T) {
	s := newCountingServer(t, 1<<20)
	var callers sync.WaitGroup
	for range 32 {
		callers.Go(func() { s.get(t, "/published") })
	}
	callers.Wait()
	if got := s.builds.Load(); got != 1 {
		t.Errorf("%d builds, want 1", got)
	}
}

func TestAnUnofficialRunLeavesPublishedRepliesCached(t *testing.T) {
	s := newCountingServer(t, 1<<20)
	for i, c := range []struct {
		record f.J
		builds int64
	}{{f.Official(1, "2026-09-01"), 2}, {f.Unofficial(2, "2026-09-01"), 1}, {f.Unofficial(2, "2026-09-01"), 0}, {f.Official(3, "2026-09-01"), 2}} {
		s.ingest(t.Context(), t, c.record)
		s.get(t, "/published")
		s.get(t, "/everything")
		if got := s.builds.Swap(0); got != c.builds {
			t.Errorf("after ingest %d: %d builds, want %d", i+1, got, c.builds)
		}
	}
}

func TestDistinctRequestsCannotOutgrowTheBound(t *testing.T) {
	const bound = 10_000
	s := newCountingServer(t, bound)
	for i := range 50 {
		s.get(t, "/published")
		s.get(t, fmt.Sprint("/published?n=", i))
	}
	held := 0
	for _, r := range s.kept.entries.Values() {
		held += len(r.body.bytes)
	}
	if held == 0 || held > bound || s.builds.Load() != 51 {
		t.Errorf("%d bytes held after %d builds, want at most %d after 51", held, s.builds.Load(), bound)
	}
}
