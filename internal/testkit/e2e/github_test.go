package e2e

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/inferencex/ixw/ingest"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/githubtest"
)

// connected returns a warehouse whose commands talk to a new stand-in for GitHub, and to no registry.
func connected(t *testing.T) (*warehouse, *githubtest.Server) {
	t.Parallel()
	github := githubtest.New(t)
	return connectedTo(t, github), github
}

func connectedTo(t *testing.T, github *githubtest.Server) *warehouse {
	w := newWarehouse(t)
	w.env = append(w.env, "GITHUB_TOKEN="+githubtest.Token, "GITHUB_API_URL="+github.URL, "IXW_REGISTRIES=none")
	return w
}

// puller is for tests that cannot wait out the real time-outs and back-off.
func (w *warehouse) puller(github *githubtest.Server) *ingest.GitHub {
	w.Helper()
	puller, err := ingest.NewGitHub(w.store, ingest.GitHubOptions{Token: githubtest.Token, APIURL: github.URL, Registries: "none",
		Timeout: 2 * time.Second, Backoff: time.Millisecond})
	if err != nil {
		w.Fatal(err)
	}
	return puller
}

func (w *warehouse) pull(runID int64) value {
	w.Helper()
	return w.ingestExits(0, "--run", fmt.Sprint(runID))
}

func (w *warehouse) eventually(what string, done func() bool) {
	w.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.Fatal("never happened: " + what)
		}
	}
}

func (w *warehouse) awaitRun(runID int64, attempt int) {
	w.Helper()
	w.eventually(fmt.Sprint("run ", runID, " is stored with attempt ", attempt), func() bool {
		r, body := w.request(http.MethodGet, fmt.Sprint("/api/v2/runs/", runID))
		return r.status == http.StatusOK && w.parse(string(body)).at("attempt").data == float64(attempt)
	})
}

func noneTwice(t *testing.T, github *githubtest.Server) {
	t.Helper()
	github.EachArtifact(func(a *githubtest.Artifact) {
		if a.Downloads > 1 {
			t.Errorf("artifact %d (%s) was downloaded %d times", a.ID, a.Name, a.Downloads)
		}
	})
}

