package attach

import (
	"fmt"
	"io"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"testing"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/testkit/fixture"
)

// writeRequests writes lines of 2 kB, out of order, each in a session of its own, which costs the most.
func writeRequests(w io.Writer, lines int) {
	chunks := strings.Repeat("11.300353587121,", 90)
	for i := range lines {
		at := fixture.At(float64(i*7919%lines) / 100)
		_, _ = fmt.Fprintf(w, `{"metadata":{"conversation_id":"%036d","x_correlation_id":"%036[1]d","worker_id":"worker_1","turn_index":%d,`+
			`"benchmark_phase":"profiling","credit_issued_ns":%d,"request_start_ns":%[3]d,"request_end_ns":%d},"metrics":{`+
			`"input_sequence_length":{"value":%d},"output_sequence_length":{"value":400},"request_latency":{"value":2353.9},`+
			`"time_to_first_token":{"value":231.9},"inter_chunk_latency":{"value":[%s1]}}}`+"\n", i, i%4, at, at+2e9, i, chunks)
	}
}

// writeMetrics writes series of 500 kB that are all charted. In real files most are not, and cost less.
func writeMetrics(w io.Writer, series int) {
	var slices strings.Builder
	for i := range 3600 {
		fmt.Fprintf(&slices, "        {\n          \"start_ns\": %d,\n          \"end_ns\": %d,\n          \"avg\": 0.%04d\n        },\n",
			fixture.At(float64(i)), fixture.At(float64(i+1)), i)
	}
	_, _ = io.WriteString(w, `{"metrics": {"vllm:kv_cache_usage_perc": {"series": [`)
	for i := range series {
		_, _ = fmt.Fprintf(w, `{"endpoint_url": "a", "labels": {"engine": "%d"}, "timeslices": [%s{}]},`, i, slices.String())
	}
	_, _ = io.WriteString(w, `{}]}}}`)
}

// peakMiB returns the most memory that the process held while work ran.
func peakMiB(work func()) float64 {
	debug.FreeOSMemory()
	done, peak := make(chan struct{}), make(chan uint64)
	go func() {
		samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
		for most := uint64(0); ; {
			metrics.Read(samples)
			most = max(most, samples[0].Value.Uint64()-samples[1].Value.Uint64())
			select {
			case <-done:
				peak <- most
				return
			case <-time.After(5 * time.Millisecond):
			}
		}
	}()
	work()
	close(done)
	return float64(<-peak) / (1 << 20)
}

// BenchmarkTraces packs and derives the largest traces that are known, and a quarter of each to compare with.
func BenchmarkTraces(b *testing.B) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(110 << 20)) // as ixw ingest does
	for _, c := range []struct {
		kind  domain.AttachmentKind
		write func(io.Writer, int)
		size  int
	}{
		{domain.TraceRequests, writeRequests, 115_000}, {domain.TraceRequests, writeRequests, 460_000},
		{domain.TraceMetrics, writeMetrics, 275}, {domain.TraceMetrics, writeMetrics, 1100},
	} {
		write := func(w io.Writer) error { //nolint:unparam // piped takes this form.
			c.write(w, c.size)
			return nil
		}
		b.Run(fmt.Sprint(c.kind, "/", c.size), func(b *testing.B) {
			read := func(file io.Reader) error {
				packed, err := store.PackContent(file)
				if err != nil {
					return err
				}
				b.SetBytes(packed.Bytes)
				if packed.Trace, err = derive(b.Context(), c.kind, packed); err != nil || packed.Trace.Flaw != "" {
					b.Fatalf("%v, %+v", err, packed.Trace)
				}
				return packed.Close()
			}
			b.ReportMetric(peakMiB(func() {
				for range b.N {
					if err := piped(write, read); err != nil {
						b.Fatal(err)
					}
				}
			}), "peak-MiB")
		})
	}
}
