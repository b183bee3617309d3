package e2e

import (
	"testing"

	"github.com/inferencex/ixw/internal/domain"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/githubtest"
	"github.com/inferencex/ixw/internal/testkit/pgtest"
)

func pushIn(repo J, id int64) Files {
	return run(f.Official(id, "2026-09-05", J{"repository": repo, "head_repository": repo}), f.Sweep(nil, int(id)))
}

func TestOnlyTheHomeRepositoryPublishes(t *testing.T) {
	w, github := connected(t)
	private := w.ingest(pushIn(J{"id": 9, "full_name": "acme/InferenceX-private", "fork": false}, 2))
	private.are(J{"status": "unofficial"})
	contains(t, private.at("0 warnings 0").text(), "not a run of "+domain.DefaultRepo)

	github.Rename("acme/renamed")
	github.Add(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 1)))
	w.pullHere(github, 1)
	w.get(latest).each("conc").are(1)
	w.ingest(pushIn(J{"id": githubtest.RepoID, "full_name": "acme/renamed-again"}, 3)).are(J{"status": "official"})
	w.ingest(pushIn(J{"full_name": "acme/renamed"}, 4)).are(J{"status": "official"})
	w.ingest(pushIn(J{"id": 9, "full_name": domain.DefaultRepo}, 5)).are(J{"status": "unofficial"})
}

func TestARenamedRepositoryGetsItsDeliveriesAndComments(t *testing.T) {
	w, github := connected(t)
	github.Rename("acme/renamed")
	sweep := sweepOfPR(2, "2026-09-02")
	github.Add(sweep)
	github.SetPullRequest(pullRequestOf(2))
	w.env = append(w.env, "IXW_WEBHOOK_SECRET="+webhookSecret)
	w.serve()
	w.eventually("the server knows the repository's id", func() bool {
		home, _ := w.store.Home(t.Context(), "")
		return home.ID == githubtest.RepoID
	})

	from := func(repo J) J { return J{"action": "completed", "workflow_run": sweep["run.json"], "repository": repo} }
	w.deliver(200, "workflow_run", webhookSecret, from(J{"id": 9, "full_name": domain.DefaultRepo}))
	w.deliver(202, "workflow_run", webhookSecret, from(J{"id": githubtest.RepoID, "full_name": "acme/renamed"}))
	w.awaitRun(2, 1)
	for _, body := range []string{"posted", "updated"} {
		posted, err := w.puller(github).PostComment(t.Context(), domain.Comment{Run: domain.Record{RunID: 2}, PR: 2, Body: body})
		if err != nil || posted.Action != body {
			t.Fatalf("the comment is %q, with the error %v", posted.Action, err)
		}
		contains(t, commentsOn(t, github, 2, 1)[0], body)
	}
}

// To a warehouse at home elsewhere, all runs of the kept database are another repository's.
func TestOtherRepositoriesRunsThatSchema8PublishedStayOfficial(t *testing.T) {
	t.Parallel()
	const elsewhere = "IXW_REPO=acme/bench"
	old := restored(t, "schema-8")
	old.execute(old.connect(), `INSERT INTO changes (run_id, action, changed_by, reason, changed_at) VALUES (1, 'withdraw', 'operator', 'a test', now())`)
	old.env = append(old.env, elsewhere)
	old.ixw("migrate")
	old.store = pgtest.Open(t, old.databaseURL)
	old.serve()
	recorded := old.parse(string(readGzip(t, dumps+"/schema-8/replies.json.gz"))).data.(J)
	want := value{t: t, data: recorded[latest]}

	exported, copied := t.TempDir()+"/export", newWarehouse(t)
	copied.env = append(copied.env, elsewhere)
	old.ixw("reprocess")
	old.ixw("export", "--format", "runs", exported)
	copied.ingest(night(7, 1000, J{"hw": "b200"})).are(J{"status": "unofficial"})
	_ = copied.command("ingest", exported).Run() // A kept run has a rejected row.
	for _, w := range []*warehouse{old, copied} {
		w.get(latest).each("run_url").is(want.each("run_url").data)
		w.get(latest).each("date").is(want.each("date").data)
		w.get("/api/v2/runs/7").is(J{"status": "official", "state_changes": []J{{"action": "publish", "by": "ixw", "date": nil}}})
		w.get("/api/v2/runs/1").at("status").is("withdrawn")
		contains(t, w.parse(w.ixw("status", "--json")).at("other_repository_runs").text(), " 7 ")
	}
	contains(t, old.ixw("status"), "Official though of another repository")
	old.ixw("runs", "publish", "1")
	old.get("/api/v2/runs/1").is(J{"status": "official", "date": "2026-09-01"})
}
