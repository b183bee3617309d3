package e2e

import (
	"flag"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/inferencex/ixw/api"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

var updateComments = flag.Bool("update-comments", false, "rewrite the golden files in testdata/comments")

const commentBase = "https://ixw.example.com"

func commentingWarehouse(t *testing.T) *warehouse {
	t.Parallel()
	w := newWarehouse(t)
	w.listen(api.Options{PublicURL: commentBase})
	return w
}

// markdown returns a reply that has passed checkMarkdown.
func (w *warehouse) markdown(path, lang string) string {
	w.Helper()
	separator := "?"
	if strings.Contains(path, "?") {
		separator = "&"
	}
	r, body := w.request(http.MethodGet, "/api/v2/"+path+separator+"format=markdown&lang="+lang)
	if r.status != http.StatusOK || r.Get("Content-Type") != "text/markdown; charset=utf-8" {
		w.Fatalf("%s: status %d as %s: %.300s", path, r.status, r.Get("Content-Type"), body)
	}
	checkMarkdown(w.T, body)
	return string(body)
}

var (
	ownLink    = regexp.MustCompile(`^(` + commentBase + `/|https://github\.com/SemiAnalysisAI/InferenceX/actions/runs/\d+(/attempts/\d+)?$)`)
	ownHTML    = regexp.MustCompile(`^(</?sup>|</details>|<details><summary>(<code>[^<>&]*</code>)?[^<>&@#]*</summary>)\s*$`)
	githubOnly = regexp.MustCompile(`@|#\d|(?i:gh-\d)|:[a-z_]+:|\$`) // mentions, references, emoji and formulas
)

// checkMarkdown demands that a comment fits, and that its only links, HTML and table cells are the writer's own.
func checkMarkdown(t *testing.T, source []byte) {
	t.Helper()
	if len(source) > 59_900 {
		t.Errorf("the comment has %d bytes, and its marker must fit into 60,000 too", len(source))
	}
	_ = ast.Walk(goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		var bad []byte
		switch n := node.(type) {
		case *ast.CodeSpan:
			return ast.WalkSkipChildren, nil
		case *ast.Link:
			if !ownLink.Match(n.Destination) {
				bad = n.Destination
			}
		case *ast.AutoLink, *ast.Image, *ast.FencedCodeBlock, *ast.CodeBlock, *ast.Blockquote:
			bad = []byte(n.Kind().String())
		case *ast.Text:
			bad = githubOnly.Find(n.Value(source))
		case *ast.RawHTML:
			bad = ownHTML.ReplaceAll(n.Segments.Value(source), nil)
		case *ast.HTMLBlock:
			bad = ownHTML.ReplaceAll(n.Lines().Value(source), nil)
		}
		if entering && len(bad) > 0 {
			t.Errorf("the comment has %.200q", bad)
		}
		return ast.WalkContinue, nil
	})
	bars := 0
	for line := range strings.Lines(string(source)) {
		n := strings.Count(line, "|")
		if bars != 0 && line != "\n" && n != bars || n != 0 && line[0] != '|' || strings.Contains(line, "%!") {
			t.Errorf("broken line: %.300s", line)
		}
		bars = n
	}
	if opened, closed := strings.Count(string(source), "<details>"), strings.Count(string(source), "</details>"); opened != closed {
		t.Errorf("%d folds are opened and %d closed", opened, closed)
	}
}

