package decode

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/inferencex/ixw/internal/decode/loadclient"
	"github.com/inferencex/ixw/internal/domain"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
)

const (
	server   = "hardware=h200 framework=vllm precision=fp8 "
	allFlags = server + "tp=8 isl=8192 osl=1024"
)

var (
	sglangRecord = f.J{"backend": "sglang", "dataset_name": "random", "random_input_len": 1024, "random_output_len": 128, "max_concurrency": 8,
		"completed": 100, "duration": 10, "total_input_tokens": 102400, "total_output_tokens": 12800, "total_output_tokens_retokenized": 12790,
		"output_throughput": 1280, "median_ttft_ms": 50, "median_e2e_latency_ms": 800,
		"server_info": f.J{"model_path": "deepseek-ai/DeepSeek-R1", "tp_size": 2, "dp_size": 2, "enable_dp_attention": false, "api_key": "hunter2-secret"}}
	aiperfRecord = f.J{"request_count": f.J{"avg": 100}, "output_token_throughput": f.J{"unit": "tokens/sec", "avg": 800},
		"total_token_throughput": f.J{"unit": "tokens/sec", "avg": 1600}, "time_to_first_token": f.J{"unit": "ms", "avg": 60, "p50": 50},
		"input_config": f.J{"cli_command": "aiperf profile --api-key hunter2-secret", "endpoint": f.J{"api_key": "hunter2-secret"},
			"models":   f.J{"items": []f.J{{"name": "deepseek-ai/DeepSeek-R1"}}},
			"phases":   []f.J{{"name": "warmup", "concurrency": 1}, {"name": "profiling", "concurrency": 16}},
			"datasets": []f.J{{"prompts": f.J{"isl": f.J{"mean": 512}, "osl": f.J{"mean": 512}}}}}}
)

func readClientFile(t testing.TB, data []byte, flags string) (a *Artifact, stored []byte) {
	t.Helper()
	labels := loadclient.Labels{}
	for _, assignment := range strings.Fields(flags) {
		if err := labels.Assign(assignment); err != nil {
			t.Fatal(err)
		}
	}
	stored, isClients := StoredClientFile(data, labels)
	if !isClients {
		return nil, nil
	}
	return ReadAll([]domain.Artifact{{Name: ClientArtifact + "x", Files: []domain.File{domain.NewFile("a.json", stored)}}})[0], stored
}

func describeClientRow(row *Row) string {
	p := row.Point
	if p == nil {
		return fmt.Sprintf("%s: %s", row.Outcome, row.Reason)
	}
	ttft, _ := p.Metrics.Get("median_ttft")
	return fmt.Sprintf("%s conc %d on %d GPUs: %.4f tok/s, TTFT %.6f", p.Workload.Label(), p.Conc, p.Config.GPUs, p.Throughput()*float64(p.Config.GPUs), ttft)
}

func TestALoadClientsRecordBecomesARow(t *testing.T) {
	const clean = "8192/1024 conc 4 on 8 GPUs: 9000.0000 tok/s, TTFT 0.400000"
	vllm := string(f.Bytes(f.VLLM(4, 9000)))
	for name, c := range map[string]struct {
		record      any
		flags, want string
	}{
		"vLLM":                  {vllm, allFlags, clean},
		"from Windows":          {"\ufeff" + vllm + "\r\n\r\n", allFlags, clean},
		"in a list":             {"[" + vllm + ",]", allFlags, clean},
		"a bare Infinity":       {strings.Replace(vllm, `"inf"`, "Infinity", 1), allFlags, clean},
		"numbers as text":       {f.VLLM(4, 9000, f.J{"max_concurrency": " 4", "median_ttft_ms": "400"}), allFlags, clean},
		"a flag wins":           {f.VLLM(64, 9000), allFlags + " conc=4", clean},
		"metadata is no flag":   {f.VLLM(4, 9000, f.J{"tp": "2", "api_key": "hunter2-secret", "note": "key hunter2-secret"}), allFlags, clean},
		"a note on tokens":      {f.VLLM(4, 9000, f.J{"label": "per-token throughput", "note": "first token: median"}), allFlags, clean},
		"a few failures":        {f.VLLM(4, 9000, f.J{"completed": 39}), allFlags, clean},
		"too many":              {f.VLLM(4, 9000, f.J{"completed": 30}), allFlags, "failed: 10 of 40 requests failed, and the limit is 5%"},
		"no limit on the load":  {f.VLLM(4, 9000, f.J{"max_concurrency": nil}), allFlags, "rejected: it does not say what was measured: give --set conc=N"},
		"flags are missing":     {vllm, "hardware=h200 tp=8", "rejected: it does not say what was measured: give --framework, --precision, --isl, --osl"},
		"embeddings":            {f.VLLM(4, 9000, f.J{"output_throughput": nil}), allFlags, "rejected: it has no output_throughput"},
		"a decimal comma":       {f.VLLM(4, 9000, f.J{"median_ttft_ms": "400,5"}), allFlags, "rejected: median_ttft_ms is not a number"},
		"cut short":             {`{"api_key": "hunter2-secret", "model_id": "m", "total_tok`, allFlags, "rejected: "},
		"SGLang":                {sglangRecord, server, "1024/128 conc 8 on 4 GPUs: 11520.0000 tok/s, TTFT 0.050000"},
		"aiperf's newer layout": {aiperfRecord, server + "tp=1", "512/512 conc 16 on 1 GPUs: 1600.0000 tok/s, TTFT 0.050000"},
		"cancelled":             {f.With(aiperfRecord, f.J{"was_cancelled": true}), server + "tp=1", "failed: the benchmark was cancelled"},
		"an unknown unit":       {f.With(aiperfRecord, f.J{"request_latency": f.J{"unit": "min", "avg": 1}}), server + "tp=1", "rejected: request_latency has the unknown unit"},
	} {
		a, stored := readClientFile(t, f.Bytes(c.record), c.flags)
		if a == nil || len(a.Rows) != 1 {
			t.Errorf("%s: want one row, got %+v", name, a)
			continue
		}
		if got := describeClientRow(a.Rows[0]); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
		if bytes.Contains(stored, []byte("hunter2")) {
			t.Errorf("%s: a key is stored: %s", name, stored)
		}
	}
}

