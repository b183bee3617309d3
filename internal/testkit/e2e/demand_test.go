package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/inferencex/ixw/api"
	"github.com/inferencex/ixw/internal/jobs/demand"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/githubtest"
)

func onDemand(t *testing.T, limits demand.Limits) (*warehouse, *githubtest.Server) {
	w, github := connected(t)
	w.listen(api.Options{Fetcher: demand.New(t.Context(), w.store, w.puller(github), limits)})
	return w, github
}

func overlay(runID int) string { return fmt.Sprint("/api/unofficial-run?runId=", runID) }

func TestAnUnknownRunIsFetchedOnceHoweverManyAsk(t *testing.T) {
	w, github := connected(t)
	github.Add(run(f.Unofficial(1, "2026-09-01"), f.Sweep(nil, 4, 8)))
	w.serve()
	var readers sync.WaitGroup
	for i := range 12 {
		readers.Go(func() {
			if r, body := w.request(http.MethodGet, []string{overlay(1), "/api/v2/runs/1/comparison"}[i%2]); r.status != http.StatusOK {
				t.Errorf("status %d: %s", r.status, body)
			}
		})
	}
	readers.Wait()
	if n := github.Requests("/actions/runs/1"); n != 2 {
		t.Errorf("%d requests about the run, want its record and its list of artifacts", n)
	}

	github.Delete(1)
	w.serve()
	w.get(overlay(1)).at("benchmarks").count(2)
}

func TestARunInProgressShowsWhatItHasAndIsPublishedOnlyWhole(t *testing.T) {
	w, github := onDemand(t, demand.Limits{Memory: time.Nanosecond})
	running := f.Official(1, "2026-09-01", J{"status": "in_progress", "conclusion": nil})
	github.Add(Files{"run.json": running})
	w.getStatus(404, overlay(1)).is(J{"code": "RUN_IN_PROGRESS"})

	github.Add(Files{"run.json": running, "bmk_a/a.json": f.Sweep(nil, 4)[0]})
	w.get(overlay(1)).is(J{"runInfos": []J{{"status": "in_progress", "conclusion": nil}}, "benchmarks": []J{{"conc": 4}}})
	w.compare(1).is(J{"gate": "pending"})
	w.get(latest).count(0)

	github.SetHook(func(rw http.ResponseWriter, _ *http.Request) bool { githubtest.Refuse(rw, 500, "No"); return true })
	w.get(overlay(1)).at("benchmarks").count(1)
	github.SetHook(nil)

	github.Add(Files{"run.json": f.Official(1, "2026-09-01"), "bmk_b/b.json": f.Sweep(nil, 8)[0]})
	w.compare(1).is(J{"gate": "pass"})
	w.get(latest).each("conc").are(4, 8)

	github.Add(Files{"run.json": f.With(running, J{"run_attempt": 2, "run_started_at": "2026-09-02T00:00:00Z"}), "bmk_b/b.json": f.Sweep(nil, 16)[0]})
	w.pull(1)
	w.get(latest).each("conc").are(4, 8)
	noneTwice(t, github)
}

