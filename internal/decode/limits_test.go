package decode

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/limits"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

func TestARowPastALimitCostsOnlyItselfAndNamesIt(t *testing.T) {
	good := string(f.Bytes(f.Row()))
	adding := func(member string) string { return "{" + member + "," + good[1:] }
	metrics := J{}
	for i := range limits.Metrics.Max {
		metrics[fmt.Sprint("m", i)] = 1
	}
	for want, row := range map[string]any{
		limits.JSONDepth.String():  adding(`"a":` + strings.Repeat("[", 100_000) + strings.Repeat("]", 100_000)),
		limits.JSONValues.String(): adding(`"a":[` + strings.Repeat("0,", 50_000) + "0]"),
		limits.JSONObject.String(): f.Row(J{"notes": strings.Repeat("x", 4<<20)}),
		limits.Text.String():       f.Row(J{"image": strings.Repeat("x", 513)}),
		limits.CurveName.String():  f.Row(J{"framework": strings.Repeat("\uFDFA", 20)}), // 33 bytes each, once normalised
		limits.Metrics.String():    f.Row(metrics),
		"NUL character":            f.Row(J{"hw": "h100\x00"}),
		"not valid UTF-8":          adding("\"notes\":\"caf\xe9\""),
		"1e999 is out of range":    adding(`"median_ttft":1e999`),
		"which is out of range":    f.Row(J{"tput_per_gpu": 1e300}),
		"from 0 to 100000000":      f.Row(J{"conc": 1 << 40}),
		"100000000 GPUs":           f.Row(J{"tp": 1 << 20, "pp": 1 << 20}),
	} {
		rows := read("results_bmk", f.Files{"a.json": "[" + good + "," + string(f.Bytes(row)) + "," + good + "]"}).Rows
		if len(rows) != 3 || rows[0].Point == nil || rows[2].Point == nil {
			t.Errorf("%s: its neighbours are lost, of %d rows", want, len(rows))
		} else if rows[1].Outcome != domain.Rejected || !strings.Contains(rows[1].Reason, want) {
			t.Errorf("the row is %q for %q, want it rejected for %q", rows[1].Outcome, rows[1].Reason, want)
		}
	}
}

func TestOtherFilesPastALimitNameIt(t *testing.T) {
	changelog := read(changelogArtifact, f.Files{"changelog_metadata.json": f.Entries(J{"config-keys": make([]string, 5001), "append-only": true})})
	if len(changelog.Problems) != 1 || !strings.Contains(changelog.Problems[0].Reason, limits.ConfigKeys.String()) || !changelog.Changelog.Entries[0].AppendOnly {
		t.Errorf("a long changelog gives %v", changelog.Problems)
	}
	eval := read("eval_a", f.Files{EvalMetaFile: f.EvalMeta(J{"notes": strings.Repeat("x", 16<<10)}), "results_a.json": f.HarnessResult(0.9)})
	if reason := eval.Rows[0].Reason; !strings.Contains(reason, limits.EvalMeta.String()) {
		t.Errorf("a long %s gives %q", EvalMetaFile, reason)
	}
}

func TestUntidyThresholds(t *testing.T) {
	want := &domain.Thresholds{Default: map[string]float64{"gsm8k": 0.9}, Models: map[string]map[string]float64{"qwen3.5": {"gsm8k": 0.94}}}
	for _, text := range []string{
		"\uFEFFDefault: {GSM8K: '0.9', gpqa: }\r\nmodels:\r\n  Qwen3.5: {gsm8k: .94}\r\n",
		"{\n\t\"_comment\": \"x\",\n\t\"default\": {\"gsm8k\": 0.9},\n\t\"models\": {\"qwen3.5\": {\"gsm8k\": 9.4e-1}}\n}",
	} {
		if a := read(ConfigsFolder, f.Files{"thresholds.yaml": text}); !reflect.DeepEqual(a.Thresholds, want) {
			t.Errorf("%q gives %+v, %v", text, a.Thresholds, a.Problems)
		}
	}
	if a := read(ConfigsFolder, f.Files{"thresholds.yaml": "gsm8k: 0.9"}); len(a.Problems) != 1 {
		t.Errorf("thresholds of no scope give %+v, want a problem", a.Thresholds)
	}
}

