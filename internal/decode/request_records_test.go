package decode

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestOnlyRequestRecordsAreLeftOut(t *testing.T) {
	for text, want := range map[string]string{
		`{"request_records" : {"a": [1, NaN, {"b": "}]\"\\"}]}, "conc": 4}`: `{"request_records" : {}, "conc": 4}`,
		"{\"request_records\":[[1]]}\n{\"request_records\":\n[2]}":          "{\"request_records\":[]}\n{\"request_records\":\n[]}",
		`{"request_records": null, "a": [1]}`:                               "",
		`["request_records", [1]]`:                                          "",
		`{"request_records_2": [1], "my \"request_records": [1]}`:           "",
		`{"note": "\"request_records\": [1]"}`:                              "",
	} {
		if want == "" {
			want = text
		}
		got, err := io.ReadAll(WithoutRequestRecords(iotest.OneByteReader(strings.NewReader(text))))
		if err != nil || string(got) != want {
			t.Errorf("%s became %s, with the error %v", text, got, err)
		}
	}
}

func FuzzRequestRecords(fuzz *testing.F) {
	fuzz.Add([]byte(`{"conc": 4, "request_records": {"a": ["]"]}, "b": {"request_records": [1]}}`))
	fuzz.Fuzz(func(t *testing.T, data []byte) {
		if data = bytes.TrimSpace(data); !json.Valid(data) {
			return
		}
		kept := value(data).withoutRequestRecords()
		if !json.Valid(kept) || !bytes.Equal(kept.withoutRequestRecords(), kept) {
			t.Errorf("%s became %s", data, kept)
		}
	})
}
