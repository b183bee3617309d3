package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/githubtest"
)

// sweepOfPR is a sweep of the one commit of pullRequestOf(id), which has the run's id for its number.
func sweepOfPR(id int64, at string, changes ...J) Files {
	return run(f.Unofficial(id, at, f.With(J{"pull_requests": []J{{"number": id}}}, changes...)), f.Sweep(nil, 4, 8))
}

func pullRequestOf(id int64, comments ...J) githubtest.PullRequest {
	return githubtest.PullRequest{Number: id, Branch: "topic", Commits: []string{fmt.Sprintf("c%039d", id)}, Comments: comments}
}

func commentsOn(t *testing.T, github *githubtest.Server, pr int64, want int) []string {
	t.Helper()
	got := github.Comments(pr)
	if len(got) != want {
		t.Fatalf("pull request %d has %d comments, want %d: %.300q", pr, len(got), want, got)
	}
	return got
}

func TestACommentIsPostedOnceAndThenUpdated(t *testing.T) {
	for _, token := range []string{"a user's", "a workflow's"} {
		t.Run(token, func(t *testing.T) {
			w, github := connected(t)
			if token == "a workflow's" {
				github.ActAsWorkflow()
			}
			const copied = "<!-- ixw run=2 -->\nSomeone pasted ours."
			talk := []J{f.With(comment("NONE", "2026-09-02T00:00:00Z", copied), J{"id": int64(900)})}
			for range 100 { // Ours will be on the second page.
				talk = append(talk, comment("NONE", "2026-09-02T00:00:00Z", "Looks good"))
			}
			github.SetPullRequest(pullRequestOf(2, talk...))
			github.Add(sweepOfPR(2, "2026-09-02"))
			w.env = append(w.env, "IXW_PUBLIC_URL="+commentBase)

			contains(t, w.ixw("comment", "2"), "Comment posted on pull request 2: https://github.com/") // It pulls the run first.
			contains(t, commentsOn(t, github, 2, 102)[101], w.ixw("compare", "2", "--format", "markdown"), "no baseline", commentBase)
			contains(t, w.ixw("comment", "2"), "Comment unchanged")

			w.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(J{"tput_per_gpu": 2000}, 4, 8)))
			said, _ := w.exits(3, "comment", "2", "--lang", "both", "--gate")
			contains(t, said, "Comment updated")
			all := commentsOn(t, github, 2, 102)
			if contains(t, all[101], "Gate: fail", "门禁：失败"); all[0] != copied {
				t.Errorf("someone else's comment became %.100q", all[0])
			}
		})
	}
}

func TestACommentGoesOnlyToTheRunsOwnPullRequest(t *testing.T) {
	w, github := connected(t)
	github.SetPullRequest(githubtest.PullRequest{Number: 7, Branch: "someone-elses"})
	github.SetPullRequest(pullRequestOf(3))
	linkTo7 := Files{f.Changelog: f.Entries(J{"pr-link": "https://github.com/SemiAnalysisAI/InferenceX/pull/7"})}
	unnumbered := J{"pull_requests": []J{}} // as a fork's run is
	w.ingest(sweepOfPR(1, "2026-09-01", unnumbered), with(sweepOfPR(2, "2026-09-01", unnumbered), linkTo7), with(sweepOfPR(3, "2026-09-01", unnumbered), linkTo7))

	_, said := w.exits(1, "comment", "1")
	contains(t, said, "run 1 has no pull request", "--pr")
	_, said = w.exits(1, "comment", "2")
	contains(t, said, "neither its commit nor its branch")
	_, said = w.exits(0, "comment", "3")
	contains(t, said, "set IXW_PUBLIC_URL")
	commentsOn(t, github, 3, 1)
	commentsOn(t, github, 7, 0)

	w.ixw("comment", "1", "--pr", "7")
	w.ixw("comment", "2", "--pr", "7")
	commentsOn(t, github, 7, 2)
	_, said = w.exits(1, "comment", "1", "--pr", "8")
	contains(t, said, "pull request 8", "404")

	w.env = append(w.env, "GITHUB_TOKEN=")
	_, said = w.exits(1, "comment", "1")
	contains(t, said, "needs GITHUB_TOKEN")
}

func TestACommentWhoseAnswerWasLostIsNotPostedTwice(t *testing.T) {
	w, github := connected(t)
	github.SetPullRequest(pullRequestOf(1))
	w.ingest(sweepOfPR(1, "2026-09-01"))
	var lost atomic.Bool
	github.SetHook(func(rw http.ResponseWriter, r *http.Request) bool {
		if r.Method != http.MethodPost || lost.Swap(true) {
			return false
		}
		body, _ := io.ReadAll(r.Body)
		again, _ := http.NewRequestWithContext(r.Context(), r.Method, github.URL+r.URL.Path, bytes.NewReader(body))
		again.Header = r.Header
		if response, err := rawClient.Do(again); err == nil {
			_ = response.Body.Close()
		}
		githubtest.Refuse(rw, http.StatusBadGateway, "Server Error")
		return true
	})

	contains(t, w.ixw("comment", "1"), "Comment unchanged")
	commentsOn(t, github, 1, 1)
}

func TestAServerCommentsOnRecentSweepsAndNotOnItsBackfill(t *testing.T) {
	w, github := connected(t)
	ago := func(d time.Duration) string { return time.Now().UTC().Add(-d).Format(time.RFC3339) }
	for id := int64(2); id <= 6; id++ {
		github.SetPullRequest(pullRequestOf(id))
	}
	github.Add(run(f.Official(1, ago(72*time.Hour)), f.Sweep(nil, 4, 8)))
	github.Add(sweepOfPR(2, ago(48*time.Hour)))
	github.Add(Files{"run.json": sweepOfPR(3, ago(4*time.Hour), J{"conclusion": "skipped"})["run.json"]})
	github.Add(sweepOfPR(4, ago(4*time.Hour), J{"status": "in_progress", "conclusion": nil}))
	github.Add(sweepOfPR(5, ago(4*time.Hour), J{"pull_requests": []J{}, "head_sha": strings.Repeat("f", 40)}))
	recent := ago(3 * time.Hour)
	github.Add(sweepOfPR(6, recent))
	var refused atomic.Bool
	github.SetHook(func(rw http.ResponseWriter, r *http.Request) bool {
		if r.Method != http.MethodPost || refused.Swap(true) {
			return false
		}
		githubtest.Refuse(rw, http.StatusForbidden, "Resource not accessible")
		return true
	})
	w.exits(2, "serve", "--comment")
	w.env = append(w.env, "IXW_PUBLIC_URL="+commentBase)
	w.serve("--sync", "--sync-every", "1s", "--comment", "--comment-lang", "both")

	w.eventually("the recent sweep has its comment", func() bool { return len(github.Comments(6)) > 0 })
	contains(t, github.Comments(6)[0], "**unchanged**", "门禁：通过", commentBase+"/inference?unofficialRun=6")

	github.Add(run(sweepOfPR(6, recent, J{"run_attempt": 2, "run_started_at": ago(time.Hour)})["run.json"].(J), f.Sweep(J{"tput_per_gpu": 100}, 4, 8)))
	w.eventually("the re-run updates it", func() bool { return strings.Contains(github.Comments(6)[0], "Gate: fail") })
	for pr, want := range map[int64]int{2: 0, 3: 0, 4: 0, 5: 0, 6: 1} {
		commentsOn(t, github, pr, want)
	}
	if edits := github.Requests("/issues/comments/"); edits != 1 {
		t.Errorf("the comment was edited %d times, want once", edits)
	}
}
