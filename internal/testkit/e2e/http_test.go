package e2e

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/jackc/pgx/v5"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

func TestRepliesAreCompressedAndTagged(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4, 8)))

	for _, path := range []string{latest, "/api/unofficial-run?runId=1", "/api/v2/runs/1/comparison"} {
		_, plain := w.request(http.MethodGet, path)
		tags := map[string]bool{}
		for _, encoding := range []string{"", "gzip", "br"} {
			r, body := w.request(http.MethodGet, path, "Accept-Encoding", encoding)
			for name, want := range map[string]string{"Content-Encoding": encoding, "Content-Type": "application/json", "Vary": "Accept-Encoding",
				"Cache-Control": "public, max-age=0, must-revalidate", "X-Content-Type-Options": "nosniff", "Access-Control-Allow-Origin": "*"} {
				if got := r.Get(name); got != want {
					t.Errorf("%s as %q: %s is %q, want %q", path, encoding, name, got, want)
				}
			}
			if !bytes.Equal(decoded(t, encoding, body), plain) {
				t.Errorf("%s as %q has another body", path, encoding)
			}
			tags[r.Get("ETag")] = true
			if again, body := w.request(http.MethodGet, path, "Accept-Encoding", encoding, "If-None-Match", `"x", W/`+r.Get("ETag")); again.status != 304 || len(body) > 0 {
				t.Errorf("%s as %q with its ETag: status %d and %d bytes, want 304 and none", path, encoding, again.status, len(body))
			}
		}
		if len(tags) != 3 {
			t.Errorf("%s has the ETags %v, want one for each encoding", path, tags)
		}
	}
}

func decoded(t *testing.T, encoding string, body []byte) []byte {
	t.Helper()
	var reader io.Reader = bytes.NewReader(body)
	var err error
	switch encoding {
	case "br":
		reader = brotli.NewReader(reader)
	case "gzip":
		reader, err = gzip.NewReader(reader)
	}
	if err == nil {
		body, err = io.ReadAll(reader)
	}
	if err != nil {
		t.Fatal(err)
	}
	return body
}

func TestAnETagHoldsUntilItsReplyChanges(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4)))
	first, _ := w.request(http.MethodGet, latest)
	status := func() int {
		r, _ := w.request(http.MethodGet, latest, "If-None-Match", first.Get("ETag"))
		return r.status
	}

	w.ingest(run(f.Unofficial(2, "2026-09-02"), f.Sweep(nil, 8)), run(f.Official(3, "2026-09-02"), f.Sweep(J{"infmax_model_prefix": "dsr1"}, 8)))
	if got := status(); got != 304 {
		t.Errorf("after unrelated writes: status %d, want 304", got)
	}
	w.ixw("runs", "publish", "2")
	if got := status(); got != 200 {
		t.Errorf("after a publication: status %d, want 200", got)
	}
}

func TestAWriteShowsEvenWhenItsNotificationIsMissed(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4)))
	w.get(latest).each("conc").are(4)

	conn := w.connect()
	for killed := 0; killed == 0; { // The watcher may still be connecting.
		if err := conn.QueryRow(t.Context(), `
			SELECT count(pg_terminate_backend(pid, 5000)) FROM pg_stat_activity
			WHERE datname = current_database() AND application_name LIKE 'ixw watching%'`).Scan(&killed); err != nil {
			t.Fatal(err)
		}
	}
	w.ingest(run(f.Official(2, "2026-09-02"), f.Sweep(nil, 8)))
	w.get(latest).each("conc").are(8)
}

func (w *warehouse) connect() *pgx.Conn {
	w.Helper()
	conn, err := pgx.Connect(w.Context(), w.databaseURL)
	if err != nil {
		w.Fatal(err)
	}
	w.Cleanup(func() { _ = conn.Close(w.Context()) })
	return conn
}

func TestPreflightsAndUnknownRoutes(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	for _, path := range []string{latest, "/api/v2/points"} {
		r, _ := w.request(http.MethodOptions, path, "Origin", "https://example.com", "Access-Control-Request-Method", "GET")
		if r.status != 204 || r.Get("Access-Control-Allow-Origin") != "*" || r.Get("Access-Control-Allow-Methods") != "GET, HEAD" {
			t.Errorf("preflight of %s: status %d, %v", path, r.status, r.Header)
		}
	}
	w.getStatus(404, "/api/v1/nothing").is(J{"error": "Not Found"})
	w.getStatus(404, "/api/v2/nothing").is(J{"status": 404})
	if r, _ := w.request(http.MethodGet, "/api/v1/benchmarks"); r.Get("Access-Control-Allow-Origin") != "*" || r.Get("Cache-Control") != "no-store" {
		t.Errorf("an error reply has the headers %v", r.Header)
	}
	w.get("/api/openapi.json").at("paths /api/v2/runs/{id}/comparison get operationId").is("compare-run")
}
