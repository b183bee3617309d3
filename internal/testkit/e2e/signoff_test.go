package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/inferencex/ixw/api"
	"github.com/inferencex/ixw/internal/jobs/demand"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/githubtest"
)

func (w *warehouse) checks(runID int64) value {
	w.Helper()
	return w.get(fmt.Sprintf("/api/v2/runs/%d/checks", runID))
}

// checkSays demands one check's result, given as "NAME RESULT", and part of its reason.
func (w *warehouse) checkSays(runID int64, nameAndResult, reason string) {
	w.Helper()
	name, result, _ := strings.Cut(nameAndResult, " ")
	for _, check := range w.checks(runID).at("checks").items() {
		if check.at("name").text() == name {
			if check.at("result").text() != result || !strings.Contains(check.at("reason").text(), reason) {
				w.Errorf("run %d: %v, want %s with %q", runID, check.data, result, reason)
			}
			return
		}
	}
	w.Errorf("there is no check %s", name)
}

func plannedSweep(id int64, changes Files) Files {
	record := f.Unofficial(id, "2026-09-02", J{"pull_requests": []J{{"number": id}}})
	return with(f.PlannedSweep(record), changes)
}

// The rules have their table in package signoff. These cases also depend on other runs, or on the comparison.
func TestSignOffChecksOfWhatIsStored(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	rows := func(change J) Files { return Files{f.Benchmarks: f.PlannedRows(change, 8, 16, 32)} }
	entry := func(change J) Files { return Files{f.Changelog: f.PlannedChangelog(change)} }
	cases := []struct {
		change        Files
		check, reason string
	}{
		{nil, "sweep pass", "commit is unchecked"},
		{Files{"run.json": J{"conclusion": "failure"}}, "sweep fail", "ended as failure"},
		{Files{"run.json": J{"status": "in_progress", "conclusion": nil}}, "sweep warn", "not completed"},
		{with(entry(J{"append-only": true}), Files{f.Benchmarks: f.PlannedRows(nil, 32), f.Evals: nil}), "coverage pass", "append-only run keeps"},
		{Files{f.Evals: []J{f.Eval(), f.Eval(J{"conc": 16, "em_strict": 0.94})}}, "evals pass", "2 evals (0.9400 to 0.9697) meet the threshold of 0.94"},
		{Files{f.Evals: []J{f.Eval(), f.Eval(J{"conc": 16, "em_strict": 0})}}, "evals fail", "conc 16 has 0.0000 and needs 0.94"},
		{Files{"configs/thresholds.yaml": "models: {qwen3.5: {gsm8k: 0.975}}"}, "evals fail", "needs 0.975"},
		{Files{"configs/thresholds.yaml": "models: {qwen3.5: {gsm8k: 0.5}}", f.Evals: []J{f.Eval(J{"em_strict": 0.9})}}, "evals fail", "needs 0.94"},
		{rows(J{"framework": "trt"}), "engine_first pass", "follows sglang (run 1000)"},
		{rows(J{"framework": "trt", "hw": "h200"}), "engine_first warn", "trt for qwen3.5 on h200"},
	}
	folders := []Files{run(f.Official(1000, "2026-09-01"), f.PlannedRows(nil, 8, 16))}
	for i, c := range cases {
		folder := plannedSweep(int64(i+1), c.change)
		if change, found := c.change["run.json"].(J); found {
			folder["run.json"] = f.Unofficial(int64(i+1), "2026-09-02", change)
		}
		folders = append(folders, folder)
	}
	w.ingest(folders...)

	for i, c := range cases {
		id := int64(i + 1)
		w.checkSays(id, c.check, c.reason)
		if strings.HasPrefix(c.check, "evals ") && strings.Contains(w.compare(id).at("reasons").text(), "eval_below_threshold") != (c.check == "evals fail") {
			t.Errorf("run %d: its comparison disagrees with %q", id, c.check)
		}
	}
	w.checks(1).at("checks").each("name").are("sweep", "coverage", "evals", "image", "upstream_image", "engine_first", "changelog", "reuse")
	for id, verdict := range []string{"pass", "fail", "warn"} {
		w.checks(int64(id + 1)).is(J{"verdict": verdict})
	}
}

func TestALoneResultFilePassesNoCheckThatItHasNoEvidenceFor(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingestExits(0, "--run-id", "1", Files{f.Benchmarks: f.PlannedRows(J{"image": ""}, 8)}.Write(t))
	const none = "not_checked"
	w.checks(1).at("checks").each("result").are(none, none, none, none, none, "pass", none, none)
}

