package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inferencex/ixw/api"
	"github.com/inferencex/ixw/internal/jobs/demand"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/githubtest"
)

const (
	sampledQuestions = 100
	sampledJob       = "eval_qwen3.5_8k1k_fp8_sglang_tp8-ep1-dpafalse_disagg-false_spec-none_conc%d_h100-cw_0"
	liveSamples      = "/api/v1/eval-samples-live?task=gsm8k&model=qwen3.5&framework=sglang&hardware=h100&precision=fp8&spec_method=none&run_id="
)

// sampledEval is the files of an eval job that gets some questions wrong, as lm-eval writes them: a line for each filter and question.
func sampledEval(conc int, wrong ...int) Files {
	var lines strings.Builder
	for _, filter := range []string{"flexible-extract", "strict-match"} {
		for id := sampledQuestions - 1; id >= 0; id-- {
			chat := f.Bytes([]J{{"role": "user", "content": "1+1?"}, {"role": "assistant", "content": "2"}, {"role": "user", "content": fmt.Sprint("Question ", id)}})
			score := 1
			if slices.Contains(wrong, id) && filter == "strict-match" {
				score = 0
			}
			fmt.Fprintf(&lines, "%s\n", f.Bytes(J{"doc_id": id, "target": "7", "arguments": J{"gen_args_0": J{"arg_0": []string{string(chat)}}},
				"resps": [][]string{{"So it is 7"}}, "filtered_resps": []string{filter}, "filter": filter, "metrics": []string{"exact_match"}, "exact_match": score}))
		}
	}
	job, score := fmt.Sprintf(sampledJob, conc), 1-float64(len(wrong))/sampledQuestions
	return Files{job + "/meta_env.json": f.EvalMeta(J{"conc": conc}), job + "/samples_gsm8k_2026-09-01T10-00-00.5.jsonl": lines.String(),
		job + "/results_2026-09-01T10-00-00.5.json": f.With(f.HarnessResult(score), J{"n-samples": J{"gsm8k": J{"effective": sampledQuestions}}})}
}

// mergedEval is the aggregate row of sampledEval.
func mergedEval(conc, wrong int) J {
	return f.Eval(J{"conc": conc, "em_strict": 1 - float64(wrong)/sampledQuestions, "n_eff": sampledQuestions,
		"source": "eval_results/" + fmt.Sprintf(sampledJob, conc) + "/results_2026-09-01T10-00-00.5.json"})
}

func TestStoredSamplesArePagedAndFiltered(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(with(sampledEval(32, 3, 40, 41), Files{"run.json": f.Official(1, "2026-09-01")}))
	samples := "/api/v1/eval-samples?eval_result_id=" + w.get("/api/v1/evaluations").at("0 id").text()

	all := w.get(samples)
	all.is(J{"total": 100, "passedTotal": 97, "failedTotal": 3, "source": "db", "offset": 0})
	all.at("samples").count(100)
	all.at("samples 3").is(J{"docId": 3, "prompt": "Question 3", "target": "7", "response": "strict-match", "rawResponse": "So it is 7", "passed": false, "score": 0,
		"metrics": J{"exact_match": 0}, "demonstrations": []J{{"question": "1+1?", "answer": "2"}}})
	w.get(samples + "&filter=failed&offset=1").is(J{"total": 3, "passedTotal": 97, "samples": []J{{"docId": 40}, {"docId": 41}}})
	w.get(samples + "&filter=failed&doc_id=43&limit=2").is(J{"total": 100, "offset": 42, "samples": []J{{"docId": 42}, {"docId": 43}}})
	w.get(samples + "&offset=-5&limit=-5").is(J{"offset": 0, "samples": []J{{"docId": 0}}})
	w.get(samples + "&offset=1e30").at("samples").count(0)
	w.get("/api/v1/eval-samples?eval_result_id=5").is(J{"total": 0, "samples": []J{}})
	w.getStatus(404, samples+"&doc_id=100").is(J{"error": "Sample not found"})
	w.getStatus(400, samples+"&doc_id=-1").is(J{"error": "doc_id must be a non-negative integer"})
	w.getStatus(400, samples+"&filter=x").is(J{"error": "filter must be one of: all, passed, failed"})
	w.getStatus(400, "/api/v1/eval-samples?eval_result_id=-1").is(J{"error": "eval_result_id is required and must be a positive integer"})

	cut := with(sampledEval(32), Files{"run.json": f.Official(2, "2026-09-02"), fmt.Sprintf(sampledJob, 32) + "/samples_gsm8k_2026-09-01T10-00-00.5.jsonl": "{\"doc_id\": 0}\n{\"doc"})
	_, said := w.exits(0, "ingest", cut.Write(t))
	contains(t, said, "samples_gsm8k", "line 2: not a JSON object")
	w.compare(2).at("evals").are(J{"new": 1, "test": "two_sample"})
}

