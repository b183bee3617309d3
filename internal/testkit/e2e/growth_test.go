package e2e

import (
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/inferencex/ixw/ingest"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/pgtest"
)

// BenchmarkGrowth ingests a zip of a large sweep's size and one ten times that, and reports the ratios. 10 is in step.
func BenchmarkGrowth(b *testing.B) {
	row := func(i int) J {
		return f.Row(J{"isl": 1024 + i/50, "tp": 1 + i/10%5, "conc": 1 << (i % 10), "tput_per_gpu": 100 * (1 + i%10), "median_intvty": 100 - i%10})
	}
	rows := func(n int, each func(int) J) (all []J) {
		for i := range n {
			all = append(all, each(i))
		}
		return all
	}
	// Runs are ingested in the order of their ids, and dated by daysApart.
	history := func(n, daysApart int) Files {
		files := Files{}
		for i := range n {
			day := time.Date(2024, 1, 1+i*daysApart, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
			folder := fmt.Sprintf("%04d/", i)
			files[folder+"run.json"], files[folder+f.Benchmarks] = f.Official(int64(i+1), day), rows(50, row)
		}
		return files
	}
	record := f.Official(1, "2026-09-01")
	for _, shape := range []struct {
		name  string
		usual int
		files func(n int) Files
	}{
		{"rows", 2000, func(n int) Files { return run(record, rows(n, row)) }},
		{"one-line", 500, func(n int) Files { return run(record, f.Sweep(nil, concsUpTo(n)...)) }},
		{"jagged-line", 4500, func(n int) Files { return run(record, rows(n, jaggedRow)) }},
		{"oldest-first", 30, func(n int) Files { return history(n, 1) }},
		{"newest-first", 30, func(n int) Files { return history(n, -1) }},
		{"jobs", 1000, func(n int) Files {
			files := run(record, rows(n, row))
			for i := range n {
				files[fmt.Sprintf("bmk_%d/agg.json", i)] = row(i)
			}
			return files
		}},
		{"evals", 200, func(n int) Files {
			return with(run(record, rows(10*n, row)), Files{f.Evals: rows(n, func(i int) J { return f.Eval(J{"isl": 1024 + i/5, "tp": 1 + i%5, "prefill_tp": nil, "decode_tp": nil}) })})
		}},
		{"recipes", 200, func(n int) Files {
			var master strings.Builder
			for i := range n {
				fmt.Fprintf(&master, "key-%d:\n  model-prefix: m%d\n  seq-len-configs:\n  - search-space:\n%s", i, i, strings.Repeat("    - {tp: 8, ep: 1, conc-list: [4, 8]}\n", 4))
			}
			return with(run(record, rows(n, row)), Files{"configs/master.yaml": fmt.Sprintf("# %v\n%s", time.Now(), &master)}) // The time defeats the cache.
		}},
		{"runs", 20, func(n int) Files {
			files := Files{}
			for i := range n {
				files[fmt.Sprint(i, "/run.json")], files[fmt.Sprint(i, "/", f.Benchmarks)] = f.Unofficial(int64(i+1), "2026-09-01"), rows(50, row)
			}
			return files
		}},
	} {
		b.Run(shape.name, func(b *testing.B) {
			var seconds, bytes [2]float64
			for b.Loop() {
				for i, n := range []int{shape.usual, 10 * shape.usual} {
					took, allocated := costOfIngest(b, shape.files(n).Zip(b))
					seconds[i], bytes[i] = seconds[i]+took.Seconds(), bytes[i]+float64(allocated)
				}
			}
			b.ReportMetric(seconds[1]/seconds[0], "x-time")
			b.ReportMetric(bytes[1]/bytes[0], "x-allocated")
		})
	}
}

// jaggedRow is a point of a line on which every third one is 40% low.
func jaggedRow(i int) J {
	throughput := 100 * math.Pow(float64(i+1), 0.7)
	if i%3 == 1 {
		throughput *= 0.6
	}
	return f.Row(J{"conc": i + 1, "tput_per_gpu": throughput})
}

func concsUpTo(n int) (concs []int) {
	for i := range n {
		concs = append(concs, i+1)
	}
	return concs
}

func costOfIngest(b *testing.B, zip []byte) (took time.Duration, allocated uint64) {
	s := pgtest.Open(b, pgtest.URL(b))
	defer s.Close()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	start := time.Now()
	err := ingest.Zip(b.Context(), s, zip, "the zip", ingest.Options{Report: func(o ingest.Outcome) {
		if o.Err != nil || o.Attempts[0].Attempt.Rejections > 0 {
			b.Errorf("not all was ingested: %v", o.Err)
		}
	}})
	if took = time.Since(start); err != nil {
		b.Fatal(err)
	}
	runtime.ReadMemStats(&after)
	return took, after.TotalAlloc - before.TotalAlloc
}