func matchesGoldenComment(t *testing.T, name, got string) {
	t.Helper()
	path := f.InRepo("internal/testkit/e2e/testdata/comments/" + name + ".md")
	if *updateComments {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if diff := cmp.Diff(string(want), got); err != nil || diff != "" {
		t.Errorf("%s differs (-want +got); -update-comments rewrites it: %v\n%s", path, err, diff)
	}
}

func TestCommentsOfTheScenarios(t *testing.T) {
	w := commentingWarehouse(t)
	w.ingestPaths(scenario("image-bump"), scenario("extended-sweep"), scenario("revert"), scenario("regression"), scenario("disagg-sign-off"))
	for name, id := range map[string]string{"image-bump": "34429032159", "smoke-run": "34422693420", "cancelled": "34429017350",
		"extended-sweep": "900000002002", "revert": "900000003002", "regression": "900000004002", "disagg-sign-off": "900000005002"} {
		path := "runs/" + id + "/comparison"
		both := w.markdown(path, "both")
		matchesGoldenComment(t, name, both)
		contains(t, both, w.markdown(path, "en"), w.markdown(path, "zh"))
	}
	matchesGoldenComment(t, "baseline", w.markdown("baselines?config_key=qwen3.5-fp8-h100-sglang-mtp", "both"))
	w.ingestPaths(scenario("image-bump-merge"))
	matchesGoldenComment(t, "image-bump-merge", w.markdown("runs/900000001001/comparison", "both"))
	contains(t, w.getStatus(400, "/api/v2/runs/1/comparison?format=markdown&lang=fr").at("detail").text(), "lang", "en, zh, both")
}

// troubled is a sweep with most of the things that a comment can warn of, and the runs around it.
func troubled(names J) []Files {
	row := func(conc int, throughput float64, more ...J) J {
		return f.Row(append([]J{names, {"conc": conc, "tput_per_gpu": throughput}}, more...)...)
	}
	other := f.With(names, J{"isl": 1024})
	evalNames := f.With(J{}, J{"hw": names["hw"], "framework": names["framework"], "precision": names["precision"], "task": names["image"]})
	return []Files{
		with(run(f.Official(1, "2026-09-01"), f.Sweep(names, 4, 8, 16, 32, 64), f.Sweep(other, 4, 8, 16), f.Sweep(f.With(names, J{"osl": 8192}), 4)),
			Files{f.Evals: []J{f.Eval(evalNames)}}),
		with(run(f.Unofficial(2, "2026-09-02", J{"status": "in_progress", "conclusion": nil}),
			[]J{row(4, 667), row(8, 600), row(16, 1778), row(32, 2462, J{"mean_e2el": 60}), row(4, 700, J{"tp": 4})},
			[]J{row(4, 667, other), row(8, 1143, other), row(16, 1400, other), row(4, 700, J{"hw": "z900"})}),
			Files{f.Evals: []J{f.Eval(evalNames, J{"em_strict": 0.945})}}),
		run(f.Official(3, "2026-09-03"), f.Sweep(other, 4, 8, 16)),
	}
}

func TestCommentOfATroubledSweep(t *testing.T) {
	w := commentingWarehouse(t)
	w.ingest(troubled(J{})...)
	matchesGoldenComment(t, "troubled", w.markdown("runs/2/comparison", "both"))
}

func TestARunsTextStaysTextInAComment(t *testing.T) {
	const unruly = "a|b`c\n\n# [x](//example.com) ![y](z) @someone #12 GH-3 :smile: $x$ <img src=x> </code></details> www.example.com https://example.com a@example.com \\"
	w := commentingWarehouse(t)
	for i, names := range []J{{"image": unruly, "framework": unruly, "precision": unruly}, {"image": "`", "spec_decoding": unruly, "offload_mode": unruly}} {
		folders := troubled(names)
		for _, folder := range folders {
			record := folder["run.json"].(J)
			id := record["id"].(int64) + int64(10*i)
			folder["run.json"] = f.With(record, J{"id": id, "name": unruly,
				"head_sha": "`@a|<b>", "html_url": "https://example.com/)@someone"})
			folder[f.Changelog] = f.Entries(J{"config-keys": []string{"qwen3.5-" + unruly}, "description": []string{unruly}, "append-only": record["event"] != "push"})
		}
		rows := folders[1][f.Benchmarks].([]J)
		folders[1][f.Benchmarks] = append(rows, f.Row(J{"hw": unruly}), f.Row(J{"infmax_model_prefix": unruly}), f.Row(J{"hw": "h200", "image": unruly}))
		w.ingest(folders...)
		got := w.markdown(fmt.Sprintf("runs/%d/comparison", 2+10*i), "both")
		contains(t, got, "＠someone")
		for _, key := range w.get("/api/v2/catalog").at("config_keys").items() {
			w.markdown("baselines?config_key="+url.QueryEscape(key.text()), "both")
		}
	}
}

func TestASweepOf300CurvesFitsInOneComment(t *testing.T) {
	w := commentingWarehouse(t)
	var before, after, evals []J
	for i := range 300 {
		curve := J{"isl": 1000 + i, "median_ttft": 0.3, "median_tpot": 0.01, "output_tput_per_gpu": 100}
		before, evals = append(before, f.Sweep(curve, 4, 8, 16, 32)...), append(evals, f.Eval(J{"isl": 1000 + i}))
		for _, row := range f.Sweep(curve, 4, 8, 16, 32) {
			if i%2 == 1 { // Half of them fall, the last one most.
				row["tput_per_gpu"] = row["tput_per_gpu"].(float64) * (0.95 - float64(i)/1000)
			}
			after = append(after, row)
		}
	}
	w.ingest(run(f.Official(1, "2026-09-01"), before), with(run(f.Unofficial(2, "2026-09-02"), after), Files{f.Evals: evals}))

	english := w.markdown("runs/2/comparison", "en")
	opening := "## ❌ Gate: fail\n\nThroughput per GPU: regressed on 150 of 300 curves. Accuracy: above threshold. " +
		"Not compared, for lack of a counterpart in a baseline: 300 evals.\n\n" +
		"Moved -34.9% to -5.1% where regressed. Of all curves: 150 regressed, 150 unchanged. Worst first:\n\n" +
		"- `qwen3.5 h100 sglang fp8 1299/1024`: **regressed**, -34.9% (4 points).\n"
	if !strings.HasPrefix(english, opening) {
		t.Errorf("the comment opens with:\n%.400s", english)
	}
	if n := strings.Count(english, "`: **"); n != 300 {
		t.Errorf("%d curves have their sentence, want all 300", n)
	}
	contains(t, english, "<summary><code>qwen3.5 h100 sglang fp8 1299/1024</code>: regressed", "300 of 300 pass",
		"would not fit. [The review page]("+commentBase+"/inference?unofficialRun=2)")
	contains(t, w.markdown("runs/2/comparison", "zh"), "退化 150/300 条曲线")
	contains(t, w.markdown("runs/2/comparison", "both"), opening, "退化 150/300 条曲线", "<summary><code>qwen3.5 h100 sglang fp8 1299/1024</code>：退化")
}