func TestSamplesFeedThePairedTestAndOutlastRetention(t *testing.T) {
	w, github := connected(t)
	w.ingest(with(sampledEval(32, 0), Files{"run.json": f.Official(1, "2026-09-01")}))
	github.Add(with(sampledEval(32, 1, 2, 3, 4, 5, 6, 7, 8), Files{"run.json": f.Unofficial(2, "2026-09-02"), f.Evals: []J{mergedEval(32, 8)}}))
	w.pull(2)

	// Of 9 flips, 1 or fewer go one way with probability 10/512, and the test is two-sided.
	paired := J{"test": "paired", "lost": 8, "gained": 1, "p": 20.0 / 512, "verdict": "regressed"}
	w.compare(2).at("evals").are(paired)
	w.get(liveSamples + "2").is(J{"failedTotal": 8})

	if _, err := w.store.ExpireAttachments(t.Context(), time.Now().Add(time.Hour)); err != nil {
		t.Fatal(err)
	}
	w.get(liveSamples + "2").is(J{"total": 0})
	w.get("/api/v2/runs/2/comparison?attempt=1").at("evals").are(paired)
	w.exportedCopy().compare(2).at("evals").are(paired)
}

func TestLiveSamplesFetchOnlyTheEvalThatIsAskedFor(t *testing.T) {
	w, github := connected(t)
	github.Add(with(with(sampledEval(32, 5), sampledEval(64, 6, 7)), with(loggedJob(4, "log"),
		Files{"run.json": f.Unofficial(1, "2026-09-01"), f.Evals: []J{mergedEval(32, 1), mergedEval(64, 2)}})))
	w.getStatus(404, liveSamples+"1").is(J{"code": "RUN_NOT_FOUND"})

	w.listen(api.Options{Fetcher: demand.New(t.Context(), w.store, w.puller(github), demand.Limits{})})
	for range 2 {
		page := w.get(liveSamples + "1&conc=64&filter=failed")
		page.is(J{"source": "github_artifact", "total": 2, "passedTotal": 98, "samples": []J{{"docId": 6}, {"docId": 7}}})
		page.lacks("offset", "missing")
	}
	github.EachArtifact(func(a *githubtest.Artifact) {
		if want := map[string]int{"eval_results_all": 1, "bmk_job4": 1, fmt.Sprintf(sampledJob, 64): 1}[a.Name]; a.Downloads != want {
			t.Errorf("%s was downloaded %d times, want %d", a.Name, a.Downloads, want)
		}
		a.Expired = true
	})
	w.get(liveSamples + "1&conc=32").is(J{"total": 0, "samples": []J{}, "missing": []string{fmt.Sprintf(sampledJob, 32)}})
	w.get(liveSamples + "1&conc=6").is(J{"total": 0})
	w.get(strings.Replace(liveSamples, "h100", "b200", 1) + "1").is(J{"total": 0})
	w.getStatus(400, liveSamples+"1e3").is(J{"error": "run_id must be a positive integer"})
	w.getStatus(400, strings.Replace(liveSamples, "spec_method", "x", 1)+"1").is(J{"error": "specMethod is required"})
}

func TestGPUMetricsComeFromAFolderOrElseFromGitHub(t *testing.T) {
	w, github := connected(t)
	const metrics = "/api/gpu-metrics?runId="
	csv := func(watts int) string {
		return fmt.Sprintf("timestamp, index, power.draw [W]\n2026/06/10 20:34:26.165, 0, %d.5 W\n2026/06/10 20:34:26.225, 1, 75 W\n", watts)
	}
	w.ingest(with(run(f.Unofficial(1, "2026-09-01"), f.Sweep(nil, 4)), Files{"gpu_metrics_a/gpu_metrics.csv": csv(100), "gpu_metrics_b/gpu_metrics.csv": csv(200),
		"gpu_metrics_a/gpu_metrics_energy_start.csv": "gpu,energy\n0,1\n", "eval_gpu_metrics_a/gpu_metrics.csv": csv(1)}),
		Files{"run.json": f.Unofficial(1, "2026-09-01", J{"run_attempt": 2}), "gpu_metrics_a/gpu_metrics.csv": csv(300)},
		run(f.Official(2, "2026-09-02"), f.Sweep(nil, 4)))
	reply := w.get(metrics + "1")
	reply.is(J{"runInfo": J{"id": 1, "branch": "topic"}, "artifacts": []J{
		{"name": "gpu_metrics_a", "data": []J{{"timestamp": "2026/06/10 20:34:26.165", "index": 0, "power": 300.5}, {"index": 1}}},
		{"name": "gpu_metrics_b", "data": []J{{"power": 200.5}, {"power": 75}}}}})
	reply.at("runInfo").lacks("isNonMainBranch")
	w.getStatus(400, metrics+"x").is(J{"error": "runId must be a numeric workflow run ID"})
	w.getStatus(404, metrics+"2").is(J{"error": "No gpu_metrics artifacts found for run 2"})
	w.getStatus(404, metrics+"3").is(J{"error": "Workflow run 3 was not found"})

	for id := range int64(3) {
		github.Add(with(run(f.Official(id+2, "2026-09-02"), f.Sweep(nil, 4)), Files{"gpu_metrics_c/gpu_metrics.csv": csv(400)}))
	}
	w.listen(api.Options{Fetcher: demand.New(t.Context(), w.store, w.puller(github), demand.Limits{})})
	w.get(metrics + "2").at("artifacts 0 data 0").is(J{"power": 400.5})
	w.get(metrics + "3").at("artifacts 0 data 0").is(J{"power": 400.5})
	w.listen(api.Options{Fetcher: demand.New(t.Context(), w.store, w.puller(github), demand.Limits{FetchesPerMinute: 1})})
	if r, body := w.request(http.MethodGet, metrics+"4"); r.status != http.StatusServiceUnavailable || r.Get("Retry-After") == "" {
		t.Errorf("beyond the limit of fetches: status %d, %s", r.status, body)
	}
	noneTwice(t, github)
}
