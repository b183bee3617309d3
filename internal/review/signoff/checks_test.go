package signoff

import (
	"slices"
	"strings"
	"testing"

	"github.com/inferencex/ixw/internal/derive"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/testkit/derivetest"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

type (
	J     = f.J
	Files = f.Files
)

const master = "configs/nvidia-master.yaml"

// evidenceOf is that of a sweep which, unchanged, passes every check that needs no GitHub.
func evidenceOf(t *testing.T, change Files) *Evidence {
	t.Helper()
	in := derivetest.Input(t, f.With(f.PlannedSweep(f.Unofficial(1, "2026-09-02")), change))
	out := derive.Run(in)
	e := &Evidence{run: out.Run, attempt: &out.Attempts[0], points: out.Points, evals: out.Evals, names: in.Catalog, thresholds: catalog.Thresholds()}
	for _, artifact := range in.Attempts[0].Artifacts {
		e.recipes = append(e.recipes, artifact.Recipes...)
	}
	return e
}

// demand takes a check as "NAME RESULT", and part of its reason.
func demand(t *testing.T, e *Evidence, nameAndResult, reason string) {
	t.Helper()
	name, result, _ := strings.Cut(nameAndResult, " ")
	checks := e.Judge().Checks
	got := checks[slices.IndexFunc(checks, func(c Check) bool { return c.Name == name })]
	if got.Result != result || !strings.Contains(got.Reason, reason) {
		t.Errorf("got %+v, want %s with %q", got, nameAndResult, reason)
	}
}

func TestChecksOfARunsOwnFiles(t *testing.T) {
	record := func(change J) Files { return Files{"run.json": f.Unofficial(1, "2026-09-02", change)} }
	rows := func(change J) Files { return Files{f.Benchmarks: f.PlannedRows(change, 8, 16, 32)} }
	entry := func(change J) Files { return Files{f.Changelog: f.PlannedChangelog(change)} }
	for _, c := range []struct {
		change        Files
		check, reason string
	}{
		{nil, "sweep pass", "commit is unchecked"},
		{record(J{"conclusion": "failure"}), "sweep fail", "ended as failure"},
		{record(J{"status": "in_progress", "conclusion": nil}), "sweep warn", "not completed"},

		{nil, "coverage pass", "3 points and 1 eval"},
		{Files{f.Benchmarks: f.PlannedRows(nil, 8)}, "coverage fail", "2 of 3 planned points: " + f.PlannedKey + " 8192/1024 TP8 at conc 16, 32. The label sweep-enabled would explain"},
		{rows(J{"tp": 4}), "coverage fail", "3 of 3 planned points"},
		{Files{f.Evals: nil}, "coverage fail", "1 of 1 planned eval"},
		{f.With(entry(J{"config-keys": []string{"qwen3.5-*"}}), Files{f.Benchmarks: f.PlannedRows(nil, 8, 16)}), "coverage fail", "at conc 32"},
		{f.With(entry(J{"evals-only": true}), Files{f.Benchmarks: nil}), "coverage pass", "0 points and 1 eval"},
		{entry(J{"config-keys": []string{f.PlannedKey, "other"}}), "coverage not_checked", "no recipe for other"},
		{Files{master: nil}, "coverage not_checked", "master config"},
		{Files{f.Changelog: nil}, "coverage not_checked", "no changelog"},

		{Files{f.Evals: []J{f.Eval(), f.Eval(J{"conc": 16, "em_strict": 0.94})}}, "evals pass", "2 evals (0.9400 to 0.9697) meet the threshold of 0.94"},
		{Files{f.Evals: []J{f.Eval(), f.Eval(J{"conc": 16, "em_strict": 0})}}, "evals fail", "conc 16 has 0.0000 and needs 0.94"},
		{Files{"configs/thresholds.yaml": "models: {qwen3.5: {gsm8k: 0.975}}"}, "evals fail", "needs 0.975"},
		{Files{"configs/thresholds.yaml": "models: {qwen3.5: {gsm8k: 0.5}}", f.Evals: []J{f.Eval(J{"em_strict": 0.9})}}, "evals fail", "needs 0.94"},
		{Files{f.Evals: []J{f.Eval(), f.Eval(J{"conc": 16, "em_strict": 97})}}, "evals warn", f.Evals + " row 2"},
		{Files{f.Evals: nil}, "evals not_checked", "no evals"},

		{nil, "image pass", "lmsysorg/sglang:v1"},
		{rows(J{"image": "docker.io/lmsysorg/sglang:v1"}), "image pass", "sglang:v1"},
		{rows(J{"image": "lmsysorg/sglang:v2"}), "image fail", "ran lmsysorg/sglang:v2, not lmsysorg/sglang:v1"},
		{rows(J{"image": "/scratch/sglang.sqsh"}), "image not_checked", "name no image"},
		{Files{master: nil}, "image not_checked", "master config"},

		{nil, "upstream_image pass", "lmsysorg/sglang:v1"},
		{rows(J{"framework": "vllm", "image": "vllm/vllm-openai:v1"}), "upstream_image pass", "vllm/vllm-openai:v1"},
		{rows(J{"image": "ghcr.io/lmsysorg/sglang:v1"}), "upstream_image warn", "is not from lmsysorg/"},
		{rows(J{"framework": "vllm"}), "upstream_image warn", "is not from vllm/"},
		{rows(J{"image": ""}), "upstream_image not_checked", "name no image"},

		{nil, "engine_first pass", "only vLLM or SGLang"},
		{Files{f.Benchmarks: nil}, "engine_first not_checked", "no benchmark results"},

		{nil, "changelog pass", f.PlannedKey},
		{entry(J{"pr-link": "https://github.com/SemiAnalysisAI/InferenceX/pull/XXX"}), "changelog pass", f.PlannedKey},
		{entry(J{"pr-link": "XXX"}), "changelog pass", f.PlannedKey},
		{entry(J{"pr-link": "TBD"}), "changelog warn", `"TBD"`},
		{entry(J{"pr-link": ""}), "changelog fail", "no pull request link in entry 1"},
		{entry(J{"config-keys": []string{f.PlannedKey, "dsr1-fp8-b200-trt"}}), "changelog fail", "No result matches dsr1-fp8-b200-trt"},
		{Files{f.Changelog: nil}, "changelog not_checked", "no changelog"},

		{nil, "reuse not_checked", "GitHub access"},
	} {
		demand(t, evidenceOf(t, c.change), c.check, c.reason)
	}
}

func TestMissingPointsOnlyWarnWhereALabelExplainsThem(t *testing.T) {
	trimmed := Files{f.Benchmarks: f.PlannedRows(nil, 8)}
	labelled := func(labels ...string) domain.PullRequest { return domain.PullRequest{Number: 1, Labels: labels} }
	reused := labelled(trimLabel)
	reused.Reuse = domain.ReuseRequest{Posted: true, RunID: 1}
	for _, c := range []struct {
		change         Files
		pr             domain.PullRequest
		result, reason string
	}{
		{trimmed, labelled(trimLabel), Warn, "at conc 16, 32. The label sweep-enabled trims"},
		{trimmed, reused, Fail, "would publish the trimmed curves"},
		{trimmed, labelled(trimLabel, "full-sweep-fail-fast"), Fail, "2 of 3"},
		{trimmed, labelled(), Fail, "2 of 3"},
		{Files{f.Benchmarks: f.PlannedRows(J{"tp": 4}, 8)}, labelled(trimLabel), Fail, "3 of 3"},
		{Files{f.Benchmarks: f.PlannedRows(nil, 8), f.Evals: nil}, labelled(trimLabel), Fail, "planned eval"},
		{Files{f.Benchmarks: nil}, labelled("full-sweep-enabled", evalsOnlyLabel), Warn, "leaves out the benchmarks"},
		{nil, labelled(trimLabel), Pass, "3 points"},
	} {
		e := evidenceOf(t, c.change)
		e.pullRequest = &c.pr
		demand(t, e, "coverage "+c.result, c.reason)
	}
}
