package e2e

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"go.yaml.in/yaml/v3"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/githubtest"
)

type workflowJob struct {
	If    string
	Env   map[string]string
	Steps []struct {
		Name, Run string
		Env       map[string]string
	}
}

var workflowExpression = regexp.MustCompile(`^\$\{\{ (.*) \}\}$`)

// run runs the steps as a runner does, and returns the name of the one that fails, if any.
func (job workflowJob) run(t *testing.T, contexts map[string]string, runnerEnv ...string) (failed string) {
	t.Helper()
	dir := t.TempDir()
	for _, step := range job.Steps {
		cmd := exec.CommandContext(t.Context(), "bash", "-e", "-c", step.Run)
		cmd.Dir, cmd.Env = dir, append([]string{"PATH=" + os.Getenv("PATH")}, runnerEnv...)
		for _, env := range []map[string]string{job.Env, step.Env} {
			for name, expression := range env {
				value, known := contexts[workflowExpression.ReplaceAllString(expression, "$1")]
				if !known {
					t.Fatalf("the test has no value for %s", expression)
				}
				cmd.Env = append(cmd.Env, name+"="+value)
			}
		}
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Logf("%s: %v\n%s", step.Name, err, output)
			return step.Name
		}
	}
	return ""
}

func TestTheExampleWorkflowCommentsAndGates(t *testing.T) {
	w := commentingWarehouse(t)
	w.ingest(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4, 8)), sweepOfPR(2, "2026-09-02"),
		with(sweepOfPR(3, "2026-09-02"), Files{f.Benchmarks: f.Sweep(J{"tput_per_gpu": 100}, 4, 8)}),
		sweepOfPR(4, "2026-09-02", J{"conclusion": "cancelled"}),
		Files{"run.json": sweepOfPR(5, "2026-09-02")["run.json"], f.Changelog: f.Entries(J{"description": "nothing to sweep"})})
	github := githubtest.New(t)
	github.ActAsWorkflow()
	var workflow struct{ Jobs map[string]workflowJob }
	text, err := os.ReadFile(f.InRepo("deploy/github-actions/ixw-review.yml"))
	if err == nil {
		err = yaml.Unmarshal(text, &workflow)
	}
	// A link to the binary spares compressing it.
	release := t.TempDir()
	if err = errors.Join(err, os.Symlink(binary, filepath.Join(release, "ixw"))); err != nil {
		t.Fatal(err)
	}
	archive, err := exec.CommandContext(t.Context(), "tar", "-czf", "-", "-C", filepath.Dir(release), filepath.Base(release)).Output()
	if err != nil {
		t.Fatal(err)
	}
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(archive) }))
	defer host.Close()

	contains(t, workflow.Jobs["review"].If, `"cancelled"`)
	for id, failing := range map[int64]string{2: "", 4: "", 5: "", 3: "Comment, and fail if the gate does"} {
		github.SetPullRequest(pullRequestOf(id))
		summary := filepath.Join(t.TempDir(), "summary")
		if failed := workflow.Jobs["review"].run(t, map[string]string{"vars.IXW_SERVER": w.baseURL, "vars.IXW_ARCHIVE_URL": host.URL,
			"vars.IXW_ARCHIVE_SHA256": fmt.Sprintf("%x", sha256.Sum256(archive)), "github.repository": "SemiAnalysisAI/InferenceX",
			"secrets.IXW_READ_TOKEN": "", "github.token": githubtest.Token, "github.event.workflow_run.id": fmt.Sprint(id), "github.event.workflow_run.run_attempt": "1",
		}, "GITHUB_API_URL="+github.URL, "GITHUB_STEP_SUMMARY="+summary); failed != failing {
			t.Fatalf("run %d: the step that failed is %q, want %q", id, failed, failing)
		}
		if id == 5 {
			commentsOn(t, github, id, 0)
			continue
		}
		contains(t, commentsOn(t, github, id, 1)[0], w.markdown(fmt.Sprintf("runs/%d/comparison", id), "both"))
		written, _ := os.ReadFile(summary)
		contains(t, string(written), "    Sign-off: ")
	}
}
