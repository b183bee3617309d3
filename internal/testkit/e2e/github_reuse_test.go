package e2e

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/inferencex/ixw/ingest"
	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/githubtest"
	"github.com/inferencex/ixw/internal/testkit/pgtest"
)

func fromNow(d time.Duration) string { return time.Now().Add(d).UTC().Format(time.RFC3339) }

// A recentMerge is run 300, which has just merged a pull request with the sweeps 201 and 202.
type recentMerge struct {
	*warehouse
	github *githubtest.Server
	folder Files
	said   []J
}

func newRecentMerge(t *testing.T) *recentMerge {
	w, github := connected(t)
	m := &recentMerge{warehouse: w, github: github}
	m.folder = Files{"run.json": f.Official(300, fromNow(-20*time.Minute)), f.Changelog: f.Entries(J{"description": "merged"})}
	github.Add(run(f.Unofficial(201, fromNow(-5*time.Hour)), f.Sweep(nil, 4)))
	github.Add(run(f.Unofficial(202, fromNow(-4*time.Hour)), f.Sweep(nil, 8)))
	github.Add(m.folder)
	return m
}

func (m *recentMerge) post(login, association, at, body string) {
	m.said = append(m.said, f.With(comment(association, at, body), J{"user": J{"login": login}}))
	m.github.SetPullRequest(githubtest.PullRequest{Number: 7, MergeCommit: f.Official(300, "")["head_sha"].(string), Comments: m.said})
}

func (m *recentMerge) command(login, association, body string) {
	m.post(login, association, fromNow(-time.Hour), body)
}

func (m *recentMerge) report(source int64, after time.Duration) {
	m.post("github-actions[bot]", "NONE", fromNow(after), fmt.Sprintf("<!-- ingest-results-report merge-run=300 -->\n[Benchmark source run](%s)", f.URL(source)))
}

// pullMerge returns the merge run as a pull leaves it.
func (m *recentMerge) pullMerge() value {
	m.Helper()
	m.pullHere(m.github, 300)
	return m.get("/api/v2/runs/300")
}

// pullHere pulls a run in this process.
func (w *warehouse) pullHere(github *githubtest.Server, runID int64) ingest.Outcome {
	w.Helper()
	outcome := w.puller(github).Pull(w.Context(), runID, ingest.PullOptions{})
	if outcome.Err != nil {
		w.Fatal(outcome.Err)
	}
	w.store.AwaitWatchers(w.Context())
	return outcome
}

func TestWritePermissionDecidesWhoseCommandCounts(t *testing.T) {
	m := newRecentMerge(t)
	for login, role := range map[string]string{"collaborator": "write", "private-member": "admin", "reader": "read"} {
		m.github.SetRole(login, role)
	}
	m.command("collaborator", "COLLABORATOR", "/use 201")
	m.command("private-member", "CONTRIBUTOR", "/use 202")
	m.command("reader", "MEMBER", "/use 201")

	m.pullMerge().is(J{"source_run_id": "202", "source_doubt": nil})
	m.get(latest).each("conc").are(8)
}

func TestACommandThatIsPassedOverIsShownUntilTheReportSettlesIt(t *testing.T) {
	m := newRecentMerge(t)
	m.github.Forbid("/permission")
	m.command("collaborator", "COLLABORATOR", "/use 201")
	m.command("private-member", "CONTRIBUTOR", "/use 202")

	merge := m.pullMerge()
	merge.at("source_run_id").is("201")
	_, page := m.request("GET", "/runs/300")
	for _, shown := range []string{merge.at("source_doubt").text(), m.ixw("status"), string(page)} {
		contains(t, shown, "a later command was passed over: /use 202 by private-member")
	}

	m.report(201, 0)
	m.pullMerge().is(J{"source_run_id": "201", "source_doubt": nil, "state_changes": []J{}})
}

func TestTheOnlyCommandCanBePassedOverToo(t *testing.T) {
	m := newRecentMerge(t)
	m.command("private-member", "CONTRIBUTOR", "/use 202") // GitHub answers 404 about this login.
	merge := m.pullMerge()
	contains(t, merge.at("missing_source").text(), "no collaborator")
	contains(t, merge.at("source_doubt").text(), "passed over")

	m.report(202, 0)
	m.ixw("sync")
	m.get("/api/v2/runs/300").is(J{"source_run_id": "202", "missing_source": nil, "source_doubt": nil})
}

func TestAReportOverrulesACommandAndThatIsRecorded(t *testing.T) {
	m := newRecentMerge(t)
	m.command("member", "MEMBER", "/use 201")
	m.pullMerge()
	m.report(202, 23*time.Hour)
	m.pull(300)
	m.pullMerge()

	exported, copied := t.TempDir()+"/export", newWarehouse(t)
	m.ixw("export", "--format", "runs", exported)
	copied.ingestPaths(exported)
	for _, w := range []*warehouse{m.warehouse, copied} {
		merge := w.get("/api/v2/runs/300")
		merge.is(J{"source_run_id": "202", "status": "official", "state_changes": []J{{"action": "relink", "by": "ixw"}}})
		contains(t, merge.at("state_changes 0 reason").text(), "names run 202, which overrules run 201")
		w.get("/api/v2/runs/201").at("status").is("unofficial")
		w.get(latest).each("conc").are(8)
	}
}

func TestAReportOverrulesALinkThatTheFirstReleaseFound(t *testing.T) {
	m := newRecentMerge(t)
	link := decode.ReuseArtifact(domain.Reuse{RunID: 201, Attempt: 1, PR: 7}, decode.Search{})
	m.ingest(with(m.folder, Files{f.Reuse: link.Files[0].Data}))
	m.report(202, 0)
	m.pullMerge().at("source_run_id").is("202")
}

func TestASyncAfterAnUpgradeReadsTheReportsOfRecentMerges(t *testing.T) {
	t.Parallel()
	const merge, measuring = 900000001001, 900000002001
	old := restored(t, "schema-8")
	old.execute(old.connect(), fmt.Sprintf(`INSERT INTO pulls (run_id, attempt, updated_at) VALUES (%d, 1, now()), (%d, 1, now())`, merge, measuring))
	s := pgtest.Open(t, old.databaseURL)
	if err := s.RequestRechecks(t.Context(), false); err != nil {
		t.Fatal(err)
	}
	if wanted, err := s.WantedRuns(t.Context()); err != nil || !slices.Equal(wanted, []int64{merge}) {
		t.Errorf("the runs to pull are %v (%v), want only the merge", wanted, err)
	}
}

func TestAReportAfterTheDayOnlyRaisesADoubt(t *testing.T) {
	m := newRecentMerge(t)
	m.command("member", "MEMBER", "/use 201")
	m.pullMerge()
	m.report(202, 25*time.Hour)

	merge := m.pullMerge()
	merge.at("source_run_id").is("201")
	contains(t, merge.at("source_doubt").text(), "names run 202", "more than a day")
}

func TestNoReportOverrulesAnOperatorWhoConfirmsTheCommand(t *testing.T) {
	m := newRecentMerge(t)
	m.command("member", "MEMBER", "/use 201")
	m.command("stranger", "NONE", "/use 202")
	m.pullMerge()
	m.ixw("runs", "publish", "201", "--merge-run", "300")
	m.report(202, 0)
	m.pullMerge().is(J{"source_run_id": "201", "source_doubt": nil, "state_changes": []J{}})
}
