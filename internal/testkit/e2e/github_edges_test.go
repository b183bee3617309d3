package e2e

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/inferencex/ixw/internal/jobs/demand"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/githubtest"
)

var rerun = J{"run_attempt": 2, "run_started_at": "2026-09-02T00:00:00Z"}

func TestARerunsUploadReplacesTheOldOneThoughItsMergedFileCoversIt(t *testing.T) {
	w, github := connected(t)
	github.Add(attempt(1, Files{"bmk_a/a.json": measured(500)}))
	w.pull(1)
	github.Add(Files{"run.json": f.Official(1, "2026-09-01", rerun), "bmk_a/a.json": measured(700), f.Benchmarks: []J{measured(700)}})
	w.pull(1)
	w.throughputs().are(700)
}

func TestSkippedUploadsAreInheritedEvenAfterGitHubRemovesThem(t *testing.T) {
	w, github := connected(t)
	other := f.Sweep(nil, 8)[0]
	github.Add(attempt(1, Files{"bmk_a/a.json": measured(500), "bmk_b/b.json": other, f.Benchmarks: []J{measured(500), other}}))
	w.pull(1)
	github.DropArtifacts(1)
	github.Add(Files{"run.json": f.Official(1, "2026-09-01", rerun), "bmk_a/a.json": measured(700), f.Benchmarks: []J{measured(700)}})
	w.pull(1)
	w.throughputs().are(700, other["tput_per_gpu"])
}

func TestAnOddRunHidesNoOther(t *testing.T) {
	w, github := connected(t)
	github.Add(run(f.Unofficial(1, "2026-09-01", J{"head_branch": strings.Repeat("b", 600), "name": "a\x00b\\u0000"}), f.Sweep(nil, 4)))
	github.Add(Files{"run.json": f.Unofficial(2, "2026-09-01", J{"path": ".github/workflows/tests.yml", "head_sha": []int{1}})})
	github.Add(run(f.Official(3, "2026-09-01"), f.Sweep(nil, 4)))
	w.ixw("sync")
	w.get("/api/v2/runs").at("items").are(J{"id": "3"}, J{"id": "1", "name": "a\uFFFDb\\u0000"})
}

// answerOnce answers the first request for a path with body.
func answerOnce(github *githubtest.Server, suffix string, body J) {
	var done atomic.Bool
	github.SetHook(func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasSuffix(r.URL.Path, suffix) || done.Swap(true) {
			return false
		}
		_, _ = w.Write(f.Bytes(body))
		return true
	})
}

func TestARunStaysWantedUntilItHasBeenSeenCompleted(t *testing.T) {
	w, github := connected(t)
	github.Add(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4)))
	answerOnce(github, "/runs/1", f.Official(1, "2026-09-01", J{"status": "in_progress", "conclusion": nil}))
	w.exits(1, "sync")
	w.get(latest).count(0)
	w.ixw("sync")
	w.get(latest).count(1)
}

func TestAShortListOfArtifactsIsNotTakenForAll(t *testing.T) {
	w, github := connected(t)
	github.Add(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4)))
	answerOnce(github, "/artifacts", J{"total_count": 1, "artifacts": []J{}})
	w.pull(1).are(J{"accepted": 1})
}

func addMerge(github *githubtest.Server, command string, commits []string, files Files) {
	merge := f.Official(300, "2026-09-05")
	github.Add(with(Files{"run.json": merge, f.Changelog: f.Entries(J{"description": "merged"})}, files))
	github.SetPullRequest(githubtest.PullRequest{Number: 7, MergeCommit: merge["head_sha"].(string), Branch: "topic", Commits: commits,
		Comments: []J{comment("MEMBER", beforeMerge, command)}})
}

func TestTheSourceIsChosenAsOfTheMergesFirstStart(t *testing.T) {
	w, github := connected(t)
	commits := addSweeps(github)
	github.Add(run(f.Unofficial(209, "2026-09-05T11:00:00Z", J{"head_sha": commits[0], "updated_at": afterMerge}), f.Sweep(nil, 4)))
	addMerge(github, "/reuse-sweep-run", commits, Files{"reused-ingest-artifacts/" + f.Benchmarks: f.Sweep(nil, 4)})
	github.EachArtifact(func(a *githubtest.Artifact) { a.Expired = a.Name == "reused-ingest-artifacts" })
	github.Add(Files{"run.json": f.Official(300, "2026-09-05", J{"run_attempt": 2, "run_started_at": "2026-09-08T00:00:00Z"}), f.Changelog: f.Entries(J{})})

	w.pull(300)
	w.get(latest).are(J{"run_url": f.URL(202) + "/attempts/1"})
}

func TestAMergeOfAnEmptySweepIsReported(t *testing.T) {
	w, github := connected(t)
	addMerge(github, "/use 205", addSweeps(github), nil)
	_, warning := w.exits(1, "ingest", "--run", "300")
	contains(t, warning, "run 205, which has no results")
	contains(t, w.ixw("status"), "empty: a merge run publishes 1 run (205)")
}

func TestAReadersMergeRunQueuesNothingBeyondTheirLimits(t *testing.T) {
	w, github := onDemand(t, demand.Limits{Bytes: 3000})
	github.Add(run(f.Unofficial(201, "2026-09-01"), f.Sweep(nil, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12)))
	addMerge(github, "/use 201", nil, nil)
	w.getStatus(503, overlay(300)).is(J{"code": "STORAGE_LIMIT"})
	w.get("/api/v2/jobs").at("items").count(0)
}

func TestRefreshingAnUnchangedRunCostsNoSpace(t *testing.T) {
	w, github := onDemand(t, demand.Limits{Bytes: 1500, Memory: time.Nanosecond})
	github.Add(run(f.Unofficial(1, "2026-09-01", J{"status": "in_progress", "conclusion": nil}), f.Sweep(nil, 4)))
	github.Add(run(f.Unofficial(2, "2026-09-01"), f.Sweep(nil, 4)))
	for range 5 {
		w.get(overlay(1))
	}
	w.get(overlay(2))
}

func TestARunThatIsGivenUpOnIsNotTriedAgainUntilItChanges(t *testing.T) {
	w, github := connected(t)
	github.Add(run(f.Unofficial(1, "2026-09-01"), f.Sweep(nil, 4)))
	github.EachArtifact(func(a *githubtest.Artifact) { a.Size = 9 << 30 })
	_, complaint := w.exits(1, "sync")
	contains(t, complaint, "limit of 8 GiB")

	github.Add(run(f.Unofficial(2, "2026-09-01"), f.Sweep(nil, 4)))
	w.ixw("sync")
	w.get("/api/v2/jobs").at("items").are(J{"run_id": "1", "state": "failed"})
}
