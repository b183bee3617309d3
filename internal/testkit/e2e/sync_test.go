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

func TestSyncFindsWhatIsNewAndThenCostsNothing(t *testing.T) {
	w, github := connected(t)
	github.Add(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4)))
	github.Add(run(f.Unofficial(2, "2026-09-02"), f.Sweep(nil, 4)))
	github.Add(run(f.Official(3, "2026-09-03", J{"status": "in_progress", "conclusion": nil}), f.Sweep(nil, 4)))
	github.Add(run(f.Official(4, "2026-09-04", J{"path": ".github/workflows/profile.yml"}), f.Sweep(nil, 4)))
	github.Add(Files{"run.json": f.Unofficial(5, "2026-09-05", J{"conclusion": "skipped"})})
	stored := func() value { return w.get("/api/v2/runs").at("items").each("id") }

	w.ixw("sync", "--since", "2026-09-02")
	stored().are("5", "2")
	w.ixw("sync")
	stored().are("5", "2", "1")

	spent := github.Spent()
	if _, said := w.exits(0, "sync"); !strings.Contains(said, "Nothing new") || github.Spent() != spent {
		t.Errorf("an idle sync said %q and spent %d requests", said, github.Spent()-spent)
	}
	contains(t, w.ixw("status"), "last full poll", "0 pulls waiting")

	github.Add(run(f.Official(1, "2026-09-01", J{"run_attempt": 2, "run_started_at": "2026-09-20T00:00:00Z"}), f.Sweep(nil, 8)))
	github.Add(Files{"run.json": f.Official(3, "2026-09-03")})
	contains(t, w.ixw("sync"), "Run 1 attempt 2 (official) from GitHub", "Run 3 attempt 1")
	w.get(history).each("conc").are(8, 4)
	noneTwice(t, github)
}

// cutShort promises more than it sends.
func cutShort(w http.ResponseWriter) {
	w.Header().Set("Content-Length", "1000")
	_, _ = w.Write([]byte("PK"))
}

func TestEachFailureEndsInARetryOrAStatedReason(t *testing.T) {
	t.Parallel()
	status := func(code int, header ...string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			for i := 0; i < len(header); i += 2 {
				w.Header().Set(header[i], header[i+1])
			}
			githubtest.Refuse(w, code, "No")
		}
	}
	for name, c := range map[string]struct {
		path   string
		fail   http.HandlerFunc
		reason string
	}{
		"a 5xx":              {"/artifacts", status(502), "502 Bad Gateway"},
		"a broken list":      {"/artifacts", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(`{"artifacts": [`)) }, "JSON"},
		"a 5xx for a file":   {"master.yaml", status(500), "contents/"},
		"a short limit":      {"/zip", status(429, "Retry-After", "0"), ""},
		"a time-out":         {"/blobs/2", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, ""},
		"a cut download":     {"/blobs/2", func(w http.ResponseWriter, _ *http.Request) { cutShort(w) }, "unexpected EOF"},
		"a wrong zip digest": {"/blobs/2", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(Files{"a.json": "[]"}.Zip(t)) }, "does not match its digest"},
		"an expired link":    {"/blobs/2", status(403), "download host answered 403"},
	} {
		t.Run(name, func(t *testing.T) {
			w, github := connected(t)
			github.Add(with(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4)), Files{f.Evals: []J{f.Eval()}}))
			puller := w.puller(github)
			failing := func(times int64) ingest.Outcome {
				var left atomic.Int64
				left.Store(times)
				github.SetHook(func(rw http.ResponseWriter, r *http.Request) bool {
					if hit := strings.HasSuffix(r.URL.Path, c.path) && left.Add(-1) >= 0; !hit {
						return false
					}
					c.fail(rw, r)
					return true
				})
				return puller.Pull(t.Context(), 1, ingest.PullOptions{})
			}

			if c.reason != "" {
				if failing(1000).Err == nil {
					t.Fatal("a pull that always fails gave no error")
				}
				stated := w.getStatus(404, "/api/v2/runs/1").at("detail").text()
				if contains(t, stated, c.reason); strings.Contains(stated, "secret-link") {
					t.Errorf("the download link is in %q", stated)
				}
			}
			if err := failing(1).Err; err != nil {
				t.Fatal(err)
			}
			w.get("/api/v2/runs/1").is(J{"point_count": 1, "eval_count": 1, "last_error": nil})
			noneTwice(t, github)
		})
	}
}

