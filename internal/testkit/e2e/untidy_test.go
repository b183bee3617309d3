package e2e

import (
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

var untidyDigest = strings.Repeat("ab", 32)

// tidyRun has a file of every kind, each of which shows in the replies.
func tidyRun() Files {
	return Files{"run.json": f.Official(1, "2026-09-01"), f.Benchmarks: f.Sweep(J{"infmax_model_prefix": "dsr1"}, 4, 8), f.Evals: []J{f.Eval(J{"model_prefix": "dsr1"})},
		f.Changelog: f.AppendOnly, f.Stats: J{"h100": J{"n_success": 2, "total": 3}}, "images.json": J{"example/engine:v1": untidyDigest},
		"configs/thresholds.yaml": "models:\n  dsr1: {gsm8k: 0.99}\n",
		"configs/a-master.yaml": "its-key:\n  {model-prefix: dsr1, runner: h100, precision: fp8, framework: sglang,\n" +
			"   seq-len-configs: [{isl: 8192, osl: 1024, search-space: [{tp: 8, conc-list: [4, 8, 32]}]}]}\n"}
}

func TestARunAsPeopleHaveItIsTheSameRun(t *testing.T) {
	t.Parallel()
	changed := func(rename *strings.Replacer, recode func(string) string) Files {
		files := Files{}
		for name, content := range tidyRun() {
			files[rename.Replace(name)] = recode(string(f.Bytes(content)))
		}
		return files
	}
	renamed := func(pairs ...string) Files {
		return changed(strings.NewReplacer(pairs...), func(text string) string { return text })
	}
	under := func(top, separator string) []byte {
		files := Files{"__MACOSX/._x": "junk"}
		for name, content := range tidyRun() {
			files[top+separator+strings.ReplaceAll(name, "/", separator)] = content
		}
		return files.Zip(t)
	}
	w := newWarehouse(t)
	w.ingest(tidyRun()).are(J{"accepted": 3})
	w.points("").are(J{"config_key": "its-key", "image": J{"digest": "sha256:" + untidyDigest}}, J{})

	// The same bytes under the same names change nothing, so one warehouse serves for all.
	for name, layout := range map[string]Files{
		"Mes résultats (été)": tidyRun(),
		"capitals":            renamed("run.json", "Run.JSON", "results_bmk/agg_bmk", "Results_BMK/AGG_BMK", "configs", "Configs", ".yaml", ".YAML", "images", "IMAGES"),
		"spaces":              renamed("run.json", " run.json ", "run-stats/", "run-stats /"),
		"second downloads":    renamed("run.json", "run (1).json", "changelog-metadata", "changelog-metadata (2)"),
		"a zip from Windows":  {"run.ZIP": under("r\x82sultats", `\`)},
		"a zip of a zip":      {"a.zip": Files{"b.zip": under("top", "/")}.Zip(t)},
	} {
		root := Files{}
		for file, content := range layout {
			root[name+"/"+file] = content
		}
		t.Log(name)
		w.ingest(root).are(J{"run_id": "1", "unchanged": true, "accepted": 3, "problems": []J{}, "warnings": []J{}})
	}
	w.ingestExits(0, filepath.Join(Files{"zip": under("top", "/")}.Write(t), "zip")).are(J{"run_id": "1", "unchanged": true})

	replies := func(w *warehouse) (all []any) {
		for _, path := range []string{"/api/v2/points", "/api/v2/evals", "/api/v2/runs/1/comparison", "/api/v1/reliability", "/api/v1/workflow-info?date=2026-09-01"} {
			all = append(all, w.get(path).data)
		}
		return all
	}
	windows := newWarehouse(t)
	windows.ingest(changed(strings.NewReplacer(), func(text string) string {
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text+"\n", "\n", "\r\n"))
		return wide
	}))
	value{t: t, path: "from PowerShell", data: replies(windows)}.is(replies(w))
}

func TestWhatPeopleTypeFindsTheSameThing(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.ingest(tidyRun(), run(f.Official(2, "2026-09-02"), f.Sweep(J{"hw": "b200", "framework": "vllm", "precision": "fp4", "image": "other:1"}, 16)))
	link := strings.TrimPrefix(f.URL(1), "https://")
	for parameter, spellings := range map[string][]string{
		"run_id":       {" 1 ", link, f.URL(1) + "/attempts/1", "<" + f.URL(1) + "/job/5?pr=3>"},
		"image_digest": {untidyDigest, " SHA256:" + strings.ToUpper(untidyDigest), "example/engine@sha256:" + untidyDigest},
		"image":        {"docker.io/example/engine:v1", "docker://example/engine:v1 ", "sha256:" + untidyDigest},
		"model":        {" DSR1 ", "deepseek-r1-0528", "dsr1-fp8", "deepseek-ai/deepseek-r1-0528"},
		"hardware":     {"H100 ", "h100-cw"},
		"framework":    {" SGLang"},
		"precision":    {"FP8 "},
		"to":           {"2026-09-01 "},
	} {
		for _, spelling := range spellings {
			w.points(parameter+"="+url.QueryEscape(spelling)).each("conc").are(4, 8)
		}
	}
	contains(t, w.getStatus(400, "/api/v2/frontier?model=dsr1&isl=8192&osl=1024&at=-Inf").at("detail").text(), "at: ")
	for _, command := range [][]string{{"runs", "show"}, {"compare"}} {
		if got, want := w.ixw(append(command, link+"/job/5")...), w.ixw(append(command, "1")...); got != want {
			t.Errorf("ixw %v prints for a link:\n%s\nand for the id:\n%s", command, got, want)
		}
	}
	rows := filepath.Join(Files{"rows.json": f.Sweep(nil, 4)}.Write(t), "rows.json")
	w.ingestExits(0, "--run-id", f.URL(3)+"/attempts/2", rows).are(J{"run_id": "3", "attempt": 2})
	_, complaint := w.exits(2, "ingest", f.URL(3))
	contains(t, complaint, "put --run before it")
}

func TestAnEvalWithoutLengthsTakesThoseOfItsOnlyLine(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	evals := Files{f.Evals: []J{f.Eval(J{"isl": 0, "osl": 0})}}
	w.ingest(with(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4, 8)), evals),
		with(run(f.Official(2, "2026-09-01"), f.Sweep(nil, 4, 8), f.Sweep(f.Agentic, 32)), evals))
	w.get("/api/v2/evals?run_id=1").at("items").are(J{"benchmark_type": "single_turn", "isl": 8192, "osl": 1024})
	w.get("/api/v2/evals?run_id=2").at("items").are(J{"benchmark_type": "agentic_traces"})
}
