package tracefile

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/trace"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

func readRequests(file []byte) (records []trace.Record, skipped Skipped, err error) {
	skipped, err = EachRequest(bytes.NewReader(file), func(r *trace.Record) error {
		records = append(records, *r)
		return nil
	})
	return records, skipped, err
}

func TestARequestsFieldsAndDefaults(t *testing.T) {
	unknown := trace.Request{Conversation: "unknown", Worker: "unknown", Phase: "unknown"}
	with := func(change func(*trace.Record)) trace.Record {
		r := trace.Record{Request: unknown}
		change(&r)
		return r
	}
	for line, want := range map[string]trace.Record{
		`{"metadata": {"request_end_ns": 5}}`: {Request: unknown},
		`{"metadata": {"request_start_ns": 1780000000000000001, "request_end_ns": 2e3, "was_cancelled": true}}`: with(func(r *trace.Record) {
			r.Timed, r.Credit, r.Start, r.End, r.Cancelled = true, f.TraceStart, f.TraceStart, 2000, true
		}),
		`{"metadata": {"credit_issued_ns": 3, "request_end_ns": 9, "source_outer_idx": 0, "turn_index": "x", "worker_id": null}}`: with(func(r *trace.Record) {
			r.Timed, r.Credit, r.Start, r.End, r.SourceOuter = true, 3, 3, 9, new(int64(0))
		}),
		`{"metadata": {}, "metrics": {"time_per_output_token": {"value": 7}, "inter_token_latency": 8, "request_latency": "9"}}`: with(func(r *trace.Record) {
			r.TPOTMs = new(7.0)
		}),
		`{"metadata": {"conversation_id": "NaN"}, "metrics": {"time_per_output_token": NaN, "inter_token_latency": 8, "time_to_first_token": {"value": -Infinity}}}`: with(func(r *trace.Record) {
			r.Conversation, r.TPOTMs = "NaN", new(8.0)
		}),
	} {
		records, _, err := readRequests([]byte(line))
		if diff := cmp.Diff([]trace.Record{want}, records); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", line, err, diff)
		}
	}
}

func TestRequestsAreReadAsTheyAreSavedAndBadLinesAreCounted(t *testing.T) {
	clean := f.Request(0, 10) + f.Request(1, 20)
	want, _, _ := readRequests([]byte(clean))
	for name, c := range map[string]struct {
		file    []byte
		skipped Skipped
	}{
		"gzipped":          {file: f.Gzip(clean)},
		"saved on Windows": {file: []byte("\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n\r\n"))},
		"cut":              {file: []byte(clean + clean[:50]), skipped: Skipped{Lines: 1, First: 3}},
		"mixed":            {file: []byte("\nnull\n" + clean + "[1]\n"), skipped: Skipped{Lines: 2, First: 2}},
	} {
		got, skipped, err := readRequests(c.file)
		if err != nil || skipped != c.skipped || len(got) != 2 || !cmp.Equal(got, want) {
			t.Errorf("%s: %d requests, %+v, %v", name, len(got), skipped, err)
		}
	}
	for _, file := range [][]byte{f.Gzip(clean)[:60], []byte("<html>\n")} {
		if _, _, err := readRequests(file); !errors.Is(err, domain.ErrInvalid) {
			t.Errorf("%q gives %v", file, err)
		}
	}
}

const metricsFile = `{"summary": {"note": "a \" NaN"}, "metrics": {
	"vllm:kv_cache_usage_perc": {"type": "gauge", "series": [{"timeslices": [
		{"start_ns": 20, "end_ns": 30, "avg": 0.5, "rate": 9}, {"start_ns": 30, "end_ns": 35, "avg": NaN}], "endpoint_url": "a", "labels": {"engine": "0"}}]},
	"trtllm_prefill_batch_tokens": {"series": [{"endpoint_url": "a", "labels": null, "timeslices": [{"start_ns": 20, "end_ns": 500000020, "sum": 4}]}]},
	"other": {"series": [{"endpoint_url": "b", "labels": {"le": "1", "worker_id": "w"}, "timeslices": [{"start_ns": 10, "end_ns": 11}, {}, {}]},
		{"endpoint_url": "b", "labels": {"le": "2", "worker_id": "w"}}]}},
	"warmup_metrics": {"vllm:prompt_tokens": {"series": [{"endpoint_url": "a", "timeslices": [{"start_ns": 15, "end_ns": 20, "rate": -2e0}]}]}}}`

func TestOfAMetricsFileOnlyChartedSeriesAndSourcesAreKept(t *testing.T) {
	got, err := ReadServerMetrics(iotest.OneByteReader(strings.NewReader(metricsFile)))
	want := &trace.ServerMetrics{StartNs: 10, EndNs: 500000020, Slices: 3, Series: []*trace.Series{
		{Metric: "vllm:kv_cache_usage_perc", Endpoint: "a", Labels: map[string]string{"engine": "0"}, Starts: []int64{20}, Values: []float64{0.5}},
		{Metric: trace.TRTComputed, Endpoint: "a", Labels: map[string]string{}, Starts: []int64{20}, Values: []float64{8}},
		{Endpoint: "b", Labels: map[string]string{"worker_id": "w"}},
		{Metric: "vllm:prompt_tokens", Warmup: true, Endpoint: "a", Labels: map[string]string{}, Starts: []int64{15}, Values: []float64{-2}},
	}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestABadMetricsFileSaysWhy(t *testing.T) {
	zipped := f.Gzip(metricsFile)
	for file, want := range map[string]string{
		"":                             "cut short",
		metricsFile[:200]:              "cut short",
		string(zipped[:len(zipped)-4]): "cut short",
		metricsFile + "{}":             "more than one",
		`{"error": "none"}`:            `no "metrics"`,
		`[]`:                           "expected {",
	} {
		if _, err := ReadServerMetrics(strings.NewReader(file)); !errors.Is(err, domain.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gives %v, want %q", file, err, want)
		}
	}
}

func FuzzTraceFiles(fuzz *testing.F) {
	fuzz.Add([]byte(metricsFile))
	fuzz.Add(f.Gzip(f.Request(0, 1)))
	fuzz.Add([]byte(`{"requests": [{"start": 1e3}], "sequenceLengths": {"isl": {"minBin": -1}}}`))
	fuzz.Fuzz(func(t *testing.T, file []byte) {
		_, _, requestsErr := readRequests(file)
		_, metricsErr := ReadServerMetrics(bytes.NewReader(file))
		_, summaryErr := ReadSummary(bytes.NewReader(file))
		_, timelineErr := ReadTimeline(bytes.NewReader(file), func(*trace.Request) error { return nil })
		for _, err := range []error{requestsErr, metricsErr, summaryErr, timelineErr} {
			if err != nil && !errors.Is(err, domain.ErrInvalid) {
				t.Errorf("%v is not blamed on the file", err)
			}
		}
	})
}
