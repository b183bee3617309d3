//go:build faults

package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/inferencex/ixw/ingest"
	"github.com/inferencex/ixw/internal/jobs"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/githubtest"
)

// GitHub lists at most 1,000 runs for one query.
func TestASyncOf1100RunsSurvivesAFifthOfItsRequestsFailing(t *testing.T) {
	syncAmidFailures(t, 1100)
}

// crowdedGitHub holds more runs than one list returns, with re-runs and reused sweeps among them.
func crowdedGitHub(t *testing.T, manyRuns int64) *githubtest.Server {
	github, r := githubtest.New(t), rand.New(rand.NewPCG(1, 2026))
	start := time.Date(2026, 9, 1, 0, 0, 0, 0, time.UTC)
	for id := int64(1); id <= manyRuns; id++ {
		at := start.Add(time.Duration(id) * 20 * time.Minute)
		created, commit := at.Format(time.RFC3339), J{"head_sha": fmt.Sprintf("abc%04d", id%7)}
		rows := f.Sweep(J{"tp": 1 << r.IntN(4), "hw": []string{"h100", "b200", "mi355x"}[r.IntN(3)], "median_ttft": r.Float64()}, 4, 8)
		switch {
		case id%50 == 0:
			merge := f.Official(id, created)
			github.Add(Files{"run.json": merge, f.Changelog: f.Entries(J{"description": "merged"})})
			github.SetPullRequest(githubtest.PullRequest{Number: id, MergeCommit: merge["head_sha"].(string),
				Comments: []J{comment("MEMBER", created, fmt.Sprint("/use ", id-2))}})
		case id%10 == 1:
			github.Add(run(f.Official(id, created, commit), rows))
		case id%25 == 2:
			github.Add(Files{"run.json": f.Unofficial(id, created, commit), "bmk_a/a.json": rows[0]})
			github.Add(Files{"run.json": f.Unofficial(id, created, commit, J{"run_attempt": 2, "run_started_at": at.Add(time.Hour)}), "bmk_b/b.json": rows[1]})
		case id%5 == 4:
			github.Add(Files{"run.json": f.Unofficial(id, created, commit, J{"conclusion": "skipped"})})
		default:
			github.Add(run(f.Unofficial(id, created, commit), rows))
		}
	}
	return github
}

// failAFifth fails requests in all the ways that pass. Limit replies are few, since each stops every worker.
func failAFifth(failures *atomic.Int64) githubtest.Hook {
	var turn sync.Mutex
	r := rand.New(rand.NewPCG(2, 2026))
	return func(w http.ResponseWriter, request *http.Request) bool {
		turn.Lock()
		luck := r.IntN(1000)
		turn.Unlock()
		switch isBlob := strings.HasPrefix(request.URL.Path, "/blobs/"); {
		case luck >= 200:
			return false
		case luck < 2 && !isBlob:
			w.Header().Set("Retry-After", "0")
			githubtest.Refuse(w, http.StatusForbidden, "You have exceeded a secondary rate limit")
		case luck < 50:
			cutShort(w)
		case luck < 100 && isBlob:
			_, _ = w.Write([]byte("not the zip"))
		case luck < 150 && isBlob:
			githubtest.Refuse(w, http.StatusForbidden, "The link has expired")
		default:
			githubtest.Refuse(w, http.StatusInternalServerError+luck%4, "Server Error")
		}
		failures.Add(1)
		return true
	}
}

func syncedData(t *testing.T, github *githubtest.Server, manyRuns int64) map[string]any {
	w := connectedTo(t, github)
	puller := w.puller(github)
	worker, err := jobs.NewWorker(w.store, puller, func(ingest.Outcome) {})
	for left, rounds := 1, 0; left > 0 && err == nil && rounds < 5; rounds++ { // as the next poll would
		if puller.Discover(t.Context(), ingest.DiscoverOptions{}) == nil {
			left, err = worker.Drain(t.Context(), func(int) {})
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	w.parse(w.ixw("status", "--json")).is(J{"official_runs": 7 * manyRuns / 50, "unofficial_runs": 43 * manyRuns / 50, "attempts": manyRuns + manyRuns/25,
		"sync": J{"waiting_pulls": 0, "failed_pulls": 0}})

	data := map[string]any{}
	for _, route := range []string{latest, history, "/api/v1/availability", "/api/v1/submissions", "/api/v2/runs?limit=1000", "/api/v2/points?limit=1000&status=any"} {
		for path := route; path != ""; {
			_, body := w.request(http.MethodGet, path)
			var page struct {
				Next string `json:"next_cursor"`
			}
			data[path] = withoutIDs(w.parse(string(body)).data)
			if path = ""; json.Unmarshal(body, &page) == nil && page.Next != "" {
				path = route + "&cursor=" + page.Next
			}
		}
	}
	return data
}

func syncAmidFailures(t *testing.T, manyRuns int64) {
	t.Helper()
	t.Parallel()
	clean, troubled := crowdedGitHub(t, manyRuns), crowdedGitHub(t, manyRuns)
	var failures atomic.Int64
	troubled.SetHook(failAFifth(&failures))

	want, got := syncedData(t, clean, manyRuns), syncedData(t, troubled, manyRuns)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-clean +troubled):\n%.4000s", diff)
	}
	if share := float64(failures.Load()) / float64(troubled.Requests("")); share < 0.15 || share > 0.25 {
		t.Errorf("%.2f of the requests failed, want a fifth", share)
	}
	noneTwice(t, troubled)
}

func TestAKilledSyncIsFinishedByTheNext(t *testing.T) {
	w, github := connected(t)
	github.Add(with(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4)), Files{f.Evals: []J{f.Eval()}}))
	reached := make(chan struct{})
	github.SetHook(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path != "/blobs/2" {
			return false
		}
		close(reached)
		<-r.Context().Done()
		return true
	})
	first := w.command("sync")
	if err := first.Start(); err != nil {
		t.Fatal(err)
	}
	<-reached
	w.get("/api/v2/jobs").at("items").are(J{"run_id": "1", "state": "running"})
	_ = first.Process.Kill()
	_ = first.Wait()
	w.getStatus(404, "/api/v2/runs/1")

	github.SetHook(nil)
	w.ixw("sync")
	w.get("/api/v2/runs/1").is(J{"point_count": 1, "eval_count": 1})
	noneTwice(t, github)
}
