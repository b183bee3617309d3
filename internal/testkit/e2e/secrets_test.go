package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/githubtest"
)

func showsNone(t *testing.T, shown string, secrets ...string) {
	t.Helper()
	for line := range strings.Lines(shown) {
		for _, secret := range secrets {
			if strings.Contains(line, secret) {
				t.Errorf("%q is in: %.600s", secret, line)
			}
		}
	}
}

func TestNoSecretReachesALogAReplyOrAMetric(t *testing.T) {
	w, github := connected(t)
	const token, webhookSecret, password = "admin/hunter2+token", "webhook-hunter2", "database-hunter2"
	w.env = append(w.env, "IXW_ADMIN_TOKEN="+token, "IXW_WEBHOOK_SECRET="+webhookSecret, "DATABASE_URL="+w.databaseURL+"&password="+password)
	for id := range int64(3) {
		github.Add(run(f.Official(id+1, "2026-09-01"), f.Sweep(nil, 4)))
	}
	github.SetHook(func(rw http.ResponseWriter, r *http.Request) bool {
		switch {
		case strings.HasSuffix(r.URL.Path, "/runs/1"): // echoes the token where a long message is cut
			githubtest.Refuse(rw, http.StatusForbidden, strings.Repeat(".", 180)+r.Header.Get("Authorization"))
		case r.URL.Path == "/blobs/2": // redirects to a signed link that cannot be parsed
			rw.Header().Set("Location", "/%zz?signature=secret-link")
			rw.WriteHeader(http.StatusFound)
		case r.URL.Path == "/blobs/3":
			cutShort(rw)
		default:
			return false
		}
		return true
	})
	s := w.launchServer("--sync", "--log-requests")
	shown := s.await()
	ask := func(method, path string, header ...string) {
		_, body := s.request(method, path, header...)
		shown += string(body) + "\n"
	}
	s.eventually("three failed pulls", func() bool { return s.scrape()["ixw_failed_pulls"] == 3 })

	for _, path := range []string{"/api/v2/jobs", "/api/v2/runs/1", "/api/v2/runs/2", "/api/v2/runs/3", "/api/unofficial-run?runId=1", "/metrics",
		latest + "&token=" + url.QueryEscape(token)} {
		ask(http.MethodGet, path)
	}
	ask(http.MethodPost, "/api/v1/invalidate", "Authorization", "Bearer "+token)
	ask(http.MethodPost, "/api/v1/invalidate?secret=mistyped-hunter2", "Authorization", "Bearer mistyped-hunter2")
	ask(http.MethodPost, "/api/v2/webhooks/github", "X-Hub-Signature-256", "sha256=00")
	shown += w.ixw("status") + w.ixw("status", "--json") + w.ixw("runs", "jobs")

	w.lockOut()
	for _, path := range []string{"/api/v2/runs", "/readyz", "/metrics"} {
		ask(http.MethodGet, path)
	}
	_, refused := w.exits(1, "status")

	shown += refused + s.log()
	contains(t, shown, "[token]", "[signature]", "token=[secret]", "unexpected EOF", "request failed")
	showsNone(t, shown, "hunter2", githubtest.Token[:10], "secret-link")
}

func TestAMistypedDatabaseURLIsNotQuoted(t *testing.T) {
	t.Parallel()
	for _, databaseURL := range []string{
		"postgres://ixw:hunter2/x@127.0.0.1/ixw",
		"postgres://ixw:hunter2#x@127.0.0.1/ixw",
		"postgres://ixw:hunter2%zz@127.0.0.1/ixw",
		"postgres://ixw@127.0.0.1/ixw?password=hunter2&sslmode=sometimes",
		"mysql://ixw:hunter2@127.0.0.1/ixw",
		"host=127.0.0.1 password = 'hunter2",
	} {
		w := &warehouse{T: t, env: []string{"DATABASE_URL=" + databaseURL}}
		_, stderr := w.exits(1, "status")
		contains(t, stderr, "DATABASE_URL")
		showsNone(t, stderr, "hunter2")
	}
}
