package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/api"
	"github.com/inferencex/ixw/internal/domain/limits"
)

// readingPosts take POST only because their question needs a body.
var readingPosts = []string{"/graphql", "/mcp", "/api/gpu-metrics", "/api/v2/comparisons", "/api/v2/standings"}

// servedRoutes returns the server's own table of routes.
func (w *warehouse) servedRoutes() []*echo.Route {
	w.Helper()
	handler, err := api.New(w.Context(), w.store, api.Options{})
	if err != nil {
		w.Fatal(err)
	}
	return slices.DeleteFunc(handler.(*echo.Echo).Routes(), func(r *echo.Route) bool { return r.Method == echo.RouteNotFound })
}

var routeParameter = regexp.MustCompile(`:\w+|\*`)

func examplePath(r *echo.Route) string { return routeParameter.ReplaceAllString(r.Path, "1") }

func TestEveryWritingRouteNeedsTheToken(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	writes := slices.DeleteFunc(w.servedRoutes(), func(r *echo.Route) bool {
		return r.Method == http.MethodGet || r.Method == http.MethodHead || r.Method == http.MethodPost && slices.Contains(readingPosts, r.Path)
	})
	if len(writes) < 7 {
		t.Fatalf("found only the writing routes %v", writes)
	}
	wrong := []string{"", "Bearer", "Bearer wrong", adminToken, "Basic " + adminToken, "Bearer " + adminToken + "x", "Bearer " + adminToken[:5]}
	refusesAll := func(authorizations []string) {
		for _, route := range writes {
			for _, authorization := range authorizations {
				r, _ := w.send(route.Method, examplePath(route), []byte("{}"), "Authorization", authorization,
					"Content-Type", "application/json", "X-Hub-Signature-256", "sha256="+strings.Repeat("0", 64))
				if r.status != http.StatusUnauthorized || r.Get("Access-Control-Allow-Origin") != "" {
					t.Errorf("%s %s with %q: status %d, %v", route.Method, route.Path, authorization, r.status, r.Header)
				}
			}
		}
	}
	w.listen(api.Options{AdminToken: adminToken, WebhookSecret: "webhook-secret"})
	refusesAll(wrong)
	w.listen(api.Options{})
	refusesAll(append(wrong, "Bearer "+adminToken))
}

func TestReadsByPostAreOpenToOtherOrigins(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	for _, path := range readingPosts {
		preflight, _ := w.request(http.MethodOptions, path, "Origin", "https://example.com", "Access-Control-Request-Method", "POST")
		contains(t, preflight.Get("Access-Control-Allow-Methods"), "POST")
		r, _ := w.send(http.MethodPost, path, []byte("{}"), "Origin", "https://example.com", "Content-Type", "application/json")
		if r.status == http.StatusUnauthorized || r.Get("Access-Control-Allow-Origin") != "*" || r.Get("Access-Control-Expose-Headers") == "" {
			t.Errorf("POST %s: status %d, %v", path, r.status, r.Header)
		}
	}
}

func TestAClientOverItsLimitIsToldTheLimit(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	direct, proxied := w.launchServer("--rate-limit=1"), w.startServer("--rate-limit=1", "--trusted-proxies=192.0.2.0/24,127.0.0.1")
	direct.await()

	direct.get(latest)
	for path, message := range map[string]string{latest: "error", "/api/v2/runs": "detail", "/graphql": "errors 0 message"} {
		r, body := direct.request(http.MethodGet, path, "X-Forwarded-For", "203.0.113.1")
		if r.status != http.StatusTooManyRequests || r.Get("Retry-After") != "60" {
			t.Fatalf("%s: status %d, %v", path, r.status, r.Header)
		}
		contains(t, w.parse(string(body)).at(message).text(), "1 a minute", "--rate-limit")
	}
	if status := direct.statusOf("/readyz"); status != http.StatusOK {
		t.Errorf("a probe over the limit: status %d", status)
	}
	if log := direct.log(); strings.Count(log, "over the limit") != 1 {
		t.Errorf("want one warning for the three refusals, got:\n%s", log)
	}

	var statuses []int
	for _, client := range []string{"203.0.113.1", "203.0.113.2", "203.0.113.3, 203.0.113.1"} {
		statuses = append(statuses, proxied.statusOf(latest, "X-Forwarded-For", client))
	}
	if want := []int{200, 200, 429}; !slices.Equal(statuses, want) {
		t.Errorf("behind a trusted proxy the statuses are %v, want %v", statuses, want)
	}
}

// postRaw sends a request's head, and returns the reply as soon as it comes, however much of the body is still to be sent.
func (w *warehouse) postRaw(path, lengthHeader, body string) (status int, text string) {
	w.Helper()
	conn, err := (&net.Dialer{}).DialContext(w.Context(), "tcp", strings.TrimPrefix(w.baseURL, "http://"))
	if err != nil {
		w.Fatal(err)
	}
	defer func() { _ = conn.Close() }()
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	go func() {
		_, _ = fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: ixw\r\nAuthorization: Bearer %s\r\nX-Hub-Signature-256: sha256=00\r\n"+
			"Content-Type: application/json\r\n%s\r\n\r\n%s", path, adminToken, lengthHeader, body)
	}()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		w.Fatalf("POST %s: %v", path, err)
	}
	defer func() { _ = response.Body.Close() }()
	content, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(content)
}

func TestEveryRouteRefusesABodyOverItsLimit(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.listen(api.Options{AdminToken: adminToken, WebhookSecret: "webhook-secret"})
	larger := map[string]limits.Limit{"/api/v2/runs": limits.Upload, "/api/v2/comparisons": limits.ComparedRows, "/api/v2/standings": limits.ComparedRows}
	for _, route := range w.servedRoutes() {
		if route.Method != http.MethodPost {
			continue
		}
		path := examplePath(route)
		limit, isLarger := larger[path]
		if !isLarger {
			limit = limits.RequestBody
		}
		status, text := w.postRaw(path, fmt.Sprint("Content-Length: ", limit.Max+1), "")
		if status != http.StatusRequestEntityTooLarge || !strings.Contains(text, limit.String()) {
			t.Errorf("%s, declared too large: status %d, %s", path, status, text)
		}
		readsNone := path == "/api/v1/invalidate" || strings.HasSuffix(path, "/ingest")
		if readsNone || limit == limits.Upload { // The upload's would take a test too long to send.
			continue
		}
		if path == "/api/gpu-metrics" { // It checks its parameters first.
			path += "?runId=1&series=power"
		}
		chunks := fmt.Sprintf("%x\r\n%s\r\n0\r\n\r\n", limit.Max+1, strings.Repeat(" ", int(limit.Max)+1))
		if status, text := w.postRaw(path, "Transfer-Encoding: chunked", chunks); status != http.StatusRequestEntityTooLarge {
			t.Errorf("%s, of unknown length: status %d, %s", path, status, text)
		}
	}
}
