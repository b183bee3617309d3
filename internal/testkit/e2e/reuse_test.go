package e2e

import (
	"fmt"
	"testing"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/githubtest"
)

const (
	beforeMerge = "2026-09-04T00:00:00Z"
	afterMerge  = "2026-09-06T00:00:00Z"
)

// addSweeps gives the branch "topic" sweeps of which only 202, attempt 1, is the one for a bare command.
func addSweeps(github *githubtest.Server) (commits []string) {
	sweep := func(id int64, at string, change J) { github.Add(run(f.Unofficial(id, at, change), f.Sweep(nil, 4))) }
	sweep(201, "2026-09-01", nil)
	sweep(202, "2026-09-02", nil)
	sweep(202, "2026-09-02", J{"run_attempt": 2, "run_started_at": afterMerge, "conclusion": "failure"})
	sweep(203, "2026-09-03T01:00:00Z", J{"conclusion": "cancelled"})
	sweep(204, "2026-09-03T02:00:00Z", J{"head_sha": "0f0f0f0"}) // of a commit that was force-pushed away
	github.Add(Files{"run.json": f.Unofficial(205, "2026-09-03T03:00:00Z")})
	sweep(206, afterMerge, nil)
	sweep(207, "2026-09-01", J{"path": ".github/workflows/e2e-tests.yml", "event": "workflow_dispatch"})
	sweep(208, "2026-09-01", J{"event": "push"})
	for id := int64(201); id <= 206; id++ {
		commits = append(commits, f.Official(id, "")["head_sha"].(string))
	}
	return commits
}

func TestAMergeRunPublishesTheSweepThatItsPullRequestNames(t *testing.T) {
	w, github := connected(t)
	commits := addSweeps(github)
	member := func(body string) J { return comment("MEMBER", beforeMerge, body) }
	report := func(login string, mergeID int) J {
		return f.With(comment("NONE", afterMerge, fmt.Sprintf("<!-- ingest-results-report merge-run=%d -->\n[Benchmark source run](%s)", mergeID, f.URL(201))),
			J{"user": J{"login": login}})
	}
	chatter := make([]J, 130)
	for i := range chatter {
		chatter[i] = comment("MEMBER", "2026-09-01T00:00:00Z", "ok")
	}

	for i, c := range []struct {
		comments []J
		labels   []string
		source   any
		reason   string
	}{
		0:  {comments: []J{member("/reuse-sweep-run")}, source: "202"},
		1:  {comments: []J{member("Looks good.\r\n  /use   203 \r\n")}, source: "203"},
		2:  {comments: []J{member("/use 203\n/reuse-sweep-run 201")}, source: "201"},
		3:  {comments: append(chatter, member("/use 207"), comment("OWNER", "2026-09-02T00:00:00Z", "/use 201")), source: "207"},
		4:  {comments: []J{member("/use 201"), comment("CONTRIBUTOR", beforeMerge, "/use 203"), comment("OWNER", afterMerge, "/use 203")}, source: "201"},
		5:  {comments: []J{member("/use 203"), report("github-actions[bot]", 305)}, source: "201"},
		6:  {comments: []J{member("/use 203"), report("someone", 306), report("github-actions[bot]", 1)}, source: "203"},
		7:  {comments: []J{member("/use"), member("Write /reuse-sweep-run to reuse it")}, reason: "no collaborator asked"},
		8:  {comments: []J{member("/use 201")}, labels: []string{"agentx-fast"}, reason: "forbids"},
		9:  {comments: []J{member("/use 206")}, reason: "began after the merge"},
		10: {comments: []J{member("/use 208")}, reason: "neither a pull request's sweep"},
		11: {comments: []J{member("/use 999")}, reason: "is unknown"},
	} {
		id := int64(300 + i)
		merge := f.Official(id, "2026-09-05")
		github.Add(Files{"run.json": merge, f.Changelog: f.Entries(J{"description": "merged"})})
		github.SetPullRequest(githubtest.PullRequest{Number: id, MergeCommit: merge["head_sha"].(string), Branch: "topic", Commits: commits, Comments: c.comments, Labels: c.labels})

		if c.source == nil {
			contains(t, w.ingestExits(1, "--run", fmt.Sprint(id)).at("0 missing_source").text(), c.reason)
			continue
		}
		w.pull(id)
		w.get(fmt.Sprint("/api/v2/runs/", id)).at("source_run_id").is(c.source)
		w.get(fmt.Sprint("/api/v2/runs/", c.source)).is(J{"status": "official", "attempt": 1, "date": "2026-09-05"})
	}

	github.SetPullRequest(githubtest.PullRequest{Number: 301, MergeCommit: f.Official(301, "")["head_sha"].(string), Comments: []J{member("/use 204")}})
	w.pull(301)
	w.get("/api/v2/runs/301").at("source_run_id").is("203") // The comment was edited, and the link stays.

	contains(t, w.ixw("status"), "--merge-run 311")
	w.pull(204)
	w.ixw("runs", "publish", "204", "--merge-run", "311")
	w.pull(311)
	w.get("/api/v2/runs/311").is(J{"source_run_id": "204", "missing_source": nil})
}

func TestASourceThatGitHubHasDeletedIsPublishedFromTheWarehouse(t *testing.T) {
	w, github := connected(t)
	addSweeps(github)
	w.pull(201)
	github.Delete(201)
	merge := f.Official(300, "2026-09-05", J{"path": ".github/workflows/merge-ingest.yml"})
	github.Add(Files{"run.json": merge, f.Changelog: f.Entries(J{"description": "merged"})})
	github.SetPullRequest(githubtest.PullRequest{Number: 7, MergeCommit: merge["head_sha"].(string), Comments: []J{comment("COLLABORATOR", beforeMerge, "/use 201")}})

	w.pull(300)
	w.get(latest).are(J{"date": "2026-09-05", "run_url": f.URL(201) + "/attempts/1"})
}

func TestABundleFromGitHubPublishesItsSweep(t *testing.T) {
	w, github := connected(t)
	merge := mergeOf(1)
	github.Add(Files{"run.json": merge["run.json"], f.Changelog: f.Entries(J{"description": "merged"}), "reused-ingest-artifacts/" + f.Reuse: merge[f.Reuse],
		"reused-ingest-artifacts/" + f.Benchmarks: f.Sweep(nil, 4), "reused-ingest-artifacts/configs/thresholds.yaml": "default: {gsm8k: 0.1}"})

	w.pull(300)
	w.get(latest).are(J{"date": "2026-09-05", "run_url": f.URL(200) + "/attempts/1"})
	w.parse(w.ixw("catalog", "list", "--json")).at("thresholds default gsm8k").is(0.9)
}