func TestUntidyRecords(t *testing.T) {
	clean := f.Official(7, "2026-09-01")
	want, _ := Record(f.Bytes(clean), domain.DefaultRepo)
	for name, record := range map[string]any{
		"numbers as text": f.With(clean, J{"id": "7", "run_attempt": "1"}),
		"case and spaces": f.With(clean, J{"event": " Push", "status": "COMPLETED", "head_sha": strings.ToUpper(want.HeadSHA)}),
		"other times":     f.With(clean, J{"created_at": "2026-09-01 12:00:00+00", "run_started_at": "2026-09-01T14:00:00.000+0200"}),
		"a list of one":   []J{clean},
		"an event":        J{"action": "completed", "workflow_run": clean},
	} {
		if got, err := Record(f.Bytes(record), domain.DefaultRepo); got != want || got.RunID != 7 {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
	for cause, change := range map[string]J{"expected completed": {"status": "complete"}, "with its zone": {"created_at": "2026-09-01T12:00:00"}, "gh run view": {"databaseId": 7}} {
		if _, err := Record(f.Bytes(f.With(clean, change)), domain.DefaultRepo); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%v gives %v, want %q", change, err, cause)
		}
	}
}

func FuzzTheScannerAgreesWithEncodingJSON(fuzz *testing.F) {
	for _, seed := range []string{`{"a":[1,-2.5e3,true,null,"\u00e9\n"],"b":{}}`, `[NaN,]`, `"\ud800"`, `1e999`, ` 0 `} {
		fuzz.Add([]byte(seed))
	}
	fuzz.Fuzz(func(t *testing.T, data []byte) {
		v, err := parseValue(data)
		var want any
		if json.Unmarshal(data, &want) != nil || !utf8.Valid(data) || bytes.Contains(data, []byte(`\u0000`)) {
			return
		}
		if err != nil && !strings.Contains(err.Error(), "over the limit") || err == nil && !reflect.DeepEqual(v.native(), want) {
			t.Errorf("got %v, %v; want %v", v.native(), err, want)
		}
	})
}

func FuzzWhatAnyFileSaysCanBeStored(fuzz *testing.F) {
	for _, seed := range []any{f.Official(1, "2026-09-01"), f.AppendOnly, J{"h100": J{"n_success": 1, "total": 2}}, J{"source_run_id": "7"}, f.Sweep(nil, 4),
		J{"a/b:1": strings.Repeat("0", 64)}, []J{{"row": f.Row(), "errors": []string{"x"}}}, J{"default": J{"gsm8k": 0.9}}, J{"changes": []J{{"action": "withdraw", "at": "2026-09-01"}}}} {
		fuzz.Add(f.Bytes(seed))
	}
	fuzz.Fuzz(func(t *testing.T, data []byte) {
		var said []any
		if record, err := Record(data, domain.DefaultRepo); err == nil {
			said = append(said, record)
		}
		for name, file := range map[string]string{ImagesFile: "", StateFile: "", ConfigsFolder: "thresholds.yaml", reuseArtifact: reuseFile,
			changelogArtifact: "a.json", statsArtifact: "a.json", rejectedPrefix: "a.json", "results_bmk": "a.json"} {
			a := read(name, f.Files{file: data})
			said = append(said, a.Jobs, a.Changelog, a.Reuse, a.Search, a.Digests, a.Thresholds, a.Refused, a.Problems, a.Warnings)
			for _, row := range a.Rows {
				said = append(said, row.Reason, row.Point, row.Eval)
			}
		}
		encoded, err := json.Marshal(said)
		if err != nil || bytes.Contains(bytes.ReplaceAll(encoded, []byte(`\\`), nil), []byte(`\u0000`)) {
			t.Errorf("Postgres would refuse %s: %v", encoded, err)
		}
	})
}