func TestRealLoadClientFiles(t *testing.T) {
	for _, c := range []struct {
		file, flags string
		records     int
		want        string
	}{
		{"vllm-bench-serve.json", server + "tp=4 isl=2048 osl=2048", 1, "2048/2048 conc 128 on 4 GPUs: 33292.7346 tok/s, TTFT 0.291791"},
		{"vllm-inferencex-detailed.json", server + "tp=4 isl=1024 osl=1024", 1, "1024/1024 conc 4 on 4 GPUs: 658.7115 tok/s, TTFT 1.003694"},
		{"sglang-old.jsonl", server + "tp=8 model=llama70b conc=500 isl=1024 osl=1024", 7, "1024/1024 conc 500 on 8 GPUs: 8983.6193 tok/s, TTFT 91.282210"},
		{"sglang-server-info.jsonl", server, 1, "128/128 conc 32 on 1 GPUs: 6363.8001 tok/s, TTFT 0.038438"},
		{"sglang-disagg.jsonl", server + "prefill_num_workers=1 decode_num_workers=2", 1, "512/128 conc 64 on 3 GPUs: 3477.7404 tok/s, TTFT 5.932389"},
		{"aiperf-fixed.json", server + "tp=1", 1, "100/200 conc 2 on 1 GPUs: 150.9847 tok/s, TTFT 0.035502"},
	} {
		data, err := os.ReadFile(f.Shared(t, "data/load-clients/"+c.file))
		if err != nil {
			t.Fatal(err)
		}
		a, _ := readClientFile(t, data, c.flags)
		if got := describeClientRow(a.Rows[0]); got != c.want || len(a.Rows) != c.records {
			t.Errorf("%s: %d rows, the first %s; want %d and %s", c.file, len(a.Rows), got, c.records, c.want)
		}
	}
}

// FuzzLoadClients covers the readers of all three clients.
func FuzzLoadClients(fuzz *testing.F) {
	for _, record := range []f.J{f.VLLM(4, 9000), sglangRecord, aiperfRecord, f.With(aiperfRecord, f.J{"metadata": f.J{"scenario": "inferencex-agentx"}}),
		f.With(sglangRecord, f.J{"server_info": f.J{"prefill": []f.J{{"tp_size": 1}}, "decode": []f.J{{"tp_size": 2}}}})} {
		fuzz.Add(f.Bytes(record))
	}
	fuzz.Add(bytes.Replace(f.Bytes(sglangRecord), []byte("R1"), []byte("\xe9"), 1))
	fuzz.Fuzz(func(t *testing.T, data []byte) {
		a, stored := readClientFile(t, data, allFlags)
		if a == nil {
			return
		}
		if again, isClients := StoredClientFile(stored, nil); isClients && !bytes.Equal(again, stored) {
			t.Errorf("a stored file changes when it is read again:\n%s\n%s", stored, again)
		}
		for _, row := range a.Rows {
			if row.Point == nil {
				continue
			}
			for i, value := range row.Point.Metrics.Values {
				if math.IsNaN(value) || math.IsInf(value, 0) {
					t.Errorf("%s is %v", row.Point.Metrics.Names[i], value)
				}
			}
		}
	})
}

func FuzzLabels(fuzz *testing.F) {
	for _, seed := range []string{"ep=8", " Prefill-TP = 04", "model=Qwen-3.5-397B-A17B", "disagg=Yes", "avg_power_w=500"} {
		fuzz.Add(seed)
	}
	fuzz.Fuzz(func(t *testing.T, assignment string) {
		labels := loadclient.Labels{}
		if labels.Assign(assignment) != nil {
			return
		}
		if kept := (loadclient.Record{}).Stored(labels).Labels(); fmt.Sprint(kept) != fmt.Sprint(labels) {
			t.Errorf("%v is read back as %v", labels, kept)
		}
	})
}
