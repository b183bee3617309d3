package e2e

import (
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/inferencex/ixw/api"
	"github.com/inferencex/ixw/internal/server"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

const readToken = "reader's:token+1"

func basic(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}

func privateWarehouse(t *testing.T) *warehouse {
	t.Helper()
	w := newWarehouse(t)
	w.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4, 8)))
	handler, err := api.New(server.WithReadToken(t.Context(), readToken), w.store, api.Options{AdminToken: adminToken, WebhookSecret: "webhook-secret"})
	if err != nil {
		t.Fatal(err)
	}
	private := httptest.NewServer(handler)
	t.Cleanup(private.Close)
	w.baseURL = private.URL
	return w
}

// askPrivately sends a request from another site's page, and checks what holds for every private reply.
func (w *warehouse) askPrivately(method, path, authorization, etag string) reply {
	w.Helper()
	r, _ := w.request(method, path, "Authorization", authorization, "If-None-Match", etag, "Origin", "https://example.com")
	caching := r.Get("Cache-Control")
	if !strings.HasPrefix(caching, "private") || strings.Contains(caching, "public") {
		w.Errorf("%s %s: status %d with Cache-Control %q", method, path, r.status, caching)
	}
	for name := range r.Header {
		if strings.HasPrefix(name, "Access-Control-") {
			w.Errorf("%s %s: it has the header %s", method, path, name)
		}
	}
	return r
}

func TestEveryRouteOfAPrivateWarehouseNeedsAToken(t *testing.T) {
	t.Parallel()
	w := privateWarehouse(t)
	requests := [][2]string{{http.MethodGet, latest}, {http.MethodGet, "/no/such/page"}, {http.MethodOptions, "/graphql"},
		{http.MethodGet, "/api/v2/webhooks/github"}, {http.MethodGet, "/healthz/../api/v2/runs"}}
	open := []string{"/healthz", "/readyz", "/api/v2/webhooks/github"}
	for _, route := range w.servedRoutes() {
		if !slices.Contains(open, route.Path) {
			requests = append(requests, [2]string{route.Method, examplePath(route)})
		}
	}
	revalidated := 0
	for _, request := range requests {
		method, path := request[0], request[1]
		// The reader goes first, so that the strangers find the reply in the cache.
		first := w.askPrivately(method, path, "Bearer "+readToken, "")
		if method == http.MethodGet && first.status == http.StatusUnauthorized {
			t.Errorf("GET %s refuses the read token", path)
		}
		etag := first.Get("ETag")
		if etag != "" && method == http.MethodGet {
			revalidated++
			if again := w.askPrivately(method, path, basic("anyone", readToken), etag); again.status != http.StatusNotModified {
				t.Errorf("GET %s with its ETag: status %d", path, again.status)
			}
		}
		for authorization, condition := range map[string]string{"": etag, "Bearer wrong": "", basic("", ""): "*"} {
			r := w.askPrivately(method, path, authorization, condition)
			if r.status != http.StatusUnauthorized || r.Get("ETag") != "" || !strings.HasPrefix(r.Get("WWW-Authenticate"), "Basic ") {
				t.Errorf("%s %s with %q: status %d, %v", method, path, authorization, r.status, r.Header)
			}
		}
	}
	if revalidated < 15 {
		t.Errorf("only %d of %d requests gave a cached reply", revalidated, len(requests))
	}
	w.getStatus(http.StatusUnauthorized, "/api/v2/runs").is(J{"status": 401})
	if w.statusOf("/healthz") != http.StatusOK || w.statusOf("/readyz") != http.StatusOK {
		t.Error("the probes need a token")
	}
	w.deliver(http.StatusOK, "ping", "webhook-secret", J{})
	w.deliver(http.StatusUnauthorized, "ping", "another secret", J{})
}

func TestWhatEachTokenOpensInAPrivateWarehouse(t *testing.T) {
	t.Parallel()
	w := privateWarehouse(t)
	for authorization, want := range map[string][2]int{
		"Bearer " + readToken:       {200, 401},
		"bearer " + readToken:       {200, 401},
		basic("", readToken):        {200, 401},
		"Bearer " + adminToken:      {200, 200},
		basic("me", adminToken):     {200, 401}, // A browser would add it to a form on any site.
		basic(adminToken, ""):       {200, 401},
		readToken:                   {401, 401},
		"Bearer " + readToken + "x": {401, 401},
		"Bearer":                    {401, 401},
	} {
		read := w.askPrivately(http.MethodGet, latest, authorization, "")
		write := w.askPrivately(http.MethodPost, "/api/v2/runs/1/restore", authorization, "")
		if got := [2]int{read.status, write.status}; got != want {
			t.Errorf("%q: a read and a write get %v, want %v", authorization, got, want)
		}
	}
}

func TestCommandsSendTheReadTokenToTheirServerAlone(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4, 8)))
	w.env = append(w.env, "IXW_READ_TOKEN="+readToken+"\n")
	s := w.startServer("--log-requests")
	reader := s.client("IXW_READ_TOKEN=" + readToken)
	contains(t, reader.ixw("compare", "1"), "official")
	contains(t, reader.ixw("export"), "qwen3.5")
	_, refusal := s.client().exits(1, "compare", "1")
	contains(t, refusal, "set IXW_READ_TOKEN")

	redirecting := httptest.NewServer(http.RedirectHandler(s.baseURL+"/api/v2/runs/1/comparison", http.StatusFound))
	defer redirecting.Close()
	_, refusal = w.client("IXW_READ_TOKEN="+readToken, "IXW_SERVER="+redirecting.URL).exits(1, "compare", "1")
	contains(t, refusal, "401")

	s.getStatus(http.StatusUnauthorized, "/api/v2/runs?token="+readToken)
	w.eventually("the refusal is logged", func() bool { return strings.Contains(s.log(), "token=[secret]") })
	showsNone(t, s.log(), readToken)
}
