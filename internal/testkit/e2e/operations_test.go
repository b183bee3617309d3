package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/pgtest"
)

func TestReplicasCanStartAtOnceOnAnEmptyDatabase(t *testing.T) {
	t.Parallel()
	w := &warehouse{T: t, env: []string{"DATABASE_URL=" + pgtest.EmptyURL(t)}}
	replicas := []*serverProcess{w.launchServer(), w.launchServer(), w.launchServer(), w.launchServer()}
	for _, replica := range replicas {
		replica.await()
	}
	w.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4, 8)))

	for _, replica := range replicas {
		replica.get(latest).each("conc").are(4, 8)
		if status := replica.statusOf("/readyz"); status != http.StatusOK {
			t.Errorf("/readyz: status %d, after:\n%s", status, replica.log())
		}
	}
}

func TestMetricsCountByRouteAndShowTheBacklog(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4), f.Sweep(J{"hw": "quantum9"}, 4, 8, 16)))
	w.post(http.StatusAccepted, "runs/7/ingest", nil)
	w.post(http.StatusAccepted, "runs/8/ingest", nil)
	for range 3 {
		w.get("/api/v2/runs/1")
	}
	w.getStatus(http.StatusNotFound, "/api/v2/runs/2")
	w.request(http.MethodGet, "/made-up")
	w.request(http.MethodGet, "/api/v2/made-up")
	w.request("MADE-UP", latest)

	samples := w.scrape()
	for name, want := range map[string]float64{
		`ixw_http_requests_total{method="GET",route="/api/v2/runs/:id",status="200"}`:    3,
		`ixw_http_requests_total{method="GET",route="/api/v2/runs/:id",status="404"}`:    1,
		`ixw_http_request_duration_seconds_count{method="GET",route="/api/v2/runs/:id"}`: 4,
		`ixw_http_request_duration_seconds_count{method="other",route="other"}`:          3,

		"ixw_cache_hits_total": 2, "ixw_cache_entries": 1, "ixw_queue_depth": 2, "ixw_held_rows": 3, "ixw_database_up": 1,
	} {
		if samples[name] != want {
			t.Errorf("%s = %v, want %v", name, samples[name], want)
		}
	}
	for name := range samples {
		if strings.Contains(strings.ToLower(name), "made-up") || name == "ixw_sync_lag_seconds" || strings.HasPrefix(name, "ixw_github") {
			t.Errorf("%s is a metric, though a client chose it or it is not known", name)
		}
	}
}

func TestMetricsShowTheSyncsLagAndGitHubsQuota(t *testing.T) {
	w, github := connected(t)
	github.Add(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4)))
	s := w.startServer("--sync")
	s.awaitRun(1, 1)

	s.eventually("the metrics of a finished sync", func() bool {
		samples := s.scrape()
		spent := samples["ixw_github_quota_limit"] - samples["ixw_github_quota_remaining"]
		return samples["ixw_sync_lag_seconds"] > 0 && samples["ixw_queue_depth"] == 0 && spent > 0 && spent <= float64(github.Spent())
	})
}

// lockOut makes Postgres drop and refuse the warehouse's connections, until the returned function is called.
func (w *warehouse) lockOut() (letIn func()) {
	w.Helper()
	name := w.connect().Config().Database
	outside := (&warehouse{T: w.T, databaseURL: pgtest.URL(w)}).connect()
	do := func(sql string, args ...any) {
		if _, err := outside.Exec(w.Context(), sql, args...); err != nil {
			w.Fatal(err)
		}
	}
	allow := "ALTER DATABASE " + pgx.Identifier{name}.Sanitize() + " ALLOW_CONNECTIONS "
	do(allow + "false")
	do(`SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity WHERE datname = $1`, name)
	return func() { do(allow + "true") }
}

func TestWithoutItsDatabaseTheServerIsAliveButNotReady(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	letIn := w.lockOut()

	if live, ready := w.statusOf("/healthz"), w.statusOf("/readyz"); live != http.StatusOK || ready != http.StatusServiceUnavailable {
		t.Errorf("/healthz is %d and /readyz %d, want 200 and 503", live, ready)
	}
	if up, found := w.scrape()["ixw_database_up"]; up != 0 || !found {
		t.Errorf("ixw_database_up = %v, found: %v", up, found)
	}
	for _, c := range []struct{ method, path, body, message string }{
		{http.MethodGet, latest, "", "error"},
		{http.MethodGet, "/api/v2/runs", "", "detail"},
		{http.MethodGet, "/api/v2/jobs", "", "detail"},
		{http.MethodPost, "/api/v2/runs/1/ingest", "", "detail"},
	} {
		r, body := w.send(c.method, c.path, []byte(c.body), "Authorization", "Bearer "+adminToken, "Content-Type", "application/json")
		if r.status != http.StatusServiceUnavailable || r.Get("Retry-After") == "" || r.Get("Cache-Control") != "no-store" {
			t.Errorf("%s %s: status %d, %v", c.method, c.path, r.status, r.Header)
		}
		contains(t, w.parse(string(body)).at(c.message).text(), "database is unavailable")
	}

	letIn()
	w.eventually("readiness", func() bool { return w.statusOf("/readyz") == http.StatusOK })
}

func TestAStoppingServerTurnsUnreadyAndFinishesItsRequests(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.env = append(w.env, "IXW_ADMIN_TOKEN="+adminToken+"\n")
	draining, stopping := w.launchServer("--shutdown-delay=1h"), w.startServer("--log-format=json")
	draining.await()

	zip := run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4)).Zip(t)
	address := strings.TrimPrefix(stopping.baseURL, "http://")
	upload, err := (&net.Dialer{}).DialContext(t.Context(), "tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = upload.Close() }()
	replies := bufio.NewReader(upload)
	exchange := func(text string, want int) http.Header {
		t.Helper()
		_, writeErr := upload.Write([]byte(text))
		response, err := http.ReadResponse(replies, nil)
		if err != nil || errors.Join(writeErr, response.Body.Close()) != nil || response.StatusCode != want {
			t.Fatalf("the upload got %v and %v, want status %d", response, err, want)
		}
		return response.Header
	}
	exchange(fmt.Sprintf("POST /api/v2/runs HTTP/1.1\r\nHost: ixw\r\nAuthorization: Bearer %s\r\nContent-Type: application/zip\r\n"+
		"Content-Length: %d\r\nExpect: 100-continue\r\n\r\n", adminToken, len(zip)), http.StatusContinue)

	if err := errors.Join(draining.process.Process.Signal(syscall.SIGTERM), stopping.process.Process.Signal(syscall.SIGTERM)); err != nil {
		t.Fatal(err)
	}
	w.eventually("the end of readiness", func() bool { return draining.statusOf("/readyz") == http.StatusServiceUnavailable })
	w.eventually("the shutdown", func() bool { return strings.Contains(stopping.log(), "shutting down") })
	id := exchange(string(zip), http.StatusOK).Get("X-Request-Id")
	if err := stopping.process.Wait(); err != nil {
		t.Errorf("the server ended with %v", err)
	}
	draining.get(latest).each("conc").are(4)

	lines := strings.Split(strings.TrimSpace(stopping.log()), "\n")
	w.parse(lines[len(lines)-1]).is(J{"msg": "request", "method": "POST", "path": "/api/v2/runs", "status": 200, "client": "127.0.0.1", "request_id": id})
}
