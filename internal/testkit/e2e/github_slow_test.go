//go:build faults

package e2e

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

func TestAnIdlePollTakesAtMostTenRequestsWithSettledWindows(t *testing.T) { idlePolls(t, 37, 20) }

func TestAServerFollowsAReportThatArrivesAfterItsPull(t *testing.T) {
	m := newRecentMerge(t)
	m.command("member", "MEMBER", "/use 201")
	m.serve("--sync", "--sync-every", "1s")
	publishes := func(conc float64) func() bool {
		return func() bool { rows := m.get(latest).items(); return len(rows) == 1 && rows[0].at("conc").data == conc }
	}
	m.eventually("the command's sweep is published", publishes(4))
	m.report(202, 0)
	m.eventually("the report's sweep is published", publishes(8))
}

func TestOldPagesThatHangDelayNoNewSweep(t *testing.T) {
	w, github := connected(t)
	github.SetHook(func(_ http.ResponseWriter, r *http.Request) bool {
		old := strings.HasPrefix(r.FormValue("created"), "2020")
		if old {
			<-r.Context().Done()
		}
		return old
	})
	w.serve("--sync", "--sync-every", "1s")
	w.eventually("the first poll is over", func() bool { return w.number(w.connect(), `SELECT count(recent_at) FROM sync_state`) == 1 })
	github.Add(run(f.Unofficial(1, fromNow(-5*time.Minute)), f.Sweep(nil, 4)))
	w.awaitRun(1, 1)
	if done := w.number(w.connect(), `SELECT count(*) FROM sync_windows WHERE NOT recent`); done != 0 {
		t.Error("the sweep was found only after an old page had timed out")
	}
}

func TestARegistryThatRefusedForNowIsAskedAgain(t *testing.T) {
	w, github := connected(t)
	var open atomic.Bool
	registry := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/v2/":
		case strings.HasSuffix(r.URL.Path, "/deleted"):
			rw.WriteHeader(http.StatusNotFound)
		case !open.Load():
			rw.WriteHeader(http.StatusTooManyRequests)
		default:
			rw.Header().Set("Docker-Content-Digest", digestA)
			rw.Header().Set("Content-Type", "application/vnd.oci.image.index.v1+json")
			rw.Header().Set("Content-Length", "2")
		}
	}))
	t.Cleanup(registry.Close)
	host := strings.TrimPrefix(registry.URL, "http://")
	w.env = append(w.env, "IXW_REGISTRIES="+host)
	github.Add(run(f.Unofficial(1, fromNow(-time.Hour)), f.Sweep(J{"image": host + "/a/b:v1"}, 4), f.Sweep(J{"image": host + "/a/b:deleted"}, 8)))

	_, warnings := w.exits(0, "ingest", "--run", "1")
	contains(t, warnings, "429")
	open.Store(true)
	w.serve()
	w.eventually("the digest is known", func() bool { return w.points("run_id=1").at("0 image digest").data == digestA })
	conn := w.connect()
	w.eventually("the deleted tag is given up on", func() bool { return w.number(conn, `SELECT count(recheck_since) FROM pulls`) == 0 })
}
