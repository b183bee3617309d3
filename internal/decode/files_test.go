package decode

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/inferencex/ixw/internal/domain"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

func pointsIn(content any) []*domain.Point {
	var points []*domain.Point
	for _, row := range read("results_bmk", f.Files{"agg_bmk.json": content}).Rows {
		points = append(points, row.Point)
	}
	return points
}

func TestUntidyFilesGiveTheSameRows(t *testing.T) {
	rows := f.Sweep(J{"image": `a/b:NaN]},"\`}, 4, 8)
	clean := string(f.Bytes(rows))
	indented, _ := json.MarshalIndent(rows, "", "\t")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, content := range map[string]string{
		"byte-order mark": "\uFEFF" + clean,
		"CRLF":            strings.ReplaceAll(string(indented), "\n", "\r\n"),
		"UTF-16":          utf16,
		"JSON Lines":      string(f.Bytes(rows[0])) + "\n" + string(f.Bytes(rows[1])) + "\n",
		"Python's NaN":    strings.ReplaceAll(clean, `"ep":1`, `"ep":1,"std_ttft":NaN,"a":Infinity,"b":-Infinity`),
		"spaces and case": strings.ReplaceAll(clean, `"sglang"`, `" SGLang "`),
	} {
		if diff := cmp.Diff(pointsIn(clean), pointsIn(content)); diff != "" {
			t.Errorf("%s (-clean +got):\n%s", name, diff)
		}
	}
	if p := pointsIn(clean); len(p) != 2 || p[1].Image.Ref != rows[1]["image"] {
		t.Errorf("the clean file gives %+v", p)
	}
}

func TestAFileCutAnywhereKeepsItsWholeRowsAndReportsTheCut(t *testing.T) {
	whole := f.Bytes(f.Sweep(nil, 4, 8))
	for length := range len(whole) {
		good, rejected := 0, 0
		for _, p := range pointsIn(whole[:length]) {
			if p != nil {
				good++
			} else {
				rejected++
			}
		}
		if want := strings.Count(string(whole[:length]), "}"); good != want || rejected != 1 {
			t.Fatalf("cut after %d bytes: %d good and %d rejected rows, want %d and 1", length, good, rejected, want)
		}
	}
}

func TestChangelogs(t *testing.T) {
	a := read(changelogArtifact, f.Files{"changelog_metadata.json": f.Entries(
		J{"config-keys": []string{"a-*"}, "description": []string{"one", "two"}, "pr-link": "https://github.com/o/r/pull/XXX", "evals-only": "true"},
		J{"description": "Old style. PR: https://github.com/o/r/pull/7/changes"})})
	want := []domain.ChangelogEntry{
		{ConfigKeys: []string{"a-*"}, Description: "one\ntwo", PRLink: "https://github.com/o/r/pull/XXX", EvalsOnly: true},
		{ConfigKeys: []string{}, Description: "Old style. PR: https://github.com/o/r/pull/7/changes", PRLink: "https://github.com/o/r/pull/7/changes"}}
	if diff := cmp.Diff(want, a.Changelog.Entries); diff != "" || a.Changelog.PR() != 7 || a.Changelog.EvalsOnly() {
		t.Errorf("PR %d, evals-only %v, entries (-want +got):\n%s", a.Changelog.PR(), a.Changelog.EvalsOnly(), diff)
	}
}

func TestBrokenConfigsAreReportedInOneLine(t *testing.T) {
	for _, files := range []f.Files{{"amd-master.yaml": "a: [\nb"}, {"thresholds.json": `{"default": {"gsm8k": 94}}`}} {
		if problems := read(ConfigsFolder, files).Problems; len(problems) != 1 || strings.Contains(problems[0].Reason, "\n") {
			t.Errorf("%v gives %v", files, problems)
		}
	}
}

func TestForks(t *testing.T) {
	const home = "SemiAnalysisAI/InferenceX"
	for _, c := range []struct {
		repo, head   string
		marked, want bool
	}{
		{home, home, false, false},
		{"InferenceMAX/InferenceMAX", "InferenceMAX/InferenceMAX", false, false},
		{home, "someone/InferenceX", false, true},
		{"", "someone/InferenceX", false, true},
		{"someone/InferenceX", "someone/InferenceX", false, true},
		{"someone/InferenceMAX", "someone/InferenceMAX", false, true},
		{"someone/renamed", "someone/renamed", true, true},
		{"acme/InferenceX-private", "acme/InferenceX-private", false, true},
	} {
		record, err := Record(f.Bytes(f.Official(1, "2026-09-01", J{"repository": J{"full_name": c.repo, "fork": c.marked}, "head_repository": J{"full_name": c.head}})), home)
		if err != nil || record.Fork != c.want {
			t.Errorf("%+v: fork %v, error %v", c, record.Fork, err)
		}
	}
}

func FuzzEveryRowHasAResultOrAReason(fuzz *testing.F) {
	for _, seed := range []any{f.Sweep(nil, 4, 8), f.Row(f.Agentic, pools), f.Eval(), f.HarnessResult(0.9), `[{"a":NaN},]}`} {
		fuzz.Add(f.Bytes(seed))
	}
	fuzz.Fuzz(func(t *testing.T, data []byte) {
		for _, row := range read("bmk_1k1k", f.Files{"meta_env.json": f.EvalMeta(), "a.json": data}).Rows {
			if usable := row.Point != nil || row.Eval != nil; usable == (row.Outcome != "" && row.Reason != "") {
				t.Errorf("row %d: usable %v, outcome %q, reason %q", row.Index, usable, row.Outcome, row.Reason)
			}
			if row.Point != nil {
				if _, err := json.Marshal(row.Point); err != nil {
					t.Errorf("row %d cannot be served: %v", row.Index, err)
				}
			}
		}
	})
}

func TestNamesAreNormalisedAndUnlistedOnesWarnOnce(t *testing.T) {
	a := read("results_bmk", f.Files{"a.json": []J{f.Row(J{"framework": "ｓｇｌａｎｇ"}), f.Row(J{"framework": "sglang."}), f.Eval(J{"framework": "sglang."})}})
	want := []string{`results_bmk: framework "sglang." is not a listed one, and is stored as it is`}
	if diff := cmp.Diff(want, a.Warnings); diff != "" || a.Rows[0].Point.Config.Framework != "sglang" {
		t.Errorf("first framework %q, warnings (-want +got):\n%s", a.Rows[0].Point.Config.Framework, diff)
	}
}
