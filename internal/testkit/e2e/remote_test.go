package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/inferencex/ixw/api"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/githubtest"
)

// client returns a laptop that asks w's server. Any attempt of its to open a database fails.
func (w *warehouse) client(env ...string) *warehouse {
	return &warehouse{T: w.T, env: append([]string{"IXW_SERVER=" + w.baseURL + "/", "DATABASE_URL=not a database"}, env...)}
}

func TestAServerAnswersAsADatabaseDoes(t *testing.T) {
	w := commentingWarehouse(t)
	w.ingestPaths(scenario("image-bump"), scenario("regression"))
	laptop := w.client()
	w.env = append(w.env, "IXW_PUBLIC_URL="+commentBase)
	const key = "qwen3.5-fp8-h100-sglang-mtp"
	folder := scenario("image-bump/34429032159-1")
	partlyBroken := Files{"run.json": f.Unofficial(5, "2026-09-01"), f.Benchmarks: []J{f.Row(), f.Row(J{"conc": "many"})}, f.Evals: "[{", "bmk_b.zip": "PK"}.Write(t)
	for _, c := range []struct {
		status     int
		args, says string
	}{
		{0, "compare 34429032159", "typically +25.7%"},
		{0, "compare 34429032159 --format markdown --lang both", commentBase},
		{3, "compare 900000004002 --json --gate", `"gate": "fail"`},
		{0, "compare 34422693420 --attempt 1 --baseline current --config-key " + key, "attempt 1: unofficial"},
		{0, "compare 34422693420 --baseline-run 34429032159", "Baseline: run 34429032159"},
		{0, "compare 34429032159 --baseline-date 2026-07-04", "no baseline"},
		{0, "compare 34429032159 --baseline-image lmsysorg/sglang:v0.5.14-cu130 --format markdown", "a chosen image"},
		{0, "compare " + folder + " --json", "sha256:d6e72886"},
		{0, "compare " + filepath.Join(folder, f.Benchmarks) + " --format markdown", "typically +25.7%"},
		{0, "compare " + filepath.Join(folder, f.Evals), "0.9697 to 0.9651"},
		{3, "compare " + scenario("regression/900000004002-1") + " --gate", "Gate: fail"},
		{0, "compare " + partlyBroken + " --json", `"count": 3`},
		{0, "baseline " + key, "* Outlier: 662.5"},
		{0, "baseline " + key + " --format markdown --lang zh", "已发布的基线"},
		{0, "baseline " + key + " --date 2026-01-01", "has nothing published on 2026-01-01"},
		{0, "check 34429032159 --gate", "Sign-off: pass"},
		{3, "check 900000004002 --json --gate", `"verdict": "fail"`},
		{1, "check 34429032158", "34429032159"},
		{1, "baseline qwen3.5-fp8-h100-sglang-mpt", "did you mean " + key},
		{1, "compare ./no-such-file.json", "no-such-file.json"},
		{2, "compare 1 --baseline current --baseline-run 2", "give only one of"},
		{2, "compare 1 --baseline-image=", "expected a name"},
	} {
		want, wantErr := w.exits(c.status, strings.Fields(c.args)...)
		got, gotErr := laptop.exits(c.status, strings.Fields(c.args)...)
		got = strings.ReplaceAll(got, w.baseURL, commentBase) // A table links to the address that the laptop knows.
		if contains(t, want+wantErr, c.says); got != want || gotErr != wantErr {
			t.Errorf("ixw %s\nfrom a server:\n%.1500s%s\nfrom a database:\n%.1500s%s", c.args, got, gotErr, want, wantErr)
		}
	}
	w.get("/api/v2/runs").at("items").count(6) // No path was stored.
}

func TestCommentingNeedsNoDatabase(t *testing.T) {
	w := commentingWarehouse(t)
	github := githubtest.New(t)
	github.SetPullRequest(githubtest.PullRequest{Number: 2952, Branch: "qwen3.5-h100-image"}) // After a forced push, without the commit.
	w.ingestPaths(scenario("image-bump"))
	laptop := w.client("GITHUB_TOKEN="+githubtest.Token, "GITHUB_API_URL="+github.URL)

	laptop.ixw("comment", "34429032159")
	contains(t, commentsOn(t, github, 2952, 1)[0], w.markdown("runs/34429032159/comparison", "en"))
	w.ingestPaths(scenario("image-bump-merge"))
	laptop.ixw("comment", "900000001001")
	contains(t, commentsOn(t, github, 2952, 1)[0], "(official)")
}

func TestAServerThatIsNoIxwIsNamed(t *testing.T) {
	t.Parallel()
	tries := 0
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if tries++; tries == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		_, _ = w.Write([]byte("<html>Sign in</html>"))
	}))
	defer server.Close()
	for address, says := range map[string]string{server.URL: "answered 200 OK, and not as ixw does", "ixw": "IXW_SERVER is not an http or https URL"} {
		_, said := (&warehouse{T: t, baseURL: address}).client().exits(1, "compare", "1", "--gate")
		contains(t, said, says)
	}
}

func TestPostedRowsAreComparedAndNotStored(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.listen(api.Options{})
	w.ingestPaths(scenario("image-bump/28719988201-1"))
	rows, err := os.ReadFile(scenario("image-bump/34429032159-1/" + f.Benchmarks))
	if err != nil {
		t.Fatal(err)
	}
	post := func(status int, query string, body any) value {
		t.Helper()
		r, answer := w.send(http.MethodPost, "/api/v2/comparisons"+query, f.Bytes(body), "Content-Type", "application/json")
		if r.status != status {
			t.Fatalf("status %d, want %d: %.300s", r.status, status, answer)
		}
		return w.parse(string(answer))
	}

	c := post(200, "", rows)
	c.is(J{"gate": "pass", "baseline_choice": "current", "notes": []J{{"code": "not_stored"}}, "curves": []J{{"verdict": "improved", "baseline": J{"run_id": "28719988201"}}}})
	c.at("curves 0 lines 0 typical_pct").near(25.653, 0.001)
	c.at("curves 0 lines 0 points").each("id").are(nil, nil, nil, nil)
	post(200, "?baseline_date=2026-01-01", rows).at("curves").are(J{"verdict": "no_baseline"})
	post(200, "", []J{f.Row(), f.Eval()}).is(J{"curves": []J{{"model": "qwen3.5"}}, "evals": []J{{"new": 0.9697}}})
	partial := post(200, "", []J{f.Row(), f.Row(J{"conc": "many"})})
	partial.is(J{"gate": "warn", "reasons": []J{{"code": "rejected_rows"}}})
	contains(t, partial.at("notes 1 text").text(), "row 2", "conc")
	for body, says := range map[string]string{"": "body is required", "[]": "no usable result", "{}": "not a result row", "[{": "ends early",
		"null": "not JSON", "PK": "not a zip", `[{"conc": 4}]`: "row 1: the row does not say what it measured"} {
		contains(t, post(400, "", body).at("detail").text(), says)
	}
	post(413, "", strings.Repeat(" ", 16<<20)+"[]")
	post(404, "?baseline_run=5", rows)
	w.get("/api/v2/runs").at("items").count(1)
	w.get("/api/v2/catalog").at("config_keys").count(1)

	described := w.get("/api/openapi.json").at("paths /api/v2/comparisons post")
	described.at("responses 200 content").is(J{"text/markdown": J{"schema": J{"type": "string"}}, "application/json": J{"schema": J{"$ref": "#/components/schemas/Comparison"}}})
	described.at("requestBody content").is(J{"application/json": J{"schema": J{"type": "array"}}, "application/zip": J{"schema": J{"format": "binary"}}})
}