// testRegistry serves one image, and returns its reference and digest.
func testRegistry(t *testing.T) (host, image, digest string) {
	t.Helper()
	handler := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if authorization := r.Header.Get("Authorization"); authorization != "" {
			t.Errorf("the registry got the header Authorization: %s", authorization)
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	host = strings.TrimPrefix(server.URL, "http://")
	image = host + "/lmsysorg/sglang:v0.5.19-cu130"
	content, contentErr := random.Image(64, 1)
	tag, tagErr := name.NewTag(image)
	if err := errors.Join(contentErr, tagErr); err != nil {
		t.Fatal(err)
	}
	hash, err := content.Digest()
	if err = errors.Join(err, remote.Write(tag, content)); err != nil {
		t.Fatal(err)
	}
	return host, image, hash.String()
}

// scenarioFolder reads a scenario's run folder with text replaced, as its uploads would be on GitHub.
func scenarioFolder(t *testing.T, path string, replacer *strings.Replacer) Files {
	t.Helper()
	folder, fsys := Files{}, os.DirFS(scenario(path))
	if err := fs.WalkDir(fsys, ".", func(file string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || strings.HasPrefix(file, "reused-") {
			return err
		}
		content, err := fs.ReadFile(fsys, file)
		folder[file] = replacer.Replace(string(content))
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return folder
}

func comment(association, at, body string) J {
	return J{"author_association": association, "created_at": at, "body": body, "user": J{"login": "someone"}}
}

func TestTheImageBumpFromSmokeRunToMergeWithNobodyWatching(t *testing.T) {
	w, github := connected(t)
	host, image, digest := testRegistry(t)
	yesterday, today := time.Now().UTC().AddDate(0, 0, -1).Format(time.DateOnly), time.Now().UTC().Format(time.DateOnly)
	recently := strings.NewReplacer("2026-09-10", yesterday, "2026-09-11", today, "lmsysorg/sglang:v0.5.19-cu130", image)
	happen := func(path string) { github.Add(scenarioFolder(t, path, recently)) }
	const sweepCommit = "5cb93a2d98a8194fdb07e63c9dce17f5bf665131"
	github.SetFiles(sweepCommit, Files{"utils/evals/thresholds.yaml": "models: {qwen3.5: {gsm8k: 0.5}}",
		"configs/nvidia-master.yaml": `qwen3.5-fp8-h100-sglang-mtp: {model-prefix: qwen3.5, runner: h100, precision: fp8, framework: sglang, scenarios: {
  fixed-seq-len: [{isl: 8192, osl: 1024, search-space: [{tp: 8, ep: 8, spec-decoding: mtp, conc-start: 4, conc-end: 32}]}]}}`})
	happen("image-bump/28719988201-1")
	w.env = append(w.env, "IXW_REGISTRIES="+host)
	_, greeting := w.serve("--sync", "--sync-every", "1s")
	contains(t, greeting, "polling SemiAnalysisAI/InferenceX")
	w.awaitRun(28719988201, 1)

	happen("image-bump/34422693420-1")
	w.awaitRun(34422693420, 1)
	happen("image-bump/34422693420-2")
	w.awaitRun(34422693420, 2)
	w.compare(34422693420).is(J{"gate": "warn", "run": J{"status": "unofficial"}, "evals": []J{{"notes": []string{"conc_differs"}}}})
	w.points("run_id=34422693420").are(J{"source": J{"attempt": 1}})

	happen("image-bump/34429017350-1")
	happen("image-bump/34429032159-1")
	w.awaitRun(34429017350, 1)
	w.awaitRun(34429032159, 1)
	w.eventually("the digest is known", func() bool { return len(w.points("run_id=34429032159&image_digest="+digest).items()) == 4 })
	w.points("run_id=34429032159&conc=4").are(J{"config_key_source": "master", "image": J{"digest_source": "registry"}})
	review := w.compare(34429032159)
	review.is(J{"gate": "pass", "evals": []J{{"threshold": 0.94, "within_one_se": true}}})
	review.at("curves 0 lines 0 typical_pct").near(25.65, 0.01)
	w.get(latest).each("date").are("2026-07-05", "2026-07-05", "2026-07-05", "2026-07-05")

	github.SetPullRequest(githubtest.PullRequest{Number: 2952, MergeCommit: "0000000000000000000000000000900000001001", Branch: "qwen3.5-h100-image",
		Commits: []string{sweepCommit}, Comments: []J{comment("MEMBER", yesterday+"T20:00:00Z", "/reuse-sweep-run")}})
	happen("image-bump-merge/900000001001-1")
	w.awaitRun(900000001001, 1)
	published := J{"date": today, "run_url": f.URL(34429032159) + "/attempts/1"}
	w.get(latest).are(published, published, published, published)
	w.compare(900000001001).at("curves").is(review.at("curves").data)

	// Retention takes everything, and the warehouse still has it.
	github.Delete(34422693420)
	w.get("/api/unofficial-run?runId=34422693420").at("benchmarks").count(1)
	w.eventually("the queue is empty", func() bool { return len(w.get("/api/v2/jobs").at("items").items()) == 0 })
	noneTwice(t, github)
}

func TestPerJobArtifactsAreSkippedOnlyWhenTheMergedFileHasThemAll(t *testing.T) {
	w, github := connected(t)
	w.env = append(w.env, "IXW_ATTACHMENT_DAYS=0") // Logs and samples are downloads of their own.
	rows := f.Sweep(nil, 4, 8)
	jobs := Files{"bmk_a/a.json": rows[0], "bmk_b/b.json": rows[1]}
	pooled := f.Sweep(J{"is_multinode": true, "prefill_tp": 8, "prefill_num_workers": 1, "decode_tp": 8, "decode_num_workers": 1}, 4, 8, 16)
	pooledJobs := Files{"bmk_a_conc4x8_h100/4.json": pooled[0], "bmk_a_conc4x8_h100/8.json": pooled[1], "bmk_b_conc16_h100/16.json": pooled[2]}
	evalJob := func(name string, meta J) Files {
		return Files{name + "/meta_env.json": f.EvalMeta(meta), name + "/results_2026.json": f.HarnessResult(0.97),
			f.Evals: []J{f.Eval(J{"em_strict": 0.97, "source": "eval_results/" + name + "/results_2026.json"})}}
	}
	many := Files{}
	for i := range 120 { // more than one page of artifacts
		many[fmt.Sprintf("bmk_%d/a.json", i)] = f.Sweep(nil, i+1)[0]
	}
	for i, c := range []struct {
		name                string
		files               Files
		accepted, downloads int
	}{
		{"complete", with(jobs, Files{f.Benchmarks: rows, "server_logs_a/server.log": "x", "configs/nvidia-master.yaml": "x"}), 2, 1},
		{"a row is missing", with(jobs, Files{f.Benchmarks: rows[:1]}), 2, 3},
		{"two rows disagree", with(jobs, Files{f.Benchmarks: []J{rows[0], measured(1)}}), 2, 3},
		{"multi-node, complete", with(pooledJobs, Files{f.Benchmarks: pooled}), 3, 1},
		{"multi-node, as many rows as jobs", with(pooledJobs, Files{f.Benchmarks: pooled[:2]}), 3, 3},
		{"no merged file", many, 120, 120},
		{"an eval that the aggregate names", evalJob("eval_a_tp8-pp1", nil), 1, 1},
		{"an eval whose job knows more", evalJob("eval_a_tp8-pp2", J{"pp": 2}), 1, 2},
		{"an eval of a batch, of which others may have failed", Files{"eval_a/meta_env.json": f.EvalMeta(J{"eval_concs": []int{32, 64}}),
			f.Evals: []J{f.Eval(J{"source": "eval_results/eval_a/results_2026_conc32.json"})}}, 1, 2},
		{"an eval of a task whose size only its job knows", Files{"eval_a/meta_env.json": f.EvalMeta(),
			f.Evals: []J{f.Eval(J{"task": "new", "source": "eval_results/eval_a/results_2026.json"})}}, 1, 2},
	} {
		id, before := int64(i+1), github.Requests("/blobs/")
		github.Add(with(c.files, Files{"run.json": f.Unofficial(id, "2026-09-01")}))
		w.pull(id).are(J{"accepted": c.accepted})
		w.pull(id).are(J{"unchanged": true})
		if got := github.Requests("/blobs/") - before; got != c.downloads {
			t.Errorf("%s: %d downloads, want %d", c.name, got, c.downloads)
		}
	}
}

func TestArtifactsGoToTheAttemptThatUploadedThem(t *testing.T) {
	w, github := connected(t)
	github.Add(attempt(1, Files{"bmk_x_cw_01/a.json": measured(500), "bmk_y/a.json": f.Sweep(nil, 8)[0]}))
	github.Add(Files{"run.json": f.Official(1, "2026-09-01", J{"run_attempt": 2, "run_started_at": "2026-09-03T00:00:00Z"}), "bmk_x_cw_00/a.json": measured(700)})

	w.ingestExits(0, "--run", f.URL(1)+"/attempts/2").are(J{"attempt": 1, "accepted": 2}, J{"attempt": 2, "accepted": 1, "status": "official"})
	w.points("").are(J{"metrics": J{"tput_per_gpu": 700}, "source": J{"attempt": 2}}, J{"source": J{"attempt": 1}, "run": J{"date": "2026-09-01"}})
}

func TestRunsOfOneCommitShareItsFiles(t *testing.T) {
	w, github := connected(t)
	const sha = "abcdef1"
	github.SetFiles(sha, Files{"utils/evals/thresholds.json": J{"default": J{"gsm8k": 0.99}}, ".github/configs/amd-master.yaml": "{}"})
	for id := int64(1); id <= 2; id++ {
		github.Add(Files{"run.json": f.Unofficial(id, "2026-09-01", J{"head_sha": sha}), f.Evals: []J{f.Eval()}})
	}
	w.pull(1)
	asked := github.Requests("/contents/")
	w.exits(3, "compare", "2", "--gate") // pulls it first

	w.compare(2).at("evals 0 threshold").is(0.99)
	if again := github.Requests("/contents/"); again != asked {
		t.Errorf("the second run made %d more requests for files", again-asked)
	}
}

func TestDigestsAreAskedOnlyOfAllowedRegistriesForYoungRuns(t *testing.T) {
	w, github := connected(t)
	host, image, digest := testRegistry(t)
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a registry that is not allowed was asked") }))
	t.Cleanup(other.Close)
	w.env = append(w.env, "IXW_REGISTRIES="+host)
	rows := [][]J{f.Sweep(J{"image": image}, 4), f.Sweep(J{"image": host + "/no/such:tag"}, 8), f.Sweep(J{"image": other.URL[len("http://"):] + "/a/b:c"}, 16)}
	github.Add(run(f.Unofficial(1, time.Now().Add(-time.Hour).Format(time.RFC3339)), rows...))
	github.Add(run(f.Unofficial(2, time.Now().Add(-72*time.Hour).Format(time.RFC3339)), rows...))

	_, warnings := w.exits(0, "ingest", "--run", "1")
	contains(t, warnings, "no digest for "+host+"/no/such:tag")
	w.pull(2)
	w.points("run_id=1").each("image digest").are(digest, nil, nil)
	w.points("run_id=2").each("image digest").are(nil, nil, nil)
	if at := w.points("run_id=1").at("0 image digest_at"); at.data == nil {
		t.Error("the digest has no time")
	}
}

func TestWithoutATokenNothingIsAsked(t *testing.T) {
	w, github := connected(t)
	github.Add(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4)))
	w.env = append(w.env, "GITHUB_TOKEN=")
	for _, line := range []string{"sync", "ingest --run 1", "serve --sync --addr 127.0.0.1:0"} {
		_, complaint := w.exits(1, strings.Fields(line)...)
		contains(t, complaint, "GITHUB_TOKEN")
	}
	w.exits(1, "compare", "1")
	w.serve()
	w.getStatus(404, "/api/unofficial-run?runId=1").is(J{"code": "RUN_NOT_FOUND"})
	if n := github.Requests(""); n != 0 {
		t.Errorf("%d requests reached GitHub", n)
	}

	w.env = []string{"GITHUB_TOKEN=" + githubtest.Token, "GITHUB_API_URL=" + github.URL, "IXW_REGISTRIES=none"}
	_, complaint := w.exits(1, "serve", "--sync")
	contains(t, complaint, "DATABASE_URL or IXW_DATA_DIR")
}