func TestExpiredArtifactsAreOnTheReportAndReplaceNothing(t *testing.T) {
	w, github := connected(t)
	folder := func(id int64) Files {
		return with(run(f.Unofficial(id, "2026-09-01"), f.Sweep(nil, 4)), Files{f.Evals: []J{f.Eval()}})
	}
	github.Add(folder(1))
	github.Add(folder(2))
	github.Add(run(f.Unofficial(3, "2026-09-01"), f.Sweep(nil, 4)))
	github.EachArtifact(func(a *githubtest.Artifact) { a.Expired = a.Name == "results_bmk" })
	w.ingest(folder(2))

	contains(t, w.ingestExits(1, "--run", "1").at("0 problems 0 reason").text(), "expired")
	w.compare(1).is(J{"gate": "warn", "reasons": []J{{"code": "rejected_rows"}}})
	w.pull(2).are(J{"accepted": 2})
	w.ingestExits(1, "--run", "3")
	w.getStatus(410, "/api/unofficial-run?runId=3").is(J{"code": "ARTIFACTS_EXPIRED", "runId": "3"})
}

func TestASpentRateLimitIsStatedAndSyncResumes(t *testing.T) {
	w, github := connected(t)
	for id := int64(1); id <= 6; id++ {
		github.Add(run(f.Unofficial(id, "2026-09-01", J{"head_sha": "abcdef1"}), f.Sweep(nil, 4)))
	}
	github.SetRemaining(8)
	_, complaint := w.exits(1, "sync")
	contains(t, complaint, "could not be pulled yet", "rate limit is exceeded until")
	contains(t, w.ixw("runs"), "retrying", "rate limit")
	w.get("/api/v2/jobs?limit=1").at("items").are(J{"state": "retrying"})
	if n := github.Requests("/repos/"); n > 8+4 {
		t.Errorf("%d requests, of which more than one for each worker came after the limit was spent", n)
	}

	github.SetRemaining(1000)
	w.ixw("sync")
	w.points("status=unofficial").count(6)
	w.get("/api/v2/jobs").at("items").count(0)
	noneTwice(t, github)
}

func TestABadTokenIsNamedAndNeverShown(t *testing.T) {
	w, _ := connected(t)
	w.env = append(w.env, "GITHUB_TOKEN=hunter2-hunter2")
	_, first := w.exits(1, "sync")
	_, second := w.exits(1, "ingest", "--run", "1")
	printed := first + second + w.ixw("status") + w.ixw("runs", "jobs")

	contains(t, printed, "401 Unauthorized", "check GITHUB_TOKEN", "failed: the last poll")
	if strings.Contains(printed, "hunter2") {
		t.Errorf("the token is in:\n%s", printed)
	}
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

func TestTwoSyncsAtOncePullEachRunOnce(t *testing.T) {
	w, github := connected(t)
	for id := int64(1); id <= 20; id++ {
		github.Add(run(f.Unofficial(id, "2026-09-01"), f.Sweep(nil, 4)))
	}
	var both sync.WaitGroup
	for range 2 {
		both.Go(func() {
			if output, err := w.command("sync").CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, output)
			}
		})
	}
	both.Wait()
	w.points("status=unofficial").count(20)
	if n := github.Requests("/artifacts") - github.Requests("/zip"); n != 20 {
		t.Errorf("%d listings of artifacts, want 20", n)
	}
	noneTwice(t, github)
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

func TestASyncSurvivesAFifthOfItsRequestsFailing(t *testing.T) { syncAmidFailures(t, 250) }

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