func TestFailedFetchesGiveTheDashboardsErrors(t *testing.T) {
	w, github := onDemand(t, demand.Limits{FetchesPerMinute: 100})
	for id := int64(1); id <= 5; id++ {
		github.Add(run(f.Unofficial(id, "2026-09-01"), f.Sweep(nil, 4)))
	}
	github.Add(run(f.Unofficial(6, "2026-09-01", J{"path": ".github/workflows/tests.yml"}), f.Sweep(nil, 4)))
	github.Add(Files{"run.json": f.Unofficial(7, time.Now().Format(time.RFC3339))})
	github.Add(Files{"run.json": f.Unofficial(8, "2026-01-01")})
	github.SetHook(func(rw http.ResponseWriter, r *http.Request) bool {
		for suffix, status := range map[string]int{"/runs/1": 403, "/runs/2/artifacts": 500, "/artifacts/3/zip": 502, "/artifacts/4/zip": 410, "/runs/5": 429} {
			if strings.HasSuffix(r.URL.Path, suffix) {
				githubtest.Refuse(rw, status, "No")
				return true
			}
		}
		return false
	})

	w.getStatus(403, overlay(1)).is(J{"error": "GitHub API error for runId 1: Forbidden"})
	w.getStatus(503, overlay(2)).is(J{"code": "GITHUB_UNAVAILABLE", "runId": "2"})
	w.getStatus(502, overlay(3)).is(J{"error": "Artifact download failed: Bad Gateway"})
	w.getStatus(410, overlay(4)).is(J{"code": "ARTIFACTS_EXPIRED", "error": "The result artifacts of run 4 have expired"})
	w.getStatus(404, overlay(6)).is(J{"code": "NO_RESULTS"})
	w.getStatus(404, overlay(7)).is(J{"code": "NO_RESULTS"})
	w.getStatus(410, overlay(8)).is(J{"code": "ARTIFACTS_EXPIRED"})
	w.getStatus(404, overlay(9)).is(J{"code": "RUN_NOT_FOUND", "error": "Workflow run 9 was not found"})
	w.getStatus(404, "/api/v2/runs/9/comparison").is(J{"status": 404})
	w.getStatus(503, "/api/v2/runs/2/comparison")
	if lists, misses := github.Requests("/runs/6/artifacts"), github.Requests("/runs/9"); lists != 0 || misses != 1 {
		t.Errorf("%d listings for another workflow and %d requests for a missing run, want 0 and 1", lists, misses)
	}
	w.get("/api/v2/jobs").at("items").count(0)

	w.getStatus(503, overlay(5)).is(J{"error": "GitHub API rate limit exceeded; retry later"})
	asked := github.Requests("")
	if r, _ := w.request(http.MethodGet, overlay(10)); r.status != 503 || r.Get("Retry-After") == "" || github.Requests("") != asked {
		t.Errorf("during a rate limit: status %d, Retry-After %q, %d more requests", r.status, r.Get("Retry-After"), github.Requests("")-asked)
	}
}

func TestReadersCannotSpendMoreThanTheirShare(t *testing.T) {
	t.Parallel()
	fill := func(github *githubtest.Server) {
		for id := int64(1); id <= 9; id++ {
			github.Add(run(f.Unofficial(id, "2026-09-01"), f.Sweep(nil, 4, 8, 16, 32)))
		}
	}
	t.Run("ids and fetches", func(t *testing.T) {
		w, github := onDemand(t, demand.Limits{FetchesPerMinute: 2})
		fill(github)
		contains(t, w.getStatus(400, overlay(1)+",2,3,4,5,6,7,8,9").at("error").text(), "at most 8")
		w.get(overlay(1) + ",2")
		if r, _ := w.request(http.MethodGet, overlay(3)); r.status != 503 || r.Get("Retry-After") == "" || github.Requests("/runs/3") != 0 {
			t.Errorf("a third fetch: status %d, Retry-After %q", r.status, r.Get("Retry-After"))
		}
		w.get(overlay(1))
	})
	t.Run("bytes", func(t *testing.T) {
		w, github := onDemand(t, demand.Limits{Bytes: 2500})
		fill(github)
		w.get(overlay(1))
		w.getStatus(503, overlay(2)).is(J{"code": "STORAGE_LIMIT"})
		w.getStatus(404, "/api/v2/runs/2")
		w.pull(2) // An operator is not held to it.
	})
	t.Run("the rate limit", func(t *testing.T) {
		w, github := onDemand(t, demand.Limits{})
		fill(github)
		github.SetRemaining(1000)
		w.getStatus(503, overlay(1))
		w.getStatus(503, overlay(2))
		if n := github.Requests(""); n != 1 {
			t.Errorf("%d requests, want only the one that showed how little is left", n)
		}
	})
}