func TestSignOffChecksThatAskGitHub(t *testing.T) {
	w, github := connected(t)
	w.listen(api.Options{GitHub: w.puller(github)})
	said := func(association, body string) J { return comment(association, "2026-09-03T00:00:00Z", body) }
	cases := []struct {
		change        func(*githubtest.PullRequest)
		check, reason string
	}{
		{func(pr *githubtest.PullRequest) { pr.Comments = []J{said("COLLABORATOR", "/reuse-sweep-run 1")} }, "reuse pass", "someone asked on pull request 1"},
		{func(pr *githubtest.PullRequest) { pr.Comments = []J{said("MEMBER", "/reuse-sweep-run")} }, "reuse warn", "names no run"},
		{func(pr *githubtest.PullRequest) { pr.Comments = []J{said("NONE", "/reuse-sweep-run 3")} }, "reuse warn", "No collaborator"},
		{func(pr *githubtest.PullRequest) { pr.Comments = []J{said("OWNER", "/reuse-sweep-run 99")} }, "reuse warn", "picks run 99"},
		{func(pr *githubtest.PullRequest) {
			pr.Comments, pr.Labels = []J{said("OWNER", "/reuse-sweep-run 5")}, []string{"evals-only"}
		}, "reuse warn", "evals-only"},
		{func(*githubtest.PullRequest) {}, "sweep pass", "of pull request 6"},
		{func(pr *githubtest.PullRequest) { pr.Commits = []string{"rebased"} }, "sweep fail", "not in pull request 7"},
		{func(*githubtest.PullRequest) {}, "sweep not_checked", "GitHub did not say"},
		{func(pr *githubtest.PullRequest) {
			pr.Comments = []J{said("MEMBER", "/reuse-sweep-run")}
			github.Add(sweepOfPR(9, "2026-09-02"))
		}, "reuse pass", "to reuse this run"},
	}
	github.SetHook(func(rw http.ResponseWriter, r *http.Request) bool {
		if !strings.Contains(r.URL.Path, "/pulls/8/") {
			return false
		}
		githubtest.Refuse(rw, http.StatusBadGateway, "Server Error")
		return true
	})
	var folders []Files
	for i, c := range cases {
		pr := pullRequestOf(int64(i + 1))
		c.change(&pr)
		github.SetPullRequest(pr)
		folders = append(folders, plannedSweep(pr.Number, nil))
	}
	w.ingest(folders...)

	for i, c := range cases {
		w.checkSays(int64(i+1), c.check, c.reason)
	}
	w.checkSays(8, "reuse not_checked", "502")
	all := w.parse(w.ixw("check", "1", "--json", "--gate"))
	all.at("checks").each("result").are("pass", "pass", "pass", "pass", "pass", "pass", "pass", "pass")

	// Readers cannot spend the token: answers are kept for a while, and only so many are asked for.
	const reads = 30
	before := github.Requests("/pulls/6/commits")
	for range reads {
		w.checks(6)
	}
	if asked := github.Requests("/pulls/6/commits") - before; asked > reads/5 {
		t.Errorf("%d reads asked GitHub %d times", reads, asked)
	}
}

func TestASweepThatALabelCutShortOnlyWarnsUnlessItIsToBePublished(t *testing.T) {
	w, github := connected(t)
	w.listen(api.Options{GitHub: w.puller(github)})
	trimmed, trim := Files{f.Benchmarks: f.PlannedRows(nil, 8)}, []string{"sweep-enabled"}
	cases := []struct {
		change         Files
		labels         []string
		said           string
		result, reason string
	}{
		{trimmed, trim, "", "warn", "at conc 16, 32. The label sweep-enabled trims"},
		{trimmed, trim, "/reuse-sweep-run 2", "fail", "would publish the trimmed curves"},
	}
	var folders []Files
	for i, c := range cases {
		pr := pullRequestOf(int64(i + 1))
		pr.Labels, pr.Comments = c.labels, []J{comment("OWNER", "2026-09-03T00:00:00Z", c.said)}
		github.SetPullRequest(pr)
		folders = append(folders, plannedSweep(pr.Number, c.change))
	}
	w.ingest(folders...)

	for i, c := range cases {
		w.checkSays(int64(i+1), "coverage "+c.result, c.reason)
	}
	w.ixw("runs", "publish", "1")
	w.eventually("the published run fails", func() bool { return w.checks(1).at("checks 1 result").text() == "fail" })
}

func TestSignOffOfARealRunAgainstItsLaterRecipe(t *testing.T) {
	w := commentingWarehouse(t)
	w.real("1", "agentx-2026-07/run-29003473063", "configs-2026-07")
	w.ingestExits(0, "--run-id", "1", Files{f.Changelog: f.PlannedChangelog(J{"config-keys": []string{"kimik2.7-fp4-mi355x-vllm-agentic"}})}.Write(t))

	w.checkSays(1, "coverage fail", "1 of 4 planned points: kimik2.7-fp4-mi355x-vllm-agentic agentic TP4 at conc 2.")
	w.checkSays(1, "image fail", "v0.24.0, not vllm/vllm-openai-rocm:v0.26.0")
	w.checkSays(1, "upstream_image pass", "vllm/")
	contains(t, w.markdown("runs/1/comparison", "both"), "TP4, offload, lmcache, 4 GPUs")
}

func TestSignOffFetchesAnUnknownRun(t *testing.T) {
	w, github := onDemand(t, demand.Limits{})
	github.Add(sweepOfPR(1, "2026-09-02"))
	w.checkSays(1, "sweep pass", "succeeded")
}
