package e2e

import (
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/inferencex/ixw/ingest"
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
		"a 5xx for a file":   {"thresholds.yaml", status(500), "contents/"},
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
