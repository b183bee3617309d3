package sidefile

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/inferencex/ixw/internal/decode"
)

func asJSON(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

func TestGPUReadings(t *testing.T) {
	const nvidia = "timestamp, index, power.draw [W], temperature.gpu\r\n"
	for name, c := range map[string]struct{ file, want string }{
		"units, a gap and a repeated header": {nvidia + "t1, 0, 76.10 W, 30\r\n" + nvidia + "t2, 1, [N/A], NaN\r\n",
			`[{"timestamp":"t1","index":0,"power":76.1,"temperature":30},{"timestamp":"t2","index":1}]`},
		"a warning and a cut line": {"no devices\n" + nvidia + "t1, 0, 7", `null`},
		"amd-smi": {"timestamp,gpu,gfx_activity,vcn_activity,socket_power,gfx_0_clk,edge,hotspot,mem\n1767225600,3,99,\"[0, 'N/A']\",1200,2400,N/A,71,60\n",
			`[{"timestamp":"2026-01-01T00:00:00Z","index":3,"power":1200,"temperature":71,"smClock":2400,"gpuUtil":99,"memTemp":60}]`},
	} {
		var readings []*GPUReading
		err := EachGPUReading(strings.NewReader(c.file), func(r *GPUReading) error { readings = append(readings, r); return nil })
		if got := asJSON(readings); err != nil || got != c.want {
			t.Errorf("%s: %s, %v, want %s", name, got, err, c.want)
		}
	}
}

func TestSamplesInEachForm(t *testing.T) {
	for name, c := range map[string]struct{ line, want string }{
		"one line for all filters": {`{"doc_id":1,"target":7,"arguments":[["2+5?",{}]],"resps":[["7."]],"filtered_resps":["7"],"exact_match,strict-match":0,"exact_match,flexible-extract":1}`,
			`"prompt":"2+5?","target":"7","response":"7","rawResponse":"7.","passed":false,"score":0,`},
		"examples within one message": {`{"doc_id":1,"arguments":{"gen_args_0":{"arg_0":["[{\"role\":\"user\",\"content\":\"Question: a\\nAnswer: b\\n\\nQuestion: c\\nAnswer:\"}]"]}}}`,
			`"passed":null,"score":null,"metrics":{},"demonstrations":[{"question":"a","answer":"b"}]`},
		"partial credit and NaN": {`{"doc_id":1,"target":"NaN","metrics":["f1","bleu"],"f1":0.5,"bleu":NaN}`,
			`"target":"NaN","response":null,"rawResponse":null,"passed":null,"score":0.5,"metrics":{"f1":0.5}`},
	} {
		sample, err := ReadSample([]byte(c.line))
		if got := asJSON(sample); err != nil || !strings.Contains(got, c.want) {
			t.Errorf("%s: %s, %v, want it to hold %s", name, got, err, c.want)
		}
	}
}

func TestSamplesGoToTheResultsWrittenWithThem(t *testing.T) {
	files := []string{"results_2026-01-01T01-00-00.1_conc4.json", "samples_gsm8k_2026-01-01T01-00-00.1_conc4.jsonl",
		"results_2026-01-01T02-00-00.2_conc8.json", "samples_gsm8k_2026-01-01T02-00-00.2_conc8.jsonl",
		"results.json", "samples_GPQA_diamond.jsonl"}
	for i := 0; i < len(files); i += 2 {
		if task, results := EvalOfSamples(files[i+1], files); results != files[i] || task != []string{"gsm8k", "gsm8k", "gpqa_diamond"}[i/2] {
			t.Errorf("%s: task %q and results %q, want %q", files[i+1], task, results, files[i])
		}
	}
}

func TestSamplesAndReadingsAsWindowsSavesThem(t *testing.T) {
	const samples, readings = "{\"doc_id\":1,\"resps\":[[\"a\\u0000é\"]],\"acc\":1,\"f1\":NaN}\r\n", "timestamp, index\r\nt1, 3\r\n"
	for _, saved := range []encoding.Encoding{unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)} {
		open := func(text string) io.Reader { return transform.NewReader(strings.NewReader(text), saved.NewEncoder()) }
		entries, err := IndexSamples(decode.Text(open(samples)))
		if err != nil || len(entries) != 1 || entries[0].Bytes != len(samples) || !*entries[0].Passed {
			t.Errorf("%v: samples %s, %v", saved, asJSON(entries), err)
		}
		var index float64
		if err := EachGPUReading(open(readings), func(r *GPUReading) error { index = *r.Index; return nil }); err != nil || index != 3 {
			t.Errorf("%v: GPU %v, %v", saved, index, err)
		}
	}
	if sample, err := ReadSample([]byte(samples)); err != nil || *sample.Response != "a\x00é" {
		t.Errorf("a response with a NUL gives %s, %v", asJSON(sample), err)
	}
}
