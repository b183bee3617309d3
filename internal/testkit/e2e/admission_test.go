package e2e

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/inferencex/ixw/api"
	"github.com/inferencex/ixw/internal/domain/limits"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

const waitingOnATable = `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'relation'`

// askUntil sends a request whose reply is of no interest, and hangs up when ctx ends.
func (w *warehouse) askUntil(ctx context.Context, path string) {
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, w.baseURL+path, nil)
	if response, err := rawClient.Do(request); err == nil {
		_ = response.Body.Close()
	}
}

func (w *warehouse) queued() (requests float64) {
	for name, value := range w.scrape() {
		if strings.HasPrefix(name, "ixw_admission_waiting") {
			requests += value
		}
	}
	return requests
}

func TestSlowWorkHoldsUpNoCheapRequestAndEndsWithItsCallers(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4, 8)))
	w.listen(api.Options{TrustedProxies: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}})
	locker, watcher := w.connect(), w.connect()
	w.execute(locker, `BEGIN; LOCK published_curves`)

	ctx, hangUp := context.WithCancel(t.Context())
	var callers sync.WaitGroup
	for i := range 12 {
		callers.Go(func() { w.askUntil(ctx, fmt.Sprint(latest, "&n=", i)) })
	}
	w.eventually("most of the slow requests queue", func() bool { return w.queued() >= 6 })
	if status := w.statusOf("/api/v2/runs", "X-Forwarded-For", "192.0.2.1"); status != http.StatusOK {
		t.Errorf("a cheap request: status %d", status)
	}
	hangUp()
	callers.Wait()
	w.eventually("their work has stopped", func() bool { return w.queued() == 0 && w.number(watcher, waitingOnATable) == 0 })
}

func TestUnfinishedPostsAreBoundedAndLeaveRoomForAnUpload(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	const posts, admitted = 10, 4
	for range posts {
		conn, err := (&net.Dialer{}).DialContext(t.Context(), "tcp", strings.TrimPrefix(w.baseURL, "http://"))
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = conn.Close() }()
		_, _ = fmt.Fprintf(conn, "POST /api/v2/comparisons HTTP/1.1\r\nHost: ixw\r\nContent-Length: %d\r\n\r\n[", limits.ComparedRows.Max)
	}
	w.eventually("the posts past the client's share wait, or have been refused", func() bool {
		figures := w.scrape()
		return figures[`ixw_admission_waiting{lane="posts"}`]+figures[`ixw_admission_refused_total{lane="posts"}`] == posts-admitted
	})
	upload := run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4)).Zip(t)
	if r, body := w.send(http.MethodPost, "/api/v2/runs", upload, "Authorization", "Bearer "+adminToken); r.status != http.StatusOK {
		t.Errorf("the upload: status %d: %s", r.status, body)
	}
}

func TestGitHubIsNeverAskedWhileASnapshotIsHeld(t *testing.T) {
	w, github := connected(t)
	w.ingest(run(f.Unofficial(1, "2026-09-01", J{"pull_requests": []J{{"number": 7}}}), f.Sweep(nil, 4)))
	watcher := w.connect()
	snapshots := make(chan int64, 100)
	github.SetHook(func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.Contains(r.URL.Path, "/pulls/7") {
			snapshots <- w.number(watcher, `SELECT count(*) FROM pg_stat_activity
				WHERE datname = current_database() AND state = 'idle in transaction' AND backend_xmin IS NOT NULL AND query NOT LIKE '%river%'`)
		}
		return false
	})
	for _, path := range []string{"/runs/1", "/api/v2/runs/1/checks", "/graphql?query=" + url.QueryEscape(`{ run(id: 1) { checks { checks { reason } } } }`)} {
		w.serve() // A server remembers GitHub's answers.
		r, body := w.request(http.MethodGet, path)
		if r.status != http.StatusOK || r.Get("Cache-Control") != "no-store" || len(snapshots) == 0 || strings.Contains(string(body), "the run changed") {
			t.Errorf("%s: status %d with %v, after %d requests to GitHub: %.300s", path, r.status, r.Header, len(snapshots), body)
		}
		for len(snapshots) > 0 {
			if held := <-snapshots; held > 0 {
				t.Errorf("%s: GitHub was asked while %d snapshots were held", path, held)
			}
		}
	}
}
