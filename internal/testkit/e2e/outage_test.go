//go:build faults

package e2e

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/githubtest"
	"github.com/inferencex/ixw/internal/testkit/pgtest"
)

// hung is how long a request may take before it counts as hanging. A busy machine gets far more than it needs.
const hung = 30 * time.Second

// onServer returns a warehouse in a Postgres that the test can mistreat.
func onServer(t *testing.T, postgres *pgtest.Server, env ...string) *warehouse {
	return &warehouse{T: t, databaseURL: postgres.URL, env: append(env, "DATABASE_URL="+postgres.URL)}
}

func (w *warehouse) serveWithoutLimit(args ...string) *exec.Cmd {
	w.Helper()
	server, _ := w.serve(append(args, "--rate-limit", "0")...)
	return server
}

// A crowd is four clients that ask for cached and uncached replies.
type crowd struct {
	stop    func()
	mu      sync.Mutex
	replies map[int]int // by status; 0 is no reply
	slowest time.Duration
}

func (w *warehouse) startCrowd() *crowd {
	ctx, cancel := context.WithCancel(w.Context())
	var clients sync.WaitGroup
	c := &crowd{replies: map[int]int{}, stop: func() { cancel(); clients.Wait() }}
	w.Cleanup(c.stop)
	for _, route := range []string{latest, latest + "&n={n}", "/api/v2/points?conc={n}", "/api/v2/runs?pr={n}"} {
		clients.Go(func() {
			for n := 1; ctx.Err() == nil; n++ {
				began := time.Now()
				status, _ := fetch(w.baseURL + strings.Replace(route, "{n}", fmt.Sprint(n), 1))
				c.mu.Lock()
				c.replies[status]++
				c.slowest = max(c.slowest, time.Since(began))
				c.mu.Unlock()
				time.Sleep(5 * time.Millisecond)
			}
		})
	}
	return c
}

// fetch is for goroutines, which must not end the test. The status is 0 if there is no reply.
func fetch(url string) (status int, body []byte) {
	ctx, cancel := context.WithTimeout(context.Background(), hung)
	defer cancel()
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	response, err := rawClient.Do(request)
	if err != nil {
		return 0, nil
	}
	defer func() { _ = response.Body.Close() }()
	if body, err = io.ReadAll(response.Body); err != nil {
		return 0, nil
	}
	return response.StatusCode, body
}

func (c *crowd) count(status int) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.replies[status]
}

func (w *warehouse) awaitReplies(c *crowd, status int) {
	w.Helper()
	before := c.count(status)
	w.eventually(fmt.Sprint("the crowd gets status ", status), func() bool { return c.count(status) >= before+20 })
}

func (c *crowd) gotOnly(t *testing.T, statuses ...int) {
	t.Helper()
	c.stop()
	t.Logf("replies by status %v, the slowest after %s", c.replies, c.slowest.Round(time.Millisecond))
	others := maps.Clone(c.replies)
	for _, status := range statuses {
		delete(others, status)
	}
	if len(others) > 0 {
		t.Errorf("replies by status %v, want only %v", c.replies, statuses)
	}
}

var outages = map[string]struct{ begin, end func(*pgtest.Server) }{
	"killed": {(*pgtest.Server).Kill, (*pgtest.Server).Start},
	"frozen": {(*pgtest.Server).Freeze, (*pgtest.Server).Thaw},
}

func TestFaultPostgresIsLostUnderLoad(t *testing.T) {
	t.Parallel()
	for name, outage := range outages {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			postgres := pgtest.NewServer(t)
			w := onServer(t, postgres, "IXW_ADMIN_TOKEN="+adminToken)
			server := w.serveWithoutLimit()
			w.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4)))
			clients := w.startCrowd()
			w.awaitReplies(clients, http.StatusOK)

			outage.begin(postgres)
			w.awaitReplies(clients, http.StatusServiceUnavailable)
			w.everyPresenterIsUnavailable()
			outage.end(postgres)
			w.awaitReplies(clients, http.StatusOK)
			clients.gotOnly(t, http.StatusOK, http.StatusServiceUnavailable)
			w.get(latest).each("conc").are(4)

			// The server is held while Postgres comes back and takes a write, so it cannot hear of that.
			outage.begin(postgres)
			w.eventually("the outage is noticed", func() bool { status, _ := fetch(w.baseURL + latest); return status != http.StatusOK })
			w.signal(server.Process.Pid, syscall.SIGSTOP)
			defer w.signal(server.Process.Pid, syscall.SIGCONT)
			outage.end(postgres)
			w.ingest(run(f.Official(2, "2026-09-02"), f.Sweep(nil, 8)))
			w.signal(server.Process.Pid, syscall.SIGCONT)
			var body []byte
			w.eventually("the server recovers", func() bool {
				var status int
				status, body = fetch(w.baseURL + latest)
				return status == http.StatusOK
			})
			w.parse(string(body)).each("conc").are(8)
		})
	}
}

func (w *warehouse) everyPresenterIsUnavailable() {
	w.Helper()
	for _, c := range []struct{ method, path, body string }{
		{"GET", latest, ""}, {"GET", "/api/unofficial-run?runId=1", ""}, {"GET", "/api/v2/runs/1/comparison", ""},
		{"GET", "/api/v2/jobs", ""}, {"GET", "/api/v2/points?format=csv", ""}, {"GET", "/runs/1", ""}, {"GET", "/readyz", ""},
		{"POST", "/graphql", `{"query": "{ run(id: \"1\") { status } }"}`},
		{"POST", "/api/v2/runs/1/withdraw", `{"reason": "test", "by": "test"}`},
	} {
		r, body := w.send(c.method, c.path, []byte(c.body), "Content-Type", "application/json", "Authorization", "Bearer "+adminToken)
		if r.status != http.StatusServiceUnavailable || r.Get("Cache-Control") != "no-store" {
			w.Errorf("%s %s: status %d, Cache-Control %q: %.200s", c.method, c.path, r.status, r.Get("Cache-Control"), body)
		}
	}
}

func TestFaultAWorkerFinishesThePullsThatAnOutageCutOff(t *testing.T) {
	t.Parallel()
	for name, outage := range outages {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			postgres, github := pgtest.NewServer(t), githubtest.New(t)
			for id := range 8 {
				github.Add(run(f.Unofficial(int64(id+1), time.Now().UTC().Format(time.RFC3339)), f.Sweep(nil, id+1)))
			}
			var downloads atomic.Int64
			lost, lose := context.WithCancel(t.Context())
			github.SetHook(func(_ http.ResponseWriter, r *http.Request) bool {
				if strings.HasPrefix(r.URL.Path, "/blobs/") {
					downloads.Add(1)
					<-lost.Done()
				}
				return false
			})
			w := onServer(t, postgres, "GITHUB_TOKEN="+githubtest.Token, "GITHUB_API_URL="+github.URL, "IXW_REGISTRIES=none")
			w.serveWithoutLimit("--sync", "--sync-every", "1s")
			w.eventually("four downloads have begun", func() bool { return downloads.Load() >= 4 })

			outage.begin(postgres)
			lose()
			w.eventually("the outage is noticed", func() bool { status, _ := fetch(w.baseURL + latest); return status != http.StatusOK })
			outage.end(postgres)

			conn := w.connect()
			w.eventually("every run is stored", func() bool { return w.number(conn, `SELECT count(*) FROM points`) == 8 })
			w.eventually("no pull is left", func() bool { return w.number(conn, `SELECT count(*) FROM pulls WHERE requested > served`) == 0 })
			w.ixw("verify")
		})
	}
}
